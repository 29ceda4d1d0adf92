// Telling the observers what an operation does, without the mutex.
#include "runtime/device/operation/operation.hpp"

namespace ferry {

void Operation::announce_now(const Event& event) {
  const Unlocked unlocked(lock_);
  backend_.emit(event);
}

std::unique_ptr<Stopwatch::Lap> Operation::start_lap(Event::Kind work) {
  const Unlocked unlocked(lock_);
  auto lap = std::make_unique<Stopwatch::Lap>(state_.stopwatch.start(queue_));
  lap->event.work = work;
  return lap;
}

void Operation::stop_lap(Stopwatch::Lap& lap) {
  Event& event = lap.event;
  if (event.work == Event::Kind::launch) event.name = work_.kernel;
  if (event.work == Event::Kind::upload) event.bytes = work_.bytes_to_device;
  if (event.work == Event::Kind::download) event.bytes = work_.bytes_to_host;
  const Unlocked unlocked(lock_);
  state_.stopwatch.stop(queue_, lap);
}

void Operation::report(Event::Kind kind, const std::vector<Transfer>& changes) {
  for (const Transfer& change : changes) announce_now(event_for(kind, change));
}

void Operation::report_before_copies() {
  for (const auto [address, bytes] : plan_.record.allocated) {
    announce_now({.kind = Event::Kind::allocated, .bytes = bytes, .device = address});
  }
  report(Event::Kind::unmapped, plan_.record.replaced);
  report(Event::Kind::mapped, plan_.record.mapped);
  for (const auto [address, bytes] : plan_.record.launch_memory) {
    if (backend_.reports_calls())
      announce_now({.kind = Event::Kind::launch_memory, .bytes = bytes, .device = address});
  }
  for (const HostAddress slot : plan_.record.not_attached)
    announce_now({.kind = Event::Kind::not_attached, .host = slot});
  if (backend_.is_timed()) {
    report(Event::Kind::host_read, plan_.record.held_back);
    report(Event::Kind::host_read, plan_.uploads);
  }
  for (const Transfer& upload : plan_.record.held_back) {
    announce_now(event_for(Event::Kind::upload, upload));
    announce_now(event_for(Event::Kind::upload, upload).end());
  }
}

void Operation::report_after_copies() {
  report(Event::Kind::attached, plan_.record.attached);
  report(Event::Kind::unmapped, plan_.record.unmapped);
  for (const auto [address, bytes] : plan_.record.freed) {
    announce_now({.kind = Event::Kind::freed, .bytes = bytes, .device = address});
  }
}

}  // namespace ferry
