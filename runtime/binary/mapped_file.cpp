#include "runtime/binary/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "runtime/binary/loaded_object.hpp"

namespace ferry {

MappedFile::MappedFile(const char* path) { map_by_name(path, 0); }

MappedFile::MappedFile(const LoadedObject& object) {
  map_by_name(object.path.c_str(), object.inode);
  if (data_ == nullptr && object.inode != 0) map_again(object);
  // An overlay file system may give a file two numbers.
  if (data_ == nullptr && !object.is_file_gone) map_by_name(object.path.c_str(), 0);
}

/// The loader's mapping of the first page is the only way left to the file. That mapping is split
/// in two, of which the original reads the page again, and the other grows to the section headers,
/// with which a linker ends the file. Linux can do this from 5.13.
void MappedFile::map_again(const LoadedObject& object) {
  constexpr std::size_t page = 4096;
  const HostRange first_page{object.extent().begin, page};
  const Elf64_Phdr* segment = object.segment_of({first_page.begin, sizeof(Elf64_Ehdr)}, PT_LOAD);
  if (segment == nullptr || (segment->p_flags & PF_W) != 0) return;
  Elf64_Ehdr header{};
  std::memcpy(&header, to_pointer(first_page.begin), sizeof header);
  if (header.e_shnum == 0) return;
  const std::size_t size = header.e_shoff + (header.e_shnum * sizeof(Elf64_Shdr));
  void* copy =
      mremap(to_pointer(first_page.begin), page, page, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, nullptr);
  if (copy == MAP_FAILED) return;
  void* whole = mremap(copy, page, size, MREMAP_MAYMOVE);
  if (whole == MAP_FAILED) {
    munmap(copy, page);
    return;
  }
  data_ = whole;
  size_ = size;
}

void MappedFile::map_by_name(const char* path, std::uint64_t inode) {
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return;
  struct stat status{};
  if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
      (inode == 0 || status.st_ino == inode)) {
    const auto size = static_cast<std::size_t>(status.st_size);
    void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (data != MAP_FAILED) {
      data_ = data;
      size_ = size;
    }
  }
  close(file);
}

MappedFile::~MappedFile() {
  if (data_ != nullptr) munmap(data_, size_);
}

}  // namespace ferry
