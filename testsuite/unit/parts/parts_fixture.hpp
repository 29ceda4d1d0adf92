// The parts of a device without the device, over the host plugin. A test sets the policy, and
// writes the plan itself.
#pragma once

#include <algorithm>
#include <catch2/catch.hpp>
#include <vector>

#include "testsuite/unit/device_fixture.hpp"

namespace ferry::test {

struct EventLog final : Observer {
  [[nodiscard]] Detail detail() const override { return Detail::timing; }
  void observe(std::string_view /*device*/, const Event& event) override {
    events.push_back(event);
  }

  template <class... Types>
  [[nodiscard]] bool has_just() const {
    std::size_t next = 0;
    return events.size() == sizeof...(Types) && (events[next++].template is<Types>() && ...);
  }
  template <class What>
  [[nodiscard]] std::ptrdiff_t count() const {
    return std::ranges::count_if(events, [](const Event& event) { return event.is<What>(); });
  }

  std::vector<Event> events;
};

struct Parts {
  static constexpr std::size_t block_bytes = 512 << 10U;

  Parts() {
    Lock lock(mutex);
    pool.grow(lock, {&block_bytes, 1});
    block = pool.arena().zone().allocate(block_bytes);
    std::ranges::fill_n(on_device(0), block_bytes / sizeof(int), 0);
    log.events.clear();
  }
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts() { timeline.let_work_finish(); }

  /// Gives `step` a submission with a ticket and an empty plan, and waits for it if it blocks.
  template <class Step>
  void submit(QueueChoice choice, Step step) {
    Submission submission(mutex, timeline, choice);
    reporter.begin(submission);
    submission.plan.clear();
    submission.issue("test");
    step(submission);
    timeline.mark_submitted(submission.now);
    if (choice.blocks()) timeline.wait(submission.lock, submission.now);
  }

  /// Keeps the queue busy until the gate opens.
  void hold(int queue, Gate& gate) {
    submit(QueueChoice::numbered(queue), [&](Submission& submission) {
      const Unlocked unlocked(submission.lock);
      submission.queue.stream.call(reinterpret_cast<void (*)()>(+[](Gate* held) { held->pass(); }),
                                   &gate, "wait");
    });
  }
  void wait_for_all() {
    Lock lock(mutex);
    timeline.wait(lock, Timeline::Among::all);
  }

  /// Between the value and a place in the block.
  [[nodiscard]] Transfer transfer(const int& value, std::size_t offset) const {
    return {HostRange::of(&value, sizeof value), block->address + offset};
  }
  [[nodiscard]] int* on_device(std::size_t offset) const {
    return static_cast<int*>(to_pointer(block->address + offset));
  }

  Plugin plugin = hooked_plugin(Kind::discrete);
  EventLog log;
  Backend backend{plugin, 0, &log};
  Policy policy;
  DeviceMutex mutex;
  Pool pool{backend, Pool::Kind::device_memory};
  Stager stager{backend};
  Timeline timeline{backend, policy, pool.arena(), stager.arena()};
  Reporter reporter{backend};
  Pipeline pipeline{backend, policy};
  KernelScalars scalars{policy, reporter};
  Block* block = nullptr;
};

}  // namespace ferry::test
