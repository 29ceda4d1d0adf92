#include "runtime/check/shadow/queued_access.hpp"

#include <cstring>

#include "runtime/check/report/findings.hpp"
#include "runtime/check/shadow/heap.hpp"
#include "runtime/check/shadow/thread.hpp"

namespace ferry::check {
namespace {

enum class Order : std::uint8_t { done, before, unordered };

Order order_of(WorkId earlier, WorkId later) {
  struct Answer {
    std::uint64_t generation;
    WorkId earlier;
    WorkId later;
    Order order;
  };
  static constinit thread_local std::array<Answer, 8> recent{};
  Answer& answer = recent[earlier % recent.size()];
  const std::uint64_t generation = records().generation.load();
  if (answer.generation == generation && answer.earlier == earlier && answer.later == later)
    return answer.order;
  const std::lock_guard lock(records().mutex);
  WorkOrder& order = records().order;
  answer = {generation, earlier, later,
            order.find(earlier) == nullptr    ? Order::done
            : order.is_before(earlier, later) ? Order::before
                                              : Order::unordered};
  return answer.order;
}

void report_race(const Use& use, HostAddress address, WorkId earlier, WorkId own) {
  if (!is_new(Bug::missing_wait, use.site)) return;
  Records& all = records();
  const std::lock_guard lock(all.mutex);
  const WorkOrder::Work* work = all.order.find(earlier);
  const WorkOrder::Work* later = all.order.find(own);
  if (work == nullptr) return;
  Finding finding{.bug = Bug::missing_wait,
                  .site = use.site,
                  .verb = use.verb,
                  .data = {address, 1},
                  .other = work->site,
                  .queue = work->queue,
                  .own_queue = later == nullptr ? std::nullopt : later->queue,
                  .work = earlier,
                  .newest_work = all.order.newest(),
                  .request = work->request};
  if (const auto* entry = all.by_twin.find(finding.data)) {
    finding.mapping = entry->second;
  } else if (const Mapped* mapping = all.find_mapping(finding.data)) {
    finding.mapping = *mapping;
  } else if (const auto* ended = all.ended.find(finding.data)) {
    finding.mapping = ended->second.mapping;
  } else if (const auto block = find_heap_block(finding.data)) {
    finding.allocation = block->range;
  }
  report(std::move(finding));
}

/// One group of 4 bytes, whose flags other threads of a kernel may be changing too.
class Group {
 public:
  Group(HostAddress begin, HostRange part)
      : cell_(begin),
        flags_(*reinterpret_cast<std::uint32_t*>(&cell_.flags())),
        own_(static_cast<std::uint32_t>(((std::uint64_t{1} << (8 * part.size)) - 1)
                                        << (8 * (part.begin - begin)))) {}

  /// The earlier work of that kind that `work` does not follow; 0 if there is none.
  WorkId conflict(Flags kind, WorkId work) {
    if ((flags_.load(std::memory_order_relaxed) & own_ & bits(kind)) == 0 || id(kind) == work)
      return 0;
    const Order order = order_of(id(kind), work);
    if (order == Order::done) flags_.fetch_and(~bits(kind), std::memory_order_relaxed);
    return order == Order::unordered ? id(kind) : 0;
  }

  /// Only the latest work is kept, which can hide a race but never makes one up.
  void note(Flags kind, WorkId work) {
    const std::uint32_t now = flags_.load(std::memory_order_relaxed) & bits(kind);
    if (id(kind) != work && (now & ~own_) != 0)
      flags_.fetch_and(~(bits(kind) & ~own_), std::memory_order_relaxed);
    if (id(kind) != work) id(kind) = work;
    if ((now & own_) != (bits(kind) & own_))
      flags_.fetch_or(bits(kind) & own_, std::memory_order_relaxed);
  }

 private:
  static std::uint32_t bits(Flags kind) { return static_cast<std::uint32_t>(spread(kind)); }
  [[nodiscard]] WorkId& id(Flags kind) const {
    return kind == flag::queued_write ? cell_.queued_writer() : cell_.queued_reader();
  }

  Cell cell_;
  std::atomic_ref<std::uint32_t> flags_;
  std::uint32_t own_;
};

}  // namespace

void follow_use(const Use& use, WorkId work, bool notes) {
  notes = notes && work != 0;
  for (HostAddress begin = use.range.begin / 4 * 4; begin < use.range.end(); begin += 4) {
    if (!notes) {
      const Chunk* chunk = find_chunk(begin);
      std::uint32_t flags = 0;
      if (chunk != nullptr) std::memcpy(&flags, &chunk->flags[begin % Chunk::bytes], sizeof flags);
      if (chunk == nullptr) begin = align_up(begin + 1, Chunk::bytes) - 4;
      if ((flags & spread(flag::queued)) == 0) continue;
    }
    const HostRange part = use.range.intersection({begin, 4});
    Group group(begin, part);
    WorkId earlier = group.conflict(flag::queued_write, work);
    if (earlier == 0 && use.writes) earlier = group.conflict(flag::queued_read, work);
    if (earlier != 0) report_race(use, part.begin, earlier, work);
    if (notes) group.note(use.writes ? flag::queued_write : flag::queued_read, work);
  }
}

}  // namespace ferry::check
