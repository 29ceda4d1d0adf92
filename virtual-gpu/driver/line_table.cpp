#include "virtual-gpu/driver/line_table.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <span>

namespace virtual_gpu::driver {
namespace {

/// Past its end it reads zeros.
class DwarfReader {
 public:
  explicit DwarfReader(std::span<const std::byte> bytes) : bytes_(bytes) {}

  [[nodiscard]] std::uint64_t position() const { return position_; }
  void move_to(std::uint64_t position) { position_ = std::min(position, bytes_.size()); }

  std::uint64_t fixed(unsigned bytes) {
    std::uint64_t value = 0;
    for (unsigned byte = 0; byte < bytes && position_ < bytes_.size(); ++byte) {
      value |= static_cast<std::uint64_t>(bytes_[position_++]) << (8 * byte);
    }
    return value;
  }

  std::uint64_t leb128(bool has_sign = false) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = fixed(1);
      value |= (byte & 0x7fU) << shift;
      if (byte >= 0x80) continue;
      return has_sign && byte >= 0x40 ? value | ~std::uint64_t{0x7f} << shift : value;
    }
    return value;
  }

  std::string string() {
    std::string text;
    while (const std::uint64_t letter = fixed(1)) text += static_cast<char>(letter);
    return text;
  }

 private:
  std::span<const std::byte> bytes_;
  std::uint64_t position_ = 0;
};

using Relocations = std::map<std::uint64_t, Elf64_Rela>;

Relocations relocations_of(const ferry::ElfView& cubin, std::string_view section) {
  Relocations found;
  if (const Elf64_Shdr* table = cubin.section(".rela" + std::string(section))) {
    for (const auto& entry : ferry::ElfView::entries<Elf64_Rela>(cubin.contents(*table))) {
      found[entry.r_offset] = entry;
    }
  }
  if (const Elf64_Shdr* table = cubin.section(".rel" + std::string(section))) {
    for (const auto& entry : ferry::ElfView::entries<Elf64_Rel>(cubin.contents(*table))) {
      found[entry.r_offset] = {entry.r_offset, entry.r_info, 0};
    }
  }
  return found;
}

/// One unit of a table, in the form of DWARF 2 and 3.
class LineProgram {
 public:
  LineProgram(DwarfReader& reader, const Relocations& relocations, std::vector<LineRow>& rows)
      : reader_(reader), relocations_(relocations), rows_(rows) {}

  void run(std::uint64_t end) {
    if (!read_header()) return;
    while (reader_.position() < end) {
      const std::uint64_t opcode = reader_.fixed(1);
      if (opcode == 0) {
        run_extended();
      } else if (opcode <= operand_counts_.size()) {
        run_standard(opcode);
      } else {
        const std::uint64_t special = opcode - operand_counts_.size() - 1;
        row_.address += special / line_range_ * instruction_bytes_;
        row_.line += line_base_ + (special % line_range_);
        emit();
      }
    }
  }

 private:
  bool read_header() {
    const std::uint64_t version = reader_.fixed(2);
    const std::uint64_t length = reader_.fixed(4);
    const std::uint64_t program = reader_.position() + length;
    instruction_bytes_ = reader_.fixed(1);
    reader_.fixed(1);
    line_base_ = (reader_.fixed(1) ^ 0x80U) - 0x80U;
    line_range_ = reader_.fixed(1);
    for (std::uint64_t opcodes = reader_.fixed(1); opcodes > 1; --opcodes) {
      operand_counts_.push_back(reader_.fixed(1));
    }
    std::vector<std::filesystem::path> directories(1);
    for (std::string name = reader_.string(); !name.empty(); name = reader_.string()) {
      directories.emplace_back(name);
    }
    for (std::string name = reader_.string(); !name.empty(); name = reader_.string()) {
      const std::uint64_t directory = reader_.leb128();
      files_.push_back(directories[directory < directories.size() ? directory : 0] / name);
      reader_.leb128();
      reader_.leb128();
    }
    reader_.move_to(program);
    return version <= 3 && line_range_ > 0;
  }

  void run_standard(std::uint64_t opcode) {
    enum : std::uint8_t {
      append_row = 1,
      advance_pc,
      advance_line,
      set_file,
      const_add_pc = 8,
      fixed_advance_pc
    };
    switch (opcode) {
      case append_row:
        return emit();
      case advance_pc:
        row_.address += reader_.leb128() * instruction_bytes_;
        return;
      case advance_line:
        row_.line += reader_.leb128(true);
        return;
      case set_file:
        file_ = reader_.leb128();
        return;
      case const_add_pc:
        row_.address += (254 - operand_counts_.size()) / line_range_ * instruction_bytes_;
        return;
      case fixed_advance_pc:
        row_.address += reader_.fixed(2);
        return;
      default:
        for (std::uint64_t count = operand_counts_[opcode - 1]; count > 0; --count)
          reader_.leb128();
    }
  }

  void run_extended() {
    enum : std::uint8_t { end_sequence = 1, set_address };
    const std::uint64_t length = std::min<std::uint64_t>(reader_.leb128(), ~0U);
    const std::uint64_t end = reader_.position() + length;
    const std::uint64_t opcode = reader_.fixed(1);
    if (opcode == end_sequence) {
      row_ = {};
      file_ = 1;
    } else if (opcode == set_address) {
      const auto found = relocations_.find(reader_.position());
      const Elf64_Rela relocation = found == relocations_.end() ? Elf64_Rela{} : found->second;
      row_.function = ELF64_R_SYM(relocation.r_info);
      row_.address = reader_.fixed(8) + static_cast<std::uint64_t>(relocation.r_addend);
    }
    reader_.move_to(end);
  }

  /// The code of a function that the linker dropped belongs to no symbol.
  void emit() {
    if (row_.function == 0 || file_ == 0 || file_ > files_.size()) return;
    rows_.push_back({row_.function, row_.address, files_[file_ - 1], row_.line});
  }

  DwarfReader& reader_;
  const Relocations& relocations_;
  std::vector<LineRow>& rows_;
  std::uint64_t instruction_bytes_ = 1;
  std::uint64_t line_base_ = 0;
  std::uint64_t line_range_ = 0;
  std::vector<std::uint64_t> operand_counts_;
  std::vector<std::string> files_;
  std::uint64_t file_ = 1;
  LineRow row_;
};

}  // namespace

std::vector<LineRow> read_line_table(const ferry::ElfView& cubin, std::string_view section) {
  const Elf64_Shdr* header = cubin.section(section);
  if (header == nullptr) return {};
  const std::span<const std::byte> bytes = cubin.contents(*header);
  const Relocations relocations = relocations_of(cubin, section);
  std::vector<LineRow> rows;
  for (DwarfReader reader(bytes); reader.position() < bytes.size();) {
    const std::uint64_t length = reader.fixed(4);
    const std::uint64_t end = std::min(reader.position() + length, bytes.size());
    if (length > 0) LineProgram(reader, relocations, rows).run(end);
    reader.move_to(end);
  }
  return rows;
}

}  // namespace virtual_gpu::driver
