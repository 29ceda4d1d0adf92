// How the CUDA plugin treats the thread's current context. It needs two devices.
#include <catch2/catch.hpp>

#include "plugins/cuda/driver_api.hpp"
#include "runtime/device/backend/plugin.hpp"

namespace ferry::test {
namespace {

CUcontext current_context() {
  CUcontext context = nullptr;
  REQUIRE(cuCtxGetCurrent(&context) == CUDA_SUCCESS);
  return context;
}

TEST_CASE("the plugin uses the primary context, and leaves the user's choice current") {
  const Plugin plugin = PluginLoader(Settings::read(), "/").load("cuda");
  REQUIRE(plugin.devices.size() == 2);
  FerryDevice* device = nullptr;
  REQUIRE(plugin.table.open_device(1, &device) == FERRY_OK);
  CUcontext primary = nullptr;
  REQUIRE(cuDevicePrimaryCtxRetain(&primary, 1) == CUDA_SUCCESS);
  CHECK(current_context() == primary);

  CUcontext users = nullptr;
  REQUIRE(cuDevicePrimaryCtxRetain(&users, 0) == CUDA_SUCCESS);
  REQUIRE(cuCtxSetCurrent(users) == CUDA_SUCCESS);
  FerryAddress memory = 0;
  plugin.table.begin_calls();
  CHECK(plugin.table.allocate(device, 256, &memory) == FERRY_OK);
  CHECK(current_context() == primary);
  plugin.table.end_calls();
  CHECK(current_context() == users);
  CHECK(plugin.table.release(device, memory, 256) == FERRY_OK);
  CHECK(current_context() == users);

  // A queue's calls do not ask first, and must cope with a context that was changed or unset.
  FerryQueue* queue = nullptr;
  std::array<int, 2> words{7, 0};
  for (CUcontext other : {users, CUcontext{}}) {
    REQUIRE(cuCtxSetCurrent(primary) == CUDA_SUCCESS);
    REQUIRE(plugin.table.allocate(device, 256, &memory) == FERRY_OK);
    REQUIRE(plugin.table.create_queue(device, FERRY_QUEUE_BLOCKING, &queue) == FERRY_OK);
    REQUIRE(cuCtxSetCurrent(other) == CUDA_SUCCESS);
    ++words[0];
    CHECK(plugin.table.upload(queue, memory, words.data(), sizeof(int)) == FERRY_OK);
    CHECK(plugin.table.download(queue, &words[1], memory, sizeof(int)) == FERRY_OK);
    CHECK(plugin.table.wait_queue(queue) == FERRY_OK);
    CHECK(words[1] == words[0]);
    CHECK(current_context() == (other == nullptr ? primary : users));
    CHECK(plugin.table.destroy_queue(queue) == FERRY_OK);
  }
  CHECK(plugin.table.close_device(device) == FERRY_OK);
}

}  // namespace
}  // namespace ferry::test
