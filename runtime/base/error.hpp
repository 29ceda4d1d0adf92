// The one exception type, and the guard that keeps it from crossing a C boundary.
#pragma once

#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

#include <memory>
#include <vector>
#include "runtime/base/site.hpp"
#include "runtime/base/text.hpp"

namespace ferry {

/// Its message says what was asked, what was found and what to try.
class Error : public std::runtime_error {
 public:
  template <class... Values>
  explicit Error(fmt::format_string<Values...> pattern, Values&&... values)
      : std::runtime_error(text(pattern, std::forward<Values>(values)...)) {}

  /// Further lines, which are printed below it.
  Error with(std::vector<std::string> details) && {
    details_ = std::make_shared<const std::vector<std::string>>(std::move(details));
    return std::move(*this);
  }
  [[nodiscard]] std::vector<std::string> details() const {
    return details_ ? *details_ : std::vector<std::string>{};
  }

 private:
  std::shared_ptr<const std::vector<std::string>> details_;
};

/// A caller that can give memory up may try again.
class OutOfDeviceMemory : public Error {
 public:
  explicit OutOfDeviceMemory(Error error) : Error(std::move(error)) {}
};

/// Prints "ferry: error: RANK: PLACE: CALL: MESSAGE" and the details below it, in one piece.
void print_error(const EntryPoint& call, const std::string& message,
                 const std::vector<std::string>& details);

/// Prints the error and ends the process with status 1.
[[noreturn]] void die(const EntryPoint& call, const std::string& message,
                      const std::vector<std::string>& details = {}) noexcept;
[[noreturn]] void die(const EntryPoint& call, const std::exception_ptr& failure) noexcept;

/// Whether `die` has been called.
bool is_dying() noexcept;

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
