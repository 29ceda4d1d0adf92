#include "runtime/check/gpu/first_uses.hpp"

#include <algorithm>
#include <span>

#include "runtime/check/shadow/access.hpp"
#include "runtime/check/shadow/code.hpp"
#include "runtime/check/shadow/queued_access.hpp"
#include "runtime/check/shadow/records.hpp"

namespace ferry::check::gpu {
namespace {

constexpr Flags not_current = flag::stale | flag::unwritten;

Flags flags_in(HostRange range) {
  Flags found = 0;
  for (HostAddress next = range.begin; next < range.end();) {
    const Cell cell(next);
    const std::span run(&cell.flags(), std::min(cell.room(), range.end() - next));
    for (const Flags flags : run) found |= flags;
    next += run.size();
  }
  return found;
}

bool has_never_queued() {
  const std::lock_guard lock(records().mutex);
  return records().order.newest() == 0;
}

void examine_reads(const GpuWatcher::Use& use) {
  const Kind kind = use.is_atomic ? Kind::atomic_read : Kind::read;
  for (HostAddress next = use.range.begin; next < use.range.end(); next += use.value_bytes) {
    if ((flags_in({next, use.value_bytes}) & not_current) != 0)
      examine({next, use.value_bytes}, kind, static_cast<HostAddress>(use.site));
  }
}

}  // namespace

GpuWatcher::Interest interest_in(HostRange data) {
  // A look at each byte, in each launch, would take as long as the kernel.
  const bool stays_current = !has_instrumented_code() && has_never_queued();
  Flags& first = Cell(data.begin).flags();
  if (stays_current && (first & flag::all_written) != 0) return {};
  const Flags found = flags_in(data);
  if (stays_current && (found & (flag::device | not_current)) == flag::device)
    first |= flag::all_written;
  // Memory that the program has from the driver itself has no shadow.
  if ((found & flag::device) == 0) return {};
  const bool matters =
      (found & (not_current | flag::queued)) != 0 || records().kernels_work.load() != 0;
  return {matters, matters || has_instrumented_code(), (found & not_current) == 0};
}

void follow_first_use(const GpuWatcher::Use& use) {
  const Flags found = flags_in(use.range);
  if (use.reads && (found & not_current) != 0) examine_reads(use);
  if (use.writes && has_instrumented_code()) {
    return examine(use.range, use.is_atomic ? Kind::atomic_write : Kind::write,
                   static_cast<HostAddress>(use.site));
  }
  const InChecker own;
  if (!use.is_atomic && (thread.work != 0 || (found & flag::queued) != 0))
    follow_use({use.range, use.writes, use.writes ? "writes" : "reads", use.site}, thread.work,
               true);
  // The host's copy does not count as stale, since nobody would see the host write it again.
  if (use.writes && (found & not_current) != 0)
    change_flags(use.range, static_cast<Flags>(~not_current), 0);
}

}  // namespace ferry::check::gpu
