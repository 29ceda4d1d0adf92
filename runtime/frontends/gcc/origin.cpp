#include "runtime/frontends/gcc/origin.hpp"

#include <algorithm>
#include <charconv>
#include <mutex>
#include <utility>

#include "runtime/base/values.hpp"
#include "runtime/binary/machine_code.hpp"
#include "runtime/binary/mapped_file.hpp"

namespace ferry::gcc {
namespace {

/// Each compiler leaves a line such as "GCC: (Debian 12.2.0-14) 12.2.0".
int newest_version(const ElfView& file) {
  const Elf64_Shdr* section = file.section(".comment");
  if (section == nullptr) return 0;
  const auto bytes = file.contents(*section);
  int newest = 0;
  for (const std::string& line :
       split({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, '\0')) {
    const std::size_t place = line.find(") ");
    if (!line.starts_with("GCC: ") || place == std::string::npos) continue;
    int version = 0;
    std::from_chars(line.data() + place + 2, line.data() + line.size(), version);
    newest = std::max(newest, version);
  }
  return newest;
}

bool holds(const LoadedObject& object, HostAddress address) {
  return object.segment_of({address, 1}, PT_LOAD) != nullptr;
}

/// A unit that calls nothing in Fortran's library still leaves its file's name, or a module's.
bool has_fortran(const ElfView& file) {
  const auto is_fortrans = [](const ElfView::Symbol& symbol) {
    const std::string_view name = symbol.name;
    if (ELF64_ST_TYPE(symbol.entry.st_info) != STT_FILE)
      return name.starts_with("_gfortran_") || name.find("_MOD_") != std::string_view::npos;
    const std::size_t dot = name.rfind('.');
    return dot != std::string_view::npos &&
           (name.substr(dot).starts_with(".f") || name.substr(dot).starts_with(".F"));
  };
  return std::ranges::any_of(file.symbols(SHT_DYNSYM), is_fortrans) ||
         std::ranges::any_of(file.symbols(SHT_SYMTAB), is_fortrans);
}

Origin examine(HostAddress address) {
  const std::vector<LoadedObject> objects = LoadedObject::all();
  const auto found =
      std::ranges::find_if(objects, [&](const LoadedObject& one) { return holds(one, address); });
  if (found == objects.end()) return {};
  const MappedFile mapped(*found);
  const ElfView file(mapped.bytes());
  Origin origin{
      .object = *found,
      .is_library = found != objects.begin(),
      .version = newest_version(file),
      .lacks_table = file.section(".gnu.offload_funcs") == nullptr && has_regions(*found)};
  origin.has_fortran = has_fortran(file);
  return origin;
}

struct Cache {
  std::mutex mutex;
  std::uint64_t changes = 0;
  std::vector<std::shared_ptr<const Origin>> origins;
};

}  // namespace

bool has_regions(const LoadedObject& object) {
  return imports(object, "GOMP_target_ext") || imports(object, "GOACC_parallel_keyed");
}

std::shared_ptr<const Origin> origin_of(HostAddress address) {
  static Cache& cache = *new Cache;
  const std::uint64_t changes = LoadedObject::changes();
  const std::lock_guard lock(cache.mutex);
  if (std::exchange(cache.changes, changes) != changes) cache.origins.clear();
  for (const auto& origin : cache.origins) {
    if (holds(origin->object, address)) return origin;
  }
  auto origin = std::make_shared<const Origin>(examine(address));
  if (!origin->object.segments.empty()) cache.origins.push_back(origin);
  return origin;
}

}  // namespace ferry::gcc
