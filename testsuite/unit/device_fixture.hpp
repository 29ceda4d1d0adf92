// A device over the host plugin, with hooks in front of the plugin's table.
#pragma once

#include <atomic>
#include <latch>
#include <thread>

#include "runtime/device/device.hpp"

namespace ferry::test {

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

inline FerryPlugin real;
inline std::atomic<int> allocations;
inline std::atomic<int> uploads;
inline std::atomic<int> downloads;
inline std::atomic<Gate*> transfer_gate;
inline std::atomic<bool> uploads_fail;

inline void pass_transfer_gate() {
  if (Gate* gate = transfer_gate.exchange(nullptr)) gate->pass();
}

/// A discrete device is treated as a GPU is.
enum class Kind : std::uint8_t { host, discrete };

inline Plugin hooked_plugin(Kind kind) {
  Plugin plugin = PluginLoader({}, FERRY_PLUGIN_DIRECTORY).load("host");
  real = plugin.table;
  if (kind == Kind::discrete)
    plugin.devices.front().runs_host_code = plugin.devices.front().finishes_at_once = 0;
  allocations = uploads = downloads = 0;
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
    ++downloads;
    pass_transfer_gate();
    return real.download(queue, to, from, bytes);
  };
  return plugin;
}

struct Fixture {
  explicit Fixture(Kind kind = Kind::host, const Settings& settings = limited())
      : plugin(hooked_plugin(kind)), device({plugin, 0, 0, 1}, settings, registry, nullptr) {}

  static Settings limited() {
    Settings settings;
    settings.memory_limit = Amount{64 * mib};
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
    run(construct, +[](Gate* held) { held->pass(); }, QueueChoice::numbered(queue));
  }

  template <class Kernel>
  void run(Construct& construct, Kernel* kernel, QueueChoice queue = {}) {
    Launch launch{.name = "kernel"};
    launch.request.host.function = reinterpret_cast<void (*)()>(kernel);
    device.run(construct, launch, queue);
  }

  /// Returns once another thread has planned its entry of `data`.
  void await_presence(std::vector<int>& data) {
    while (!device.present().find(HostRange::of(data.data(), 1))) std::this_thread::yield();
  }

  Plugin plugin;
  ProgramRegistry registry;
  Device device;
  std::vector<int> first = std::vector(mib, 1);
  std::vector<int> second = std::vector(mib, 2);
};

struct DiscreteFixture : Fixture {
  DiscreteFixture() : Fixture(Kind::discrete) {}
};

}  // namespace ferry::test
