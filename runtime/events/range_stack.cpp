#include "runtime/events/range_stack.hpp"

#include <unistd.h>

#include <atomic>
#include <map>
#include <mutex>

namespace ferry::range_stack {
namespace {

/// Names that have a step's number in them must not fill the memory.
constexpr std::size_t most_ranges = 4096;
constexpr std::size_t most_depth = 32;
constexpr std::string_view other_ranges = "(other ranges)";

/// Plain values, since static destructors may name ranges.
struct ThreadRanges {
  std::size_t depth = 0;
  const NamedRange* innermost = nullptr;
  bool has_opened_any = false;
  bool is_main_thread = false;
};
constinit thread_local ThreadRanges own_ranges;
std::atomic<const NamedRange*> main_threads_range{nullptr};

std::size_t depth_of(const NamedRange* range) { return range == nullptr ? 0 : range->depth; }

void move_to(const NamedRange* range) {
  own_ranges.innermost = range;
  if (own_ranges.is_main_thread) main_threads_range.store(range);
}

const NamedRange* range_within(const NamedRange* outer, std::string_view name) {
  static std::mutex mutex;
  static auto& ranges = *new std::map<std::pair<const NamedRange*, std::string>, NamedRange>;
  const std::lock_guard lock(mutex);
  std::pair key(outer, std::string(name));
  if (const auto found = ranges.find(key); found != ranges.end()) return &found->second;
  if (ranges.size() >= most_ranges) key.second = other_ranges;
  return &ranges.try_emplace(key, NamedRange{outer, key.second, depth_of(outer) + 1}).first->second;
}

}  // namespace

const NamedRange* push(std::string_view name) {
  if (!own_ranges.has_opened_any) own_ranges.is_main_thread = gettid() == getpid();
  own_ranges.has_opened_any = true;
  const NamedRange* outer = own_ranges.innermost;
  if (++own_ranges.depth > most_depth || (outer != nullptr && outer->name == other_ranges))
    return nullptr;
  move_to(range_within(outer, name));
  return own_ranges.innermost;
}

void push_unnamed() { ++own_ranges.depth; }

bool pop() {
  if (own_ranges.depth == 0) return false;
  if (own_ranges.depth-- == depth_of(own_ranges.innermost)) move_to(own_ranges.innermost->outer);
  return true;
}

const NamedRange* current() {
  return own_ranges.has_opened_any ? own_ranges.innermost : main_threads_range.load();
}

}  // namespace ferry::range_stack
