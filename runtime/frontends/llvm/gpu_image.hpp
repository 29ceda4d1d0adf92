// What Clang's device library expects of the runtime in a GPU image.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "runtime/device/launch/loaded_program.hpp"
#include "runtime/frontends/llvm/abi.hpp"
#include "runtime/frontends/llvm/gpu_symbol.hpp"

namespace ferry::clang {

/// Loads a cubin, or the PTX that bitcode compiles to. Returns its symbols.
std::vector<GpuSymbol> load_gpu_image(LoadedProgram& target, FerryBytes image);

/// What an image's global holds, such as a function's address.
std::uint64_t read_word(LoadedProgram& target, const std::string& global);

/// Writes the device's description and the table of `indirect` functions. Throws if the image needs
/// what Ferry lacks.
void prepare_gpu_image(LoadedProgram& target, const std::vector<GpuSymbol>& symbols,
                       const std::vector<ShortEntry>& indirect);

/// A GPU image's constructors or destructors.
class Structors {
 public:
  /// `phase` is "init" or "fini".
  Structors(const std::vector<GpuSymbol>& symbols, std::string phase);

  void run(LoadedProgram& target) const;
  [[nodiscard]] bool empty() const { return symbols_.empty(); }

 private:
  std::string phase_;
  /// By priority. Each holds a function's address.
  std::multimap<std::uint64_t, std::string> symbols_;
};

}  // namespace ferry::clang
