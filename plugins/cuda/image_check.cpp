#include "plugins/cuda/image_check.hpp"

#include <elf.h>

#include <charconv>
#include <cstring>
#include <span>

#include "plugins/common/guard.hpp"

namespace ferry::cuda {
namespace {

using plugin::Failure;

[[noreturn]] void reject(const std::string& reason) { throw Failure(FERRY_NOT_FOUND, reason); }

void check_cubin(FerryBytes cubin, std::optional<unsigned> architecture) {
  Elf64_Ehdr header{};
  if (cubin.size >= sizeof header) std::memcpy(&header, cubin.data, sizeof header);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) reject("its image is not a cubin");
  if (header.e_machine != EM_CUDA) reject("its image is not for an NVIDIA GPU");
  // CUDA 13's tools write ELF ABI version 8, which moved the number up by a byte.
  const unsigned built_for =
      header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8U : 0U) & 0xffU;
  if (architecture && (built_for / 10 != *architecture / 10 || built_for > *architecture)) {
    reject("its image is for sm_" + std::to_string(built_for));
  }
}

void check_ptx(FerryBytes object, unsigned architecture) {
  constexpr std::string_view directive = ".target sm_";
  const std::string_view code(static_cast<const char*>(object.data), object.size);
  const std::size_t place = code.find(directive);
  if (place == std::string_view::npos) return;  // The driver will say what is wrong with it.
  unsigned built_for = 0;
  std::from_chars(code.data() + place + directive.size(), code.data() + code.size(), built_for);
  if (built_for > architecture) reject("its PTX needs sm_" + std::to_string(built_for));
}

}  // namespace

void check_image(const FerryImageSource& source, std::optional<unsigned> architecture) {
  if (source.format == FERRY_IMAGE_ELF && source.part_count == 1) {
    return check_cubin(*source.parts, architecture);
  }
  if (source.format != FERRY_IMAGE_PTX) reject("its image is neither a cubin nor PTX");
  for (const FerryBytes& object : std::span(source.parts, source.part_count)) {
    if (architecture) check_ptx(object, *architecture);
  }
}

}  // namespace ferry::cuda
