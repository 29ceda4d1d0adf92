// The definition that a hook stands in front of.
#pragma once

#include <dlfcn.h>

#include "runtime/source/fatal.hpp"

namespace ferry::check {

template <class Signature>
Signature* next_function(const char* name) {
  void* function = dlsym(RTLD_NEXT, name);
  if (function == nullptr)
    die({name, Site::unknown}, "no library after Ferry's checker defines it");
  return reinterpret_cast<Signature*>(function);
}

}  // namespace ferry::check

/// The function of that name and signature in a later library.
#define FERRY_NEXT(name, ...)                                                  \
  [] {                                                                         \
    static auto* const next = ferry::check::next_function<__VA_ARGS__>(#name); \
    return next;                                                               \
  }()
