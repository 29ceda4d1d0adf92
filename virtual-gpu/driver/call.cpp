#include "virtual-gpu/driver/call.hpp"

#include <algorithm>
#include <utility>

namespace virtual_gpu::driver {

void require_no_fault(const SharedFault& fault) {
  if (const std::optional<Failure>& failure = *fault) throw Failure(*failure);
}

void Call::expect(bool holds, const char* rule) const {
  require(holds || !driver.settings.is_strict, rule);
}

CUctx_st& Call::primary_context(CUdevice device) const {
  require(device >= 0 && static_cast<unsigned>(device) < driver.settings.devices,
          "there is no such device", CUDA_ERROR_INVALID_DEVICE);
  return driver.contexts[static_cast<std::size_t>(device)];
}

CUctx_st& Call::live_context(CUcontext context) const {
  require(
      std::ranges::any_of(driver.contexts, [&](const CUctx_st& own) { return &own == context; }),
      "the context was never made", CUDA_ERROR_INVALID_CONTEXT);
  require(context->users > 0, "the context has been destroyed", CUDA_ERROR_CONTEXT_IS_DESTROYED);
  return *context;
}

CUctx_st& Call::current_context() const {
  require(ContextStack::top() != nullptr, "this thread has no current context",
          CUDA_ERROR_INVALID_CONTEXT);
  CUctx_st& context = live_context(ContextStack::top());
  require_no_fault(context.fault);
  return context;
}

CUstream_st Call::stream(CUstream handle) const {
  // 1 and 2 name the legacy default stream and the thread's own. The first serves for both.
  if (reinterpret_cast<std::uintptr_t>(handle) <= 2) {
    CUctx_st& context = current_context();
    return {&context, context.default_line, true};
  }
  const CUstream_st& stream = driver.streams[handle];
  require_no_fault(stream.line->fault);
  return stream;
}

CUstream_st Call::stream_for_work(CUstream handle) const {
  if (driver.settings.is_strict && ContextStack::top() == nullptr) {
    throw Failure{CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context"};
  }
  return stream(handle);
}

Mark Call::enqueue(const CUstream_st& stream, Work work) const {
  const auto follow = [&](const std::shared_ptr<Line>& line) {
    if (line && !line->queue.empty()) work.after.push_back(line->end());
  };
  if (stream.line == stream.context->default_line) {
    for (const auto& [line, is_ordered] : stream.context->stream_lines) {
      if (is_ordered) follow(line.lock());
    }
  } else if (stream.is_ordered_with_default) {
    follow(stream.context->default_line);
  }
  return driver.scheduler.enqueue(*stream.line, std::move(work));
}

void Call::wait(const Mark& mark) const {
  driver.scheduler.wait(lock_, mark);
  if (mark.line) require_no_fault(mark.line->fault);
}

void Call::query(const Mark& mark) const {
  if (mark.is_reached()) return wait(mark);
  driver.scheduler.nudge(lock_, mark);
  require_no_fault(mark.line->fault);
  throw Failure{CUDA_ERROR_NOT_READY};
}

void Call::drain(const CUctx_st& context) const {
  std::vector<Mark> ends{context.default_line->end()};
  for (const CUctx_st::StreamLine& stream : context.stream_lines) {
    if (const std::shared_ptr<Line> line = stream.line.lock()) ends.push_back(line->end());
  }
  for (const Mark& end : ends) driver.scheduler.wait(lock_, end);
}

void Call::synchronize(const CUctx_st& context) const {
  const SharedFault fault = context.fault;
  drain(context);
  require_no_fault(fault);
}

}  // namespace virtual_gpu::driver
