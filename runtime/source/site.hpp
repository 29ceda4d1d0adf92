// Which call of the program's is in progress on this thread. Noting it costs a few stores; what it
// means in the source is found out only when somebody asks.
#pragma once

#include <string_view>
#include <utility>

#include "mapping/address.hpp"
#include "runtime/source/stack_frames.hpp"

namespace ferry {

/// Marks a site that is a text, ";file;function;line;column;;". Others are return addresses.
inline constexpr std::uintptr_t site_is_text = std::uintptr_t{1} << 63U;

/// Marks such a text that Ferry has made and never frees.
inline constexpr std::uintptr_t site_text_lasts = std::uintptr_t{1} << 62U;

/// For a text in the static storage of an executable or library.
inline Site site_of_text(const char* text) { return Site{host_address(text) | site_is_text}; }

inline Site site_of_lasting_text(std::string_view text) {
  return Site{host_address(&text.front()) | site_is_text | site_text_lasts};
}

inline Site site_of_return(const void* address) { return Site{host_address(address)}; }

/// A directive or routine, and where it was called.
class EntryPoint {
 public:
  /// Convert the name in the exported function itself: the default argument is taken there.
  // NOLINTNEXTLINE(google-explicit-constructor)
  EntryPoint(const char* name, Site site = site_of_return(__builtin_return_address(0)))
      : name_(name), site_(site) {}

  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] Site site() const { return site_; }

 private:
  const char* name_;
  Site site_;
};

/// Makes an entry point the thread's current one for a scope.
class InEntryPoint {
 public:
  explicit InEntryPoint(const EntryPoint& entry)
      : entry_(entry), outer_(std::exchange(innermost, this)) {}
  InEntryPoint(const InEntryPoint&) = delete;
  InEntryPoint& operator=(const InEntryPoint&) = delete;
  ~InEntryPoint() { innermost = outer_; }

  static const InEntryPoint* current() { return innermost; }
  static const char* current_name() { return innermost == nullptr ? "" : innermost->entry_.name(); }
  /// The program's, also where one of Ferry's entry points has called another.
  static Site current_site() {
    if (innermost == nullptr) return Site::unknown;
    const Site site = innermost->entry_.site();
    return is_ferrys_code(static_cast<HostAddress>(site)) ? outer_site() : site;
  }

 private:
  [[gnu::noinline]] static Site outer_site();

  static inline constinit thread_local const InEntryPoint* innermost = nullptr;
  const EntryPoint& entry_;
  const InEntryPoint* outer_;
};

inline Site current_site() { return InEntryPoint::current_site(); }

}  // namespace ferry
