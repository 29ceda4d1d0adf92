#include "runtime/check/mpi/packed_arrays.hpp"

#include "runtime/check/shadow/heap.hpp"
#include "runtime/check/shadow/records.hpp"
#include "runtime/check/shadow/thread.hpp"

namespace ferry::check {
namespace {

struct PackedArray {
  HostAddress data;
  std::size_t element_bytes;
  std::vector<fortran::Dimension> dimensions;

  [[nodiscard]] HostAddress element_at(std::size_t number) const {
    HostAddress address = data;
    for (const fortran::Dimension& dimension : dimensions) {
      address +=
          number % dimension.extent() * static_cast<HostAddress>(dimension.stride) * element_bytes;
      number /= dimension.extent();
    }
    return address;
  }
};

/// Spares most callers the mutex.
constinit std::atomic<bool> has_packed_arrays{false};

RangeMap<PackedArray>& packed_arrays() {
  static auto* const instance = new RangeMap<PackedArray>;
  return *instance;
}

}  // namespace

void on_packed(const fortran::Descriptor& array, HostAddress copy) {
  const InChecker own;
  // Only such a block's end is seen.
  const auto block = find_heap_block({copy, 1});
  if (!block) return;
  const auto dimensions = array.dimensions();
  std::size_t bytes = array.element_bytes;
  for (const fortran::Dimension& dimension : dimensions) bytes *= dimension.extent();
  const std::lock_guard lock(records().mutex);
  packed_arrays().put(
      {copy, bytes},
      {host_address(array.data), array.element_bytes, {dimensions.begin(), dimensions.end()}});
  has_packed_arrays.store(true);
}

void forget_packed(HostRange block) {
  if (!has_packed_arrays.load()) return;
  const InChecker own;
  const std::lock_guard lock(records().mutex);
  packed_arrays().erase(block);
  has_packed_arrays.store(packed_arrays().begin() != packed_arrays().end());
}

std::vector<PackedPart> originals_of(HostRange range) {
  std::vector<PackedPart> parts;
  if (!has_packed_arrays.load()) return parts;
  const std::lock_guard lock(records().mutex);
  const auto* entry = packed_arrays().find(range);
  if (entry == nullptr || !entry->first.contains(range)) return parts;
  const auto& [copy, array] = *entry;
  for (HostAddress next = range.begin; next < range.end();) {
    const std::size_t within = (next - copy.begin) % array.element_bytes;
    const HostRange original{array.element_at((next - copy.begin) / array.element_bytes) + within,
                             std::min(array.element_bytes - within, range.end() - next)};
    if (!parts.empty() && parts.back().original.end() == original.begin) {
      parts.back().original.size += original.size;
    } else {
      parts.push_back({next, original});
    }
    next += original.size;
  }
  return parts;
}

}  // namespace ferry::check
