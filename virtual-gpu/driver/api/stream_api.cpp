// Streams and events.
#include <algorithm>
#include <utility>

#include "virtual-gpu/driver/call.hpp"

namespace virtual_gpu::driver {
namespace {

/// The default stream's end lies after the work of all the streams that are ordered with it.
Mark end_of(const Call& call, const CUstream_st& stream) {
  const auto is_busy = [](const CUctx_st::StreamLine& other) {
    const std::shared_ptr<Line> line = other.line.lock();
    return other.is_ordered_with_default && line && !line->queue.empty();
  };
  const bool follows_others = stream.line == stream.context->default_line &&
                              std::ranges::any_of(stream.context->stream_lines, is_busy);
  return follows_others ? call.enqueue(stream, {}) : stream.line->end();
}

CUevent_st& event_of(const Call& call, CUevent handle) {
  CUevent_st& event = call.driver.events[handle];
  require_no_fault(event.context->fault);
  return event;
}

}  // namespace

extern "C" {

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return call(__func__, [&](const Call& call) {
    CUctx_st& context = call.current_context();
    const auto line = std::make_shared<Line>(context.fault);
    const bool is_ordered = (flags & CU_STREAM_NON_BLOCKING) == 0;
    std::erase_if(context.stream_lines, [](const auto& other) { return other.line.expired(); });
    context.stream_lines.push_back({line, is_ordered});
    *stream = call.driver.streams.add({&context, line, is_ordered});
  });
}

CUresult cuStreamDestroy(CUstream stream) {
  return call(__func__, [&](const Call& call) { call.driver.streams.erase(stream); });
}

CUresult cuStreamSynchronize(CUstream stream) {
  const void* caller = __builtin_return_address(0);
  return call(__func__, [&](const Call& call) {
    call.announce_wait(caller);
    call.wait(end_of(call, call.stream(stream)));
  });
}

CUresult cuStreamQuery(CUstream stream) {
  return call(__func__, [&](const Call& call) { call.query(end_of(call, call.stream(stream))); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return call(__func__, [&](const Call& call) {
    require(flags == 0, "the flags must be 0");
    const CUstream_st waiter = call.stream_for_work(stream);
    const Mark& mark = event_of(call, event).mark;
    if (!mark.is_reached()) call.enqueue(waiter, {.after = {mark}});
  });
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void* data,
                             unsigned flags) {
  return call(__func__, [&](const Call& call) {
    require(flags == 0 && callback != nullptr, "it needs a function, and flags of 0");
    call.enqueue(call.stream(stream),
                 {.callback = [=](CUresult status) { callback(stream, status, data); }});
  });
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  return call(__func__, [&](const Call& call) {
    require(function != nullptr, "it needs a function");
    call.enqueue(call.stream(stream), {.callback = [=](CUresult status) {
                   if (status == CUDA_SUCCESS) function(data);
                 }});
  });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return call(__func__, [&](const Call& call) {
    *event =
        call.driver.events.add({&call.current_context(), (flags & CU_EVENT_DISABLE_TIMING) == 0});
  });
}

CUresult cuEventDestroy(CUevent event) {
  return call(__func__, [&](const Call& call) { call.driver.events.erase(event); });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return call(__func__, [&](const Call& call) {
    const CUstream_st recorder = call.stream_for_work(stream);
    CUevent_st& own = event_of(call, event);
    require(own.context == recorder.context,
            "the event and the stream belong to different contexts", CUDA_ERROR_INVALID_HANDLE);
    if (own.has_timing) own.time = std::make_shared<Clock::time_point>();
    own.mark = call.enqueue(recorder, {.done_at = own.time});
  });
}

CUresult cuEventQuery(CUevent event) {
  return call(__func__, [&](const Call& call) { call.query(Mark(event_of(call, event).mark)); });
}

CUresult cuEventSynchronize(CUevent event) {
  const void* caller = __builtin_return_address(0);
  return call(__func__, [&](const Call& call) {
    call.announce_wait(caller);
    call.wait(Mark(event_of(call, event).mark));
  });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return call(__func__, [&](const Call& call) {
    for (CUevent event : {start, end}) {
      require(event_of(call, event).time != nullptr,
              "the event has no timing, or was never recorded", CUDA_ERROR_INVALID_HANDLE);
      if (!event->mark.is_reached()) throw Failure{CUDA_ERROR_NOT_READY};
    }
    *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
  });
}

}  // extern "C"

}  // namespace virtual_gpu::driver
