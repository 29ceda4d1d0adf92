// What every plugin must do. CONTRACT_PLUGIN names the plugin, and FERRY_PLUGIN_PATH says where it
// is.
#include <algorithm>
#include <array>
#include <catch2/catch.hpp>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <thread>
#include <vector>

#include "runtime/device/backend/plugin.hpp"

namespace ferry::test {
namespace {

constexpr std::size_t count = 100'000;
constexpr std::size_t bytes = count * sizeof(int);

const Plugin& plugin() {
  static const Plugin loaded = [] {
    const char* name = std::getenv("CONTRACT_PLUGIN");
    return PluginLoader(Settings::read(), "/").load(name != nullptr ? name : "host");
  }();
  return loaded;
}

void ok(FerryStatus status) {
  if (status != FERRY_OK) FAIL(plugin().table.last_error());
}

struct Opened {
  Opened() {
    INFO(plugin().problem);
    REQUIRE(plugin().state == PluginState::ready);
    std::iota(source.begin(), source.end(), 1);
    ok(api.open_device(0, &device));
    for (FerryAddress* memory : {&one, &other}) ok(api.allocate(device, bytes, memory));
    for (FerryQueue** queue : {&first, &second})
      ok(api.create_queue(device, FERRY_QUEUE_ASYNCHRONOUS, queue));
    ok(api.create_queue(device, FERRY_QUEUE_BLOCKING, &blocking));
    ok(api.create_fence(device, &fence));
  }
  Opened(const Opened&) = delete;
  Opened& operator=(const Opened&) = delete;

  ~Opened() {
    for (FerryQueue* queue : {first, second, blocking}) {
      api.wait_queue(queue);
      api.destroy_queue(queue);
    }
    api.destroy_fence(device, fence);
    for (const FerryAddress memory : {one, other}) api.release(device, memory, bytes);
    api.close_device(device);
  }

  const FerryPlugin& api = plugin().table;
  FerryDevice* device = nullptr;
  FerryAddress one = 0;
  FerryAddress other = 0;
  FerryQueue* first = nullptr;
  FerryQueue* second = nullptr;
  FerryQueue* blocking = nullptr;
  FerryFence* fence = nullptr;
  std::vector<int> source = std::vector<int>(count);
  std::vector<int> result = std::vector<int>(count);
};

TEST_CASE_METHOD(Opened, "a device describes itself") {
  const FerryDeviceInfo& info = plugin().devices.front();
  CHECK(std::strlen(info.name) > 0);
  CHECK(info.memory_bytes > bytes);
  CHECK((info.runs_host_code != 0 || (info.warp_size > 0 && info.multiprocessor_blocks > 0)));
}

TEST_CASE_METHOD(Opened, "memory comes and goes behind addresses that stay") {
  if (api.reserve == nullptr) return;
  std::size_t page = 0;
  ok(api.page_size(device, &page));
  const std::size_t size = ((bytes / page) + 1) * page;
  std::array<FerryAddress, 2> places{};
  for (FerryAddress& place : places) ok(api.reserve(device, size, &place));
  const auto holds_data = [&](FerryAddress place) {
    result.assign(count, 0);
    ok(api.upload(first, place, source.data(), bytes));
    ok(api.download(first, result.data(), place, bytes));
    ok(api.wait_queue(first));
    return result == source;
  };
  for (int round = 0; round < 2; ++round) {
    ok(api.back(device, places[0], size));
    CHECK(holds_data(places[0]));
    if (api.move_backing != nullptr) {
      ok(api.move_backing(device, places[1], places[0], size));
      std::swap(places[0], places[1]);
      CHECK(holds_data(places[0]));
    }
    ok(api.unback(device, places[0], size));
  }
  for (const FerryAddress place : places) ok(api.unreserve(device, place, size));
}

TEST_CASE_METHOD(Opened, "allocations are aligned, and one that is too large is only refused") {
  CHECK(one % 256 == 0);
  FerryAddress huge = 0;
  CHECK(api.allocate(device, std::size_t{1} << 50U, &huge) == FERRY_OUT_OF_MEMORY);
  CHECK(std::strlen(api.last_error()) > 0);
  ok(api.upload(blocking, one, source.data(), bytes));
  ok(api.wait_queue(blocking));
}

TEST_CASE_METHOD(Opened, "the host and the device see each other's writes to shared memory") {
  if (api.allocate_shared == nullptr) return;
  FerryAddress shared = 0;
  ok(api.allocate_shared(device, bytes, &shared));
  std::memcpy(reinterpret_cast<void*>(shared), source.data(), bytes);
  ok(api.download(first, result.data(), shared, bytes));
  ok(api.wait_queue(first));
  CHECK(result == source);
  std::memset(reinterpret_cast<void*>(shared), 0, bytes);
  ok(api.upload(first, shared, source.data(), bytes));
  ok(api.wait_queue(first));
  CHECK(std::memcmp(reinterpret_cast<void*>(shared), source.data(), bytes) == 0);
  ok(api.release(device, shared, bytes));
}

TEST_CASE_METHOD(Opened, "a queue does its work in order") {
  FerryQueue* queue = GENERATE(true, false) ? first : blocking;
  ok(api.upload(queue, one, source.data(), bytes));
  ok(api.copy(queue, other + sizeof(int), one, bytes - sizeof(int)));
  ok(api.copy(queue, other, one + bytes - sizeof(int), sizeof(int)));
  ok(api.download(queue, result.data(), other, bytes));
  ok(api.wait_queue(queue));
  std::ranges::rotate(result, result.begin() + 1);
  CHECK(result == source);
}

TEST_CASE_METHOD(Opened,
                 "staging memory can be copied from, and a query sees the end of the work") {
  void* staging = nullptr;
  ok(api.allocate_staging(device, bytes, &staging));
  std::memcpy(staging, source.data(), bytes);
  ok(api.upload(first, one, staging, bytes));
  ok(api.download(first, result.data(), one, bytes));
  FerryStatus status = FERRY_NOT_READY;
  while ((status = api.query_queue(first)) == FERRY_NOT_READY) std::this_thread::yield();
  ok(status);
  CHECK(result == source);
  if (api.is_pinned != nullptr) {
    CHECK(api.is_pinned(device, staging, bytes) == 1);
    CHECK(api.is_pinned(device, source.data(), bytes) == 0);
  }
  ok(api.release_staging(device, staging, bytes));
}

TEST_CASE_METHOD(Opened, "copies that wait are done on return, and later work sees them") {
  if (api.upload_and_wait == nullptr || api.download_and_wait == nullptr) return;
  void* staging = nullptr;
  ok(api.allocate_staging(device, bytes, &staging));
  std::memcpy(staging, source.data(), bytes);
  ok(api.upload_and_wait(first, one, staging, bytes));
  std::memset(staging, 0, bytes);
  ok(api.download(first, result.data(), one, bytes));
  ok(api.wait_queue(first));
  CHECK(result == source);
  ok(api.download_and_wait(first, staging, one, bytes));
  CHECK(std::memcmp(staging, source.data(), bytes) == 0);
  ok(api.release_staging(device, staging, bytes));
}

TEST_CASE_METHOD(Opened, "a fence orders two queues, and can be recorded again at once") {
  FerryQueue* waiter = GENERATE(true, false) ? second : blocking;
  for (int round = 0; round < 20; ++round) ok(api.copy(first, one, other, bytes));
  ok(api.upload(first, one, source.data(), bytes));
  ok(api.record_fence(fence, first));
  ok(api.await_fence(waiter, fence));
  ok(api.record_fence(fence, waiter));
  ok(api.download(waiter, result.data(), one, bytes));
  ok(api.wait_queue(waiter));
  CHECK(result == source);
}

TEST_CASE_METHOD(Opened,
                 "background queues keep their order behind downloads, and so do their fences") {
  std::array<FerryQueue*, 2> queues{};
  for (FerryQueue*& queue : queues) ok(api.create_queue(device, FERRY_QUEUE_BACKGROUND, &queue));
  std::vector<int> between(count);
  ok(api.upload(queues[0], one, source.data(), bytes));
  // Each hop goes through the host, and moves the values down by one.
  constexpr int hops = 40;
  for (std::size_t hop = 0; hop < hops; ++hop) {
    FerryQueue* from = queues.at(hop % 2);
    FerryQueue* to = queues.at(1 - (hop % 2));
    ok(api.download(from, between.data(), one + sizeof(int), bytes - sizeof(int)));
    ok(api.record_fence(fence, from));
    ok(api.await_fence(to, fence));
    ok(api.upload(to, one, between.data(), bytes));
  }
  ok(api.record_fence(fence, queues[0]));
  ok(api.await_fence(blocking, fence));
  ok(api.download(blocking, result.data(), one, bytes));
  ok(api.wait_queue(blocking));
  CHECK(result.front() == 1 + hops);
  for (FerryQueue* queue : queues) {
    ok(api.wait_queue(queue));
    ok(api.destroy_queue(queue));
  }
}

TEST_CASE_METHOD(Opened, "the host can wait for a fence, and stamps time the work between them") {
  if (api.wait_fence == nullptr || api.create_stamp == nullptr) return;
  ok(api.wait_fence(fence));
  std::array<FerryStamp*, 2> stamps{};
  for (FerryStamp*& stamp : stamps) ok(api.create_stamp(device, &stamp));
  ok(api.record_stamp(stamps[0], first));
  ok(api.upload(first, one, source.data(), bytes));
  ok(api.download(first, result.data(), one, bytes));
  ok(api.record_stamp(stamps[1], first));
  ok(api.record_fence(fence, first));
  ok(api.wait_fence(fence));
  CHECK(result == source);
  std::int64_t nanoseconds = 0;
  ok(api.stamp_interval(stamps[0], stamps[1], &nanoseconds));
  CHECK(nanoseconds > 0);
  for (FerryStamp* stamp : stamps) ok(api.destroy_stamp(stamp));
}

TEST_CASE_METHOD(Opened, "a thread that the plugin has never seen can use it") {
  FerryStatus status = FERRY_FAILED;
  std::jthread([&] { status = api.upload(first, one, source.data(), bytes); }).join();
  ok(status);
  ok(api.download(first, result.data(), one, bytes));
  ok(api.wait_queue(first));
  CHECK(result == source);
}

TEST_CASE_METHOD(Opened, "a foreign or truncated image is rejected with a reason") {
  const std::string content = GENERATE(as<std::string>{}, "", "\177ELF", std::string(200, 'x'));
  const FerryBytes part{content.data(), content.size()};
  const FerryImageSource image{FERRY_IMAGE_ELF, 1, &part};
  CHECK_THAT(plugin().reject(0, image).value_or(""), Catch::Contains("image is not"));
  FerryImage* loaded = nullptr;
  CHECK(api.load_image(device, &image, &loaded) != FERRY_OK);
}

}  // namespace
}  // namespace ferry::test
