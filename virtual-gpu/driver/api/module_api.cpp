// Linking and loading. PTX is read when it is loaded, and nothing is compiled.
#include <cstring>
#include <string>
#include <string_view>

#include "runtime/binary/mapped_file.hpp"
#include "virtual-gpu/driver/call.hpp"
#include "virtual-gpu/driver/cubin.hpp"

namespace virtual_gpu::driver {
namespace {

CUmodule load(const Call& call, std::span<const std::byte> image) {
  CUctx_st& context = call.current_context();
  using Monitoring = machine::Program::Monitoring;
  const auto monitoring = call.driver.watcher != nullptr ? Monitoring::possible : Monitoring::never;
  try {
    return call.driver.modules.add(
        {&context, std::make_shared<machine::Program>(ptx::link(ptx_of(image)), call.driver.memory,
                                                      only(context.device), monitoring)});
  } catch (const ptx::Error& error) {
    throw Failure{CUDA_ERROR_INVALID_PTX, error.what()};
  }
}

CUresult load_from_memory(const char* function, CUmodule* module, const void* image) {
  return call(function, [&](const Call& call) {
    require(image != nullptr, "the image is null");
    *module = load(call, image_at(image));
  });
}

CUmod_st& module_of(const Call& call, CUmodule handle) {
  CUmod_st& module = call.driver.modules[handle];
  call.expect(module.context == ContextStack::top(), "the module belongs to another context");
  return module;
}

}  // namespace

extern "C" {

CUresult cuLinkCreate(unsigned /*count*/, CUjit_option* /*options*/, void** /*values*/,
                      CUlinkState* state) {
  return call(__func__, [&](const Call& call) {
    static_cast<void>(call.current_context());
    *state = call.driver.links.add({});
  });
}

CUresult cuLinkAddData(CUlinkState state, CUjitInputType type, void* data, std::size_t bytes,
                       const char* /*name*/, unsigned /*count*/, CUjit_option* /*options*/,
                       void** /*values*/) {
  return call(__func__, [&](const Call& call) {
    if (type != CU_JIT_INPUT_PTX)
      throw Failure{CUDA_ERROR_NOT_SUPPORTED, "the virtual GPU links only PTX"};
    const auto* text = static_cast<const char*>(data);
    const std::size_t length = strnlen(text, bytes);
    call.expect(length < bytes, "PTX must end in a zero");
    call.driver.links[state].text.append(text, length).push_back('\n');
  });
}

CUresult cuLinkComplete(CUlinkState state, void** image, std::size_t* bytes) {
  return call(__func__, [&](const Call& call) {
    std::string& text = call.driver.links[state].text;
    *image = text.data();
    if (bytes != nullptr) *bytes = text.size() + 1;
  });
}

CUresult cuLinkDestroy(CUlinkState state) {
  return call(__func__, [&](const Call& call) { call.driver.links.erase(state); });
}

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  return call(__func__, [&](const Call& call) {
    const ferry::MappedFile file(path);
    if (file.bytes().empty()) throw Failure{CUDA_ERROR_FILE_NOT_FOUND};
    *module = load(call, file.bytes());
  });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return load_from_memory(__func__, module, image);
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned /*count*/,
                            CUjit_option* /*options*/, void** /*values*/) {
  return load_from_memory(__func__, module, image);
}

CUresult cuModuleUnload(CUmodule module) {
  return call(__func__, [&](const Call& call) {
    CUmod_st& own = module_of(call, module);
    own.facts.reset();
    call.expect(own.program.use_count() == 1 || own.context->fault->has_value(),
                "kernels of the module are still queued");
    for (const auto& [kernel, function] : own.functions) call.driver.functions.erase(function);
    call.driver.modules.erase(module);
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return call(__func__, [&](const Call& call) {
    CUmod_st& own = module_of(call, module);
    const machine::Routine* kernel = own.program->kernel(name);
    if (kernel == nullptr) throw Failure{CUDA_ERROR_NOT_FOUND};
    CUfunction& handle = own.functions[kernel];
    if (handle == nullptr) handle = call.driver.functions.add({module, kernel});
    *function = handle;
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, std::size_t* bytes, CUmodule module,
                           const char* name) {
  return call(__func__, [&](const Call& call) {
    const auto global = module_of(call, module).program->global(name);
    if (!global) throw Failure{CUDA_ERROR_NOT_FOUND};
    if (address != nullptr) *address = global->address;
    if (bytes != nullptr) *bytes = global->bytes;
  });
}

}  // extern "C"

}  // namespace virtual_gpu::driver
