#include "runtime/frontends/common/closing_watch.hpp"

#include <cxxabi.h>

#include <memory>
#include <set>

#include "runtime/frontends/common/glibc_function.hpp"
#include "runtime/source/fatal.hpp"

namespace ferry {
namespace {

struct ClosingWatch {
  void* library;
  std::function<void()> closed;
  bool is_exiting = false;
};

/// glibc knows a library's destructors by its __dso_handle. That has no symbol, but points to
/// itself, and is usually the first of the data. A wrong guess is only never closed.
std::set<HostAddress> possible_handles(const LoadedObject& library, const ElfView& file) {
  std::set<HostAddress> handles;
  if (const Elf64_Shdr* data = file.section(".data")) handles.insert(library.base + data->sh_addr);
  const Elf64_Shdr* relocations = file.section(".rela.dyn");
  if (relocations == nullptr) return handles;
  for (const Elf64_Rela& entry : ElfView::entries<Elf64_Rela>(file.contents(*relocations))) {
    if (ELF64_R_TYPE(entry.r_info) == R_X86_64_RELATIVE &&
        entry.r_offset == static_cast<std::uint64_t>(entry.r_addend)) {
      handles.insert(library.base + entry.r_offset);
    }
  }
  return handles;
}

/// It was registered after the library's own destructors, so it runs those first.
void end_watch(void* data) {
  const std::unique_ptr<ClosingWatch> watch(static_cast<ClosingWatch*>(data));
  if (watch->is_exiting) return;
  auto* const run_handlers_of = glibc_function<void(void*)>("__cxa_finalize");
  run_handlers_of(data);
  run_handlers_of(watch->library);
  fatal_on_error({"closing a library", Site::unknown}, watch->closed);
}

}  // namespace

void call_at_dlclose(const LoadedObject& library, const ElfView& file,
                     const std::function<void()>& closed) {
  for (const HostAddress handle : possible_handles(library, file)) {
    auto* watch = new ClosingWatch{to_pointer(handle), closed};
    abi::__cxa_atexit(end_watch, watch, watch->library);
    // Only `exit` runs this one first.
    abi::__cxa_atexit([](void* data) { static_cast<ClosingWatch*>(data)->is_exiting = true; },
                      watch, watch);
  }
}

}  // namespace ferry
