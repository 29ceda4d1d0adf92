#include "testsuite/fuzz/ptx.hpp"

#include <algorithm>
#include <memory>

#include "virtual-gpu/driver/cubin.hpp"
#include "virtual-gpu/driver/failure.hpp"
#include "virtual-gpu/machine/block.hpp"

namespace ferry::test {
namespace {

namespace machine = virtual_gpu::machine;
namespace ptx = virtual_gpu::ptx;

/// The sanitizer ends a process that asks for much memory, where the C library would refuse.
bool is_small(const ptx::Module& module) {
  return std::ranges::all_of(module.functions,
                             [](const auto& function) { return function.registers < 2000; }) &&
         std::ranges::all_of(module.variables,
                             [](const auto& variable) { return variable.bytes < 100'000; });
}

void run_kernels(ptx::Module module) {
  machine::MemoryMap memory;
  const std::shared_ptr<void> data = machine::map_pages(4096);
  const auto address = reinterpret_cast<std::uint64_t>(data.get());
  memory.add({address, 4096, machine::Region::Kind::allocation, machine::every_device, data});
  // Whatever a kernel takes for a pointer leads here again.
  std::fill_n(static_cast<std::uint64_t*>(data.get()), 8, address);

  const auto program =
      std::make_shared<machine::Program>(std::move(module), memory, machine::every_device);
  for (const ptx::Function& function : program->module().functions) {
    if (!function.is_kernel) continue;
    const machine::Routine* kernel = program->kernel(function.name);
    const machine::Launch launch{
        .program = program,
        .kernel = kernel,
        .grid = {1, 1, 1},
        .block = {35, 1, 1},
        .arguments = std::vector(kernel->function->argument_registers.size(), address),
        .memory = &memory,
        .heap = std::make_shared<machine::Heap>(memory, machine::every_device),
        .most_calls = 8};
    machine::Block block;
    block.assign(0, 1);
    for (int slice = 0; slice < 4 && !block.run(launch).is_finished;) ++slice;
    return;
  }
}

}  // namespace

void fuzz_gpu_image(std::span<const std::byte> image) {
  try {
    ptx::Module module = ptx::link(virtual_gpu::driver::ptx_of(image));
    if (is_small(module)) run_kernels(std::move(module));
  } catch (const ptx::Error&) {                    // NOLINT(bugprone-empty-catch)
  } catch (const virtual_gpu::driver::Failure&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace ferry::test
