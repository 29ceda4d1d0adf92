// A queue is a stream. Fences and stamps are events.
#pragma once

#include <ferry/plugin.h>

#include <cstddef>
#include <cstdint>

#include "plugins/cuda/driver_api.hpp"

namespace ferry::cuda {

FerryQueue* create_queue(CUcontext context, FerryQueueKind kind);
void destroy_queue(FerryQueue* queue);
void upload(FerryQueue* queue, FerryAddress to, const void* from, std::size_t bytes);
void download(FerryQueue* queue, void* to, FerryAddress from, std::size_t bytes);
void upload_and_wait(FerryQueue* queue, FerryAddress to, const void* from, std::size_t bytes);
void download_and_wait(FerryQueue* queue, void* to, FerryAddress from, std::size_t bytes);
void copy(FerryQueue* queue, FerryAddress to, FerryAddress from, std::size_t bytes);
void copy_from_context(FerryQueue* queue, FerryAddress to, CUcontext source, FerryAddress from,
                       std::size_t bytes);
void launch(FerryQueue* queue, const FerryLaunch* request);
void wait_queue(FerryQueue* queue);
FerryStatus query_queue(FerryQueue* queue);
CUcontext context_of(FerryQueue* queue);
void* native_queue(FerryQueue* queue);
void follow_native_queue(FerryQueue* queue, void* native);

FerryFence* create_fence(CUcontext context);
void destroy_fence(CUcontext context, FerryFence* fence);
void record_fence(FerryFence* fence, FerryQueue* queue);
void await_fence(FerryQueue* queue, FerryFence* fence);
void wait_fence(FerryFence* fence);

FerryStamp* create_stamp(CUcontext context);
void destroy_stamp(FerryStamp* stamp);
void record_stamp(FerryStamp* stamp, FerryQueue* queue);
FerryStatus stamp_interval(FerryStamp* first, FerryStamp* second, std::int64_t* nanoseconds);

}  // namespace ferry::cuda
