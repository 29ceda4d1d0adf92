// Uses the driver in the way that its argument names, for what only a whole process can show.
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "plugins/cuda/driver_api.hpp"

namespace {

void say(const char* what, CUresult code) {
  const char* text = "";
  cuGetErrorString(code, &text);
  std::printf("%s: %s\n", what, text);
  static_cast<void>(std::fflush(stdout));
}

/// Each warp draws tickets, and prints the last.
void draw_tickets() {
  const char* ptx = R"(.version 7.0
    .extern .func vprintf(.param .u64 format, .param .u64 arguments);
    .global .u32 next;
    .global .u8 format[] = {37, 100, 32, 0};
    .entry k() { .reg .u32 %ticket, %left; .reg .u64 %at; .reg .pred %more; .local .u32 argument;
      mov.u32 %left, 3000;
      draw: atom.add.u32 %ticket, [next], 1; sub.u32 %left, %left, 1;
        setp.ne.u32 %more, %left, 0; @%more bra draw;
      st.local.u32 [argument], %ticket; cvta.local.u64 %at, argument;
      setp.eq.u32 %more, %laneid, 0; @%more call vprintf, (format, %at); })";
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  cuModuleLoadData(&module, ptx);
  cuModuleGetFunction(&kernel, module, "k");
  std::array<CUstream, 2> streams{};
  for (CUstream& stream : streams) {
    cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    cuLaunchKernel(kernel, 2, 1, 1, 64, 1, 1, 0, stream, nullptr, nullptr);
  }
  say("tickets", cuCtxSynchronize());
}

int copy_there_and_back(std::string_view mistake) {
  CUstream stream = nullptr;
  CUdeviceptr memory = 0;
  void* result = nullptr;
  const std::array<char, 16> source{7};
  cuMemAlloc(&memory, source.size());
  cuMemAllocHost(&result, source.size());
  cuStreamCreate(&stream, CU_STREAM_DEFAULT);
  if (mistake == "freed-memory") cuMemFree(memory);
  if (mistake == "destroyed-stream") cuStreamDestroy(stream);
  say("copy", cuMemcpyHtoDAsync(mistake == "out-of-bounds" ? memory + 1 : memory, source.data(),
                                source.size(), stream));
  cuMemcpyDtoHAsync(result, memory, source.size(), stream);
  if (mistake != "no-wait") cuStreamSynchronize(stream);
  const bool has_arrived = result != nullptr && *static_cast<char*>(result) == source.front();
  if (mistake == "leak") cuDevicePrimaryCtxRelease(0);
  return has_arrived ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view way = argc > 1 ? argv[1] : "";
  if (way == "at-exit")
    static_cast<void>(std::atexit([] { say("early handler", cuCtxSynchronize()); }));
  if (const CUresult code = cuInit(0); code != CUDA_SUCCESS) {
    say("start", code);
    return 2;
  }
  if (way == "at-exit")
    static_cast<void>(std::atexit([] { say("late handler", cuCtxSynchronize()); }));
  CUcontext context = nullptr;
  cuDevicePrimaryCtxRetain(&context, 0);
  if (way != "no-context") cuCtxSetCurrent(context);
  if (way == "tickets") draw_tickets();
  if (way == "fork") {
    if (fork() == 0) {
      say("child", cuCtxSynchronize());
      return 0;
    }
    wait(nullptr);
  }
  return copy_there_and_back(way);
}
