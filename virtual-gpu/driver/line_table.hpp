// Reads a cubin's DWARF line tables. libdw cannot: one of them has a name of NVIDIA's, and their
// addresses count from the start of each function.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/binary/elf_view.hpp"

namespace virtual_gpu::driver {

struct LineRow {
  /// The symbol that the address counts from.
  std::uint64_t function = 0;
  std::uint64_t address = 0;
  std::string file{};
  std::uint64_t line = 1;
};

/// A table that is missing or damaged has fewer rows, or none.
std::vector<LineRow> read_line_table(const ferry::ElfView& cubin, std::string_view section);

}  // namespace virtual_gpu::driver
