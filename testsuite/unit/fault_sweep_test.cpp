// Fails each plugin call of a run through every kind of construct, in turn.
#include <catch2/catch.hpp>

#include "runtime/base/error.hpp"
#include "testsuite/plugins/failing_table.hpp"
#include "testsuite/unit/device_fixture.hpp"

namespace ferry::test {
namespace {

constexpr int first_value = 7;

/// Every value that it holds on either side lies from `first_value` to a few more.
struct FaultRun {
  explicit FaultRun(Device& opened) : device(opened) {}

  static HostRange range_of(std::vector<int>& data) {
    return HostRange::of(data.data(), data.size() * sizeof(int));
  }
  bool is_present(std::vector<int>& data) {
    return device.present().find(range_of(data)).has_value();
  }

  /// False if it has failed.
  static bool attempt(const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      REQUIRE_THAT(error.what(), Catch::Contains("an injected failure"));
      return false;
    }
  }

  void enter(std::vector<int>& data, QueueChoice queue) {
    Construct construct = Fixture::naming(data, Copy::to_device);
    const bool succeeded = attempt([&] { device.enter(construct, queue); });
    REQUIRE(is_present(data) == succeeded);
  }

  void attach() {
    pointer = small.data();
    const HostRange slot = HostRange::of(static_cast<const void*>(&pointer), pointer_bytes);
    Construct construct;
    construct.add(Item{.range = slot, .copy = Copy::both});
    construct.add(Link{.slot = slot, .value = host_address(pointer), .pointee = range_of(small)});
    if (attempt([&] { device.enter(construct, {}); })) attempt([&] { device.exit(construct, {}); });
    REQUIRE_FALSE(device.present().find(slot));
  }

  void launch(std::vector<int>& data, QueueChoice queue) {
    const bool was_present = is_present(data);
    Construct construct = Fixture::naming(data, Copy::both);
    construct.pass(Argument::constant_table(0, 1));
    Launch launch{.name = "kernel"};
    launch.request.host.function =
        reinterpret_cast<void (*)()>(+[](int** table) { ++table[0][0]; });
    attempt([&] { device.run(construct, launch, queue); });
    REQUIRE(is_present(data) == was_present);
  }

  /// As a program would after an error, so that no later step races with what is queued.
  void settle() {
    if (!attempt([&] { device.queues().drain(); })) attempt([&] { device.queues().drain(); });
  }

  void use_own_memory() {
    attempt([&] {
      const auto memory = device.user_memory().allocate(4096);
      REQUIRE(memory);
      int value = first_value;
      device.upload(*memory, HostRange::of(&value, sizeof value), QueueChoice::numbered(1));
      device.copy(*memory + 256, {*memory, sizeof value}, QueueChoice::after_queued());
      device.download(HostRange::of(&small[1], sizeof value), *memory + 256, {});
      device.user_memory().free(*memory);
    });
  }

  void run() {
    const QueueChoice queued = QueueChoice::numbered(1);
    enter(small, {});
    attach();
    enter(large, queued);
    settle();
    enter(other, {});
    for (const QueueChoice queue : {QueueChoice::after_queued(), queued}) {
      for (std::vector<int>* data : {&small, &large, &other, &unmapped}) launch(*data, queue);
    }
    attempt([&] { device.queues().order(QueueChoice::numbered(2), 1); });
    attempt([&] { device.queues().is_idle(2); });
    attempt([&] { device.queues().wait_for(device.queues().mark(2)); });
    settle();
    for (const Copy copy : {Copy::to_host, Copy::to_device})
      attempt([&] { device.update(Fixture::naming(large, copy), {}); });
    attempt([&] { device.advice().prefetch(range_of(other)); });
    use_own_memory();
    settle();
    for (std::vector<int>* data : {&small, &large, &other}) {
      attempt([&] { device.exit(Fixture::naming(*data, Copy::to_host), {}); });
    }
    attempt([&] { device.trim(); });
  }

  [[nodiscard]] bool is_intact() const {
    const auto is_sound = [](const std::vector<int>* data) {
      const std::vector<int>& values = *data;
      static const std::vector<int> fresh(10'000, first_value);
      return values[0] >= first_value && values[0] <= first_value + 2 &&
             std::equal(values.begin() + 1, values.end(), fresh.begin());
    };
    return pointer == small.data() &&
           std::ranges::all_of(std::array{&small, &large, &other, &unmapped}, is_sound);
  }

  Device& device;
  std::vector<int> small = std::vector(16, first_value);
  std::vector<int> large = std::vector(10'000, first_value);
  std::vector<int> other = large;
  std::vector<int> unmapped = small;
  int* pointer = small.data();
};

TEST_CASE(
    "a failed plugin call is an error that leaks nothing, and leaves mappings and host data whole",
    "[faults]") {
  const Kind kind = GENERATE(Kind::host, Kind::discrete);
  const bool evicts = GENERATE(false, true);
  const bool stays_failed = GENERATE(false, true);
  Settings settings;
  settings.memory_limit = Amount{evicts ? 64U << 10U : 1U << 20U};
  settings.oversubscribe = evicts;
  Plugin plugin = hooked_plugin(kind);
  plugin.table = Failing::around(real);
  const ProgramRegistry registry;

  long calls = 0;
  do {
    ++calls;
    CAPTURE(kind, evicts, stays_failed, calls);
    Failing::countdown = calls;
    Failing::stays_failed = stays_failed;
    Failing::is_closing = false;
    std::optional<Device> device;
    if (FaultRun::attempt([&] {
          device.emplace(Device::Identity{plugin, 0, 0, 1}, settings, registry, nullptr);
        }) &&
        device) {
      FaultRun run(*device);
      run.run();
      Failing::is_closing = true;
      device.reset();
      REQUIRE(run.is_intact());
    }
    REQUIRE(Failing::live_objects >= 0);
    REQUIRE(Failing::live_objects.exchange(0) <= Failing::refused_frees.exchange(0));
  } while (Failing::countdown <= 0);
  CHECK(calls > 40);
}

TEST_CASE("a failure in a pipelined copy leaks nothing", "[faults]") {
  Plugin plugin = hooked_plugin(Kind::discrete);
  plugin.table = Failing::around(real);
  const ProgramRegistry registry;
  // Enough for the pipeline to start at once.
  std::vector<int> data(16 * mib, first_value);
  Failing::stays_failed = false;
  for (const long call : {4, 5, 6, 7, 9, 14, 30, 70, 110}) {
    CAPTURE(call);
    Failing::countdown = call;
    {
      Device device({plugin, 0, 0, 1}, {}, registry, nullptr);
      Construct construct = Fixture::naming(data, Copy::both);
      if (FaultRun::attempt([&] { device.enter(construct, {}); }))
        FaultRun::attempt([&] { device.exit(construct, {}); });
      REQUIRE_FALSE(device.present().find(FaultRun::range_of(data)));
    }
    REQUIRE(Failing::live_objects.exchange(0) == 0);
    for (std::size_t index = 0; index < data.size(); index += 1021) {
      if (data[index] != first_value) FAIL("the host's data is damaged at " << index);
    }
  }
}

}  // namespace
}  // namespace ferry::test
