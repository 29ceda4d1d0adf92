// A queue is a stream. A fence is an event.
#pragma once

#include <cuda.h>
#include <ferry/plugin.h>

#include <cstddef>
#include <cstdint>

namespace ferry::cuda {

FerryQueue* create_queue(CUcontext context, FerryQueueKind kind);
void destroy_queue(FerryQueue* queue);
void upload(FerryQueue* queue, FerryAddress to, const void* from, std::size_t bytes);
void download(FerryQueue* queue, void* to, FerryAddress from, std::size_t bytes);
void copy(FerryQueue* queue, FerryAddress to, FerryAddress from, std::size_t bytes);
void launch(FerryQueue* queue, const FerryLaunch* request);
void wait_queue(FerryQueue* queue);
FerryStatus query_queue(FerryQueue* queue);
void* native_queue(FerryQueue* queue);
void follow_native_queue(FerryQueue* queue, void* native);

FerryFence* create_fence(CUcontext context);
void destroy_fence(CUcontext context, FerryFence* fence);
void record_fence(FerryFence* fence, FerryQueue* queue);
void await_fence(FerryQueue* queue, FerryFence* fence);

}  // namespace ferry::cuda
