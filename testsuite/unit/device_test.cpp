// A device over the host plugin, with hooks in front of the plugin's table.
#include "runtime/device/device.hpp"

#include <atomic>
#include <catch2/catch.hpp>
#include <future>
#include <latch>
#include <thread>

namespace ferry::test {
namespace {

constexpr std::size_t mib = std::size_t{1} << 20U;

/// Holds one thread inside a plugin call.
struct Gate {
  void pass() {
    reached.count_down();
    opened.wait();
  }
  std::latch reached{1};
  std::latch opened{1};
};

FerryPlugin real;
std::atomic<int> allocations;
std::atomic<int> uploads;
std::atomic<Gate*> transfer_gate;
std::atomic<bool> uploads_fail;

void pass_transfer_gate() {
  if (Gate* gate = transfer_gate.exchange(nullptr)) gate->pass();
}

Plugin hooked_plugin() {
  Plugin plugin = PluginLoader({}, FERRY_PLUGIN_DIRECTORY).load("host");
  real = plugin.table;
  allocations = uploads = 0;
  uploads_fail = false;
  plugin.table.allocate = [](FerryDevice* device, std::size_t bytes, FerryAddress* address) {
    ++allocations;
    return real.allocate(device, bytes, address);
  };
  plugin.table.upload = [](FerryQueue* queue, FerryAddress to, const void* from,
                           std::size_t bytes) {
    ++uploads;
    pass_transfer_gate();
    return uploads_fail ? FERRY_FAILED : real.upload(queue, to, from, bytes);
  };
  plugin.table.download = [](FerryQueue* queue, void* to, FerryAddress from, std::size_t bytes) {
    pass_transfer_gate();
    return real.download(queue, to, from, bytes);
  };
  return plugin;
}

struct Fixture {
  static Settings limited() {
    Settings settings;
    settings.memory_limit = 64 * mib;
    return settings;
  }

  static Construct naming(std::vector<int>& data, Copy copy) {
    Construct construct;
    const HostRange range = HostRange::of(data.data(), data.size() * sizeof(int));
    construct.add(
        Argument::address(range.begin, range, construct.add(Item{.range = range, .copy = copy})));
    return construct;
  }

  /// Returns the data's device memory, which the host plugin lets a test touch.
  int* enter(std::vector<int>& data, Copy copy, QueueChoice queue = {}) {
    Construct construct = naming(data, copy);
    device.enter(construct, queue);
    return static_cast<int*>(to_pointer(construct.arguments.front().value));
  }

  void exit(std::vector<int>& data, Copy copy, QueueChoice queue = {}) {
    device.exit(naming(data, copy), queue);
  }

  /// Keeps the queue busy until the gate opens.
  void hold(int queue, Gate& gate) {
    Construct construct;
    construct.pass(Argument::literal(host_address(&gate)));
    FerryLaunch launch{};
    launch.host.function = reinterpret_cast<void (*)()>(+[](Gate* held) { held->pass(); });
    device.run(construct, launch, "hold", QueueChoice::numbered(queue));
  }

  /// Returns once another thread has planned its entry of `data`.
  void await_presence(std::vector<int>& data) {
    while (!device.find(HostRange::of(data.data(), 1))) std::this_thread::yield();
  }

  Plugin plugin = hooked_plugin();
  ProgramRegistry registry;
  Device device{{plugin, 0, 0, 1}, limited(), registry, nullptr};
  std::vector<int> first = std::vector(mib, 1);
  std::vector<int> second = std::vector(mib, 2);
};

TEST_CASE_METHOD(Fixture, "a transfer holds no lock, but claims its mapping") {
  Gate gate;
  transfer_gate = &gate;
  const std::jthread uploader([&] { enter(first, Copy::to_device); });
  gate.reached.wait();
  CHECK(enter(second, Copy::to_device)[mib - 1] == 2);

  std::vector<int> marker(1);
  auto seen = std::async(std::launch::async, [&] {
    Construct construct = naming(first, Copy::to_device);
    construct.add(naming(marker, Copy::none).items.front());
    device.enter(construct, {});
    return static_cast<int*>(to_pointer(construct.arguments.front().value))[mib - 1];
  });
  await_presence(marker);
  gate.opened.count_down();
  CHECK(seen.get() == 1);
}

TEST_CASE_METHOD(Fixture, "data that is mapped again waits for its download") {
  enter(first, Copy::to_device)[0] = 9;
  Gate gate;
  transfer_gate = &gate;
  const std::jthread downloader([&] { exit(first, Copy::to_host); });
  gate.reached.wait();
  auto seen = std::async(std::launch::async, [&] { return enter(first, Copy::to_device)[0]; });
  await_presence(first);
  gate.opened.count_down();
  CHECK(seen.get() == 9);
}

TEST_CASE_METHOD(Fixture, "a busy queue reuses its own memory, and another queue does not get it") {
  Gate gate;
  hold(1, gate);
  const QueueChoice busy = QueueChoice::numbered(1);
  const int* memory = enter(first, Copy::none, busy);
  exit(first, Copy::none, busy);
  CHECK(enter(second, Copy::none, busy) == memory);
  exit(second, Copy::none, busy);
  CHECK(enter(first, Copy::none, QueueChoice::numbered(2)) != memory);
  gate.opened.count_down();
  device.wait({});
}

TEST_CASE_METHOD(Fixture, "a queued upload captures its source") {
  Gate gate;
  hold(1, gate);
  const int* memory = enter(first, Copy::to_device, QueueChoice::numbered(1));
  first.assign(first.size(), -1);
  gate.opened.count_down();
  device.wait(1);
  CHECK(std::count(memory, memory + mib, 1) == mib);
}

TEST_CASE_METHOD(Fixture,
                 "launches in the steady state make one upload each and allocate nothing") {
  const QueueChoice queue = GENERATE(QueueChoice::blocking(), QueueChoice::numbered(3));
  std::vector<int> step{1};
  const auto launch_once = [&] {
    Construct construct = naming(step, Copy::to_device);
    construct.add(Argument::address(host_address(first.data()), HostRange::of(first.data(), 4)));
    construct.pass(Argument::table(0, 2));
    FerryLaunch launch{};
    launch.host.function =
        reinterpret_cast<void (*)()>(+[](int** slots) { *slots[1] += *slots[0]; });
    device.run(construct, launch, "add", queue);
  };
  enter(first, Copy::to_device);
  launch_once();
  allocations = uploads = 0;
  for (step[0] = 1; step[0] <= 1000; ++step[0]) launch_once();
  CHECK(uploads == 1000);
  CHECK(allocations == 0);
  exit(first, Copy::to_host, QueueChoice::after_queued());
  CHECK(first[0] == 2 + 500500);
}

TEST_CASE_METHOD(Fixture, "all of the limit can be had after smaller blocks were freed") {
  for (const std::size_t bytes : {std::size_t{8}, 40 * mib, mib, 64 * mib}) {
    const DeviceAddress memory = device.allocate(bytes).value_or(DeviceAddress::null);
    REQUIRE(memory != DeviceAddress::null);
    CHECK_FALSE(device.allocate((64 * mib) - bytes + 1));
    device.free(memory);
  }
}

TEST_CASE_METHOD(Fixture, "running out of memory leaves the table as it was") {
  std::vector<int> huge(15 * mib + 1);
  Construct construct = naming(first, Copy::to_device);
  construct.add(naming(huge, Copy::none).items.front());
  CHECK_THROWS_WITH(device.enter(construct, {}), Catch::Contains("out of device memory on host:0"));
  CHECK_FALSE(device.find(HostRange::of(first.data(), 1)));
  CHECK(enter(huge, Copy::none) != nullptr);
}

TEST_CASE_METHOD(Fixture, "a failed transfer leaves nobody waiting") {
  uploads_fail = true;
  CHECK_THROWS_WITH(enter(first, Copy::to_device, QueueChoice::numbered(1)),
                    Catch::Contains("host:0 could not copy to the device"));
  uploads_fail = false;
  exit(first, Copy::none);
  CHECK(enter(second, Copy::to_device, QueueChoice::after_queued())[0] == 2);
}

}  // namespace
}  // namespace ferry::test
