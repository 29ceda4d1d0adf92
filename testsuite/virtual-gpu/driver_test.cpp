// Streams, events, memory and modules.
#include <cfenv>
#include <cstring>
#include <future>

#include "testsuite/virtual-gpu/gpu.hpp"

namespace virtual_gpu::test {
namespace {

/// It sets the first word, and waits for the second.
constexpr const char* shake_hands = R"(
  st.volatile.u64 [%all], 1;
  wait: ld.volatile.u64 %d0, [%all + 8]; setp.eq.u64 %p0, %d0, 0; @%p0 bra wait;)";
constexpr const char* answer = R"(
  wait: ld.volatile.u64 %d0, [%all]; setp.eq.u64 %p0, %d0, 0; @%p0 bra wait;
  st.volatile.u64 [%all + 8], 2;)";
constexpr const char* count_up = "atom.add.u64 _, [%all], 1;";

/// Keeps a stream from going on until it is opened.
class Gate {
 public:
  explicit Gate(CUstream stream) : stream_(stream) {
    const auto wait = [](void* gate) { static_cast<Gate*>(gate)->opened_.wait(); };
    ok(cuLaunchHostFunc(stream, wait, this));
  }
  void open() {
    opener_.set_value();
    ok(cuStreamSynchronize(stream_));
  }

 private:
  CUstream stream_;
  std::promise<void> opener_;
  std::future<void> opened_ = opener_.get_future();
};

TEST_CASE_METHOD(Gpu, "kernels on different streams interleave") {
  const CUdeviceptr words = zeros(2);
  ok(cuCtxSynchronize());
  CUstream first = stream();
  ok(launch(load(kernel_with(shake_hands)), words, 1, 1, first));
  ok(launch(load(kernel_with(answer)), words, 1, 1, stream()));
  ok(cuStreamSynchronize(first));
  ok(cuCtxSynchronize());
  CHECK(read(words, 2) == Words{1, 2});
}

TEST_CASE_METHOD(Gpu, "work is done even if nobody waits for it in the driver") {
  std::promise<void> done;
  const CUdeviceptr words = zeros(1);
  ok(launch(load(kernel_with(count_up)), words, 64, 4));
  ok(cuLaunchHostFunc(
      nullptr, [](void* promise) { static_cast<std::promise<void>*>(promise)->set_value(); },
      &done));
  done.get_future().wait();
  CHECK(read(words, 1) == Words{256});
}

TEST_CASE_METHOD(
    Gpu, "a stream waits for an event, and for the default stream if it is ordered with it") {
  const CUdeviceptr words = zeros(1);
  CUfunction kernel = load(kernel_with(count_up));
  CUstream waiter = stream();
  CUstream ordered = stream(CU_STREAM_DEFAULT);
  CUstream free = stream();
  CUevent event = nullptr;
  ok(cuEventCreate(&event, CU_EVENT_DEFAULT));
  ok(cuCtxSynchronize());
  Gate gate(nullptr);
  ok(cuEventRecord(event, nullptr));
  ok(cuStreamWaitEvent(waiter, event, 0));
  for (CUstream each : {waiter, ordered, free}) ok(launch(kernel, words, 1, 1, each));

  std::uint64_t count = 0;
  ok(cuMemcpyDtoHAsync(&count, words, 8, free));
  CHECK(count == 1);
  CHECK(cuEventQuery(event) == CUDA_ERROR_NOT_READY);
  CHECK(cuStreamQuery(waiter) == CUDA_ERROR_NOT_READY);
  CHECK(cuStreamQuery(ordered) == CUDA_ERROR_NOT_READY);
  gate.open();
  ok(cuCtxSynchronize());
  CHECK(read(words, 1) == Words{3});
}

TEST_CASE_METHOD(Gpu,
                 "pageable memory is read before a copy's call returns, and pinned memory later") {
  const CUdeviceptr words = zeros(2);
  void* pinned = nullptr;
  ok(cuMemHostAlloc(&pinned, 8, 0));
  std::uint64_t pageable = 1;
  std::memcpy(pinned, &pageable, 8);
  Gate gate(nullptr);
  ok(cuMemcpyHtoDAsync(words, &pageable, 8, nullptr));
  ok(cuMemcpyHtoDAsync(words + 8, pinned, 8, nullptr));
  pageable = 2;
  std::memcpy(pinned, &pageable, 8);
  gate.open();
  CHECK(read(words, 2) == Words{1, 2});
}

TEST_CASE_METHOD(Gpu, "an event on an idle stream is done at once") {
  CUevent event = nullptr;
  ok(cuEventCreate(&event, CU_EVENT_DEFAULT));
  ok(cuEventRecord(event, stream()));
  CHECK(cuEventQuery(event) == CUDA_SUCCESS);
}

TEST_CASE_METHOD(Gpu, "a box is copied row by row, and must lie within its allocation") {
  const CUdeviceptr words = zeros(8);
  const Words source = for_threads(27, [](auto index) { return index; });
  CUDA_MEMCPY3D box{};
  box.srcMemoryType = CU_MEMORYTYPE_HOST;
  box.srcHost = source.data();
  box.srcXInBytes = box.WidthInBytes = 8;
  box.srcY = box.srcZ = 1;
  box.srcPitch = 24;
  box.srcHeight = 3;
  box.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  box.dstDevice = words;
  box.dstPitch = 16;
  box.dstHeight = box.Height = box.Depth = 2;
  ok(cuMemcpy3D(&box));
  CHECK(read(words, 8) == Words{13, 0, 16, 0, 22, 0, 25, 0});
  box.dstY = 1;
  CHECK(cuMemcpy3D(&box) == CUDA_ERROR_INVALID_VALUE);
}

TEST_CASE_METHOD(Gpu, "a callback may not use the driver") {
  CUresult result = CUDA_SUCCESS;
  ok(cuLaunchHostFunc(
      nullptr, [](void* code) { *static_cast<CUresult*>(code) = cuCtxSynchronize(); }, &result));
  ok(cuCtxSynchronize());
  CHECK(result == CUDA_ERROR_NOT_PERMITTED);
}

TEST_CASE_METHOD(Gpu, "new memory holds garbage, and there is only so much") {
  CUdeviceptr first = 0;
  CUdeviceptr second = 0;
  ok(cuMemAlloc(&first, 200U << 20U));
  CHECK(read(first, 1)[0] != 0);
  CHECK(cuMemAlloc(&second, 100U << 20U) == CUDA_ERROR_OUT_OF_MEMORY);
  ok(cuMemFree(first));
  ok(cuMemAlloc(&second, 100U << 20U));
  CHECK(cuMemFree(second + 8) == CUDA_ERROR_INVALID_VALUE);
}

TEST_CASE("a kernel reaches another device's memory only as its peer") {
  const bool is_peer = GENERATE(false, true);
  const Gpu owner(0);
  const CUdeviceptr words = Gpu::zeros(1);
  ok(cuCtxSynchronize());
  const Gpu user(1);
  if (is_peer) ok(cuCtxEnablePeerAccess(owner.context(), 0));
  ok(Gpu::launch(Gpu::load(kernel_with(count_up)), words));
  CHECK_THAT(error_text(cuCtxSynchronize()),
             Catch::Contains(is_peer ? "no error" : "another device's memory"));
}

TEST_CASE_METHOD(Gpu, "virtual memory keeps its contents from one mapping to the next") {
  constexpr std::size_t page = 2U << 20U;
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUdeviceptr range = 0;
  CUmemGenericAllocationHandle memory = 0;
  ok(cuMemAddressReserve(&range, 2 * page, 0, 0, 0));
  ok(cuMemCreate(&memory, page, &properties, 0));
  CUfunction kernel = load(kernel_with(count_up));
  for (const CUdeviceptr place : {range, range + page}) {
    ok(cuMemMap(place, page, 0, memory, 0));
    ok(cuMemSetAccess(place, page, &access, 1));
    if (place == range) ok(cuMemsetD8(place, 0, 8));
    ok(launch(kernel, place));
    CHECK(read(place, 1) == Words{place == range ? 1U : 2U});
    ok(cuMemUnmap(place, page));
  }
  ok(cuMemRelease(memory));
  ok(launch(kernel, range));
  CHECK(cuCtxSynchronize() == CUDA_ERROR_ILLEGAL_ADDRESS);
  ok(cuMemAddressFree(range, 2 * page));
}

TEST_CASE_METHOD(Gpu, "a launch must fit its kernel") {
  CUfunction kernel =
      load(kernel_with("st.shared.u32 [pool + 65532], 1;", ".extern .shared .align 4 .b8 pool[];"));
  CHECK(launch(kernel, 0, 1025) == CUDA_ERROR_INVALID_VALUE);
  CHECK(launch(kernel, 0, 1, 0) == CUDA_ERROR_INVALID_VALUE);
  CHECK(launch(kernel, 0, 1, 1, nullptr, 65536) == CUDA_ERROR_INVALID_VALUE);
  ok(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 65536));
  ok(launch(kernel, 0, 1, 1, nullptr, 65536));
  ok(cuCtxSynchronize());
}

TEST_CASE_METHOD(Gpu, "kernels and the thread that runs them keep their own floating-point modes") {
  REQUIRE(std::fesetround(FE_UPWARD) == 0);
  feenableexcept(FE_DIVBYZERO);
  const Words words =
      run(kernel_with("div.rn.f32 %r1, 1.0, 0.0; div.rn.f64 %d0, 1.0, 3.0; st.f64 [%mine], %d0;"));
  const int mode = std::fegetround();
  const int traps = fegetexcept();
  REQUIRE(std::fesetenv(FE_DFL_ENV) == 0);
  CHECK(words == Words{0x3fd5555555555555});
  CHECK(mode == FE_UPWARD);
  CHECK(traps == FE_DIVBYZERO);
}

}  // namespace
}  // namespace virtual_gpu::test
