#include "runtime/frontends/flang/imports.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "runtime/base/error.hpp"
#include "runtime/binary/machine_code.hpp"
#include "runtime/frontends/openmp/host_runtime.hpp"

namespace ferry::flang {

bool redirect(const LoadedObject& object, std::string_view name, HostAddress function) {
  const auto page_bytes = static_cast<HostAddress>(getpagesize());
  const std::set<HostAddress> slots = import_slots(object, name, NameMatch::whole);
  for (const HostAddress slot : slots) {
    const HostAddress page = slot - (slot % page_bytes);
    // The loader protects the pages that end within that segment.
    const bool is_protected =
        object.segment_of(HostRange::between(slot, page + page_bytes), PT_GNU_RELRO) != nullptr;
    if (is_protected && mprotect(to_pointer(page), page_bytes, PROT_READ | PROT_WRITE) != 0)
      throw Error("cannot redirect the calls of Flang's code to {}: {}", name,
                  std::strerror(errno));
    std::memcpy(to_pointer(slot), &function, sizeof function);
    if (is_protected) mprotect(to_pointer(page), page_bytes, PROT_READ);
  }
  return !slots.empty();
}

void* find_bound_function(const char* name) {
  void* function = dlsym(RTLD_DEFAULT, name);
  return function != nullptr ? function : omp::find_libomp_function(name);
}

}  // namespace ferry::flang
