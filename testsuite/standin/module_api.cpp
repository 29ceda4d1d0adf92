// Linking, modules and launches. STANDIN_LAUNCHES names a file that gets a line for each launch:
// the kernel, its grid and block, and its parameters.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <utility>

#include <cmath>
#include "runtime/base/mapped_file.hpp"
#include "testsuite/standin/conventions.hpp"
#include "testsuite/standin/machine.hpp"
#include "testsuite/standin/twin.hpp"

using namespace standin;  // NOLINT(google-build-using-namespace): the entry points are global.

/// Its "cubin" is the objects' text, one after the other.
struct CUlinkState_st {
  std::string text = "// linked PTX\n";
};

namespace {

constexpr int most_block_threads = 1024;

Handles<CUlinkState_st>& links() {
  static auto* const handles = new Handles<CUlinkState_st>;
  return *handles;
}

Handles<CUmod_st>& modules() {
  static auto* const handles = new Handles<CUmod_st>;
  return *handles;
}

CUmod_st& current_module(CUmodule module) {
  require(modules()[module].context == ContextStack::top(),
          "the module belongs to another context");
  return *module;
}

CUresult load(CUmodule* result, const void* image) {
  CUmodule module = modules().add({.context = ContextStack::top()});
  if (*static_cast<const char*>(image) == '/') {
    read_ptx(static_cast<const char*>(image), *module);
  } else if (!read_cubin(image, *module)) {
    modules().erase(module);
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
  }
  *result = module;
  return CUDA_SUCCESS;
}

/// The same for every grid, unless STANDIN_BEST_GRID names the one that is fastest.
double cost_of(const Launch& launch) {
  const auto best = static_cast<double>(setting("STANDIN_BEST_GRID", launch.grid[0]));
  return 10 * (1 + std::abs(std::log2(launch.grid[0] / best)));
}

void record(const Launch& launch) {
  const char* path = std::getenv("STANDIN_LAUNCHES");
  if (path == nullptr) return;
  static auto& file = *new std::ofstream(path);
  file << launch.kernel->name << std::dec << " grid " << launch.grid[0] << " block "
       << launch.block[0] << 'x' << launch.block[1] << " parameters" << std::hex;
  for (const std::uint64_t parameter : launch.parameters) file << ' ' << parameter;
  file << '\n' << std::flush;
}

}  // namespace

CUresult cuLinkCreate(unsigned /*count*/, CUjit_option* /*options*/, void** /*values*/,
                      CUlinkState* state) {
  const Call call(__func__);
  *state = links().add({});
  return CUDA_SUCCESS;
}

CUresult cuLinkAddData(CUlinkState state, CUjitInputType type, void* data, std::size_t bytes,
                       const char* /*name*/, unsigned /*count*/, CUjit_option* /*options*/,
                       void** /*values*/) {
  const Call call(__func__);
  const auto* code = static_cast<const char*>(data);
  require(type == CU_JIT_INPUT_PTX && strnlen(code, bytes) < bytes,
          "the input must be PTX that ends in a zero");
  links()[state].text.append(code).push_back('\n');
  return CUDA_SUCCESS;
}

CUresult cuLinkComplete(CUlinkState state, void** image, std::size_t* bytes) {
  const Call call(__func__);
  *image = links()[state].text.data();
  *bytes = state->text.size() + 1;
  return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState state) {
  const Call call(__func__);
  // The linked image dies with the state.
  std::ranges::fill(links()[state].text, '?');
  links().erase(state);
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  const Call call(__func__);
  return load(module, image);
}

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  const Call call(__func__);
  const ferry::MappedFile file(path);
  return file.bytes().empty() ? CUDA_ERROR_FILE_NOT_FOUND : load(module, file.bytes().data());
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned /*count*/,
                            CUjit_option* /*options*/, void** /*values*/) {
  const Call call(__func__);
  return load(module, image);
}

CUresult cuModuleUnload(CUmodule module) {
  const Call call(__func__);
  require(current_module(module).queued_launches == 0, "kernels of the module are still queued");
  for (const auto& [name, global] : module->globals) {
    machine().free(reinterpret_cast<std::uint64_t>(global.memory), Allocation::Kind::global);
  }
  modules().erase(module);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  const Call call(__func__);
  const auto found = current_module(module).kernels.find(name);
  if (found == module->kernels.end()) return CUDA_ERROR_NOT_FOUND;
  *function = &found->second;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, std::size_t* bytes, CUmodule module,
                           const char* name) {
  const Call call(__func__);
  const auto found = current_module(module).globals.find(name);
  if (found == module->globals.end()) return CUDA_ERROR_NOT_FOUND;
  *address = reinterpret_cast<CUdeviceptr>(found->second.memory);
  *bytes = found->second.bytes;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  const Call call(__func__);
  current_module(function->module);
  require(attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ||
              attribute == CU_FUNC_ATTRIBUTE_NUM_REGS,
          "the stand-in lacks this attribute");
  *value = attribute == CU_FUNC_ATTRIBUTE_NUM_REGS ? 64 : most_block_threads;
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialBlockSize(int* grid, int* block, CUfunction /*function*/,
                                          CUoccupancyB2DSize /*shared_bytes_for*/,
                                          std::size_t /*shared_bytes*/, int /*block_limit*/) {
  const Call call(__func__);
  *grid = 132;
  *block = most_block_threads;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** parameters, void** extra) {
  const StreamCall call(__func__, stream);
  if (!call.has_context()) return CUDA_ERROR_INVALID_CONTEXT;
  if (!call.has_own_context()) return CUDA_ERROR_INVALID_HANDLE;
  CUmod_st& module = current_module(function->module);
  const std::uint64_t threads = std::uint64_t{block_x} * block_y * block_z;
  require(threads >= 1 && threads <= most_block_threads && block_z <= 64,
          "the block is out of range");
  require(std::min({grid_x, grid_y, grid_z}) >= 1 && grid_x <= 0x7fffffff &&
              std::max(grid_y, grid_z) <= 0xffff,
          "the grid is out of range");
  require(shared_bytes <= 48U << 10U, "the kernel has not been allowed that much shared memory");
  require(parameters == nullptr || extra == nullptr, "parameters come as a list or as a buffer");

  Launch launch{function,
                {grid_x, grid_y, grid_z},
                {block_x, block_y, block_z},
                std::vector<std::uint64_t>(function->parameter_count)};
  for (std::size_t index = 0; index < launch.parameters.size(); ++index) {
    if (parameters == nullptr && extra == nullptr) violation("the kernel's parameters are missing");
    // The stock runtimes name the buffer first.
    const void* word =
        extra == nullptr ? parameters[index] : static_cast<std::uint64_t*>(extra[1]) + index;
    std::memcpy(&launch.parameters[index], word, sizeof(std::uint64_t));
  }
  record(launch);
  ++module.queued_launches;
  machine().enqueue(stream, {.work = [launch = std::move(launch), &module] {
                      ContextStack::push(module.context);
                      check_conventions(launch);
                      ContextStack::pop();
                      if (!runs_structors(launch)) run_twin(*launch.kernel, launch.parameters);
                      const char* faulty = std::getenv("STANDIN_FAULTY_KERNEL");
                      if (faulty != nullptr && launch.kernel->name.starts_with(faulty))
                        machine().fault = CUDA_ERROR_ILLEGAL_ADDRESS;
                      machine().microseconds += cost_of(launch);
                      --module.queued_launches;
                    }});
  return CUDA_SUCCESS;
}
