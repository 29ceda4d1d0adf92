// The device images that Clang embeds in an executable or library, and their entries.
#pragma once

#include <memory>

#include "runtime/device/launch/program.hpp"
#include "runtime/frontends/llvm/abi.hpp"

namespace ferry::clang {

/// The `convention` of its kernels.
struct Convention {
  /// All zero where the image has none.
  KernelEnvironment environment{};
  /// For host code: it may have a `parallel` construct.
  bool starts_threads = true;

  /// For host code. Clang gives only a GPU's kernels an environment.
  [[nodiscard]] bool is_flangs() const { return environment.mode != ExecutionMode::bare; }
};

std::shared_ptr<const Program> make_program(const Descriptor& descriptor);

}  // namespace ferry::clang
