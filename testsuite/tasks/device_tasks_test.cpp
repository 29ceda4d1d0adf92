#include <ferry/ferry.h>
#include <openacc.h>

#include <catch2/catch.hpp>
#include <latch>

#include "testsuite/tasks/gpu_launch.hpp"

namespace ferry::test {
namespace {

using Catch::Contains;
using tasks::DeviceCall;
using tasks::Future;
using tasks::Graph;

constexpr std::size_t length = 1000;
constexpr std::size_t data_bytes = length * sizeof(long);

struct WithData {
  Future<> add(long amount, int device = 0) {
    return graph.spawn_on_device({.uses = {tasks::updates(data)}, .device = device},
                                 [amount](const DeviceCall& call) {
                                   long* const value = call.pointer<long>(0) + 5;
                                   if (!call.is_on_host())
                                     return launch_on_gpu(call, "add", 1, value, amount);
                                   *value += amount;
                                 });
  }

  std::vector<long> data = std::vector<long>(length, 1);
  Graph graph;
};

TEST_CASE_METHOD(WithData, "a copy that is still valid is not sent again", "[any device]") {
  add(10);
  add(100).get();
  CHECK(data[5] == 1);
  graph.fetch(tasks::reads(data)).get();
  CHECK(data[5] == 111);
  add(1000);
  graph.wait();
  CHECK(data[5] == 1111);
  CHECK(graph.counts().bytes_to_device == data_bytes);
  CHECK(graph.counts().bytes_to_host == 2 * data_bytes);
  CHECK(acc_is_present(data.data(), data_bytes) == 0);
}

TEST_CASE_METHOD(WithData,
                 "data that directives mapped has its value on the device, and keeps it there",
                 "[any device]") {
  acc_copyin(data.data(), data_bytes);
  data[5] = -1;
  add(10);
  graph.wait();
  CHECK(data[5] == -1);
  acc_copyout(data.data(), data_bytes);
  CHECK(data[5] == 11);
}

TEST_CASE_METHOD(WithData, "futures and OpenACC queues wait for each other", "[any device]") {
  acc_create(data.data(), data_bytes);
  acc_update_device_async(data.data(), data_bytes, 3);
  graph.prefetch({.after = {graph.after_queue(3)}, .uses = {tasks::updates(data)}, .device = 0});
  add(10).hold_queue(4);
  acc_update_self_async(data.data(), data_bytes, 4);
  acc_wait(4);
  CHECK(data[5] == 11);
  graph.wait();
  acc_delete(data.data(), data_bytes);
}

TEST_CASE_METHOD(WithData, "a device task that throws fails its dependants only", "[any device]") {
  const Future<> failing = graph.spawn_on_device(
      {.uses = {tasks::updates(data)}}, [](const DeviceCall&) { throw std::logic_error("no"); });
  CHECK_THROWS_AS(add(1).get(), std::logic_error);
  CHECK(graph.spawn_on_device({}, [](const DeviceCall& call) { return call.device(); }).get() >= 0);
  CHECK_THROWS_WITH(graph
                        .spawn_on_device({},
                                         [this](const DeviceCall&) {
                                           graph.spawn({.after = {}}, [] {});
                                           graph.wait();
                                         })
                        .get(),
                    Contains("cannot wait"));
  CHECK_THROWS_WITH(add(1, 99), Contains("device 99"));
  CHECK(graph.wait() == 3);
  CHECK(data[5] == 1);
}

TEST_CASE_METHOD(WithData, "data's preferred device gets its tasks", "[any device]") {
  const int last = acc_get_num_devices(acc_device_not_host) - 1;
  ferry_advise(data.data(), data_bytes, FERRY_ADVISE_PREFER_DEVICE, last);
  add(1, 0);
  for (int index = 0; index < 10; ++index) {
    CHECK(graph
              .spawn_on_device({.uses = {tasks::reads(data)}},
                               [](const DeviceCall& call) { return call.device(); })
              .get() == last);
  }
  ferry_advise(data.data(), data_bytes, FERRY_ADVISE_PREFER_DEVICE, FERRY_NO_DEVICE);
}

TEST_CASE_METHOD(WithData, "a dependant is queued on a GPU before its predecessor has finished",
                 "[any device]") {
  if (acc_get_device_type() != acc_device_nvidia) return;
  std::latch gate(1);
  const Future<> start = graph.spawn([&] { gate.wait(); });
  const Future<> first =
      graph.spawn_on_device({.after = {start}, .device = 0}, [](const DeviceCall&) {});
  const auto second = graph.spawn_on_device({.after = {first}, .device = 0},
                                            [first](const DeviceCall&) { return first.is_done(); });
  gate.count_down();
  CHECK_FALSE(second.get());
}

TEST_CASE_METHOD(WithData, "independent device tasks run at once") {
  std::latch both(2);
  for (int index = 0; index < 2; ++index)
    graph.spawn_on_device({}, [&](const DeviceCall&) { both.arrive_and_wait(); });
  CHECK(graph.wait() == 0);
}

TEST_CASE_METHOD(WithData, "a kernel comes from an image") {
  const tasks::Image image = graph.load(TASK_KERNELS);
  graph.launch(
      {.name = "scale", .uses = {tasks::updates(data), tasks::value(length), tasks::value(7L)}},
      image);
  CHECK_THROWS_WITH(graph.launch({.name = "absent"}, image).get(),
                    Contains("lacks the kernel 'absent'"));
  CHECK_THROWS_WITH(graph.launch({.name = "scale"}, graph.load("text", 4)).get(),
                    Contains("its image is PTX"));
  CHECK_THROWS_WITH(graph.load("/nowhere"), Contains("/nowhere"));
  graph.wait();
  CHECK(data == std::vector<long>(length, 7));
}

TEST_CASE_METHOD(WithData, "a graph takes its data off a device that is shut down",
                 "[any device]") {
  add(10).get();
  add(100);
  acc_shutdown(acc_get_device_type());
  CHECK(data[5] == 111);
  add(1000);
  CHECK(graph.wait() == 0);
  CHECK(data[5] == 1111);
}

TEST_CASE_METHOD(WithData, "an image outlives a shutdown, and is loaded again") {
  const tasks::Image image = graph.load(TASK_KERNELS);
  for (int round = 0; round < 2; ++round) {
    graph.launch(
        {.name = "scale", .uses = {tasks::updates(data), tasks::value(length), tasks::value(7L)}},
        image);
    CHECK(graph.wait() == 0);
    acc_shutdown(acc_get_device_type());
  }
  CHECK(data == std::vector<long>(length, 49));
}

TEST_CASE_METHOD(WithData, "a shutdown does not wait for host tasks", "[any device]") {
  std::latch is_shut_down(1);
  add(10);
  graph.spawn([&] { is_shut_down.wait(); });
  acc_shutdown(acc_get_device_type());
  is_shut_down.count_down();
  CHECK(graph.wait() == 0);
  CHECK(data[5] == 11);
}

TEST_CASE_METHOD(WithData, "a kernel's fault fails its task and its dependants only", "[fault]") {
  const tasks::Image image = graph.load(TASK_KERNELS);
  for (int round = 0; round < 3; ++round) {
    graph.launch({.name = "fault", .uses = {tasks::updates(data)}}, image);
    CHECK_THROWS_WITH(add(1).get(), Contains("'fault' from") &&
                                        Contains("Segmentation fault at the address 0x1"));
    CHECK(graph.wait() == 2);
  }
  add(1);
  graph.wait();
  CHECK(data[5] == 2);
}

}  // namespace
}  // namespace ferry::test
