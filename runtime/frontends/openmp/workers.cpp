#include "runtime/frontends/openmp/workers.hpp"

#include <utility>

#include "runtime/base/signal_stack.hpp"

namespace ferry::omp {

void prepare_workers(Parallel* parallel) {
  static constinit thread_local bool is_prepared = false;
  if (std::exchange(is_prepared, true)) return;
  parallel([](void* /*data*/) { ensure_signal_stack(); }, nullptr, 0, 0);
}

}  // namespace ferry::omp
