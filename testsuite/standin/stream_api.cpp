// Streams and events. Work is done only when somebody waits for it, or one step for each query.
#include "testsuite/standin/machine.hpp"

using namespace standin;  // NOLINT(google-build-using-namespace): the entry points are global.

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  const Call call(__func__);
  *stream = machine().streams.add({ContextStack::top(), flags == CU_STREAM_DEFAULT});
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
  const Call call(__func__, Call::Needs::driver);
  Machine::run_to(machine().streams[stream].tail());
  machine().streams.erase(stream);
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  const Call call(__func__, Call::Needs::driver);
  if (stream == nullptr) {
    machine().enqueue(nullptr, {});
  } else {
    Machine::run_to(machine().streams[stream].tail());
  }
  return machine().fault;
}

CUresult cuStreamQuery(CUstream stream) {
  const Call call(__func__, Call::Needs::driver);
  const std::shared_ptr<Line>& line = machine().streams[stream].line;
  if (line->steps.empty()) return CUDA_SUCCESS;
  Machine::run_to({line, line->done + 1});
  return CUDA_ERROR_NOT_READY;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  const StreamCall call(__func__, stream);
  if (!call.has_context()) return CUDA_ERROR_INVALID_CONTEXT;
  require(flags == 0, "the flags must be 0");
  machine().enqueue(stream, {.after = machine().events[event].mark});
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  const Call call(__func__);
  *event = machine().events.add({ContextStack::top(), (flags & CU_EVENT_DISABLE_TIMING) != 0
                                                          ? nullptr
                                                          : std::make_shared<double>()});
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
  const Call call(__func__, Call::Needs::driver);
  machine().events.erase(event);
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  const StreamCall call(__func__, stream);
  if (!call.has_context()) return CUDA_ERROR_INVALID_CONTEXT;
  require(machine().events[event].context == machine().streams[stream].context,
          "the event and the stream belong to different contexts");
  if (event->microseconds != nullptr) {
    machine().enqueue(stream,
                      {.work = [time = event->microseconds] { *time = machine().microseconds; }});
  }
  event->mark = stream->tail();
  return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
  const Call call(__func__, Call::Needs::driver);
  Machine::run_to(machine().events[event].mark);
  return CUDA_SUCCESS;
}

#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  const Call call(__func__, Call::Needs::driver);
  for (CUevent event : {start, end}) {
    const Mark& mark = machine().events[event].mark;
    require(event->microseconds != nullptr && mark.line != nullptr,
            "the event has no timing, or was never recorded");
    if (mark.line->done < mark.position) return CUDA_ERROR_NOT_READY;
  }
  *milliseconds = static_cast<float>((*end->microseconds - *start->microseconds) / 1e3);
  return CUDA_SUCCESS;
}

// The rest is for the stock runtimes.

CUresult cuCtxSynchronize() {
  const Call call(__func__);
  machine().run_all(ContextStack::top());
  return CUDA_SUCCESS;
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void* data,
                             unsigned /*flags*/) {
  const Call call(__func__);
  machine().enqueue(stream, {.work = [=] {
                      in_callback = true;
                      callback(stream, CUDA_SUCCESS, data);
                      in_callback = false;
                    }});
  return CUDA_SUCCESS;
}

// libomptarget asks for the name without its version.
#undef cuEventDestroy
extern "C" CUresult cuEventDestroy(CUevent event) { return cuEventDestroy_v2(event); }
