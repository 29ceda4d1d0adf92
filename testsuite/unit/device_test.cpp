#include <catch2/catch.hpp>
#include <future>

#include "testsuite/unit/device_fixture.hpp"

namespace ferry::test {
namespace {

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
  device.queues().wait({});
}

TEST_CASE_METHOD(Fixture, "a queued upload captures its source") {
  Gate gate;
  hold(1, gate);
  const int* memory = enter(first, Copy::to_device, QueueChoice::numbered(1));
  first.assign(first.size(), -1);
  gate.opened.count_down();
  device.queues().wait(1);
  CHECK(std::count(memory, memory + mib, 1) == mib);
}

TEST_CASE_METHOD(DiscreteFixture,
                 "launches in the steady state make one upload each and allocate nothing") {
  const QueueChoice queue = GENERATE(QueueChoice::blocking(), QueueChoice::numbered(3));
  std::vector<int> step{1};
  const auto launch_once = [&] {
    Construct construct = naming(step, Copy::to_device);
    construct.add(Argument::address(host_address(first.data()), HostRange::of(first.data(), 4)));
    construct.pass(Argument::table(0, 2));
    run(construct, +[](int** slots) { *slots[1] += *slots[0]; }, queue);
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
    const DeviceAddress memory = device.user_memory().allocate(bytes).value_or(DeviceAddress::null);
    REQUIRE(memory != DeviceAddress::null);
    CHECK_FALSE(device.user_memory().allocate((64 * mib) - bytes + 1));
    device.user_memory().free(memory);
  }
}

TEST_CASE_METHOD(Fixture, "running out of memory leaves the table as it was") {
  std::vector<int> huge(15 * mib + 1);
  Construct construct = naming(first, Copy::to_device);
  construct.add(naming(huge, Copy::none).items.front());
  CHECK_THROWS_WITH(device.enter(construct, {}), Catch::Contains("out of device memory on host:0"));
  CHECK_FALSE(device.present().find(HostRange::of(first.data(), 1)));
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
