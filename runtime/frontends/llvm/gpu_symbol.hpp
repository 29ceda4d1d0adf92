// A name that a GPU image defines, whether that was a cubin or bitcode.
#pragma once

#include <string>

namespace ferry::clang {

struct GpuSymbol {
  std::string name;
  bool is_weak;
};

}  // namespace ferry::clang
