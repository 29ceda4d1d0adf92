// These need the "gated" plugin, with two devices of 96 KiB, so they run only when asked for.
#include <dlfcn.h>

#include <atomic>
#include <catch2/catch.hpp>
#include <ferry/tasks.hpp>
#include <future>

#include "testsuite/tasks/gated_plugin.hpp"

namespace ferry::test {
namespace {

/// Only a test that fails waits this long.
constexpr std::chrono::seconds patience{20};

/// Holds the next transfer of one range until it is opened.
class TransferGate {
 public:
  explicit TransferGate(const void* host) : host_(host) { armed.store(this); }
  TransferGate(const TransferGate&) = delete;
  TransferGate& operator=(const TransferGate&) = delete;
  ~TransferGate() { armed.store(nullptr); }

  static void pass(const void* host) {
    TransferGate* gate = armed.load();
    if (gate == nullptr || gate->host_ != host) return;
    if (gate->passes_++ > 0) return;
    gate->reached_.set_value();
    gate->has_given_up_ =
        gate->opened_.get_future().wait_for(patience) == std::future_status::timeout;
  }

  bool await_transfer() {
    return reached_.get_future().wait_for(patience) == std::future_status::ready;
  }
  /// Whether it was still holding the transfer.
  bool open() {
    const bool was_holding = !has_given_up_;
    opened_.set_value();
    return was_holding;
  }
  [[nodiscard]] int passes() const { return passes_; }

 private:
  static inline std::atomic<TransferGate*> armed{nullptr};

  const void* host_;
  std::atomic<int> passes_{0};
  std::atomic<bool> has_given_up_{false};
  std::promise<void> reached_;
  std::promise<void> opened_;
};

struct WithSlowData {
  WithSlowData() {
    void* plugin = dlopen(GATED_PLUGIN, RTLD_NOW | RTLD_NOLOAD);
    REQUIRE(plugin != nullptr);
    reinterpret_cast<decltype(&call_before_transfers)>(dlsym(plugin, "call_before_transfers"))(
        TransferGate::pass);
  }

  tasks::Future<> increment(std::vector<long>& data) {
    return graph.spawn_on_device({.uses = {tasks::updates(data)}, .device = 0},
                                 [](const tasks::DeviceCall& call) { ++*call.pointer<long>(0); });
  }

  /// Up to the device, and down again.
  void make_round_trip() {
    increment(other);
    graph.fetch(tasks::reads(other)).get();
  }

  /// A device has room for one of this size, and for `other`.
  static constexpr std::size_t large = (std::size_t{56} << 10U) / sizeof(long);
  std::vector<long> slow = std::vector<long>(large, 1);
  std::vector<long> rival = std::vector<long>(large, 1);
  std::vector<long> other = std::vector<long>(1000, 1);
  tasks::Graph graph{{.host_threads = 2}};
};

TEST_CASE_METHOD(WithSlowData, "a slow upload holds up no other range", "[.gated]") {
  TransferGate gate(slow.data());
  const tasks::Future<> held = increment(slow);
  CHECK(gate.await_transfer());
  make_round_trip();
  CHECK(other[0] == 2);
  CHECK_FALSE(held.is_done());
  CHECK(gate.open());
  CHECK(graph.wait() == 0);
  CHECK(slow[0] == 2);
}

TEST_CASE_METHOD(WithSlowData, "a slow download holds up no other range, and is not made twice",
                 "[.gated]") {
  increment(slow).get();
  TransferGate gate(slow.data());
  const auto read = [this] { return slow[0]; };
  const auto first = graph.spawn({.uses = {tasks::reads(slow)}}, read);
  CHECK(gate.await_transfer());
  const auto second =
      graph.spawn_on_device({.uses = {tasks::reads(slow)}, .device = 1},
                            [](const tasks::DeviceCall& call) { return *call.pointer<long>(0); });
  make_round_trip();
  CHECK(other[0] == 2);
  CHECK_FALSE(second.is_done());
  CHECK(gate.open());
  CHECK(first.get() == 2);
  CHECK(second.get() == 2);
  CHECK(graph.wait() == 0);
  // Down from one device, and up to the other.
  CHECK(gate.passes() == 2);
}

TEST_CASE_METHOD(WithSlowData, "a slow eviction holds up no other range, and no write overtakes it",
                 "[.gated]") {
  increment(slow).get();
  TransferGate gate(slow.data());
  increment(rival);
  CHECK(gate.await_transfer());
  const tasks::Future<> overwrite = graph.spawn_on_device(
      {.uses = {tasks::writes(slow)}, .device = 1},
      [](const tasks::DeviceCall& call) { std::fill_n(call.pointer<long>(0), large, 7); });
  make_round_trip();
  CHECK(other[0] == 2);
  CHECK_FALSE(overwrite.is_done());
  CHECK(gate.open());
  CHECK(graph.wait() == 0);
  CHECK(slow[0] == 7);
  CHECK(rival[0] == 2);
}

}  // namespace
}  // namespace ferry::test
