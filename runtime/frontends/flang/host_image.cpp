#include "runtime/frontends/flang/host_image.hpp"

#include <optional>
#include <string>

#include "runtime/base/error.hpp"
#include "runtime/binary/elf_view.hpp"
#include "runtime/frontends/flang/imports.hpp"
#include "runtime/frontends/flang/libomp.hpp"
#include "runtime/frontends/flang/ordered.hpp"
#include "runtime/frontends/flang/sites.hpp"
#include "runtime/frontends/flang/target_tasks.hpp"
#include "runtime/frontends/flang/team.hpp"
#include "runtime/frontends/llvm/entries.hpp"

namespace ferry::flang {
namespace {

/// libomp would guard the variable against one team's threads, but the threads of all teams add to
/// it. The answer tells the caller to do that itself.
int begin_reduction(void* location, int thread, int /*count*/, std::size_t /*bytes*/,
                    void* /*values*/, void* /*combiner*/, void* lock) {
  libomp().begin_critical(location, thread, lock);
  return 1;
}

/// The name of a kernel's environment, which Clang gives only to a GPU's kernels.
std::optional<std::string> any_environment(FerryBytes bytes) {
  const ElfView image({static_cast<const std::byte*>(bytes.data), bytes.size});
  if (image.header().e_machine != EM_X86_64) return {};
  for (const ElfView::Symbol& symbol : image.symbols(SHT_DYNSYM)) {
    if (symbol.name.starts_with("__omp_offloading_") &&
        symbol.name.ends_with("_kernel_environment"))
      return std::string(symbol.name);
  }
  return {};
}

LoadedObject object_at(HostAddress address) {
  std::optional<LoadedObject> object = LoadedObject::holding(address);
  if (!object) throw Error("the loader does not list the file that has Flang's code");
  return *std::move(object);
}

}  // namespace

void register_host_image(FerryBytes image, const clang::Descriptor& holder) {
  if (!any_environment(image)) return;
  watch_target_tasks(object_at(host_address(&holder)));
  for (const clang::ShortEntry& entry :
       clang::openmp_entries({holder.entries_begin, holder.entries_end})) {
    if (kind_of(entry) == clang::EntryKind::kernel) note_kernel(entry.address, entry.name);
  }
}

void prepare_host_image(LoadedProgram& target, FerryBytes image) {
  const std::optional<std::string> environment = any_environment(image);
  if (!environment) return;
  const LoadedObject loaded = object_at(bits(target.global(*environment).begin));
  for (const std::string suffix : {"", "_nowait"}) {
    redirect(loaded, "__kmpc_reduce" + suffix, begin_reduction);
    redirect(loaded, "__kmpc_end_reduce" + suffix, libomp().end_critical);
  }
  // Without `use omp_lib`, a name gets an underscore.
  for (const std::string suffix : {"", "_"}) {
    redirect(loaded, "omp_get_team_num" + suffix, team_num);
    redirect(loaded, "omp_get_num_teams" + suffix, num_teams);
    redirect(loaded, "omp_get_thread_limit" + suffix, thread_limit);
  }
  if (redirect(loaded, "__kmpc_ordered", begin_ordered)) expect_ordered_regions();
  redirect(loaded, "__kmpc_end_ordered", end_ordered);
}

}  // namespace ferry::flang
