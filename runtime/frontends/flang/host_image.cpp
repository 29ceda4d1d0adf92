#include "runtime/frontends/flang/host_image.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <string_view>

#include "runtime/base/error.hpp"
#include "runtime/binary/machine_code.hpp"
#include "runtime/frontends/flang/libomp.hpp"
#include "runtime/frontends/flang/ordered.hpp"
#include "runtime/frontends/flang/team.hpp"

namespace ferry::flang {
namespace {

/// libomp would guard the variable against one team's threads, but the threads of all teams add to
/// it. The answer tells the caller to do that itself.
int begin_reduction(void* location, int thread, int /*count*/, std::size_t /*bytes*/,
                    void* /*values*/, void* /*combiner*/, void* lock) {
  libomp().begin_critical(location, thread, lock);
  return 1;
}

void set_slot(const LoadedObject& image, HostAddress slot, HostAddress function) {
  const auto page_bytes = static_cast<HostAddress>(getpagesize());
  const HostAddress page = slot - (slot % page_bytes);
  // The loader protects whole pages of that segment.
  const bool is_protected =
      image.segment_of({slot, page + page_bytes - slot}, PT_GNU_RELRO) != nullptr;
  if (is_protected && mprotect(to_pointer(page), page_bytes, PROT_READ | PROT_WRITE) != 0)
    throw Error("cannot link the image with Flang's device library: {}", std::strerror(errno));
  std::memcpy(to_pointer(slot), &function, sizeof function);
  if (is_protected) mprotect(to_pointer(page), page_bytes, PROT_READ);
}

/// The prefix also covers a name with Fortran's underscore, or with `_nowait`.
template <class Function>
void redirect(const LoadedObject& image, std::string_view prefix, Function* function) {
  for (const HostAddress slot : import_slots(image, prefix))
    set_slot(image, slot, reinterpret_cast<HostAddress>(function));
}

}  // namespace

void prepare_host_image(LoadedProgram& target, const ElfView& image) {
  // Clang gives only a GPU's kernels one.
  const std::vector<ElfView::Symbol> symbols = image.symbols(SHT_DYNSYM);
  const auto environment = std::ranges::find_if(symbols, [](const ElfView::Symbol& symbol) {
    return symbol.name.starts_with("__omp_offloading_") &&
           symbol.name.ends_with("_kernel_environment");
  });
  if (environment == symbols.end()) return;
  const std::optional<LoadedObject> loaded =
      LoadedObject::holding(bits(target.global(std::string(environment->name)).begin));
  if (!loaded) throw Error("the loader does not list the image that has Flang's kernels");

  redirect(*loaded, "__kmpc_reduce", begin_reduction);
  redirect(*loaded, "__kmpc_end_reduce", libomp().end_critical);
  redirect(*loaded, "omp_get_team_num", team_num);
  redirect(*loaded, "omp_get_num_teams", num_teams);
  redirect(*loaded, "omp_get_thread_limit", thread_limit);
  redirect(*loaded, "__kmpc_ordered", begin_ordered);
  redirect(*loaded, "__kmpc_end_ordered", end_ordered);
  if (imports(*loaded, "__kmpc_ordered")) expect_ordered_regions();
}

}  // namespace ferry::flang
