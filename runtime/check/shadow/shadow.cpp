#include "runtime/check/shadow/shadow.hpp"

#include <sys/mman.h>

#include <cstring>
#include <span>

#include "runtime/source/fatal.hpp"

namespace ferry::check {
namespace {

constexpr std::size_t page_bytes = 4096;

void* reserve(std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    die({"--check", Site::unknown},
        "there is no address space left for the checker; is `ulimit -v` set?");
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  return memory;
}

/// One call is cheaper than a fault for each page. Older kernels refuse it, which does no harm.
void populate(std::span<Flags> flags) {
  constexpr std::size_t worth_a_call = 16 * page_bytes;
  if (flags.size() < worth_a_call) return;
  const HostAddress first = align_up(host_address(flags.data()), page_bytes);
  madvise(to_pointer(first), flags.size() - page_bytes, MADV_POPULATE_WRITE);
}

/// Zeroes what has a page to itself by giving that back, and the rest in place.
void zero(void* memory, std::size_t bytes) {
  const HostRange all = HostRange::of(memory, bytes);
  const HostAddress first = align_up(all.begin, page_bytes);
  const HostAddress last = all.end() / page_bytes * page_bytes;
  constexpr std::size_t worth_a_call = 16 * page_bytes;
  if (bytes < worth_a_call) {
    // Reading leaves an untouched page untouched.
    const std::span flags(static_cast<Flags*>(memory), bytes);
    if (std::ranges::any_of(flags, [](Flags one) { return one != 0; })) std::ranges::fill(flags, 0);
    return;
  }
  std::memset(memory, 0, first - all.begin);
  madvise(to_pointer(first), last - first, MADV_DONTNEED);
  std::memset(to_pointer(last), 0, all.end() - last);
}

}  // namespace

std::atomic<Chunk*>* chunks = nullptr;

void start_shadow() {
  if (chunks == nullptr)
    chunks = static_cast<std::atomic<Chunk*>*>(reserve(chunk_count * sizeof *chunks));
}

Chunk& make_chunk(HostAddress address) {
  auto* fresh = static_cast<Chunk*>(reserve(sizeof(Chunk)));
  Chunk* found = nullptr;
  if (chunks[(address >> Chunk::bits) % chunk_count].compare_exchange_strong(found, fresh))
    return *fresh;
  munmap(fresh, sizeof(Chunk));
  return *found;
}

void change_flags(HostRange range, Flags keep, Flags add) {
  for (HostAddress next = range.begin; next < range.end();) {
    const Cell cell(next);
    const std::span run(&cell.flags(), std::min(cell.room(), range.end() - next));
    // A page that is read before it is written faults twice.
    if (keep == 0) {
      populate(run);
      std::ranges::fill(run, add);
    } else {
      for (Flags& flags : run) flags = (flags & keep) | add;
    }
    next += run.size();
  }
}

void clear_flags(HostRange range) {
  for (HostAddress next = range.begin; next < range.end();) {
    const std::size_t index = next % Chunk::bytes;
    const std::size_t bytes = std::min(Chunk::bytes - index, range.end() - next);
    if (Chunk* chunk = find_chunk(next)) {
      zero(&chunk->flags[index], bytes);
      if (bytes > 16 * page_bytes) {
        zero(&chunk->stale_values[index], bytes);
        zero(&chunk->writers[(index / 8) + 1], (bytes / 2) - 8);
      }
    }
    next += bytes;
  }
}

}  // namespace ferry::check
