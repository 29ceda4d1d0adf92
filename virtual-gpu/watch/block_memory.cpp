#include "virtual-gpu/watch/block_memory.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <tuple>
#include <utility>

namespace virtual_gpu::watch {
namespace {

using Shape = Operation::Shape;
using machine::first_lane;
using ptx::Window;

/// The threads whose values start in the range.
Mask threads_in(const Operation& operation, Mask threads, ferry::HostRange range) {
  const machine::Lanes& addresses = operation.addresses;
  if (operation.shape != Shape::scattered && range.contains(addresses[first_lane(threads)]) &&
      range.contains(addresses[static_cast<unsigned>(std::bit_width(threads)) - 1]))
    return threads;
  return machine::lanes_where(
      threads, [&](auto lane) { return addresses[lane] - range.begin < range.size; });
}

/// The bits that an atomic may change.
std::uint64_t changed_bits(const Operation& operation, unsigned lane) {
  const std::uint64_t operand = operation.operand(2, lane);
  const auto kind = operation.instruction.as<ptx::Atomic>();
  if (kind == ptx::Atomic::compare_exchange) return operand ^ operation.operand(3, lane);
  if (kind == ptx::Atomic::bit_or || kind == ptx::Atomic::bit_xor) return operand;
  return kind == ptx::Atomic::bit_and ? ~operand : ~0ULL;
}

}  // namespace

BlockMemory::~BlockMemory() {
  for (const std::unique_ptr<Area>& area : shared_areas_) launch_.shadow.remove(*area);
}

void BlockMemory::begin_slice() {
  slice_ = launch_.shadow.begin_slice();
  const std::uint64_t last = std::exchange(numbering_, launch_.shadow.numbering());
  if (last == 0 || last == numbering_) return;
  precedents_ = {};
  next_number_ = end_of_numbers_ = 0;
  for (Recent& entry : recent_) entry.number = 0;
}

void BlockMemory::end_slice() {
  for (Recent& entry : recent_) tell_untold(entry);
  slice_ = {};
}

Area* BlockMemory::shared_area(const machine::Core& core, std::uint64_t address,
                               ferry::HostRange& range) {
  const std::uint64_t offset = address - ptx::base_of(Window::shared);
  if (offset >= core.shared.size()) return nullptr;
  const GpuWatcher::Area variable = launch_.facts->shared_variable(offset, core.shared.size());
  range = {ptx::base_of(Window::shared) + variable.range.begin, variable.range.size};
  if (variable.memory == Memory::unknown) return nullptr;
  shared_areas_.push_back(std::make_unique<Area>(GpuWatcher::Area{variable.memory, range},
                                                 &core.shared[variable.range.begin], nullptr));
  launch_.shadow.add(*shared_areas_.back());
  return shared_areas_.back().get();
}

void BlockMemory::find_area(const Operation& operation, std::uint64_t address, Recent& entry) {
  const auto known = std::ranges::find_if(
      known_areas_, [address](const Area* area) { return area->extent.range.contains(address); });
  entry.area = nullptr;
  entry.range = {address, 1};
  if (known != known_areas_.end()) {
    entry.area = *known;
  } else if (ptx::is_in(Window::shared, address)) {
    entry.area = shared_area(operation.core, address, entry.range);
  } else if (ptx::is_in(Window::local, address)) {
    entry.range = {ptx::base_of(Window::local), ptx::base_of(Window::shared)};
  } else if (ptx::is_in(Window::global, address)) {
    entry.area = launch_.area_at(address);
    if (entry.area == nullptr)
      launch_.watcher.strayed(use_of(operation, {address, operation.bytes()}, 0), Memory::unknown);
  }
  if (entry.area == nullptr) return;
  entry.range = entry.area->extent.range;
  if (known != known_areas_.end()) return;
  // The block's own variables must stay, since nothing else knows them.
  constexpr std::size_t most_known = 64;
  if (known_areas_.size() >= most_known + shared_areas_.size()) {
    std::erase_if(known_areas_, [](const Area* area) {
      return ptx::is_in(Window::global, area->extent.range.begin);
    });
  }
  known_areas_.push_back(entry.area);
}

std::optional<Mask> BlockMemory::try_row(const Operation& operation) {
  Recent& entry = recent(operation.instruction);
  const unsigned bytes = operation.bytes();
  if (entry.area == nullptr || entry.area->extent.memory != Memory::data ||
      !entry.range.contains({operation.addresses[0], std::size_t{machine::warp_size} * bytes}))
    return {};
  make_event(operation, 0, entry);
  machine::Core& core = operation.core;
  const Recorder::Access access{
      operation.addresses, bytes, entry.number,
      operation.writes() ? &core.value(operation.instruction.operands[0]) : nullptr};
  if (!operation.writes()) operation.probe.handler(core, operation.instruction, operation.lanes);
  const Recorder::Outcome outcome =
      Recorder(launch_, clocks_, precedents_, *entry.area, access).record_row();
  // The recorder has stored the values.
  if (operation.writes()) core.warp->spin.wrote();
  tell(operation, access, outcome);
  return outcome.signalled;
}

Mask BlockMemory::locate(const Operation& operation) {
  parts_.clear();
  on_host_ = 0;
  Mask watched = 0;
  Recent& entry = recent(operation.instruction);
  for (Mask rest = operation.threads; rest != 0;) {
    const std::uint64_t address = operation.addresses[first_lane(rest)];
    if (!entry.range.contains(address)) find_area(operation, address, entry);
    const Mask threads = threads_in(operation, rest, entry.range);
    rest &= ~threads;
    const Mask admitted = entry.area == nullptr ? 0 : admit(operation, *entry.area, threads);
    if (admitted != 0) parts_.push_back({entry.area, admitted});
    watched |= admitted;
  }
  return watched;
}

/// Returns those that may be where they are.
Mask BlockMemory::admit(const Operation& operation, Area& area, Mask threads) {
  const auto& [memory, range] = area.extent;
  const unsigned bytes = operation.probe.is_partial ? 1 : operation.bytes();
  const bool is_in_use = memory != Memory::stray && memory != Memory::host;
  const Mask fitting = is_in_use && range.size >= bytes
                           ? threads_in(operation, threads, {range.begin, range.size - bytes + 1})
                           : 0;
  if (memory == Memory::host) on_host_ |= operation.lanes_of(threads) & operation.lanes;
  // The word of a small variable may start before it.
  if (fitting == threads || (operation.probe.is_partial && memory == Memory::stray)) return fitting;
  if ((memory == Memory::data || !is_in_use) &&
      std::exchange(strayed_, &operation.instruction) != &operation.instruction) {
    const std::uint64_t address = operation.addresses[first_lane(threads & ~fitting)];
    launch_.watcher.strayed(use_of(operation, {address, bytes}, bytes),
                            is_in_use ? Memory::stray : memory);
  }
  return fitting;
}

bool BlockMemory::changes_nothing(const Operation& operation) const {
  const unsigned lane = first_lane(operation.threads);
  const Area& area = *parts_.front().area;
  const std::uint64_t value = operation.operand(0, lane);
  return area.extent.memory != Memory::runtime &&
         std::memcmp(area.at(operation.addresses[lane]), &value, operation.bytes()) == 0;
}

void BlockMemory::carry_out(const Operation& operation) {
  machine::Core& core = operation.core;
  const ptx::Instruction& instruction = operation.instruction;
  if (const Mask lanes = operation.lanes & ~on_host_)
    operation.probe.handler(core, instruction, lanes);
  // As on the host device, the program goes on, and may show more.
  machine::for_each_bit(on_host_, [&](unsigned lane) {
    const std::uint64_t address =
        operation.addresses[operation.is_whole_warp ? first_lane(operation.threads) : lane];
    core.regions.hint(&instruction) = {address, operation.bytes(),
                                       reinterpret_cast<std::byte*>(address)};
    operation.probe.handler(core, instruction, machine::lane_bit(lane));
    core.regions.hint(&instruction) = {};
  });
}

void BlockMemory::make_event(const Operation& operation, Locks locks, Recent& entry) {
  const Event event{.block = block_,
                    .time = clocks_.stamp(operation.warp, operation.is_whole_warp),
                    .place = operation.place,
                    .locks = locks,
                    .warp = static_cast<std::uint8_t>(operation.warp),
                    .writes = operation.writes(),
                    .is_atomic = operation.probe.role == Role::atomic,
                    .is_whole_warp = operation.is_whole_warp};
  if (entry.number != 0 && entry.event == event) return;
  if (next_number_ == end_of_numbers_) {
    constexpr Slot numbers_at_once = 8;
    next_number_ = launch_.shadow.take_numbers(numbers_at_once);
    end_of_numbers_ = next_number_ + numbers_at_once;
  }
  entry.number = next_number_++;
  entry.readers = 0;
  launch_.shadow.event(entry.number) = entry.event = event;
}

Mask BlockMemory::record(const Operation& operation, Mask threads, Locks locks,
                         bool compares_values) {
  Recent& entry = recent(operation.instruction);
  make_event(operation, locks, entry);
  const bool reads_one_value = operation.shape == Shape::one_value && !operation.writes();
  const std::uint64_t address = operation.addresses[first_lane(threads)];
  if (reads_one_value && entry.readers == threads && entry.address == address &&
      !entry.page->has_signals.load())
    return 0;

  Mask signalled = 0;
  for (const Part& whole : parts_) {
    Part part{whole.area, whole.threads & threads};
    if (part.threads == 0) continue;
    if (operation.probe.is_partial) {
      record_bytes(operation, part, entry.number);
      continue;
    }
    // The first and the last reader stand for those between.
    if (reads_one_value)
      part.threads = (part.threads & -part.threads) | std::bit_floor(part.threads);
    const bool has_values = compares_values && part.area->extent.memory != Memory::runtime;
    const Recorder::Access access{
        operation.addresses, operation.bytes(), entry.number,
        has_values ? &operation.core.value(operation.instruction.operands[0]) : nullptr};
    Recorder recorder(launch_, clocks_, precedents_, *part.area, access);
    const bool is_row = operation.shape == Shape::row && part.threads == machine::all_lanes;
    const Recorder::Outcome outcome =
        is_row ? recorder.record_row() : recorder.record(part.threads);
    tell(operation, access, outcome);
    signalled |= outcome.signalled;
    if (!reads_one_value) continue;
    entry.readers = threads;
    entry.address = address;
    entry.page = recorder.page();
  }
  return signalled;
}

void BlockMemory::record_bytes(const Operation& operation, const Part& part, Slot number) {
  machine::Lanes addresses{};
  for (unsigned byte = 0; byte < operation.bytes(); ++byte) {
    Mask threads = 0;
    machine::for_each_bit(part.threads, [&](unsigned lane) {
      addresses[lane] = operation.addresses[lane] + byte;
      if ((changed_bits(operation, lane) >> (8 * byte) & 0xffU) != 0 &&
          part.area->extent.range.contains(addresses[lane]))
        threads |= machine::lane_bit(lane);
    });
    const Recorder::Access access{addresses, 1, number, nullptr};
    tell_first_uses(
        operation, access,
        Recorder(launch_, clocks_, precedents_, *part.area, access).record(threads).first_uses);
  }
}

void BlockMemory::tell(const Operation& operation, const Recorder::Access& access,
                       const Recorder::Outcome& outcome) {
  if (outcome.first_uses == 0 || operation.probe.is_copy) return;
  if (operation.shape == Shape::row && outcome.first_uses == machine::all_lanes)
    return tell_row(operation, outcome.can_wait);
  tell_first_uses(operation, access, outcome.first_uses);
}

void BlockMemory::tell_row(const Operation& operation, bool can_wait) {
  constexpr std::size_t most_untold = std::size_t{16} << 10U;
  Recent& entry = recent(operation.instruction);
  const ferry::HostRange row{operation.addresses[0],
                             std::size_t{machine::warp_size} * operation.bytes()};
  const GpuWatcher::Use use = use_of(operation, row, operation.bytes());
  GpuWatcher::Use& untold = entry.untold;
  if (std::tuple(untold.range.end(), untold.site, untold.value_bytes, untold.reads, untold.writes,
                 untold.is_atomic) ==
      std::tie(row.begin, use.site, use.value_bytes, use.reads, use.writes, use.is_atomic)) {
    untold.range.size += row.size;
  } else {
    tell_untold(entry);
    untold = use;
  }
  if (!can_wait || untold.range.size >= most_untold) tell_untold(entry);
}

void BlockMemory::tell_untold(Recent& entry) {
  if (!entry.untold.range.empty()) launch_.watcher.used(std::exchange(entry.untold, {}));
}

void BlockMemory::tell_first_uses(const Operation& operation, const Recorder::Access& access,
                                  Mask threads) {
  while (threads != 0) {
    ferry::HostRange run{access.addresses[first_lane(threads)], 0};
    for (; threads != 0 && access.addresses[first_lane(threads)] == run.end();
         threads &= threads - 1)
      run.size += access.bytes;
    launch_.watcher.used(use_of(operation, run, access.bytes));
  }
}

GpuWatcher::Use BlockMemory::use_of(const Operation& operation, ferry::HostRange range,
                                    unsigned value_bytes) {
  const ptx::Instruction& instruction = operation.instruction;
  ferry::Site site = operation.probe.site.load();
  if (site == ferry::Site::unknown) site = launch_.facts->site_at(operation.place, launch_.watcher);
  // A swap need not look at what it replaces.
  const bool updates = instruction.opcode == ptx::Opcode::atomic && !operation.probe.is_partial &&
                       instruction.as<ptx::Atomic>() != ptx::Atomic::exchange;
  return {.range = range,
          .value_bytes = value_bytes,
          .site = site,
          .reads = !operation.writes() || updates,
          .writes = operation.writes(),
          .is_atomic = operation.probe.role == Role::atomic};
}

}  // namespace virtual_gpu::watch
