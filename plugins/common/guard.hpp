// How Ferry's own plugins turn exceptions into a status and a message.
#pragma once

#include <ferry/plugin.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

namespace ferry::plugin {

class Failure : public std::runtime_error {
 public:
  Failure(FerryStatus status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  [[nodiscard]] FerryStatus status() const { return status_; }

 private:
  FerryStatus status_;
};

/// Cuts what does not fit.
inline void copy_text(std::string_view from, char* to, std::size_t capacity) {
  to[from.copy(to, capacity - 1)] = '\0';
}

// Not a string: static destructors call in after the main thread's thread-local objects are gone.
inline thread_local std::array<char, 4096> error_text;

inline const char* last_error() { return error_text.data(); }

inline FerryStatus report(FerryStatus status, std::string_view message) {
  copy_text(message, error_text.data(), error_text.size());
  return status;
}

/// `guarded<f>` is the table entry for a function that throws, and returns a status or nothing.
template <auto function, class... Arguments>
FerryStatus guarded(Arguments... arguments) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(function(arguments...))>) {
      function(arguments...);
      return FERRY_OK;
    } else {
      return function(arguments...);
    }
  } catch (const Failure& failure) {
    return report(failure.status(), failure.what());
  } catch (const std::bad_alloc&) {
    return report(FERRY_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return report(FERRY_FAILED, error.what());
  }
}

}  // namespace ferry::plugin
