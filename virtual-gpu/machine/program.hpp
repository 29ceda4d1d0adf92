// A module that has been loaded: its variables have memory, and its instructions have handlers.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "virtual-gpu/machine/lanes.hpp"
#include "virtual-gpu/machine/memory/memory_map.hpp"
#include "virtual-gpu/ptx/module.hpp"

namespace virtual_gpu::machine {

struct Core;

/// Carries out one instruction for the lanes, of which there is at least one.
using Handler = void (*)(Core& core, const ptx::Instruction& instruction, Mask lanes);
/// Carries out a call of a function that the driver supplies.
using SystemCall = void (*)(Core& core, const ptx::CallSite& site, unsigned lane);

struct Step {
  /// Null for what the warp must do itself.
  Handler handler;
  ptx::Instruction instruction;
};

struct Routine {
  /// Its instructions have moved into the steps.
  const ptx::Function* function;
  std::vector<Step> steps;
  SystemCall system_call;
};

/// Immutable, apart from the contents of its variables.
class Program {
 public:
  struct Global {
    std::uint64_t address;
    std::uint64_t bytes;
  };

  enum class Monitoring : std::uint8_t { never, possible };

  /// Throws std::bad_alloc if its variables do not fit.
  Program(ptx::Module module, MemoryMap& memory, DeviceSet device,
          Monitoring monitoring = Monitoring::never);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  [[nodiscard]] const Routine* kernel(std::string_view name) const;
  [[nodiscard]] std::optional<Global> global(std::string_view name) const;

  [[nodiscard]] const ptx::Module& module() const { return module_; }
  [[nodiscard]] const Routine& routine(std::uint32_t index) const { return routines_[index]; }
  /// Null unless it is the address of one of this program's functions.
  [[nodiscard]] const Routine* routine_at(std::uint64_t address) const;
  [[nodiscard]] const Lanes* constants() const { return constants_.data(); }
  /// Within its state space.
  [[nodiscard]] std::uint64_t address_of_variable(std::size_t index) const {
    return variable_addresses_[index];
  }
  /// Of all its kernels together. Dynamic shared memory follows it.
  [[nodiscard]] std::uint64_t static_shared_bytes() const { return static_shared_bytes_; }

 private:
  void place_variables();
  void initialize(const ptx::Variable& variable, std::uint64_t address) const;
  [[nodiscard]] std::uint64_t value_of(const ptx::Constant& constant) const;

  ptx::Module module_;
  MemoryMap& memory_;
  std::uint64_t first_function_address_;
  std::shared_ptr<void> storage_;
  std::vector<std::uint64_t> variable_addresses_;
  std::uint64_t static_shared_bytes_ = 0;
  std::vector<Lanes> constants_;
  std::vector<Routine> routines_;
  std::unordered_map<std::string_view, const Routine*> kernels_;
  std::unordered_map<std::string_view, Global> globals_;
};

}  // namespace virtual_gpu::machine
