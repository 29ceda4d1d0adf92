#include <catch2/catch.hpp>

#include "testsuite/tasks/combine.hpp"
#include "testsuite/tasks/gpu_launch.hpp"
#include "testsuite/unit/property.hpp"

namespace ferry::test {
namespace {

using Buffers = std::vector<std::vector<Word>>;

struct Operation {
  Word salt;
  bool overwrites;

  void operator()(Word* target, const Word* one, const Word* other) const {
    combine(target, one, other, salt, overwrites, 0, 1);
  }
};

constexpr std::size_t most_buffers = 24;

struct GraphSetup {
  std::size_t buffers;
  unsigned capacity;
  unsigned host_threads;
  bool prefers_resident_data;

  static GraphSetup choose(Choices& choices) {
    return {.buffers = 3 + choices.below("buffers", most_buffers - 2),
            .capacity = choices.among("capacity", {16U, 4096U}),
            .host_threads = choices.among("host_threads", {1U, 4U}),
            .prefers_resident_data = !choices.one_in("ignores_residence", 4)};
  }
};

/// A task, and what the program does after it has spawned that.
struct TaskStep {
  std::size_t target;
  std::array<std::size_t, 3> others;
  Operation operation;
  tasks::Priority priority;
  bool names_device;
  bool follows_marked;
  bool on_host;
  bool is_marked;
  bool prefetches;
  bool fetches;

  static TaskStep choose(Choices& choices) {
    using enum tasks::Priority;
    return {.target = choices.below("target", most_buffers),
            .others = {choices.below("one", most_buffers), choices.below("other", most_buffers),
                       choices.below("prefetched", most_buffers)},
            .operation = {choices.below("salt", 1000), choices.one_in("overwrites", 5)},
            .priority = choices.among("priority", {regular, high, low}),
            .names_device = choices.one_in("names_device", 6),
            .follows_marked = choices.one_in("follows_marked", 8),
            .on_host = choices.one_in("on_host", 4),
            .is_marked = choices.one_in("is_marked", 10),
            .prefetches = choices.one_in("prefetches", 20),
            .fetches = choices.one_in("fetches", 60)};
  }
};

void follow_tasks_in_order(const GraphSetup& setup, const std::vector<TaskStep>& steps) {
  Buffers buffers(setup.buffers, std::vector<Word>(buffer_words, 1));
  Buffers expected = buffers;
  tasks::Graph graph({.capacity = setup.capacity,
                      .host_threads = setup.host_threads,
                      .prefers_resident_data = setup.prefers_resident_data});
  tasks::Future<> marked;
  for (const TaskStep& step : steps) {
    const std::size_t target = step.target % buffers.size();
    const auto another = [&](std::size_t index) {
      return (target + 1 + (step.others.at(index) % (buffers.size() - 1))) % buffers.size();
    };
    const std::size_t one = another(0);
    const std::size_t other = another(1);
    const Operation operation = step.operation;
    operation(expected[target].data(), expected[one].data(), expected[other].data());

    tasks::Options options{.priority = step.priority,
                           .uses = {operation.overwrites ? tasks::writes(buffers[target])
                                                         : tasks::updates(buffers[target]),
                                    tasks::reads(buffers[one]), tasks::reads(buffers[other])},
                           .device = step.names_device ? 0 : tasks::any_device};
    if (step.follows_marked) options.after = {marked};
    const auto on_host = [&buffers, operation, target, one, other] {
      operation(buffers[target].data(), buffers[one].data(), buffers[other].data());
    };
    const auto on_device = [operation](const tasks::DeviceCall& call) {
      const std::array words{call.pointer<Word>(0), call.pointer<Word>(1), call.pointer<Word>(2)};
      if (call.is_on_host()) return operation(words[0], words[1], words[2]);
      launch_on_gpu(call, "combine_buffers", 32, words[0], words[1], words[2], operation.salt,
                    Word{operation.overwrites});
    };
    const tasks::Future<> task =
        step.on_host ? graph.spawn(options, on_host) : graph.spawn_on_device(options, on_device);
    if (step.is_marked) marked = task;
    if (step.prefetches) graph.prefetch({.uses = {tasks::reads(buffers[another(2)])}});
    if (step.fetches) {
      graph.fetch(tasks::reads(buffers[target])).get();
      RC_ASSERT((buffers[target] == expected[target]));
    }
  }
  marked.get();
  RC_ASSERT(graph.wait() == 0U);
  RC_ASSERT((buffers == expected));
}

TEST_CASE("random graphs give the result of running their tasks in order",
          "[property][any device]") {
  check_with_setup<GraphSetup, TaskStep>({.cases = 16, .most_steps = 450}, follow_tasks_in_order);
}

}  // namespace
}  // namespace ferry::test
