#include "runtime/device/device.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "runtime/base/error.hpp"

namespace ferry {
namespace {

std::atomic<std::uint32_t> devices_opened{0};

}  // namespace

Device::Device(const Identity& identity, const Settings& settings, const ProgramRegistry& registry,
               Observer* observer)
    : number_(identity.number),
      count_(identity.count),
      serial_(devices_opened++),
      rules_(settings.rules),
      backend_(identity.plugin, identity.ordinal, observer),
      policy_(Policy::of(backend_, settings)),
      budget_(MemoryBudget::of(backend_, settings)),
      environment_(policy_.spacing, serial_),
      pool_(backend_, Pool::Kind::device_memory, budget_),
      stager_(backend_),
      timeline_(backend_, policy_, pool_.arena(), stager_.arena()),
      milestones_(backend_, timeline_),
      reporter_(backend_),
      memory_(backend_, policy_, pool_, timeline_,
              settings.oversubscribe
                  ? std::make_unique<Pager>(backend_, pool_, timeline_, milestones_,
                                            reporter_.totals(), settings.eviction)
                  : nullptr),
      operations_(backend_, policy_, mutex_, environment_, timeline_, milestones_, memory_, stager_,
                  reporter_),
      queues_(backend_, mutex_, timeline_, milestones_, memory_, reporter_, operations_),
      present_(backend_.events(), mutex_, environment_),
      user_memory_(backend_, mutex_, environment_, memory_),
      advice_(DataAdvice::make(backend_, mutex_, environment_, timeline_, memory_)),
      listings_(backend_, mutex_, environment_, timeline_, memory_, user_memory_, stager_,
                reporter_.totals()),
      programs_(*this, registry) {
  backend_.list_suspects_with([this] { return listings_.suspects(); });
}

Device::~Device() {
  try {
    queues_.drain();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // A device that has failed runs nothing any more, which is all that matters here.
  }
  timeline_.let_work_finish();
  report_totals();
}

void Device::report_totals() {
  const EventSource& events = backend_.events();
  if (policy_.reports_leftovers) {
    for (const std::string& line : listings_.leftovers())
      events.tell_observer({event::Leftover{line}});
  }
  Lock lock(mutex_);
  Totals totals = reporter_.totals();
  totals.peak_fragmented_bytes = std::max(pool_.peak_fragmented_bytes(), pool_.fragmented_bytes());
  lock.unlock();
  totals.allocations = backend_.memory().allocations();
  events.tell_observer({event::Summary{totals}});
}

void Device::trim() {
  queues_.drain();
  Lock lock(mutex_);
  memory_.kept_tables().release_all(nullptr);
  memory_.trim(lock, 0);
}

void Device::enter(Construct& construct, QueueChoice queue) {
  operations_.enter(construct, queue);
  advice_->pin_what_pinned_data_points_to(construct);
}

void Device::expose(HostRange range, Exposure exposure) {
  backend_.events().emit(event::Exposed{});
  if (advice_->evicts()) {
    advice_->set_standing(
        range, exposure == Exposure::incidental ? Standing::evicted_last : Standing::pinned,
        exposure == Exposure::use_device ? PinCause::Kind::use_device : PinCause::Kind::routine);
  }
  operations_.expose();
}

void* Device::pointer_for_program(HostRange range) {
  const auto address = present_.find(range);
  if (address) expose(range);
  return to_pointer(address.value_or(DeviceAddress::null));
}

void Device::upload(DeviceAddress to, HostRange from, QueueChoice queue) {
  if (from.empty()) return;
  user_memory_.check_copy(from, to);
  user_memory_.check_is_host_memory(from.begin);
  operations_.upload({from, to}, queue);
}

void Device::download(HostRange to, DeviceAddress from, QueueChoice queue) {
  if (to.empty()) return;
  user_memory_.check_copy(to, from);
  user_memory_.check_is_host_memory(to.begin);
  operations_.download({to, from}, queue);
}

void Device::copy(DeviceAddress to, DeviceRange from, QueueChoice queue) {
  if (from.empty() || to == from.begin) return;
  user_memory_.check_copy({bits(to), from.size}, from.begin);
  user_memory_.check_copy({bits(from.begin), from.size}, to);
  operations_.copy(to, from, queue);
}

void Device::copy_from(DeviceAddress to, Device& source, DeviceRange from, QueueChoice queue) {
  const bool are_peers =
      backend_.abilities().copies_from_peers && &backend_.plugin() == &source.backend_.plugin();
  // Evicted data can be reached only through the host.
  if (are_peers && !advice_->evicts() && !from.empty()) {
    user_memory_.check_copy({bits(from.begin), from.size}, to);
    source.user_memory_.check_copy({bits(to), from.size}, from.begin);
    source.operations_.settle(queue);
    return operations_.copy(to, from, queue, &source.backend_);
  }
  constexpr std::size_t bounce_bytes = std::size_t{4} << 20U;
  std::vector<std::byte> bounce(std::min(from.size, bounce_bytes));
  for (std::size_t done = 0; done < from.size; done += bounce.size()) {
    const HostRange piece = HostRange::of(bounce.data(), std::min(bounce.size(), from.size - done));
    source.download(piece, from.begin + done, queue);
    upload(to + done, piece, queue);
  }
}

}  // namespace ferry
