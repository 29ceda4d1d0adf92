// Contexts.
#include "virtual-gpu/driver/call.hpp"

namespace virtual_gpu::driver {
namespace {

void retain(const Call& call, CUctx_st& context) {
  if (context.users++ > 0) return;
  const SharedFault fault = std::make_shared<std::optional<Failure>>();
  context = {.device = context.device,
             .users = 1,
             .flags = context.flags,
             .fault = fault,
             .default_line = std::make_shared<Line>(fault),
             .heap = std::make_shared<machine::Heap>(call.driver.memory, only(context.device)),
             .devices = only(context.device)};
}

void release(const Call& call, CUctx_st& context) {
  require(context.users > 0, "the context is released more often than it was retained",
          CUDA_ERROR_INVALID_CONTEXT);
  if (context.users == 1) call.drain(context);
  if (--context.users > 0) return;
  Driver& driver = call.driver;
  const auto is_its = [&](const auto& object) { return object.context == &context; };
  driver.functions.erase_if([&](const CUfunc_st& function) { return is_its(*function.module); });
  driver.modules.erase_if(is_its);
  driver.events.erase_if(is_its);
  context.heap.reset();
  const std::size_t left = driver.streams.erase_if(is_its) + driver.allocations.free_all(&context);
  // The driver cleans up, but only if nobody else happens to hold the context.
  call.expect(left == 0 || context.fault->has_value(),
              "the context is released with memory or streams left in it");
}

}  // namespace

extern "C" {

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return call(__func__, [&](const Call& call) {
    *context = &call.primary_context(device);
    retain(call, **context);
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return call(__func__, [&](const Call& call) { release(call, call.primary_context(device)); });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return call(__func__, [&](const Call& call) {
    *flags = call.primary_context(device).flags;
    *active = call.primary_context(device).users > 0 ? 1 : 0;
  });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return call(__func__, [&](const Call& call) { call.primary_context(device).flags = flags; });
}

CUresult cuCtxCreate(CUcontext* context, unsigned flags, CUdevice device) {
  return call(__func__, [&](const Call& call) {
    *context = &call.driver.contexts.emplace_back(
        CUctx_st{.device = call.primary_context(device).device, .flags = flags});
    retain(call, **context);
    ContextStack::push(*context);
  });
}

CUresult cuCtxDestroy(CUcontext context) {
  return call(__func__, [&](const Call& call) {
    release(call, call.live_context(context));
    if (ContextStack::top() == context) ContextStack::pop();
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return call(__func__, [&](const Call&) { *context = ContextStack::top(); });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return call(__func__, [&](const Call&) { ContextStack::top() = context; });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return call(__func__, [&](const Call& call) { ContextStack::push(&call.live_context(context)); });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return call(__func__, [&](const Call&) {
    CUcontext popped = ContextStack::pop();
    if (context != nullptr) *context = popped;
    if (popped == nullptr) throw Failure{CUDA_ERROR_INVALID_CONTEXT};
  });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return call(__func__, [&](const Call& call) {
    // This is how callers find out that there is none.
    if (ContextStack::top() == nullptr) throw Failure{CUDA_ERROR_INVALID_CONTEXT};
    *device = call.live_context(ContextStack::top()).device;
  });
}

CUresult cuCtxGetLimit(std::size_t* value, CUlimit limit) {
  return call(__func__, [&](const Call& call) {
    const CUctx_st& context = call.current_context();
    require(limit <= CU_LIMIT_MALLOC_HEAP_SIZE, "the virtual GPU has no such limit");
    *value = limit == CU_LIMIT_STACK_SIZE ? context.stack_bytes : context.print_buffer_bytes;
    if (limit == CU_LIMIT_MALLOC_HEAP_SIZE) *value = context.heap->limit();
  });
}

CUresult cuCtxSetLimit(CUlimit limit, std::size_t value) {
  return call(__func__, [&](const Call& call) {
    CUctx_st& context = call.current_context();
    require(limit <= CU_LIMIT_MALLOC_HEAP_SIZE, "the virtual GPU has no such limit");
    if (limit == CU_LIMIT_STACK_SIZE && value > machine::most_local_bytes) {
      throw Failure{CUDA_ERROR_INVALID_VALUE, "a thread's stack can have 512 KiB at most"};
    }
    if (limit == CU_LIMIT_STACK_SIZE) context.stack_bytes = value;
    if (limit == CU_LIMIT_PRINTF_FIFO_SIZE) context.print_buffer_bytes = value;
    if (limit == CU_LIMIT_MALLOC_HEAP_SIZE) context.heap->set_limit(value);
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return call(__func__, [&](const Call& call) {
    require(flags == 0, "the flags must be 0");
    CUctx_st& context = call.current_context();
    const machine::DeviceSet device = only(call.live_context(peer).device);
    if ((context.devices & device) != 0) throw Failure{CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED};
    context.devices |= device;
  });
}

CUresult cuCtxSynchronize() {
  const void* caller = __builtin_return_address(0);
  return call(__func__, [&](const Call& call) {
    call.announce_wait(caller);
    call.synchronize(call.current_context());
  });
}

}  // extern "C"

}  // namespace virtual_gpu::driver
