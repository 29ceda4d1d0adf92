// The one exception type, and the guard that keeps it from crossing a C boundary.
#pragma once

#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

#include "runtime/base/text.hpp"

namespace ferry {

/// Its message says what was asked, what was found and what to try.
class Error : public std::runtime_error {
 public:
  template <class... Values>
  explicit Error(fmt::format_string<Values...> pattern, Values&&... values)
      : std::runtime_error(text(pattern, std::forward<Values>(values)...)) {}
};

/// Prints "ferry: error: CALL: MESSAGE" and ends the process with status 1.
[[noreturn]] void die(const char* call, const std::string& message) noexcept;

/// Whether `die` has been called.
bool is_dying() noexcept;

/// The stack is unwound first, so exit handlers find no lock held and can still use the runtime.
template <class Body>
auto fatal_on_error(const char* call, Body&& body) noexcept -> decltype(body()) {
  std::string message;
  try {
    return std::forward<Body>(body)();
  } catch (const std::bad_alloc&) {
    message = "out of host memory";
  } catch (const std::exception& error) {
    message = error.what();
  }
  die(call, message);
}

}  // namespace ferry
