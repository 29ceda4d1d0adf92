// ALLOCATE of a variable under `declare create` must allocate on the device too, but gfortran tells
// the runtime nothing. So each OpenACC call first looks at those variables' descriptors.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "runtime/frontends/gcc/decoder.hpp"

namespace ferry::gcc {

/// A descriptor is followed for as long as this lives.
using ArrayWatch = std::shared_ptr<void>;

/// For a `declare` variable of a program that is being loaded. Null if it cannot be a descriptor.
ArrayWatch watch_declared_variable(Device& device, HostRange variable);
/// For the data region that gfortran puts around a procedure, for its own such variables.
std::vector<ArrayWatch> watch_unallocated_arrays(Device& device, const MapList& maps);

/// What a call wants of the data that it names.
enum class Wish : std::uint8_t { to_ask, to_find, to_map, to_unmap };

class DeclaredArrays {
 public:
  static void follow(Device& device, const MapList& maps, Directive directive) {
    if (has_any.load(std::memory_order_relaxed)) follow_directive(device, maps, directive);
  }
  static void follow(Device& device, HostRange range, Wish wish) {
    if (has_any.load(std::memory_order_relaxed)) follow_routine(device, range, wish);
  }

  static inline std::atomic<bool> has_any{false};

 private:
  static void follow_directive(Device& device, const MapList& maps, Directive directive);
  static void follow_routine(Device& device, HostRange range, Wish wish);
};

}  // namespace ferry::gcc
