// The definition that a hook stands in front of.
#pragma once

namespace ferry::check {

/// The symbol in a library other than the checker, even one that was opened for private use. Null
/// if there is none.
void* find_next(const char* name);
/// Ends the process if there is none.
void* require_next(const char* name);

template <class Signature>
Signature* next_function(const char* name) {
  return reinterpret_cast<Signature*>(require_next(name));
}

}  // namespace ferry::check

/// The function of that name and signature in a later library.
#define FERRY_NEXT(name, ...)                                                  \
  [] {                                                                         \
    static auto* const next = ferry::check::next_function<__VA_ARGS__>(#name); \
    return next;                                                               \
  }()
