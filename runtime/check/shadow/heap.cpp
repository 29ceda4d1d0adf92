#include "runtime/check/shadow/heap.hpp"

#include <malloc.h>
#include <pthread.h>

#include <bit>
#include <cerrno>
#include <cstdlib>

#include "runtime/check/shadow/code.hpp"
#include "runtime/check/shadow/lifetimes.hpp"
#include "runtime/check/shadow/records.hpp"
#include "runtime/check/shadow/thread.hpp"
#include "runtime/source/site.hpp"

extern "C" {
void* __libc_malloc(std::size_t bytes);
void* __libc_calloc(std::size_t count, std::size_t bytes);
void* __libc_realloc(void* memory, std::size_t bytes);
void* __libc_memalign(std::size_t alignment, std::size_t bytes);
void __libc_free(void* memory);
}

namespace ferry::check {
namespace {

/// No other lock is taken under it.
constinit std::mutex mutex;
constinit RangeMap<Site>* blocks = nullptr;

void* note(void* memory, std::size_t bytes, const void* caller) {
  if (memory == nullptr || blocks == nullptr || thread.in_checker || thread.in_kernel ||
      is_runtime(host_address(caller)))
    return memory;
  const InChecker own;
  const std::lock_guard lock(mutex);
  blocks->put(HostRange::of(memory, bytes), site_of_return(caller));
  return memory;
}

/// Returns the block, if it was the program's.
std::optional<HeapBlock> forget(void* memory) {
  if (memory == nullptr || blocks == nullptr || thread.in_checker) return {};
  const InChecker own;
  const std::lock_guard lock(mutex);
  const auto* entry = blocks->find(HostRange::of(memory, 1));
  if (entry == nullptr) return {};
  const HeapBlock block{entry->first, entry->second};
  blocks->erase(block.range);
  return block;
}

}  // namespace

std::optional<HeapBlock> find_heap_block(HostRange range) {
  const std::lock_guard lock(mutex);
  const auto* entry = blocks->find(range);
  return entry == nullptr ? std::nullopt : std::optional(HeapBlock{entry->first, entry->second});
}

void start_heap() {
  blocks = new RangeMap<Site>;
  pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
}

}  // namespace ferry::check

using namespace ferry;  // NOLINT(google-build-using-namespace): the hooks are global.
using check::note;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

void* malloc(std::size_t bytes) noexcept {
  return note(__libc_malloc(bytes), bytes, __builtin_return_address(0));
}

void* calloc(std::size_t count, std::size_t bytes) noexcept {
  return note(__libc_calloc(count, bytes), count * bytes, __builtin_return_address(0));
}

void* memalign(std::size_t alignment, std::size_t bytes) noexcept {
  return note(__libc_memalign(alignment, bytes), bytes, __builtin_return_address(0));
}

void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
  return note(__libc_memalign(alignment, bytes), bytes, __builtin_return_address(0));
}

int posix_memalign(void** result, std::size_t alignment, std::size_t bytes) noexcept {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  void* memory = note(__libc_memalign(alignment, bytes), bytes, __builtin_return_address(0));
  if (memory == nullptr) return ENOMEM;
  *result = memory;
  return 0;
}

void free(void* memory) noexcept {
  if (const auto block = check::forget(memory))
    check::on_free(block->range, "frees", site_of_return(__builtin_return_address(0)));
  __libc_free(memory);
}

void* realloc(void* memory, std::size_t bytes) noexcept {
  const void* caller = __builtin_return_address(0);
  const auto block = check::forget(memory);
  // Whether or not it moves this time.
  if (block) check::on_free(block->range, "reallocates", site_of_return(caller));
  void* result = __libc_realloc(memory, bytes);
  if (result == nullptr && bytes > 0 && block) note(memory, block->range.size, caller);
  return note(result, bytes, caller);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
