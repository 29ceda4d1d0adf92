// Constructs, copies and queues.
#include "runtime/device/device.hpp"

#include "runtime/base/error.hpp"
#include "runtime/device/operation.hpp"

namespace ferry {
namespace {

template <class Step>
void perform(DeviceState& state, QueueChoice queue, Step step) {
  Operation operation(state, queue);
  step(operation);
  operation.finish();
}

std::vector<Ticket> tails_of(const Timeline& timeline, std::optional<int> number) {
  return number ? std::vector{timeline.tail(*number)} : timeline.tails(Timeline::Among::numbered);
}

}  // namespace

Device::Device(const Identity& identity, const Settings& settings, const ProgramRegistry& registry,
               Observer* observer)
    : backend_(identity.plugin, identity.ordinal, observer),
      number_(identity.number),
      count_(identity.count),
      state_(backend_, settings),
      programs_(*this, registry) {}

Device::~Device() {
  try {
    drain();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // A device that has failed runs nothing any more, which is all that matters here.
  }
}

void Device::enter(Construct& construct, QueueChoice queue) {
  perform(state_, queue, [&](Operation& operation) { operation.enter(construct); });
}

void Device::exit(const Construct& construct, QueueChoice queue) {
  perform(state_, queue, [&](Operation& operation) { operation.exit(construct); });
}

void Device::update(const Construct& construct, QueueChoice queue) {
  perform(state_, queue, [&](Operation& operation) { operation.update(construct); });
}

void Device::run(Construct& construct, const FerryLaunch& launch, std::string_view kernel_name,
                 QueueChoice queue) {
  perform(state_, queue,
          [&](Operation& operation) { operation.run(construct, launch, kernel_name); });
}

void Device::upload(DeviceAddress to, HostRange from, QueueChoice queue) {
  if (from.empty()) return;
  check_copy(from, to);
  perform(state_, queue, [&](Operation& operation) { operation.upload({from, to}); });
}

void Device::download(HostRange to, DeviceAddress from, QueueChoice queue) {
  if (to.empty()) return;
  check_copy(to, from);
  perform(state_, queue, [&](Operation& operation) { operation.download({to, from}); });
}

void Device::copy(DeviceAddress to, DeviceRange from, QueueChoice queue) {
  if (from.empty() || to == from.begin) return;
  check_copy({bits(to), from.size}, from.begin);
  check_copy({bits(from.begin), from.size}, to);
  perform(state_, queue, [&](Operation& operation) { operation.copy(to, from); });
}

void Device::wait(std::optional<int> number) {
  const Backend::Batch batch(backend_);
  Lock lock(state_.mutex);
  state_.timeline.account_for_foreign_work();
  for (const Ticket tail : tails_of(state_.timeline, number)) state_.timeline.wait(lock, tail);
}

bool Device::is_idle(std::optional<int> number) {
  const Backend::Batch batch(backend_);
  Lock lock(state_.mutex);
  state_.timeline.account_for_foreign_work();
  return number ? state_.timeline.poll(lock, state_.timeline.tail(*number))
                : state_.timeline.poll(lock, Timeline::Among::numbered);
}

void Device::order(int queue, std::optional<int> awaited) {
  perform(state_, QueueChoice::numbered(queue),
          [&](Operation& operation) { operation.await(tails_of(operation.timeline(), awaited)); });
}

void* Device::native_queue(int number) {
  const auto native_queue = backend_.table().native_queue;
  if (native_queue == nullptr) return nullptr;
  FerryQueue* handle = Operation(state_, QueueChoice::numbered(number)).share_queue();
  return native_queue(handle);
}

void Device::drain() {
  const Backend::Batch batch(backend_);
  Lock lock(state_.mutex);
  state_.timeline.account_for_foreign_work();
  state_.timeline.wait(lock, Timeline::Among::all);
}

}  // namespace ferry
