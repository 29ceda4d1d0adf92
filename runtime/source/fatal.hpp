// The guard that keeps exceptions from crossing a C boundary, and ends the program with the place
// of the call.
#pragma once

#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "runtime/base/error.hpp"
#include "runtime/source/site.hpp"

namespace ferry {

/// Prints "ferry: error: RANK: PLACE: CALL: MESSAGE" and the details below it, in one piece.
void print_error(const EntryPoint& call, const std::string& message,
                 const std::vector<std::string>& details);

/// Prints the error and ends the process with status 1.
[[noreturn]] void die(const EntryPoint& call, const std::string& message,
                      const std::vector<std::string>& details = {}) noexcept;
[[noreturn]] void die(const EntryPoint& call, const std::exception_ptr& failure) noexcept;

/// Whether `die` has been called.
bool is_dying() noexcept;
/// Whether `print_error` has, which is also so after a fault in a kernel.
bool has_reported_error() noexcept;

/// The stack is unwound first, so exit handlers find no lock held and can still use the runtime.
template <class Body>
auto fatal_on_error(const EntryPoint& call, Body&& body) noexcept -> decltype(body()) {
  try {
    const InEntryPoint scope(call);
    return std::forward<Body>(body)();
  } catch (const std::exception&) {
    die(call, std::current_exception());
  }
}

}  // namespace ferry
