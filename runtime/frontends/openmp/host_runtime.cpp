#include "runtime/frontends/openmp/host_runtime.hpp"

#include <dlfcn.h>

#include <array>
#include <utility>

#include "runtime/base/error.hpp"

namespace ferry::omp {

void* find_host_function(const char* name) {
  if (void* function = dlsym(RTLD_NEXT, name)) return function;
  // It was loaded before Ferry, or privately by a module; or the linker dropped it as unneeded.
  constexpr std::array candidates{std::pair{"libomp.so.5", RTLD_NOLOAD},
                                  std::pair{"libomp.so", RTLD_NOLOAD}, std::pair{"libgomp.so.1", 0},
                                  std::pair{"libomp.so.5", 0}};
  for (const auto& [file, flags] : candidates) {
    void* library = dlopen(file, RTLD_LAZY | flags);
    if (void* function = library == nullptr ? nullptr : dlsym(library, name)) return function;
  }
  throw Error("neither libgomp nor libomp provides {}; is the program linked with -fopenmp?", name);
}

void* find_libomp_function(const char* name) {
  void* library = dlopen("libomp.so.5", RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) library = dlopen("libomp.so", RTLD_LAZY | RTLD_NOLOAD);
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  return function != nullptr ? function : find_host_function(name);
}

int host_default_device() {
  static auto* const get = host_function<int()>("omp_get_default_device");
  return get();
}

void set_host_default_device(int number) {
  static auto* const set = host_function<void(int)>("omp_set_default_device");
  set(number);
}

}  // namespace ferry::omp
