#include "runtime/binary/elf_view.hpp"

namespace ferry {

ElfView::ElfView(std::span<const std::byte> bytes) : bytes_(bytes) {
  if (bytes.size() < sizeof header_ || std::memcmp(bytes.data(), ELFMAG, SELFMAG) != 0 ||
      bytes[EI_CLASS] != std::byte{ELFCLASS64}) {
    return;
  }
  std::memcpy(&header_, bytes.data(), sizeof header_);
  sections_ = entries<Elf64_Shdr>(slice(header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr)));
}

std::span<const std::byte> ElfView::slice(std::uint64_t offset, std::uint64_t size) const {
  if (offset > bytes_.size() || size > bytes_.size() - offset) return {};
  return bytes_.subspan(offset, size);
}

std::span<const std::byte> ElfView::contents(const Elf64_Shdr& section) const {
  if (section.sh_type == SHT_NOBITS) return {};
  return slice(section.sh_offset, section.sh_size);
}

std::string_view ElfView::string_at(std::uint32_t table, std::uint32_t offset) const {
  if (table >= sections_.size()) return {};
  const std::span<const std::byte> strings = contents(sections_[table]);
  if (offset >= strings.size()) return {};
  const char* first = reinterpret_cast<const char*>(strings.data()) + offset;
  return {first, strnlen(first, strings.size() - offset)};
}

std::string_view ElfView::name_of(const Elf64_Shdr& section) const {
  return string_at(header_.e_shstrndx, section.sh_name);
}

const Elf64_Shdr* ElfView::section(std::string_view name) const {
  for (const Elf64_Shdr& candidate : sections_) {
    if (name_of(candidate) == name) return &candidate;
  }
  return nullptr;
}

std::vector<ElfView::Symbol> ElfView::symbols(std::uint32_t table_type) const {
  std::vector<Symbol> result;
  for (const Elf64_Shdr& table : sections_) {
    if (table.sh_type != table_type) continue;
    for (const Elf64_Sym& entry : entries<Elf64_Sym>(contents(table))) {
      result.push_back({string_at(table.sh_link, entry.st_name), entry});
    }
  }
  return result;
}

}  // namespace ferry
