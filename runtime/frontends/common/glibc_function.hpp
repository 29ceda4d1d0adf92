// For the functions of glibc's that Ferry stands in front of.
#pragma once

#include <dlfcn.h>

namespace ferry {

/// glibc comes first if only a library needs Ferry. Ferry's own calls still reach its stand-in.
template <class Signature>
Signature* glibc_function(const char* name) {
  void* next = dlsym(RTLD_NEXT, name);
  return reinterpret_cast<Signature*>(next != nullptr ? next : dlsym(RTLD_DEFAULT, name));
}

}  // namespace ferry
