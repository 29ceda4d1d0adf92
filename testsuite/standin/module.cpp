#include "testsuite/standin/module.hpp"

#include <algorithm>
#include <cstring>
#include <sstream>

#include "runtime/base/elf_view.hpp"
#include "testsuite/standin/machine.hpp"

namespace standin {
namespace {

std::byte* add_global(CUmod_st& module, const std::string& name, std::size_t bytes) {
  auto [entry, is_new] = module.globals.try_emplace(name, CUmod_st::Global{nullptr, bytes});
  if (is_new) {
    entry->second.memory = static_cast<std::byte*>(
        machine().allocate(std::max<std::size_t>(bytes, 1), Allocation::Kind::global));
  }
  return entry->second.memory;
}

/// ".visible .entry NAME (.param .u64 %a, .param .u64 %b)"
void read_entry(const std::string& line, CUmod_st& module) {
  const std::size_t start = line.find(".entry ") + 7;
  const std::string name = line.substr(start, line.find_first_of(" (", start) - start);
  module.kernels[name] = {name, static_cast<std::size_t>(std::ranges::count(line, '%')), &module};
}

/// ".visible .global .align 4 .u32 NAME[3]", without its initial value.
void read_variable(const std::string& line, CUmod_st& module) {
  std::istringstream words(line.substr(line.find(".align ")));
  std::string skipped;
  std::string type;
  std::string name;
  words >> skipped >> skipped >> type >> name;
  const std::size_t bracket = name.find('[');
  if (bracket == std::string::npos || name[bracket + 1] == ']') return;
  add_global(module, name.substr(0, bracket),
             std::stoul(type.substr(2)) / 8 * std::stoul(name.substr(bracket + 1)));
}

/// The section is a list of attributes: a format, a code, and a value or the length of one.
std::size_t count_parameters(std::span<const std::byte> attributes) {
  struct Header {
    std::uint8_t format;
    std::uint8_t code;
    std::uint16_t value;
  };
  constexpr std::uint8_t format_with_length = 4;
  constexpr std::uint8_t code_for_parameter = 0x17;
  std::size_t count = 0;
  for (Header header{}; attributes.size() >= sizeof header;) {
    std::memcpy(&header, attributes.data(), sizeof header);
    if (header.code == code_for_parameter) ++count;
    attributes = attributes.subspan(sizeof header +
                                    (header.format == format_with_length ? header.value : 0));
  }
  return count;
}

}  // namespace

void read_ptx(std::string_view code, CUmod_st& module) {
  module.is_ptx = true;
  std::istringstream lines{std::string(code)};
  for (std::string line; std::getline(lines, line);) {
    const auto has = [&](const char* words) { return line.find(words) != std::string::npos; };
    if (!line.starts_with('.') || has(".extern")) continue;
    if (has(".entry ")) read_entry(line, module);
    if (has(".global .align ") || has(".const .align ")) read_variable(line, module);
  }
}

bool read_cubin(const void* image, CUmod_st& module) {
  // The driver is not told the size, and trusts the headers too.
  const ferry::ElfView file({static_cast<const std::byte*>(image), std::size_t{1} << 40U});
  const Elf64_Ehdr& header = file.header();
  require(header.e_machine == EM_CUDA, "the image is not a cubin");
  const unsigned built_for =
      (header.e_ident[EI_ABIVERSION] == 8 ? header.e_flags >> 8U : header.e_flags) & 0xffU;
  const std::uint64_t architecture = setting("STANDIN_SM", 90);
  if (built_for / 10 != architecture / 10 || built_for > architecture) return false;

  for (const auto& [view, entry] : file.symbols(SHT_SYMTAB)) {
    if (entry.st_shndx == SHN_UNDEF || entry.st_shndx >= file.sections().size()) continue;
    const std::string name(view);
    const Elf64_Shdr* attributes = file.section(".nv.info." + name);
    if (ELF64_ST_TYPE(entry.st_info) == STT_FUNC && attributes != nullptr) {
      module.kernels[name] = {name, count_parameters(file.contents(*attributes)), &module};
    } else if (ELF64_ST_TYPE(entry.st_info) == STT_OBJECT) {
      std::byte* memory = add_global(module, name, entry.st_size);
      const auto initial = file.contents(file.sections()[entry.st_shndx]);
      if (!initial.empty())
        std::ranges::copy(initial.subspan(entry.st_value, entry.st_size), memory);
    }
  }
  return true;
}

}  // namespace standin
