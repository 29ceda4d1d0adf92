// A forked child has none of the parent's threads, and cannot use its driver.
#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/base/error.hpp"

namespace ferry {

/// How many forks lie between this process and the one in which Ferry started.
inline std::atomic<std::uint32_t> fork_depth{0};

inline Error forked_too_late(const char* what) {
  return Error(
      "this process was forked after its parent had begun to use {}, which a child cannot share; "
      "fork before that, or exec after the fork",
      what);
}

}  // namespace ferry
