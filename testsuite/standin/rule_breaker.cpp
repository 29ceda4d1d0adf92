// Breaks the driver's rule that its argument names, to show that the stand-in notices.
#include <cuda.h>

#include <array>
#include <string_view>

int main(int argc, char** argv) {
  const std::string_view rule = argc > 1 ? argv[1] : "";
  CUcontext context = nullptr;
  CUstream stream = nullptr;
  CUdeviceptr memory = 0;
  const std::array<char, 16> source{7};
  std::array<char, 16> result{};

  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  if (rule != "no-context") cuCtxSetCurrent(context);
  cuMemAlloc(&memory, source.size());
  cuStreamCreate(&stream, CU_STREAM_DEFAULT);
  if (rule == "freed-memory") cuMemFree(memory);
  if (rule == "destroyed-stream") cuStreamDestroy(stream);
  cuMemcpyHtoDAsync(rule == "out-of-bounds" ? memory + 1 : memory, source.data(), source.size(),
                    stream);
  cuMemcpyDtoHAsync(result.data(), memory, result.size(), stream);
  if (rule != "no-wait") cuStreamSynchronize(stream);
  if (rule == "leak") cuDevicePrimaryCtxRelease(0);
  return result == source ? 0 : 1;
}
