#include "runtime/frontends/llvm/entries.hpp"

#include <algorithm>

#include "runtime/binary/elf_view.hpp"

namespace ferry::clang {
namespace {

constexpr std::uint16_t openmp_language = 1;

/// A zero first word alone proves nothing: Clang 19's `requires` entry has a null address.
bool has_long_entries(std::span<const std::byte> table) {
  if (table.size() % sizeof(LongEntry) != 0) return false;
  return std::ranges::all_of(ElfView::entries<LongEntry>(table), [](const LongEntry& entry) {
    return entry.zero == 0 && entry.version == 1 && entry.language < 16;
  });
}

}  // namespace

std::vector<ShortEntry> openmp_entries(std::span<const std::byte> table) {
  if (!has_long_entries(table)) return ElfView::entries<ShortEntry>(table);
  std::vector<ShortEntry> entries;
  for (const LongEntry& entry : ElfView::entries<LongEntry>(table)) {
    if (entry.language != openmp_language) continue;
    entries.push_back({entry.address, entry.name, entry.size, entry.flags,
                       static_cast<std::uint32_t>(entry.data)});
  }
  return entries;
}

EntryKind kind_of(const ShortEntry& entry) {
  if ((entry.flags & entry_flag::requirements) != 0) return EntryKind::requirements;
  if ((entry.flags & entry_flag::indirect) != 0) return EntryKind::indirect_function;
  if ((entry.flags & entry_flag::indirect_vtable) != 0) return EntryKind::other;
  return entry.size == 0 ? EntryKind::kernel : EntryKind::global;
}

bool requires_shared_memory(const ShortEntry& entry) {
  constexpr std::uint32_t unified_shared_memory = 8;
  return kind_of(entry) == EntryKind::requirements && (entry.data & unified_shared_memory) != 0;
}

}  // namespace ferry::clang
