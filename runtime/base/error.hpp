// The one exception type.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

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

}  // namespace ferry
