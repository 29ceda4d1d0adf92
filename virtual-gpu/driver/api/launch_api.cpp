// Kernels: what they need, and their launch.
#include <algorithm>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "virtual-gpu/driver/call.hpp"
#include "virtual-gpu/watch/launch_watch.hpp"

namespace virtual_gpu::driver {
namespace {

int most_threads_of(const CUfunc_st& function) {
  const std::uint64_t declared = function.kernel->function->most_threads;
  return declared == 0 || declared > most_block_threads ? most_block_threads
                                                        : static_cast<int>(declared);
}

/// `extra` is a list of keys and values, which ends with a null key.
std::span<const std::byte> buffer_in(void** extra) {
  constexpr std::uintptr_t buffer_key = 1;
  constexpr std::uintptr_t size_key = 2;
  const std::byte* buffer = nullptr;
  std::size_t bytes = 0;
  for (; extra != nullptr && *extra != nullptr; extra += 2) {
    const auto key = reinterpret_cast<std::uintptr_t>(extra[0]);
    require(key == buffer_key || key == size_key, "a key of `extra` is not known");
    if (key == buffer_key) buffer = static_cast<const std::byte*>(extra[1]);
    if (key == size_key) bytes = *static_cast<const std::size_t*>(extra[1]);
  }
  return {buffer, buffer == nullptr ? 0 : bytes};
}

std::vector<std::uint64_t> argument_words(const ptx::Function& kernel, void** parameters,
                                          void** extra) {
  require(parameters == nullptr || extra == nullptr, "parameters come as a list or as a buffer");
  const std::span<const std::byte> buffer = buffer_in(extra);
  std::vector<std::uint64_t> words;
  std::uint64_t offset = 0;
  for (const auto& [name, bytes, alignment] : kernel.parameters) {
    offset = (offset + alignment - 1) / alignment * alignment;
    require(parameters != nullptr || offset + bytes <= buffer.size(),
            "the kernel has more parameters than it is given");
    const void* value = parameters != nullptr ? *parameters++ : buffer.data() + offset;
    const std::size_t first = words.size();
    words.resize(first + ((bytes + 7) / 8));
    if (bytes > 0) std::memcpy(&words[first], value, bytes);
    offset += bytes;
  }
  words.resize(kernel.argument_registers.size());
  return words;
}

void check_shape(const machine::Launch& launch, const CUfunc_st& function) {
  const auto& [grid, block] = std::pair(launch.grid, launch.block);
  require(std::ranges::min(block) >= 1 && std::ranges::max(block) <= most_block_threads &&
              block[2] <= 64 &&
              machine::volume(block) <= static_cast<unsigned>(most_threads_of(function)),
          "the block is empty, or larger than the kernel allows");
  require(
      std::ranges::min(grid) >= 1 && grid[0] <= 0x7fffffff && std::max(grid[1], grid[2]) <= 0xffff,
      "the grid is out of range");
  require(launch.dynamic_shared_bytes <= static_cast<unsigned>(function.most_dynamic_shared_bytes),
          "the kernel has not been allowed that much shared memory");
}

/// No descriptor is kept, since the program may close it and use its number again.
void record(const std::string& path, const machine::Launch& launch) {
  if (path.empty()) return;
  std::ofstream file(path, std::ios::app);
  file << launch.kernel->function->name << std::dec << " grid " << launch.grid[0] << " block "
       << launch.block[0] << 'x' << launch.block[1] << " shared " << launch.dynamic_shared_bytes
       << " parameters" << std::hex;
  for (const std::uint64_t word : launch.arguments) file << ' ' << word;
  file << '\n';
}

/// The checker follows one piece of work at a time. A fault shows at the next call, as usual.
void run_watched(const Call& call, const CUstream_st& stream, CUmod_st& module,
                 machine::Launch launch) {
  Driver& driver = call.driver;
  if (!module.facts) module.facts = std::make_shared<watch::CodeFacts>(module.program);
  const auto watch = std::make_shared<watch::LaunchWatch>(*driver.watcher, module.facts, launch);
  launch.monitor = watch;
  call.finish(call.enqueue(stream, {.kernel = driver.scheduler.make_grid(std::move(launch))}));
  watch->report();
}

}  // namespace

extern "C" {

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return call(__func__, [&](const Call& call) {
    const CUfunc_st& own = call.driver.functions[function];
    switch (attribute) {
      case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        *value = most_threads_of(own);
        return;
      case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
        // All of a module's kernels share one layout here. A GPU gives none of them more than this.
        *value = static_cast<int>(
            std::min<std::uint64_t>(own.module->program->static_shared_bytes(), 48U << 10U));
        return;
      case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
        *value = static_cast<int>(
            std::min(own.kernel->function->local_bytes, machine::most_local_bytes));
        return;
      case CU_FUNC_ATTRIBUTE_NUM_REGS:
        // Only NVIDIA's compiler knows. This is the most that allows a full block.
        *value = 64;
        return;
      case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        *value = own.most_dynamic_shared_bytes;
        return;
    }
    throw Failure{CUDA_ERROR_NOT_SUPPORTED, "the virtual GPU lacks this attribute of kernels"};
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return call(__func__, [&](const Call& call) {
    CUfunc_st& own = call.driver.functions[function];
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
      throw Failure{CUDA_ERROR_NOT_SUPPORTED, "the virtual GPU cannot set this attribute"};
    }
    if (value < 0 || value > most_shared_bytes) {
      throw Failure{CUDA_ERROR_INVALID_VALUE, "a block can have 227 KiB of shared memory at most"};
    }
    own.most_dynamic_shared_bytes = value;
  });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* grid, int* block, CUfunction function,
                                          CUoccupancyB2DSize /*shared_bytes_for*/,
                                          std::size_t /*shared_bytes*/, int block_limit) {
  return call(__func__, [&](const Call& call) {
    *block = most_threads_of(call.driver.functions[function]);
    if (block_limit > 0) *block = std::min(*block, block_limit);
    *grid = static_cast<int>(call.driver.settings.multiprocessors) *
            std::min(most_block_threads / *block, 32);
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** parameters, void** extra) {
  return call(__func__, [&](const Call& call) {
    Driver& driver = call.driver;
    const CUfunc_st& own = driver.functions[function];
    const CUstream_st queue = call.stream_for_work(stream);
    const CUctx_st& context = *queue.context;
    require(own.module->context == &context,
            "the kernel belongs to another context than the stream", CUDA_ERROR_INVALID_HANDLE);
    if (ContextStack::top() != nullptr && ContextStack::top() != &context) {
      throw Failure{CUDA_ERROR_INVALID_HANDLE, "the stream belongs to another context"};
    }
    // What a call takes of a GPU's stack is up to NVIDIA's compiler. This is the least.
    constexpr std::size_t bytes_per_call = 16;
    machine::Launch launch{
        .program = own.module->program,
        .kernel = own.kernel,
        .grid = {grid_x, grid_y, grid_z},
        .block = {block_x, block_y, block_z},
        .dynamic_shared_bytes = shared_bytes,
        .arguments = argument_words(*own.kernel->function, parameters, extra),
        .memory = &driver.memory,
        .heap = context.heap,
        .devices = context.devices,
        .multiprocessors = driver.settings.multiprocessors,
        .most_calls = std::max<std::size_t>(1024, context.stack_bytes / bytes_per_call)};
    check_shape(launch, own);
    record(driver.settings.launches_file, launch);
    if (driver.watcher != nullptr && driver.watcher->wants_launch())
      return run_watched(call, queue, *own.module, std::move(launch));
    call.enqueue(queue, {.kernel = driver.scheduler.make_grid(std::move(launch))});
  });
}

}  // extern "C"

}  // namespace virtual_gpu::driver
