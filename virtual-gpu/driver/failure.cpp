#include "virtual-gpu/driver/failure.hpp"

#include <algorithm>
#include <iterator>

#include "runtime/base/text.hpp"

namespace virtual_gpu::driver {
namespace {

struct Meaning {
  CUresult code;
  const char* name;
  const char* text;
};

#define FERRY_MEANING(code, text) {code, #code, text}
constexpr Meaning meanings[] = {
    FERRY_MEANING(CUDA_SUCCESS, "no error"),
    FERRY_MEANING(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    FERRY_MEANING(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    FERRY_MEANING(CUDA_ERROR_NOT_INITIALIZED, "the driver has not been started in this process"),
    FERRY_MEANING(CUDA_ERROR_DEINITIALIZED, "the driver has shut down"),
    FERRY_MEANING(CUDA_ERROR_STUB_LIBRARY, "the driver is a stub"),
    FERRY_MEANING(CUDA_ERROR_NO_DEVICE, "there is no device"),
    FERRY_MEANING(CUDA_ERROR_INVALID_DEVICE, "there is no such device"),
    FERRY_MEANING(CUDA_ERROR_INVALID_IMAGE, "the image is not valid"),
    FERRY_MEANING(CUDA_ERROR_INVALID_CONTEXT, "there is no valid context"),
    FERRY_MEANING(CUDA_ERROR_NO_BINARY_FOR_GPU, "the image has no code for this device"),
    FERRY_MEANING(CUDA_ERROR_INVALID_PTX, "the PTX is not valid"),
    FERRY_MEANING(CUDA_ERROR_FILE_NOT_FOUND, "the file cannot be read"),
    FERRY_MEANING(CUDA_ERROR_INVALID_HANDLE, "the handle is not valid"),
    FERRY_MEANING(CUDA_ERROR_NOT_FOUND, "not found"),
    FERRY_MEANING(CUDA_ERROR_NOT_READY, "the work is not done yet"),
    FERRY_MEANING(CUDA_ERROR_ILLEGAL_ADDRESS, "a kernel used an illegal address"),
    FERRY_MEANING(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, "peer access is already on"),
    FERRY_MEANING(CUDA_ERROR_PEER_ACCESS_NOT_ENABLED, "peer access is not on"),
    FERRY_MEANING(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context has been destroyed"),
    FERRY_MEANING(CUDA_ERROR_ASSERT, "a kernel's assertion failed"),
    FERRY_MEANING(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, "the memory is already registered"),
    FERRY_MEANING(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, "the memory is not registered"),
    FERRY_MEANING(CUDA_ERROR_HARDWARE_STACK_ERROR, "a kernel overflowed its stack"),
    FERRY_MEANING(CUDA_ERROR_ILLEGAL_INSTRUCTION, "a kernel came to an illegal instruction"),
    FERRY_MEANING(CUDA_ERROR_MISALIGNED_ADDRESS, "a kernel used a misaligned address"),
    FERRY_MEANING(CUDA_ERROR_INVALID_PC, "a kernel called what is no function"),
    FERRY_MEANING(CUDA_ERROR_LAUNCH_FAILED, "a kernel failed"),
    FERRY_MEANING(CUDA_ERROR_NOT_PERMITTED, "that is not permitted"),
    FERRY_MEANING(CUDA_ERROR_NOT_SUPPORTED, "that is not supported")};
#undef FERRY_MEANING

thread_local CUresult last_code = CUDA_SUCCESS;
thread_local const char* last_detail = nullptr;

CUresult look_up(CUresult code, const char* Meaning::* field, const char** result) {
  const auto* found = std::ranges::find(meanings, code, &Meaning::code);
  *result = found == std::end(meanings) ? nullptr : found->*field;
  return *result == nullptr ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

}  // namespace

CUresult remember(const Failure& failure) {
  last_code = failure.code;
  last_detail =
      failure.detail.empty() ? nullptr : ferry::lasting_text(ferry::escaped(failure.detail)).data();
  return failure.code;
}

extern "C" CUresult cuGetErrorName(CUresult error, const char** name) {
  return look_up(error, &Meaning::name, name);
}

extern "C" CUresult cuGetErrorString(CUresult error, const char** text) {
  if (error != last_code || last_detail == nullptr) return look_up(error, &Meaning::text, text);
  *text = last_detail;
  return CUDA_SUCCESS;
}

}  // namespace virtual_gpu::driver
