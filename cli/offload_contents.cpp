#include "cli/offload_contents.hpp"

#include <algorithm>
#include <map>
#include <string_view>

#include "runtime/base/error.hpp"
#include "runtime/frontends/llvm/bitcode/identity.hpp"
#include "runtime/frontends/llvm/entries.hpp"

namespace ferry::cli {
namespace {

using Bytes = std::span<const std::byte>;

std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string_view string_at(Bytes bytes, std::uint64_t offset) {
  const std::string_view rest =
      as_text(bytes).substr(std::min<std::uint64_t>(offset, bytes.size()));
  return rest.substr(0, rest.find('\0'));
}

void check_is_whole(Bytes bytes, const ElfView& file) {
  const Elf64_Ehdr& header = file.header();
  if (!as_text(bytes).starts_with(ELFMAG)) throw Error("it is not an ELF executable or library");
  if (bytes.size() < sizeof header) throw Error("it is truncated");
  if (header.e_machine != EM_X86_64) throw Error("it is not for x86-64");
  if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
    throw Error("it is not a linked executable or library");
  if (header.e_shnum == 0) throw Error("it has no table of sections");
  const auto is_cut = [&](const Elf64_Shdr& section) {
    return section.sh_type != SHT_NOBITS && file.contents(section).size() != section.sh_size;
  };
  if (file.sections().empty() || std::ranges::any_of(file.sections(), is_cut))
    throw Error("it is truncated");
}

/// The file as it would be if it were loaded at address 0.
class LinkedFile {
 public:
  explicit LinkedFile(const ElfView& file)
      : file_(file), dynamic_symbols_(file.symbols(SHT_DYNSYM)) {}

  [[nodiscard]] std::vector<std::byte> relocated(const char* name) const {
    const Elf64_Shdr* section = file_.section(name);
    if (section == nullptr) return {};
    const Bytes original = file_.contents(*section);
    std::vector<std::byte> bytes(original.begin(), original.end());
    const Elf64_Shdr* relocations = file_.section(".rela.dyn");
    if (relocations == nullptr || bytes.size() < sizeof(std::uint64_t)) return bytes;
    for (const Elf64_Rela& relocation :
         ElfView::entries<Elf64_Rela>(file_.contents(*relocations))) {
      const std::uint64_t place = relocation.r_offset - section->sh_addr;
      const std::uint64_t symbol = ELF64_R_SYM(relocation.r_info);
      if (place > bytes.size() - sizeof place || symbol >= dynamic_symbols_.size()) continue;
      const std::uint64_t word =
          dynamic_symbols_[symbol].entry.st_value + static_cast<std::uint64_t>(relocation.r_addend);
      std::memcpy(&bytes[place], &word, sizeof word);
    }
    return bytes;
  }

  [[nodiscard]] std::string string(std::uint64_t address) const {
    for (const Elf64_Shdr& section : file_.sections()) {
      if ((section.sh_flags & SHF_ALLOC) != 0 &&
          address - section.sh_addr < file_.contents(section).size()) {
        return std::string(string_at(file_.contents(section), address - section.sh_addr));
      }
    }
    throw Error("it is damaged: an offload entry's name lies outside it");
  }

 private:
  const ElfView& file_;
  std::vector<ElfView::Symbol> dynamic_symbols_;
};

/// The wrapper around each of Clang's images. Offsets count from its start.
struct Wrapper {
  std::uint32_t magic;
  std::uint32_t version;
  std::uint64_t bytes;
  std::uint64_t entry_offset;
  std::uint64_t entry_bytes;
};
struct WrapperEntry {
  std::uint64_t kinds_and_flags;
  std::uint64_t strings_offset;
  std::uint64_t string_count;
  std::uint64_t image_offset;
  std::uint64_t image_bytes;
};

Bytes part_of(Bytes bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    throw Error("it is damaged: an image runs past its section");
  return bytes.subspan(offset, size);
}

template <class Record>
Record record_at(Bytes bytes, std::uint64_t offset) {
  return ElfView::entries<Record>(part_of(bytes, offset, sizeof(Record))).front();
}

OffloadImage unwrap(Bytes wrapped) {
  const auto entry = record_at<WrapperEntry>(wrapped, record_at<Wrapper>(wrapped, 0).entry_offset);
  std::map<std::string_view, std::string> strings;
  for (std::uint64_t index = 0; index < entry.string_count; ++index) {
    const auto [key, value] =
        record_at<std::array<std::uint64_t, 2>>(wrapped, entry.strings_offset + (16 * index));
    strings[string_at(wrapped, key)] = string_at(wrapped, value);
  }
  const Bytes image = part_of(wrapped, entry.image_offset, entry.image_bytes);
  if (clang::bitcode::is_bitcode(image)) {
    return {.compiler = "Clang",
            .kind = "bitcode",
            .architecture = strings["arch"].empty() ? strings["triple"] : strings["arch"],
            .parts = {{image.data(), image.size()}},
            .producer = clang::bitcode::identify(image).producer};
  }
  const unsigned machine = ElfView(image).header().e_machine;
  return {.compiler = "Clang",
          .kind = machine == EM_CUDA     ? "cubin"
                  : machine == EM_X86_64 ? "x86-64 code"
                                         : text("code for {}", strings["triple"]),
          .architecture = machine == EM_X86_64 ? "x86_64" : strings["arch"],
          .parts = {{image.data(), image.size()}}};
}

void read_clang(const ElfView& file, OffloadContents& contents) {
  constexpr std::string_view magic = "\x10\xff\x10\xad";
  const Elf64_Shdr* section = file.section(".llvm.offloading");
  if (section == nullptr) return;
  const Bytes images = file.contents(*section);
  for (std::size_t place = as_text(images).find(magic); place != std::string_view::npos;) {
    const Bytes wrapped = part_of(images, place, record_at<Wrapper>(images, place).bytes);
    contents.images.push_back(unwrap(wrapped));
    place = as_text(images).find(magic, place + wrapped.size());
  }

  const LinkedFile linked(file);
  for (const char* table : {"omp_offloading_entries", "llvm_offload_entries"}) {
    for (const clang::ShortEntry& entry : clang::openmp_entries(linked.relocated(table))) {
      const auto name = [&] { return linked.string(reinterpret_cast<std::uint64_t>(entry.name)); };
      contents.requires_shared_memory |= clang::requires_shared_memory(entry);
      if (kind_of(entry) == clang::EntryKind::kernel) contents.kernels.push_back(name());
      if (kind_of(entry) == clang::EntryKind::global)
        contents.globals.push_back({name(), entry.size});
    }
  }
}

/// GCC keeps each PTX object as a string, with no table that a stripped file would name.
void read_ptx(const ElfView& file, OffloadContents& contents) {
  constexpr std::string_view start = "// BEGIN PREAMBLE\n";
  constexpr std::string_view directive = ".target";
  const Elf64_Shdr* section = file.section(".rodata");
  const Bytes constants = section == nullptr ? Bytes{} : file.contents(*section);
  OffloadImage image{
      .compiler = "GCC", .kind = "PTX", .architecture = {}, .parts = {}, .format = FERRY_IMAGE_PTX};
  for (std::size_t place = as_text(constants).find(start); place != std::string_view::npos;) {
    const std::string_view code = string_at(constants, place);
    image.parts.push_back({code.data(), code.size()});
    if (const std::size_t line = code.find(directive); line != std::string_view::npos) {
      const std::string_view rest = code.substr(std::min(code.find("sm_", line), code.size()));
      image.architecture =
          std::max(image.architecture, std::string(rest.substr(0, rest.find('\n'))));
    }
    place = as_text(constants).find(start, place + code.size());
  }
  if (!image.parts.empty()) contents.images.push_back(std::move(image));
}

void read_gcc(const ElfView& file, OffloadContents& contents) {
  for (const auto& [name, entry] : file.symbols(SHT_DYNSYM)) {
    if (entry.st_shndx != SHN_UNDEF) continue;
    contents.has_gcc_regions |= name == "GOMP_target_ext" || name == "GOACC_parallel_keyed";
    if (name == "GOMP_offload_register_ver") read_ptx(file, contents);
  }
  std::map<std::uint64_t, std::string_view> names;
  for (const unsigned table : std::initializer_list<unsigned>{SHT_SYMTAB, SHT_DYNSYM}) {
    for (const auto& [name, entry] : file.symbols(table)) {
      if (entry.st_size > 0) names.emplace(entry.st_value, name);
    }
  }
  const auto name_at = [&](std::uint64_t address) {
    return names.contains(address) ? std::string(names[address])
                                   : text("(no name, at {:#x})", address);
  };
  const LinkedFile linked(file);
  for (const auto address :
       ElfView::entries<std::uint64_t>(linked.relocated(".gnu.offload_funcs"))) {
    contents.kernels.push_back(name_at(address));
  }
  constexpr std::uint64_t link_bit = std::uint64_t{1} << 63U;
  for (const auto [address, size] :
       ElfView::entries<std::array<std::uint64_t, 2>>(linked.relocated(".gnu.offload_vars"))) {
    contents.globals.push_back({name_at(address), size & ~link_bit});
  }
}

}  // namespace

OffloadContents read_offload_contents(Bytes bytes) {
  const ElfView file(bytes);
  check_is_whole(bytes, file);
  OffloadContents contents;
  read_gcc(file, contents);
  read_clang(file, contents);
  return contents;
}

}  // namespace ferry::cli
