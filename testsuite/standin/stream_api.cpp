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
  return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream stream) {
  const Call call(__func__, Call::Needs::driver);
  const std::shared_ptr<Line>& line = machine().streams[stream].line;
  if (line->steps.empty()) return CUDA_SUCCESS;
  Machine::run_to({line, line->done + 1});
  return CUDA_ERROR_NOT_READY;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  const Call call(__func__);
  require(flags == 0, "the flags must be 0");
  machine().enqueue(stream, {.after = machine().events[event].mark});
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  const Call call(__func__);
  *event = machine().events.add({ContextStack::top()});
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
  const Call call(__func__, Call::Needs::driver);
  machine().events.erase(event);
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  const Call call(__func__);
  require(machine().events[event].context == machine().streams[stream].context,
          "the event and the stream belong to different contexts");
  event->mark = stream->tail();
  return CUDA_SUCCESS;
}

// The rest is for the stock runtimes.

CUresult cuEventSynchronize(CUevent event) {
  const Call call(__func__, Call::Needs::driver);
  Machine::run_to(machine().events[event].mark);
  return CUDA_SUCCESS;
}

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
