#include <catch2/catch.hpp>

#include "testsuite/tasks/combine.hpp"
#include "testsuite/tasks/gpu_launch.hpp"
#include "testsuite/unit/random.hpp"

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

TEST_CASE("random graphs give the result of running their tasks in order",
          "[property][any device]") {
  for (int seed = 1; seed <= 12; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Buffers buffers(3 + random.below(22), std::vector<Word>(buffer_words, 1));
    Buffers expected = buffers;
    tasks::Graph graph({.capacity = random.among({16U, 4096U}),
                        .host_threads = random.among({1U, 4U}),
                        .prefers_resident_data = !random.one_in(4)});
    tasks::Future<> earlier;
    for (int count = 0; count < 300; ++count) {
      const std::size_t target = random.below(buffers.size());
      const auto another = [&] {
        return (target + 1 + random.below(buffers.size() - 1)) % buffers.size();
      };
      const std::size_t one = another();
      const std::size_t other = another();
      const Operation operation{random.below(1000), random.one_in(5)};
      operation(expected[target].data(), expected[one].data(), expected[other].data());

      tasks::Options options{
          .priority =
              random.among({tasks::Priority::high, tasks::Priority::regular, tasks::Priority::low}),
          .uses = {operation.overwrites ? tasks::writes(buffers[target])
                                        : tasks::updates(buffers[target]),
                   tasks::reads(buffers[one]), tasks::reads(buffers[other])},
          .device = random.one_in(6) ? 0 : tasks::any_device};
      if (random.one_in(8)) options.after = {earlier};
      const auto on_host = [&buffers, operation, target, one, other] {
        operation(buffers[target].data(), buffers[one].data(), buffers[other].data());
      };
      const auto on_device = [operation](const tasks::DeviceCall& call) {
        const std::array words{call.pointer<Word>(0), call.pointer<Word>(1), call.pointer<Word>(2)};
        if (call.is_on_host()) return operation(words[0], words[1], words[2]);
        launch_on_gpu(call, "combine_buffers", 32, words[0], words[1], words[2], operation.salt,
                      Word{operation.overwrites});
      };
      const tasks::Future<> task = random.one_in(4) ? graph.spawn(options, on_host)
                                                    : graph.spawn_on_device(options, on_device);
      if (random.one_in(10)) earlier = task;
      if (random.one_in(20)) graph.prefetch({.uses = {tasks::reads(buffers[another()])}});
      if (random.one_in(60)) {
        graph.fetch(tasks::reads(buffers[target])).get();
        REQUIRE((buffers[target] == expected[target]));
      }
    }
    earlier.get();
    REQUIRE(graph.wait() == 0);
    REQUIRE((buffers == expected));
  }
}

}  // namespace
}  // namespace ferry::test
