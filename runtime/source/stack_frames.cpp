#include "runtime/source/stack_frames.hpp"

#include <pthread.h>
#include <unwind.h>

namespace ferry {

HostRange own_stack() {
  thread_local HostRange stack;
  pthread_attr_t attributes;
  if (stack.empty() && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* begin = nullptr;
    pthread_attr_getstack(&attributes, &begin, &stack.size);
    pthread_attr_destroy(&attributes);
    stack.begin = host_address(begin);
  }
  return stack;
}

std::vector<StackFrame> programs_frames(std::size_t most) {
  struct Walk {
    std::size_t most;
    std::vector<StackFrame> frames{};
    bool last_was_kept = false;
  } walk{most};
  walk.frames.reserve(most);

  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        auto& [wanted, frames, last_was_kept] = *static_cast<Walk*>(data);
        // What the unwinder calls this frame's address is its stack pointer, and its callee's base.
        const HostAddress stack_pointer = _Unwind_GetCFA(context);
        if (last_was_kept) frames.back().base = stack_pointer;
        const HostAddress address = _Unwind_GetIP(context);
        if (frames.size() == wanted || address == 0) return _URC_END_OF_STACK;
        last_was_kept = !is_ferrys_code(address);
        if (!last_was_kept) return _URC_NO_REASON;

        StackFrame& frame =
            frames.emplace_back(StackFrame{address, _Unwind_GetRegionStart(context)});
        constexpr std::size_t rsp = 7;
        frame.registers[rsp] = stack_pointer;
        for (const int preserved : {3, 6, 12, 13, 14, 15}) {
          frame.registers.at(static_cast<std::size_t>(preserved)) =
              _Unwind_GetGR(context, preserved);
        }
        return _URC_NO_REASON;
      },
      &walk);
  return std::move(walk.frames);
}

void visit_programs_calls(std::function<bool(HostAddress)> visit) {
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        const HostAddress address = _Unwind_GetIP(context);
        const bool goes_on = address != 0 && (is_ferrys_code(address) ||
                                              (*static_cast<decltype(visit)*>(data))(address));
        return goes_on ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &visit);
}

}  // namespace ferry
