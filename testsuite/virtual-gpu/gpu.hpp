// A context of the virtual GPU, reached through the Driver API as any program would.
#pragma once

#include <catch2/catch.hpp>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "plugins/cuda/driver_api.hpp"

namespace virtual_gpu::test {

using Words = std::vector<std::uint64_t>;

inline std::string error_text(CUresult code) {
  const char* text = "";
  cuGetErrorString(code, &text);
  return text;
}

inline void ok(CUresult code) {
  INFO(error_text(code));
  REQUIRE(code == CUDA_SUCCESS);
}

/// A kernel `k`. Its body finds its thread's number in %me, a word of zeros for that thread at
/// %mine, and all threads' words at %all. %r0 to %r9, %d0 to %d9 and their like are declared.
inline std::string kernel_with(const std::string& body, const std::string& definitions = "") {
  return ".version 8.0\n.target sm_90\n.address_size 64\n" + definitions + R"(
    .visible .entry k(.param .u64 words) {
      .reg .b8 %b<10>; .reg .b16 %h<10>; .reg .b32 %r<10>, %me; .reg .b64 %d<10>, %all, %mine;
      .reg .pred %p<10>;
      ld.param.u64 %all, [words];
      mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x;
      mad.lo.u32 %me, %r0, %r1, %r2;
      mad.wide.u32 %mine, %me, 8, %all;
      )" +
         body + "\n}\n";
}

class Gpu {
 public:
  explicit Gpu(CUdevice device = 0) {
    setenv("FERRY_VIRTUAL_DEVICES", "2", 1);
    setenv("FERRY_VIRTUAL_MEMORY", "256M", 1);
    ok(cuInit(0));
    ok(cuCtxCreate(&context_, 0, device));
  }
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu() { cuCtxDestroy(context_); }

  [[nodiscard]] CUcontext context() const { return context_; }

  static CUfunction load(const std::string& ptx) {
    CUmodule module = nullptr;
    CUfunction kernel = nullptr;
    ok(cuModuleLoadData(&module, ptx.c_str()));
    ok(cuModuleGetFunction(&kernel, module, "k"));
    return kernel;
  }

  static CUdeviceptr zeros(std::size_t words) {
    CUdeviceptr memory = 0;
    ok(cuMemAlloc(&memory, 8 * words));
    ok(cuMemsetD8(memory, 0, 8 * words));
    return memory;
  }

  static Words read(CUdeviceptr memory, std::size_t count) {
    Words words(count);
    ok(cuMemcpyDtoH(words.data(), memory, 8 * count));
    return words;
  }

  static CUstream stream(unsigned flags = CU_STREAM_NON_BLOCKING) {
    CUstream made = nullptr;
    ok(cuStreamCreate(&made, flags));
    return made;
  }

  static CUresult launch(CUfunction kernel, CUdeviceptr words, unsigned threads = 1,
                         unsigned blocks = 1, CUstream on = nullptr, unsigned shared_bytes = 0) {
    void* parameter = &words;
    return cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, shared_bytes, on, &parameter,
                          nullptr);
  }

  /// Gives each thread's word.
  static Words run(const std::string& ptx, unsigned threads = 1, unsigned blocks = 1) {
    const std::size_t count = std::size_t{threads} * blocks;
    const CUdeviceptr memory = zeros(count);
    ok(launch(load(ptx), memory, threads, blocks));
    return read(memory, count);
  }

  /// Gives the message of the fault that it must end in.
  static std::string fault(CUresult expected, const std::string& ptx, unsigned threads = 1) {
    ok(launch(load(ptx), zeros(threads), threads));
    const CUresult code = cuCtxSynchronize();
    CHECK(code == expected);
    return error_text(code);
  }

 private:
  CUcontext context_ = nullptr;
};

/// The words that the threads should have, by their numbers.
template <class Expected>
Words for_threads(unsigned count, Expected expected) {
  Words words;
  for (std::uint64_t thread = 0; thread < count; ++thread) words.push_back(expected(thread));
  return words;
}

}  // namespace virtual_gpu::test
