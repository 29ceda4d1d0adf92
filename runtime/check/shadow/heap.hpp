// The blocks that the program's host code has allocated. The checker stands in front of malloc for
// it.
#pragma once

#include <optional>

#include "mapping/address.hpp"

namespace ferry::check {

struct HeapBlock {
  HostRange range;
  Site site;
};

/// The lowest that overlaps the range.
std::optional<HeapBlock> find_heap_block(HostRange range);

/// From now on blocks are noted.
void start_heap();

}  // namespace ferry::check
