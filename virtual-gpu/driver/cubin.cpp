// With line information, ptxas keeps each object's PTX in a section, but blanks its `.loc` and
// `.file` lines. One line table leads from PTX lines to machine addresses, and another from those
// to source lines: together they fill the blanks again.
#include "virtual-gpu/driver/cubin.hpp"

#include <algorithm>
#include <cstring>
#include <iomanip>
#include <iterator>
#include <map>
#include <sstream>
#include <string_view>
#include <vector>

#include "runtime/base/text.hpp"
#include "runtime/binary/elf_view.hpp"
#include "virtual-gpu/driver/failure.hpp"
#include "virtual-gpu/driver/line_table.hpp"

namespace virtual_gpu::driver {
namespace {

constexpr std::string_view fat_binary_magic = "\x50\xed\x55\xba";

std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream, line, '\0');) lines.push_back(line);
  return lines;
}

class SourceLines {
 public:
  explicit SourceLines(const ferry::ElfView& cubin)
      : ptx_rows_(read_line_table(cubin, ".nv_debug_line_sass")) {
    for (LineRow& row : read_line_table(cubin, ".debug_line")) {
      source_rows_[{row.function, row.address}] = std::move(row);
    }
  }

  void restore(std::string_view section, std::vector<std::string>& lines) const {
    // The blank that each line follows, which is where its `.loc` was.
    std::vector<std::size_t> blanks(lines.size());
    for (std::size_t index = 1; index < lines.size(); ++index) {
      blanks[index] = lines[index].empty() ? index : blanks[index - 1];
    }
    std::map<std::string, std::size_t> files;
    for (const LineRow& row : ptx_rows_) {
      if (!row.file.ends_with(section) || row.line == 0 || row.line > blanks.size()) continue;
      std::string& blank = lines[blanks[row.line - 1]];
      const LineRow* source = source_of(row);
      if (source == nullptr || !blank.empty()) continue;
      const std::size_t file = files.try_emplace(source->file, files.size() + 1).first->second;
      blank = ferry::text(".loc {} {} 0", file, source->line);
    }
    for (const auto& [name, number] : files) {
      lines.push_back(
          (std::ostringstream() << ".file " << number << ' ' << std::quoted(name)).str());
    }
  }

 private:
  [[nodiscard]] const LineRow* source_of(const LineRow& ptx_row) const {
    const auto after = source_rows_.upper_bound({ptx_row.function, ptx_row.address});
    if (after == source_rows_.begin()) return nullptr;
    const LineRow& row = std::prev(after)->second;
    return row.function == ptx_row.function ? &row : nullptr;
  }

  std::vector<LineRow> ptx_rows_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, LineRow> source_rows_;
};

std::string ptx_in_cubin(const ferry::ElfView& cubin) {
  const SourceLines source_lines(cubin);
  std::string ptx;
  for (const Elf64_Shdr& section : cubin.sections()) {
    if (!cubin.name_of(section).starts_with(".nv_debug_ptx_txt")) continue;
    std::vector<std::string> lines = lines_of(text_of(cubin.contents(section)));
    source_lines.restore(cubin.name_of(section), lines);
    for (const std::string& line : lines) ptx.append(line).push_back('\n');
  }
  if (!ptx.empty()) return ptx;
  throw Failure{CUDA_ERROR_NO_BINARY_FOR_GPU,
                "the program holds only machine code for its GPU, and the virtual GPU runs PTX. "
                "Build it with -Xcuda-ptxas -lineinfo or -g, or through `ferry cc`"};
}

}  // namespace

std::span<const std::byte> image_at(const void* start) {
  const auto* bytes = static_cast<const std::byte*>(start);
  const auto* text = static_cast<const char*>(start);
  if (std::strncmp(text, ELFMAG, SELFMAG) != 0) return {bytes, std::strlen(text)};
  Elf64_Ehdr header{};
  std::memcpy(&header, start, sizeof header);
  std::uint64_t end = header.e_shoff + (header.e_shnum * sizeof(Elf64_Shdr));
  for (const auto& section :
       ferry::ElfView::entries<Elf64_Shdr>({bytes + header.e_shoff, bytes + end})) {
    if (section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC) {
      end = std::max(end, section.sh_offset + section.sh_size);
    }
  }
  return {bytes, end};
}

std::string ptx_of(std::span<const std::byte> image) {
  const std::string_view text = text_of(image);
  if (text.starts_with(ELFMAG)) return ptx_in_cubin(ferry::ElfView(image));
  if (text.starts_with(fat_binary_magic)) {
    throw Failure{CUDA_ERROR_NO_BINARY_FOR_GPU,
                  "the virtual GPU does not read fat binaries. Build the image with nvcc -ptx"};
  }
  return std::string(text);
}

}  // namespace virtual_gpu::driver
