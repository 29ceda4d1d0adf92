// Constructs and copies.
#include "runtime/device/device.hpp"

#include "runtime/base/error.hpp"
#include "runtime/device/operation/operation.hpp"

namespace ferry {
Device::Device(const Identity& identity, const Settings& settings, const ProgramRegistry& registry,
               Observer* observer)
    : backend_(identity.plugin, identity.ordinal, observer),
      number_(identity.number),
      count_(identity.count),
      state_(backend_, settings, MemoryBudget::of(backend_, settings)),
      programs_(*this, registry) {
  backend_.suspects = [this] { return describe_suspects(); };
}

Device::~Device() {
  try {
    drain();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // A device that has failed runs nothing any more, which is all that matters here.
  }
  report_totals();
}

void Device::report_totals() {
  if (state_.reports_leftovers) {
    for (const std::string& line : describe_leftovers())
      backend_.tell_observer({.kind = Event::Kind::leftover, .name = line});
  }
  Lock lock(state_.mutex);
  Totals totals = state_.totals;
  totals.peak_fragmented_bytes =
      std::max(state_.memory.peak_fragmented_bytes(), state_.memory.fragmented_bytes());
  lock.unlock();
  totals.allocations = backend_.allocations.load();
  backend_.tell_observer({.kind = Event::Kind::totals, .totals = &totals});
}

void Device::enter(Construct& construct, QueueChoice queue) {
  perform(state_, queue, [&](Operation& operation) { operation.enter(construct); });
  if (state_.pager != nullptr) pin_what_pinned_data_points_to(construct);
}

void Device::exit(const Construct& construct, QueueChoice queue) {
  perform(state_, queue, [&](Operation& operation) { operation.exit(construct); });
}

void Device::update(const Construct& construct, QueueChoice queue) {
  perform(state_, queue, [&](Operation& operation) { operation.update(construct); });
}

void Device::run(Construct& construct, const Launch& launch, QueueChoice queue) {
  perform(state_, queue, [&](Operation& operation) { operation.run(construct, launch); });
}

void Device::expose(HostRange range, Exposure exposure) {
  if (backend_.observed()) backend_.emit({.kind = Event::Kind::exposed});
  if (state_.pager != nullptr) {
    set_standing(range, exposure == Exposure::asked_for ? Standing::pinned : Standing::evicted_last,
                 Reach::attached_too);
  } else if (!backend_.is_discrete()) {
    return;
  }
  {
    const std::lock_guard lock(state_.mutex);
    state_.planner.expose(state_.timeline.last_sequence());
    if (state_.held_writes->empty() && state_.timeline.is_done(state_.held_writes_sent)) return;
  }
  perform(state_, QueueChoice::blocking(), [](Operation& operation) { operation.expose(); });
}

void Device::upload(DeviceAddress to, HostRange from, QueueChoice queue) {
  if (from.empty()) return;
  check_copy(from, to);
  check_is_host_memory(from.begin);
  perform(state_, queue, [&](Operation& operation) { operation.upload({from, to}); });
}

void Device::download(HostRange to, DeviceAddress from, QueueChoice queue) {
  if (to.empty()) return;
  check_copy(to, from);
  check_is_host_memory(to.begin);
  perform(state_, queue, [&](Operation& operation) { operation.download({to, from}); });
}

void Device::copy(DeviceAddress to, DeviceRange from, QueueChoice queue) {
  if (from.empty() || to == from.begin) return;
  check_copy({bits(to), from.size}, from.begin);
  check_copy({bits(from.begin), from.size}, to);
  perform(state_, queue, [&](Operation& operation) { operation.copy(to, from); });
}

void Device::copy_from(DeviceAddress to, Device& source, DeviceRange from, QueueChoice queue) {
  constexpr std::size_t bounce_bytes = std::size_t{4} << 20U;
  std::vector<std::byte> bounce(std::min(from.size, bounce_bytes));
  for (std::size_t done = 0; done < from.size; done += bounce.size()) {
    const HostRange piece = HostRange::of(bounce.data(), std::min(bounce.size(), from.size - done));
    source.download(piece, from.begin + done, queue);
    upload(to + done, piece, queue);
  }
}
}  // namespace ferry
