// The same random constructs on a device with a small limit and on one with none.
#include <catch2/catch.hpp>
#include <future>
#include <numeric>
#include <span>

#include "runtime/base/error.hpp"
#include "testsuite/unit/device_fixture.hpp"
#include "testsuite/unit/property.hpp"

namespace ferry::test {
namespace {

using Word = std::uint64_t;
constexpr std::size_t arrays = 10;
constexpr std::size_t most_words = 4096;
constexpr std::size_t most_bytes = most_words * sizeof(Word);
constexpr std::size_t table_index = arrays - 1;

Settings settings_for(std::optional<std::uint64_t> limit) {
  Settings settings;
  if (limit) settings.memory_limit = Amount{*limit};
  settings.oversubscribe = limit.has_value();
  return settings;
}

/// Delays its queues' work.
Plugin disturbed_plugin(Kind kind, std::uint64_t seed) {
  Settings settings;
  settings.disturb_seed = seed;
  Plugin plugin = PluginLoader(settings, FERRY_PLUGIN_DIRECTORY).load("host");
  if (kind == Kind::discrete)
    plugin.devices.front().runs_host_code = plugin.devices.front().finishes_at_once = 0;
  return plugin;
}

void mix(Word* target, const Word* source, std::size_t count) {
  for (std::size_t index = 0; index < count; ++index)
    target[index] = (3 * target[index]) + source[index];
}
void mix_through(Word* const* holder, const Word* source, std::size_t count) {
  mix(*holder, source, count);
}

struct ProgramSetup {
  Kind kind;
  int threads;
  /// 0 leaves the queues' work undelayed.
  std::uint64_t disturb_seed;
  std::array<std::size_t, arrays> words;

  static ProgramSetup choose(Choices& choices) {
    ProgramSetup setup{.kind = choices.among("kind", {Kind::host, Kind::discrete}),
                       .threads = choices.among("threads", {1, 2, 3}),
                       .disturb_seed = choices.below("disturb_seed", 1000),
                       .words = {}};
    if (!choices.one_in("is_disturbed", 2)) setup.disturb_seed = 0;
    for (std::size_t& count : setup.words) {
      count = 1 + choices.below("words", most_words);
      if (choices.one_in("is_small", 3)) count = 1 + (count % 200);
    }
    return setup;
  }
};

struct ProgramStep {
  std::size_t array;
  std::size_t kind;
  /// 3 is the blocking queue.
  int queue;
  std::size_t source;
  bool follows_pointer;
  bool drops_result;
  std::size_t first;
  std::size_t count;
  bool changes_host;
  std::size_t advice;
  bool is_read_only;

  static ProgramStep choose(Choices& choices) {
    return {.array = choices.below("array", arrays),
            .kind = choices.below("kind", 10),
            .queue = choices.among("queue", {0, 1, 2, 3}),
            .source = choices.below("source", arrays - 1),
            .follows_pointer = choices.one_in("follows_pointer", 2),
            .drops_result = choices.one_in("drops_result", 3),
            .first = choices.below("first", most_words),
            .count = choices.below("count", most_words),
            .changes_host = choices.one_in("changes_host", 2),
            .advice = choices.below("advice", 6),
            .is_read_only = !choices.one_in("is_writable", 4)};
  }
};

/// One thread's program. Its last array is never written by a kernel.
class RandomProgram {
 public:
  RandomProgram(Device& device, const ProgramSetup& setup, int first_queue)
      : device_(device), first_queue_(first_queue) {
    for (std::size_t index = 0; index < arrays; ++index) {
      std::vector<Word>& data = arrays_[index].data;
      data.resize(setup.words[index]);
      std::iota(data.begin(), data.end(), (100 * index) + static_cast<Word>(first_queue));
    }
  }

  std::vector<std::vector<Word>> run(std::span<const ProgramStep> steps) {
    for (const ProgramStep& next : steps) {
      step_ = next;
      step();
    }
    std::vector<std::vector<Word>> result;
    for (Array& array : arrays_) {
      // Before the last download too, since eviction must leave the host's copies alone.
      result.push_back(settled(array).data);
      if (array.is_present) leave(array, Copy::to_host);
      result.push_back(settled(array).data);
    }
    return result;
  }

 private:
  struct Array {
    std::vector<Word> data;
    /// Mapped with it, and attached to it.
    Word* holder = nullptr;
    bool is_present = false;
    /// The queue of its latest work.
    std::optional<int> queue;

    [[nodiscard]] HostRange range() const {
      return HostRange::of(data.data(), data.size() * sizeof(Word));
    }
    [[nodiscard]] HostRange slot() const {
      return HostRange::of(static_cast<const void*>(&holder), pointer_bytes);
    }
  };

  Array& settled(Array& array) {
    if (array.queue) device_.queues().wait(std::exchange(array.queue, std::nullopt));
    return array;
  }

  QueueChoice queue_for(std::initializer_list<Array*> used) {
    const int choice = step_.queue;
    const QueueChoice queue =
        choice == 3 ? QueueChoice::blocking() : QueueChoice::numbered(first_queue_ + choice);
    for (Array* array : used) {
      if (queue.blocks()) settled(*array);
      if (array->queue && array->queue != queue.number) device_.queues().order(queue, array->queue);
      array->queue = queue.own_number();
    }
    return queue;
  }

  static Construct with_holder(Array& array, Copy copy) {
    array.holder = array.data.data();
    Construct construct;
    construct.add(Item{.range = array.range(), .copy = copy});
    construct.add(Item{.range = array.slot()});
    construct.add(
        Link{.slot = array.slot(), .value = array.range().begin, .pointee = array.range()});
    return construct;
  }

  void leave(Array& array, Copy copy) {
    device_.exit(with_holder(array, copy), queue_for({&array}));
    array.is_present = false;
    is_pinning_ &= &array != arrays_.data();
  }

  void launch(Array& target, Array& source) {
    const bool follows_pointer = target.is_present && step_.follows_pointer;
    Construct construct;
    const auto pass = [&](HostRange range, Copy copy) {
      construct.pass(
          Argument::address(range.begin, range, construct.add(Item{.range = range, .copy = copy})));
    };
    pass(follows_pointer ? target.slot() : target.range(), Copy::both);
    pass(source.range(), Copy::to_device);
    construct.pass(Argument::literal(std::min(target.data.size(), source.data.size())));
    Launch launch{.name = "mix"};
    launch.request.host.function = follows_pointer ? reinterpret_cast<void (*)()>(mix_through)
                                                   : reinterpret_cast<void (*)()>(mix);
    device_.run(construct, launch, queue_for({&target, &source}));
  }

  void update(Array& array, Copy copy) {
    const std::size_t first = step_.first % array.data.size();
    const std::size_t count = 1 + (step_.count % (array.data.size() - first));
    if (copy == Copy::to_device && step_.changes_host) settled(array).data[first] += 5;
    Construct construct;
    construct.add(Item{.range = HostRange::of(&array.data[first], count * sizeof(Word)),
                       .copy = copy,
                       .if_absent = IfAbsent::skip,
                       .counter = Counter::none});
    device_.update(construct, queue_for({&array}));
  }

  void advise(Array& array) {
    const std::size_t kind = step_.advice;
    if (kind == 0) device_.advice().prefetch(array.range());
    if (kind == 1) device_.advice().touch(array.range());
    if (kind == 2) device_.advice().set_read_only(arrays_[table_index].range(), step_.is_read_only);
    if (kind == 3 || kind == 4)
      device_.advice().set_standing(array.range(),
                                    kind == 3 ? Standing::evicted_first : Standing::evicted_last);
    if (kind != 5) return;
    is_pinning_ = !is_pinning_;
    device_.advice().set_standing(arrays_[0].range(),
                                  is_pinning_ ? Standing::pinned : Standing::ordinary);
  }

  void step() {
    const std::size_t index = step_.array;
    Array& array = arrays_[index];
    const std::size_t kind = step_.kind;
    if (kind < 3 && !array.is_present) {
      Construct construct = with_holder(array, Copy::to_device);
      device_.enter(construct, queue_for({&array}));
      array.is_present = true;
    } else if (kind == 0) {
      leave(array, step_.drops_result ? Copy::none : Copy::to_host);
    } else if (kind == 3 || kind == 4) {
      update(array, kind == 3 ? Copy::to_device : Copy::to_host);
    } else if (kind == 5) {
      advise(array);
    } else if (index != table_index) {
      launch(array, arrays_[(index + 1 + step_.source) % arrays]);
    }
  }

  Device& device_;
  ProgramStep step_{};
  int first_queue_;
  std::array<Array, arrays> arrays_;
  bool is_pinning_ = false;
};

struct TotalsWatcher final : Observer {
  void observe(std::string_view /*device*/, const Event& event) override {
    const std::lock_guard lock(mutex);
    event.match(
        [&](const event::MemoryObtained& slab) { peak = std::max(peak, bytes += slab.range.size); },
        [&](const event::MemoryReturned& slab) { bytes -= slab.range.size; },
        [&](const event::Evicted&) { ++evictions; });
  }
  std::mutex mutex;
  std::uint64_t bytes = 0;
  std::uint64_t peak = 0;
  std::uint64_t evictions = 0;
};

auto results_of(const Plugin& plugin, std::optional<std::uint64_t> limit, const ProgramSetup& setup,
                std::span<const ProgramStep> steps, Observer* observer) {
  const int threads = setup.threads;
  const std::size_t share = steps.size() / static_cast<std::size_t>(threads);
  const ProgramRegistry registry;
  Device device({plugin, 0, 0, 1}, settings_for(limit), registry, observer);
  std::vector<std::future<std::vector<std::vector<Word>>>> running;
  running.reserve(static_cast<std::size_t>(threads));
  for (int thread = 0; thread < threads; ++thread) {
    running.push_back(std::async(std::launch::async, [&, thread] {
      return RandomProgram(device, setup, 4 * thread)
          .run(steps.subspan(share * static_cast<std::size_t>(thread), share));
    }));
  }
  std::vector<std::vector<std::vector<Word>>> results;
  results.reserve(running.size());
  for (auto& thread : running) results.push_back(thread.get());
  return results;
}

TEST_CASE("random constructs and advice under a small limit give the unlimited result",
          "[property][threads]") {
  std::uint64_t evictions = 0;
  const auto compare = [&](const ProgramSetup& setup, const std::vector<ProgramStep>& steps) {
    // A kernel's two arrays and their small neighbours, and what each thread pins.
    const std::uint64_t limit =
        (most_bytes + (3 * std::size_t{4096})) * static_cast<std::uint64_t>(2 + setup.threads);
    const auto expected = results_of(disturbed_plugin(setup.kind, 0), {}, setup, steps, nullptr);
    TotalsWatcher watcher;
    const bool is_same = results_of(disturbed_plugin(setup.kind, setup.disturb_seed), limit, setup,
                                    steps, &watcher) == expected;
    RC_ASSERT(is_same);
    RC_ASSERT(watcher.peak <= limit);
    RC_ASSERT(watcher.bytes == 0U);
    evictions += watcher.evictions;
  };
  check_with_setup<ProgramSetup, ProgramStep>({.cases = 36, .most_steps = 600}, compare);
  CHECK(evictions > 500);
}

struct SmallDevice : Fixture {
  SmallDevice() : Fixture(Kind::host, settings_for(9 * mib)) {}
  std::vector<int> third = std::vector(mib, 3);
};

TEST_CASE_METHOD(SmallDevice, "a kernel that cannot fit changes nothing") {
  enter(first, Copy::to_device);
  Construct construct = naming(first, Copy::both);
  for (std::vector<int>* data : {&second, &third})
    construct.add(naming(*data, Copy::both).items.front());
  CHECK_THROWS_WITH(
      run(construct, +[] {}), Catch::Contains("it takes 12 MiB, and the limit is 9 MiB"));
  CHECK_FALSE(device.present().find(HostRange::of(second.data(), 1)));
  first.assign(mib, 0);
  exit(first, Copy::to_host);
  CHECK(first == std::vector(mib, 1));
}

TEST_CASE_METHOD(SmallDevice, "an eviction waits for the queued kernel that uses its victim") {
  const auto add_one = [&](std::vector<int>& data, QueueChoice queue) {
    Construct construct = naming(data, Copy::none);
    construct.parameters.push_back(0);
    run(construct, +[](int* values) { ++values[7]; }, queue);
  };
  for (std::vector<int>* data : {&first, &second, &third}) enter(*data, Copy::to_device);
  Gate gate;
  hold(1, gate);
  add_one(first, QueueChoice::numbered(1));
  add_one(second, QueueChoice::numbered(1));
  std::jthread other([&] { add_one(third, QueueChoice::blocking()); });
  gate.reached.wait();
  gate.opened.count_down();
  other.join();
  for (std::vector<int>* data : {&first, &second, &third})
    exit(*data, Copy::to_host, QueueChoice::after_queued());
  CHECK(std::array{first[7], second[7], third[7]} == std::array{2, 3, 4});
}

}  // namespace
}  // namespace ferry::test
