#include "plugins/host/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "plugins/common/guard.hpp"

namespace ferry::host {
namespace {

using plugin::Failure;

FerryAddress map(FerryAddress address, std::size_t bytes, int protection) {
  void* memory = mmap(pointer(address), bytes, protection,
                      MAP_PRIVATE | MAP_ANONYMOUS | (address != 0 ? MAP_FIXED : 0), -1, 0);
  if (memory == MAP_FAILED) throw Failure(FERRY_OUT_OF_MEMORY, "the system has no more memory");
  return reinterpret_cast<FerryAddress>(memory);
}

}  // namespace

std::size_t Memory::page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

std::uint64_t Memory::capacity() {
  static const auto bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
  return bytes;
}

std::uint64_t Memory::free_bytes() const {
  return capacity() - std::min(capacity(), backed_bytes_.load());
}

FerryAddress Memory::allocate(std::size_t bytes) {
  const FerryAddress address = reserve(bytes);
  try {
    back(address, bytes);
  } catch (...) {
    munmap(pointer(address), bytes);
    throw;
  }
  return address;
}

void Memory::release(FerryAddress address, std::size_t bytes) {
  munmap(pointer(address), bytes);
  backed_bytes_ -= bytes;
}

FerryAddress Memory::reserve(std::size_t bytes) { return map(0, bytes, PROT_NONE); }

void Memory::back(FerryAddress address, std::size_t bytes) {
  // The system would promise more than it has, and kill the process later.
  if (bytes > free_bytes() || mprotect(pointer(address), bytes, PROT_READ | PROT_WRITE) != 0) {
    throw Failure(FERRY_OUT_OF_MEMORY, "the machine does not have that much memory");
  }
  backed_bytes_ += bytes;
  constexpr std::size_t most_poisoned_bytes = std::size_t{8} << 20U;
  if (poisons_) std::memset(pointer(address), 0xa5, std::min(bytes, most_poisoned_bytes));
}

void Memory::unback(FerryAddress address, std::size_t bytes) {
  map(address, bytes, PROT_NONE);
  backed_bytes_ -= bytes;
}

/// New pages would each cost a fault, which takes longer than the copy that fills them.
void Memory::move_backing(FerryAddress to, FerryAddress from, std::size_t bytes) {
  if (mremap(pointer(from), bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP,
             pointer(to)) == MAP_FAILED) {
    map(to, bytes, PROT_READ | PROT_WRITE);
  }
  map(from, bytes, PROT_NONE);
}

}  // namespace ferry::host
