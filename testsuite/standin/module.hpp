// What the stand-in reads from PTX and cubins: kernels, their parameter counts, and globals.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

struct CUfunc_st {
  std::string name;
  std::size_t parameter_count = 0;
  CUmodule module = nullptr;
};

struct CUmod_st {
  struct Global {
    std::byte* memory;
    std::size_t bytes;
  };

  CUcontext context = nullptr;
  /// GCC's PTX, or else Clang's cubin.
  bool is_ptx = false;
  std::map<std::string, CUfunc_st> kernels{};
  /// In device memory. The twins do not see them: they name their own.
  std::map<std::string, Global> globals{};
  std::size_t queued_launches = 0;
};

namespace standin {

void read_ptx(std::string_view code, CUmod_st& module);
/// False if the cubin is for another architecture.
bool read_cubin(const void* image, CUmod_st& module);

}  // namespace standin
