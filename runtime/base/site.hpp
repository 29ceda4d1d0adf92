// Which call of the program's is in progress on this thread. Noting it costs a few stores; what it
// means in the source is found out only when somebody asks.
#pragma once

#include <array>
#include <cstring>
#include <string_view>
#include <utility>

#include "mapping/address.hpp"
#include "runtime/base/stack_frames.hpp"

namespace ferry {

/// Off only in the build that the cost of observers is measured against.
inline constexpr bool has_observers = FERRY_OBSERVERS;

/// Marks a site that is Clang's text, ";file;function;line;column;;". Others are return addresses.
inline constexpr std::uintptr_t site_is_text = std::uintptr_t{1} << 63U;

/// Marks such a text that Ferry has made and never frees.
inline constexpr std::uintptr_t site_text_lasts = std::uintptr_t{1} << 62U;

inline Site site_of_lasting_text(std::string_view text) {
  return Site{host_address(&text.front()) | site_is_text | site_text_lasts};
}

inline Site site_of_return(const void* address) { return Site{host_address(address)}; }

/// Clang's ident_t.
struct ClangLocation {
  std::array<std::int32_t, 4> unused;
  const char* text;
};

/// A directive or routine, and where it was called.
class EntryPoint {
 public:
  /// Convert the name in the exported function itself: the default argument is taken there.
  // NOLINTNEXTLINE(google-explicit-constructor)
  EntryPoint(const char* name, Site site = site_of_return(__builtin_return_address(0)))
      : name_(name), site_(site) {}
  /// `location` may be null. Most calls never need it, so it is not read here.
  EntryPoint(const char* name, const ClangLocation* location, const void* return_address)
      : name_(name),
        site_(site_of_return(return_address)),
        location_(has_observers ? location : nullptr) {}

  [[nodiscard]] const char* name() const { return name_; }
  /// Without -g Clang's text says nothing, and the return address at least has a symbol.
  [[nodiscard]] Site site() const {
    const char* text = location_ == nullptr ? nullptr : location_->text;
    // Even the shortest text has that many bytes.
    const bool says_nothing = text == nullptr || std::memcmp(text, ";unknown;", 9) == 0;
    return says_nothing ? site_ : Site{host_address(text) | site_is_text};
  }

 private:
  const char* name_;
  Site site_;
  const ClangLocation* location_ = nullptr;
};

/// Makes an entry point the thread's current one for a scope.
class InEntryPoint {
 public:
  explicit InEntryPoint(const EntryPoint& entry) : entry_(entry) {
    if (has_observers) outer_ = std::exchange(innermost, this);
  }
  InEntryPoint(const InEntryPoint&) = delete;
  InEntryPoint& operator=(const InEntryPoint&) = delete;
  ~InEntryPoint() {
    if (has_observers) innermost = outer_;
  }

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
  const InEntryPoint* outer_ = nullptr;
};

inline Site current_site() { return has_observers ? InEntryPoint::current_site() : Site::unknown; }

}  // namespace ferry
