// The sections and symbols of a 64-bit ELF file in memory. Every read is checked: a truncated or
// foreign file has fewer sections, or none. Not libelf, which every program would load at start.
#pragma once

#include <elf.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

namespace ferry {

class ElfView {
 public:
  struct Symbol {
    std::string_view name;
    Elf64_Sym entry;
  };

  /// The bytes must outlive the view.
  explicit ElfView(std::span<const std::byte> bytes);

  /// All zero unless the bytes are 64-bit ELF.
  [[nodiscard]] const Elf64_Ehdr& header() const { return header_; }
  [[nodiscard]] const std::vector<Elf64_Shdr>& sections() const { return sections_; }
  [[nodiscard]] const Elf64_Shdr* section(std::string_view name) const;
  [[nodiscard]] std::string_view name_of(const Elf64_Shdr& section) const;
  [[nodiscard]] std::span<const std::byte> contents(const Elf64_Shdr& section) const;
  /// `table_type` is SHT_SYMTAB or SHT_DYNSYM.
  [[nodiscard]] std::vector<Symbol> symbols(std::uint32_t table_type) const;

  /// Copies them, since an embedded file need not be aligned.
  template <class Entry>
  [[nodiscard]] static std::vector<Entry> entries(std::span<const std::byte> bytes) {
    std::vector<Entry> result(bytes.size() / sizeof(Entry));
    if (!result.empty()) std::memcpy(result.data(), bytes.data(), result.size() * sizeof(Entry));
    return result;
  }

  /// Empty unless all of it lies in the file.
  [[nodiscard]] std::span<const std::byte> slice(std::uint64_t offset, std::uint64_t size) const;

 private:
  [[nodiscard]] std::string_view string_at(std::uint32_t table, std::uint32_t offset) const;

  std::span<const std::byte> bytes_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace ferry
