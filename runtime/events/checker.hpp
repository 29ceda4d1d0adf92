// How the runtime and the checker of `ferry cc --check` meet. The checker is a library of its own,
// since it stands in front of malloc. Both come from one build, so they can share C++ types.
#pragma once

#include <span>

#include "runtime/events/observer.hpp"

namespace ferry {

/// With one, all work is done before its call returns. What the program may assume of that work is
/// for the checker to follow.
class Checker : public Observer {
 public:
  struct Dependence {
    /// 0 stands for all memory.
    HostAddress address;
    bool writes;
  };
  using Dependences = std::span<const Dependence>;

  /// What the checker asks the runtime.
  struct Questions {
    bool (*is_in_kernel)();
    bool (*shares_memory)();
    /// Whether static data may be a `declare` variable that no table lists.
    bool (*may_be_unlisted_global)(HostAddress address);
  };

  /// Between these two, the thread carries a `nowait` construct out.
  virtual void begin_target_task(Dependences dependences) = 0;
  virtual void end_target_task() = 0;
  /// The thread waits for what these name, or makes a host task that will.
  virtual void wait_for(Dependences dependences) = 0;
  /// As at a `taskwait`.
  virtual void wait_for_children() = 0;
};

/// Null unless the program was built with --check. It is set as the runtime starts.
inline constinit Checker* checker = nullptr;

inline constexpr const char* checker_version = FERRY_VERSION;

}  // namespace ferry

/// The checker's export. Null if `version` is not its own.
extern "C" ferry::Checker* ferry_connect_checker(const char* version,
                                                 const ferry::Checker::Questions* questions);
