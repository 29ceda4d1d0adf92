#include "plugins/host/image.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

#include "plugins/common/guard.hpp"

namespace ferry::host {
namespace {

using plugin::Failure;

int copy_to_memory_file(FerryBytes bytes) {
  const int file = memfd_create("ferry-image", MFD_CLOEXEC);
  const auto* data = static_cast<const char*>(bytes.data);
  for (std::size_t done = 0; file >= 0;) {
    const ssize_t written = write(file, data + done, bytes.size - done);
    if (written < 0) break;
    done += static_cast<std::size_t>(written);
    if (done == bytes.size) return file;
  }
  const int error = errno;
  if (file >= 0) close(file);
  throw std::system_error(error, std::system_category(), "no memory file for the image");
}

/// Not under /proc/self: a debugger opens the same path, and would get one of its own descriptors.
std::string path_of(int file) {
  std::string path;
  // Once the main thread has ended, only the others' directories list descriptors.
  for (const char* link : {"/proc/self", "/proc/thread-self"}) {
    std::error_code ignored;
    path = "/proc" / std::filesystem::read_symlink(link, ignored) / "fd" / std::to_string(file);
    if (access(path.c_str(), F_OK) == 0) break;
  }
  return path;
}

bool is_loaded(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (library != nullptr) dlclose(library);
  return library != nullptr;
}

ino_t inode_of(int file) {
  struct stat status{};
  return fstat(file, &status) == 0 ? status.st_ino : 0;
}

template <class Entry>
Entry read_entry(std::string_view image, std::size_t table, std::size_t index) {
  const std::size_t offset = table + (index * sizeof(Entry));
  if (offset > image.size() || image.size() - offset < sizeof(Entry))
    throw Failure(FERRY_FAILED, "its image is cut short");
  Entry entry{};
  std::memcpy(&entry, &image[offset], sizeof entry);
  return entry;
}

/// Of what the image itself defines. dladdr1 knows that too, but walks all symbols for each one.
std::unordered_map<std::string, std::size_t> symbol_sizes(FerryBytes bytes) {
  const std::string_view image(static_cast<const char*>(bytes.data), bytes.size);
  const auto header = read_entry<Elf64_Ehdr>(image, 0, 0);
  std::unordered_map<std::string, std::size_t> sizes;
  for (std::size_t section = 0; section < header.e_shnum; ++section) {
    const auto table = read_entry<Elf64_Shdr>(image, header.e_shoff, section);
    if (table.sh_type != SHT_DYNSYM) continue;
    const auto names = read_entry<Elf64_Shdr>(image, header.e_shoff, table.sh_link);
    for (std::size_t index = 0; index < table.sh_size / sizeof(Elf64_Sym); ++index) {
      const auto symbol = read_entry<Elf64_Sym>(image, table.sh_offset, index);
      const std::string_view name = image.substr(names.sh_offset + symbol.st_name);
      if (symbol.st_shndx != SHN_UNDEF)
        sizes.emplace(name.substr(0, name.find('\0')), symbol.st_size);
    }
  }
  return sizes;
}

}  // namespace

void Image::check(const FerryImageSource& source) {
  if (source.format == FERRY_IMAGE_PTX) throw Failure(FERRY_NOT_FOUND, "its image is PTX");
  Elf64_Ehdr header{};
  if (source.format == FERRY_IMAGE_ELF && source.part_count == 1 &&
      source.parts->size >= sizeof header) {
    std::memcpy(&header, source.parts->data, sizeof header);
  }
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
    throw Failure(FERRY_NOT_FOUND, "its image is not an ELF file");
  }
  if (header.e_machine == EM_CUDA) throw Failure(FERRY_NOT_FOUND, "its image is for an NVIDIA GPU");
  if (header.e_machine != EM_X86_64 || header.e_type != ET_DYN) {
    throw Failure(FERRY_NOT_FOUND, "its image is not an x86-64 shared object");
  }
}

Image::Image(const FerryImageSource& source) {
  check(source);
  sizes_ = symbol_sizes(*source.parts);
  file_ = copy_to_memory_file(*source.parts);
  inode_ = inode_of(file_);
  // The loader knows libraries by path, so an earlier image that had this descriptor and is still
  // loaded would be returned in place of this one.
  while (is_loaded(path_ = path_of(file_))) {
    const int higher = fcntl(file_, F_DUPFD_CLOEXEC, file_ + 1);
    close(std::exchange(file_, higher));
    if (higher < 0) throw Failure(FERRY_FAILED, "there is no file descriptor left for the image");
  }
  library_ = dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library_ == nullptr) {
    close(file_);
    throw Failure(FERRY_FAILED, dlerror());
  }
}

Image::~Image() {
  dlclose(library_);
  // The program may have closed the descriptor, and opened a file of its own.
  if (inode_of(file_) == inode_) close(file_);
}

std::optional<Image::Symbol> Image::find(const char* name) const {
  // dlsym alone would also search the libraries that the image needs.
  const auto size = sizes_.find(name);
  if (size == sizes_.end()) return {};
  void* address = dlsym(library_, name);
  return address == nullptr ? std::nullopt : std::optional(Symbol{address, size->second});
}

}  // namespace ferry::host
