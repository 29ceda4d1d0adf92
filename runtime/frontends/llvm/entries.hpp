// Reads a table of offload entries in either of Clang's layouts.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/frontends/llvm/abi.hpp"

namespace ferry::clang {

enum class EntryKind : std::uint8_t { kernel, global, indirect_function, requirements, other };

/// Those that are OpenMP's, all in the short layout.
std::vector<ShortEntry> openmp_entries(std::span<const std::byte> table);
EntryKind kind_of(const ShortEntry& entry);
bool requires_shared_memory(const ShortEntry& entry);

}  // namespace ferry::clang
