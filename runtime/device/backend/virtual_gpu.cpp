#include "runtime/device/backend/virtual_gpu.hpp"

#include <algorithm>

#include "runtime/binary/elf_view.hpp"

namespace ferry::virtual_gpu {

bool lacks_ptx(const FerryImageSource& image) {
  if (image.format != FERRY_IMAGE_ELF || image.part_count != 1) return false;
  const ElfView file({static_cast<const std::byte*>(image.parts->data), image.parts->size});
  return file.header().e_machine == EM_CUDA &&
         std::ranges::none_of(file.sections(), [&](const Elf64_Shdr& section) {
           return file.name_of(section).starts_with(".nv_debug_ptx_txt");
         });
}

}  // namespace ferry::virtual_gpu
