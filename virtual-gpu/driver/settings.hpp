// What the environment says of the machine. docs/virtual-gpu.md lists the variables.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace virtual_gpu::driver {

struct Settings {
  unsigned devices = 1;
  /// Few, since runtimes start blocks in proportion, whatever the size of the loop.
  unsigned multiprocessors = 2;
  unsigned architecture = 90;
  std::uint64_t memory_bytes = std::uint64_t{16} << 30U;
  std::uint64_t page_bytes = std::uint64_t{2} << 20U;
  /// Never 0, which means none.
  std::optional<std::uint64_t> seed;

  bool is_strict = false;
  unsigned init_error = 0;
  std::string calls_file;
  std::string launches_file;
};

/// Throws Failure for a value that makes no sense.
Settings read_settings();

}  // namespace virtual_gpu::driver
