#include "runtime/check/mpi/call.hpp"

#include <unwind.h>

#include <utility>

#include "runtime/base/on_exit.hpp"
#include "runtime/check/shadow/code.hpp"
#include "runtime/check/shadow/thread.hpp"

namespace ferry::check::mpi {

int Call::forward() const {
  const bool outer = std::exchange(thread.in_library, true);
  const OnExit restore([outer] { thread.in_library = outer; });
  const auto& [a, b, c, d, e, f] = registers;
  return next(a, b, c, d, e, f, stack);
}

Site Call::site() const {
  HostAddress found = is_instrumented(caller) ? caller : 0;
  const auto look = [](_Unwind_Context* frame, void* result) {
    if (!is_instrumented(_Unwind_GetIP(frame))) return _URC_NO_REASON;
    *static_cast<HostAddress*>(result) = _Unwind_GetIP(frame);
    return _URC_END_OF_STACK;
  };
  if (found == 0 && thread.depth > 0) _Unwind_Backtrace(look, &found);
  return Site{found};
}

int intercept(Call call) {
  call.abi = loaded_abi();
  return call.abi == nullptr || thread.in_kernel ? call.forward() : call.routine.follow(call);
}

}  // namespace ferry::check::mpi
