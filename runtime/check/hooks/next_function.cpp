#include "runtime/check/hooks/next_function.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/source/fatal.hpp"
#include "runtime/source/stack_frames.hpp"

namespace ferry::check {
namespace {

/// A library that has it stays open.
void* find_in_library(const char* library, int mode, const char* name) {
  void* handle = dlopen(library, RTLD_LAZY | mode);
  if (handle == nullptr) return nullptr;
  void* symbol = dlsym(handle, name);
  if (symbol != nullptr && !is_ferrys_code(host_address(symbol))) return symbol;
  dlclose(handle);
  return nullptr;
}

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* list) {
        if (*info->dlpi_name != 0)
          static_cast<std::vector<std::string>*>(list)->emplace_back(info->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

}  // namespace

void* find_next(const char* name) {
  if (void* symbol = dlsym(RTLD_NEXT, name)) return symbol;
  for (const std::string& path : loaded_libraries()) {
    if (void* symbol = find_in_library(path.c_str(), RTLD_NOLOAD, name)) return symbol;
  }
  dlerror();
  return nullptr;
}

void* require_next(const char* name) {
  if (void* symbol = find_next(name)) return symbol;
  // With --as-needed, the linker drops a library if the checker has all that is used of it.
  constexpr std::array<std::pair<std::string_view, const char*>, 3> libraries{
      {{"GOMP_", "libgomp.so.1"}, {"_gfortran_", "libgfortran.so.5"}, {"_ZNS", "libstdc++.so.6"}}};
  for (const auto& [prefix, library] : libraries) {
    if (!std::string_view(name).starts_with(prefix)) continue;
    if (void* symbol = find_in_library(library, RTLD_LOCAL, name)) return symbol;
  }
  die({name, Site::unknown}, "no library after Ferry's checker defines it");
}

}  // namespace ferry::check
