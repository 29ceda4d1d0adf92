#include "runtime/check/shadow/queued_access.hpp"

#include <cstring>
#include <span>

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

void follow_groups(const Use& use, WorkId work, bool notes) {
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

/// Whether queued work has left all the range's groups in one state.
bool is_queued_alike(const Cell& cell, std::size_t bytes) {
  const Flags first = cell.flags();
  Flags differences = 0;
  for (const Flags flags : std::span(&cell.flags(), bytes)) differences |= flags ^ first;
  const auto is_one_work = [bytes](const std::uint32_t& work) {
    return std::memcmp(&work, &work + 1, bytes - sizeof work) == 0;
  };
  return (differences & flag::queued) == 0 &&
         ((first & flag::queued_write) == 0 || is_one_work(cell.queued_writer())) &&
         ((first & flag::queued_read) == 0 || is_one_work(cell.queued_reader()));
}

/// Whole groups in one chunk. If they are alike, the first stands for all.
void follow_run(const Use& use, WorkId work, bool notes) {
  if (!notes && find_chunk(use.range.begin) == nullptr) return;
  const Cell cell(use.range.begin);
  if (!is_queued_alike(cell, use.range.size)) return follow_groups(use, work, notes);
  const Flags before = cell.flags() & flag::queued;
  Use first = use;
  first.range.size = 4;
  follow_groups(first, work, notes);
  const Flags after = cell.flags() & flag::queued;
  if (after != before) change_flags(use.range, static_cast<Flags>(~flag::queued), after);
  if (notes)
    std::fill_n(use.writes ? &cell.queued_writer() : &cell.queued_reader(), use.range.size / 4,
                work);
}

}  // namespace

void follow_use(const Use& use, WorkId work, bool notes) {
  notes = notes && work != 0;
  constexpr std::size_t least_run = 32;
  constexpr std::size_t most_run = 4096;
  Use part = use;
  for (HostAddress next = use.range.begin; next < use.range.end(); next = part.range.end()) {
    const std::size_t bytes = std::min(use.range.end(), align_up(next + 1, most_run)) - next;
    const bool is_run = next % 4 == 0 && bytes >= least_run;
    part.range = {next, is_run ? bytes / 4 * 4 : bytes};
    (is_run ? follow_run : follow_groups)(part, work, notes);
  }
}

}  // namespace ferry::check
