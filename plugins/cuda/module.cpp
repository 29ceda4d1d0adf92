#include "plugins/cuda/module.hpp"

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <dlfcn.h>
#include "cache/cached_code.hpp"
#include "plugins/common/guard.hpp"
#include "plugins/cuda/driver.hpp"

namespace ferry::cuda {
namespace {

using plugin::Failure;

CUmodule load_cubin(const void* cubin) {
  CUmodule module = nullptr;
  FERRY_CUDA(cuModuleLoadData, &module, cubin);
  return module;
}

/// The driver's version number is only CUDA's. Its file's name has the release.
std::string toolchain_for(unsigned architecture, const JitOptions& jit) {
  int version = 0;
  FERRY_CUDA(cuDriverGetVersion, &version);
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(driver.cuInit), &library);
  std::error_code ignored;
  const std::filesystem::path file = std::filesystem::canonical(library.dli_fname, ignored);
  return "sm_" + std::to_string(architecture) + ' ' + std::to_string(version) + ' ' +
         file.filename().native() + ' ' +
         std::to_string(std::filesystem::file_size(file, ignored)) +
         (jit.level ? " -O" + std::to_string(*jit.level) : "");
}

CUmodule link_ptx(std::span<const FerryBytes> objects, const JitOptions& jit,
                  const CachedCode& cached) {
  // The driver keeps pointers to all three until the link is destroyed.
  std::array<char, 1536> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                     CU_JIT_OPTIMIZATION_LEVEL};
  std::array<void*, 3> values{log.data(), reinterpret_cast<void*>(log.size() - 1),
                              reinterpret_cast<void*>(std::uintptr_t{jit.level.value_or(0)})};
  CUlinkState linker = nullptr;
  FERRY_CUDA(cuLinkCreate, jit.level ? 3U : 2U, options.data(), values.data(), &linker);
  const std::unique_ptr<CUlinkState_st, decltype(driver.cuLinkDestroy)> owner(linker,
                                                                              driver.cuLinkDestroy);

  void* cubin = nullptr;
  std::size_t cubin_bytes = 0;
  try {
    for (const FerryBytes& object : objects) {
      FERRY_CUDA(cuLinkAddData, linker, CU_JIT_INPUT_PTX, const_cast<void*>(object.data),
                 object.size, nullptr, 0, nullptr, nullptr);
    }
    FERRY_CUDA(cuLinkComplete, linker, &cubin, &cubin_bytes);
  } catch (const Failure& failure) {
    throw Failure(failure.status(), std::string(failure.what()) + ": " + log.data());
  }
  cached.write({static_cast<const char*>(cubin), cubin_bytes});
  return load_cubin(cubin);
}

}  // namespace

CUmodule load_module(const FerryImageSource& source, unsigned architecture, const JitOptions& jit) {
  if (source.format != FERRY_IMAGE_PTX) return load_cubin(source.parts->data);
  const std::span objects(source.parts, source.part_count);
  const CachedCode cached(jit.cache_directory, CachedCode::Kind::cubin, objects,
                          toolchain_for(architecture, jit));
  const std::vector<char> cubin = cached.read();
  CUmodule module = nullptr;
  if (!cubin.empty() && driver.cuModuleLoadData(&module, cubin.data()) == CUDA_SUCCESS)
    return module;
  return link_ptx(objects, jit, cached);
}

}  // namespace ferry::cuda
