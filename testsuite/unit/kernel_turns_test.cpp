#include "runtime/device/launch/kernel_turns.hpp"

#include <catch2/catch.hpp>

#include "testsuite/unit/device_fixture.hpp"

namespace ferry::test {
namespace {

struct TurnsFixture : DiscreteFixture {
  /// Queues a kernel that stays at the gate.
  void launch(Gate& gate, int queue) {
    Construct construct;
    construct.pass(Argument::literal(host_address(&gate)));
    Launch launch{.name = "kernel", .turns = &program.turns()};
    launch.request.host.function = reinterpret_cast<void (*)()>(+[](Gate* held) { held->pass(); });
    device.run(construct, launch, QueueChoice::numbered(queue));
  }

  LoadedProgram program{device};
};

std::atomic<int> awaited_fences;

TEST_CASE_METHOD(TurnsFixture, "a kernel waits for the one before, but not for what follows that") {
  plugin.table.await_fence = [](FerryQueue* queue, FerryFence* fence) {
    ++awaited_fences;
    return real.await_fence(queue, fence);
  };
  std::array<Gate, 4> kernels;
  Gate other_work;
  awaited_fences = 0;
  launch(kernels[0], 1);
  launch(kernels[1], 1);
  CHECK(awaited_fences == 0);
  launch(kernels[2], 2);
  hold(2, other_work);
  launch(kernels[3], 3);
  CHECK(awaited_fences == 2);

  for (std::size_t turn = 0; turn < kernels.size(); ++turn) {
    kernels.at(turn).reached.wait();
    for (std::size_t later = turn + 1; later < kernels.size(); ++later)
      CHECK_FALSE(kernels.at(later).reached.try_wait());
    kernels.at(turn).opened.count_down();
  }
  other_work.opened.count_down();
  device.queues().drain();
}

}  // namespace
}  // namespace ferry::test
