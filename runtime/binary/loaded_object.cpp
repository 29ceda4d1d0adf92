#include "runtime/binary/loaded_object.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include "runtime/base/proc_file.hpp"
#include "runtime/binary/file_mappings.hpp"

namespace ferry {
namespace {

void for_each_object(int (*visit)(dl_phdr_info*, std::size_t, void*), void* data) {
  const std::lock_guard lock(LoadedObject::listing);
  dl_iterate_phdr(visit, data);
}

enum class Storage : std::uint8_t { dynamic, variable, constant };

Storage storage_of(HostRange range) {
  struct Search {
    HostRange range;
    Storage found = Storage::dynamic;
  } search{range};
  if (!may_be_static(range.begin)) return search.found;
  for_each_object(
      [](dl_phdr_info* info, std::size_t, void* data) {
        auto& [wanted, found] = *static_cast<Search*>(data);
        for (const Elf64_Phdr& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD && segment.p_type != PT_GNU_RELRO) continue;
          if (!HostRange{info->dlpi_addr + segment.p_vaddr, segment.p_memsz}.contains(wanted))
            continue;
          const bool writable = segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0;
          found = std::max(found, writable ? Storage::variable : Storage::constant);
        }
        return found == Storage::dynamic ? 0 : 1;
      },
      &search);
  return search.found;
}

/// Under the loader's lock and `listing`. The kernel is asked only after a change.
const FileMappings& file_mappings(const dl_phdr_info& info) {
  static auto& mappings = *new FileMappings;
  static std::uint64_t changes = 0;
  if (changes != info.dlpi_adds + info.dlpi_subs) {
    // Not /proc/self, which says nothing once the main thread has ended.
    mappings = parse_file_mappings(read_proc_file("/proc/thread-self/maps"));
    changes = info.dlpi_adds + info.dlpi_subs;
  }
  return mappings;
}

LoadedObject describe_object(const dl_phdr_info& info) {
  LoadedObject object{
      info.dlpi_name, info.dlpi_addr, {info.dlpi_phdr, info.dlpi_phdr + info.dlpi_phnum}};
  const FileMappings& mappings = file_mappings(info);
  const auto file = mappings.find(object.extent().begin);
  if (file != mappings.end()) {
    object.inode = file->second.inode;
    object.is_file_gone = file->second.path.empty();
  }
  if (object.path.empty()) {
    object.path = access("/proc/self/exe", F_OK) == 0 ? "/proc/self/exe" : "/proc/thread-self/exe";
  } else if (!object.path.starts_with('/') && file != mappings.end() && !object.is_file_gone) {
    object.path = file->second.path;
  }
  return object;
}

}  // namespace

/// glibc 2.35 and later can rule the heap and the stacks out without a lock.
bool may_be_static(HostAddress address) {
  using Find = int(void* address, void* result);
  static auto* const find = reinterpret_cast<Find*>(dlsym(RTLD_DEFAULT, "_dl_find_object"));
  std::array<std::uint64_t, 32> result;
  return find == nullptr || find(to_pointer(address), result.data()) == 0;
}

bool is_constant(HostRange range) { return storage_of(range) == Storage::constant; }
bool is_static(HostAddress address) { return storage_of({address, 1}) != Storage::dynamic; }

bool is_in_executable(HostAddress address) {
  LoadedObject executable;
  for_each_object(
      [](dl_phdr_info* info, std::size_t, void* result) {
        auto& first = *static_cast<LoadedObject*>(result);
        first.base = info->dlpi_addr;
        first.segments.assign(info->dlpi_phdr, info->dlpi_phdr + info->dlpi_phnum);
        return 1;
      },
      &executable);
  return executable.segment_of({address, 1}, PT_LOAD) != nullptr;
}

std::vector<LoadedObject> LoadedObject::all() {
  std::vector<LoadedObject> objects;
  for_each_object(
      [](dl_phdr_info* info, std::size_t, void* list) {
        static_cast<std::vector<LoadedObject>*>(list)->push_back(describe_object(*info));
        return 0;
      },
      &objects);
  return objects;
}

std::optional<LoadedObject> LoadedObject::holding(HostAddress address) {
  for (LoadedObject& object : all()) {
    if (object.segment_of({address, 1}, PT_LOAD) != nullptr) return std::move(object);
  }
  return {};
}

std::uint64_t LoadedObject::changes() {
  std::uint64_t count = 0;
  for_each_object(
      [](dl_phdr_info* info, std::size_t, void* result) {
        *static_cast<std::uint64_t*>(result) = info->dlpi_adds + info->dlpi_subs;
        return 1;
      },
      &count);
  return count;
}

std::uint64_t LoadedObject::removals() {
  std::uint64_t count = 0;
  for_each_object(
      [](dl_phdr_info* info, std::size_t, void* result) {
        *static_cast<std::uint64_t*>(result) = info->dlpi_subs;
        return 1;
      },
      &count);
  return count;
}

HostRange LoadedObject::extent() const {
  HostRange hull{};
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_LOAD) continue;
    const HostRange range{base + segment.p_vaddr, segment.p_memsz};
    hull = hull.empty() ? range : hull.hull(range);
  }
  return hull;
}

/// glibc enters it in the table of `_dl_find_object` just after that.
bool LoadedObject::is_relocated() const { return inode == 0 || may_be_static(extent().begin); }

const Elf64_Phdr* LoadedObject::segment_of(HostRange range, std::uint32_t type) const {
  const auto found = std::ranges::find_if(segments, [&](const Elf64_Phdr& segment) {
    return segment.p_type == type &&
           HostRange{base + segment.p_vaddr, segment.p_memsz}.contains(range);
  });
  return found == segments.end() ? nullptr : &*found;
}

InitialValues::InitialValues(const LoadedObject& object, const ElfView& file)
    : object_(object), file_(file) {
  if (const Elf64_Shdr* section = file.section(".rela.dyn")) {
    relocations_ = ElfView::entries<Elf64_Rela>(file.contents(*section));
    std::ranges::sort(relocations_, {}, &Elf64_Rela::r_offset);
  }
}

std::vector<std::byte> InitialValues::of(HostRange variable) const {
  const auto* current = static_cast<const std::byte*>(to_pointer(variable.begin));
  const Elf64_Phdr* segment = object_.segment_of(variable, PT_LOAD);
  // Packed relocations are not read, so with them the file's bytes cannot be trusted.
  if (segment == nullptr || file_.section(".relr.dyn") != nullptr) {
    return {current, current + variable.size};
  }

  std::vector<std::byte> value(variable.size);
  const std::uint64_t address = variable.begin - object_.base;
  const std::uint64_t offset = address - segment->p_vaddr;
  if (offset < segment->p_filesz) {
    std::ranges::copy(file_.slice(segment->p_offset + offset,
                                  std::min(variable.size, segment->p_filesz - offset)),
                      value.begin());
  }
  for (auto relocation = std::ranges::lower_bound(relocations_, address, {}, &Elf64_Rela::r_offset);
       relocation != relocations_.end() && relocation->r_offset < address + variable.size;
       ++relocation) {
    const std::uint64_t place = relocation->r_offset - address;
    const auto type = ELF64_R_TYPE(relocation->r_info);
    if (type == R_X86_64_COPY) return {current, current + variable.size};
    const HostAddress relative = object_.base + static_cast<HostAddress>(relocation->r_addend);
    const void* word =
        type == R_X86_64_RELATIVE ? static_cast<const void*>(&relative) : current + place;
    std::memcpy(&value[place], word, std::min(sizeof relative, variable.size - place));
  }
  return value;
}

}  // namespace ferry
