// gfortran drops the `depend` clauses of a combined target construct. So a region of its that
// has none may have had any, and keeps its place among the thread's other target constructs: it
// writes a made-up variable, which they read.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <vector>

#include "runtime/frontends/gcc/decoder.hpp"

namespace ferry::gcc {

enum class Waiting : std::uint8_t { waits, nowait };

/// One construct's dependences, with that one added if need be.
class ProgramOrder {
 public:
  /// `depend` is GCC's array, or null.
  ProgramOrder(Directive directive, Waiting waiting, HostAddress caller, void** depend);

  void** dependences() { return words_.empty() ? given_ : words_.data(); }

 private:
  void add_reader(void* variable);

  void** given_;
  std::array<std::byte, 1024> buffer_;
  std::pmr::monotonic_buffer_resource memory_{buffer_.data(), buffer_.size()};
  std::pmr::vector<void*> words_;
};

}  // namespace ferry::gcc
