// One call of a routine of MPI's C interface, which Fortran's bindings use too. All its arguments
// are words, so the routines can share their code, and know arguments by their positions.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/check/mpi/abi.hpp"
#include "runtime/check/shadow/work_order.hpp"

namespace ferry::check::mpi {

struct Call;

struct Routine {
  WorkOrder::Request request;
  /// "MPI_Send reads", and so on.
  const char* reads;
  const char* writes;
  /// Accounts for the call and passes it on.
  int (*follow)(Call& call);
};

/// The arguments after the sixth. As a parameter it lies on the stack, just where those do.
struct StackWords {
  std::array<std::uint64_t, 7> words;
};

struct Call {
  using Function = int(std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t,
                       std::uint64_t, StackWords);

  const Routine& routine;
  Function* next;
  /// It is the routine's `_c` form, whose counts have 64 bits.
  bool has_large_counts;
  HostAddress caller;
  std::array<std::uint64_t, 6> registers;
  StackWords stack;
  const Abi* abi = nullptr;

  /// Has the library do it.
  [[nodiscard]] int forward() const;
  /// The innermost call in checked code; unknown if there is none.
  [[nodiscard]] Site site() const;

  [[nodiscard]] HostAddress address(std::size_t position) const {
    return position < registers.size() ? registers.at(position)
                                       : stack.words.at(position - registers.size());
  }
  void set_address(std::size_t position, HostAddress value) {
    (position < registers.size() ? registers.at(position)
                                 : stack.words.at(position - registers.size())) = value;
  }
  [[nodiscard]] int integer(std::size_t position) const {
    return static_cast<int>(address(position));
  }
  [[nodiscard]] std::int64_t count(std::size_t position) const {
    return has_large_counts ? static_cast<std::int64_t>(address(position)) : integer(position);
  }
  [[nodiscard]] Handle handle(std::size_t position) const {
    const HostAddress word = address(position);
    return abi->handle_at(host_address(&word));
  }
  [[nodiscard]] bool is_in_place(std::size_t position) const {
    return address(position) == abi->in_place;
  }

  // For arguments that point to a value, or to an array.
  template <class Value>
  [[nodiscard]] Value value_at(std::size_t position, std::size_t index = 0) const {
    return static_cast<const Value*>(to_pointer(address(position)))[index];
  }
  [[nodiscard]] std::int64_t count_at(std::size_t position, std::size_t index = 0) const {
    return has_large_counts ? value_at<std::int64_t>(position, index)
                            : value_at<int>(position, index);
  }
  [[nodiscard]] Handle handle_at(std::size_t position, std::size_t index = 0) const {
    return abi->handle_at(address(position), index);
  }
};

/// What each hook does.
int intercept(Call call);

}  // namespace ferry::check::mpi
