#include "plugins/cuda/queue.hpp"

#include <array>
#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "plugins/common/command_queue.hpp"
#include "plugins/cuda/current_context.hpp"
#include "plugins/cuda/driver.hpp"

using ferry::cuda::CurrentContext;

struct FerryQueue {
  CUcontext context = nullptr;
  /// Waits and fences use this one alone, so it follows each piece of work on the user's.
  CUstream stream = nullptr;
  std::optional<CUstream> users_stream;
  CUevent link = nullptr;

  /// A copy to pageable memory blocks its caller until the stream gets to it. A background queue
  /// leaves that to a thread, and also what is added while the thread is busy.
  std::unique_ptr<ferry::plugin::CommandQueue> backlog;
  /// The first one of that thread's. The flag publishes it.
  std::exception_ptr failure;
  std::atomic<bool> failed{false};

  [[nodiscard]] bool has_backlog() const { return backlog && !backlog->is_idle(); }

  void check_backlog() const {
    if (failed.load()) std::rethrow_exception(failure);
  }

  void order(CUstream later, CUstream earlier) const {
    FERRY_CUDA(cuEventRecord, link, earlier);
    FERRY_CUDA(cuStreamWaitEvent, later, link, 0);
  }

  template <class Work>
  void submit_now(const Work& work) const {
    if (!users_stream) return ferry::cuda::in_context(context, [&] { work(stream); });
    const CurrentContext current(context);
    work(*users_stream);
    order(stream, *users_stream);
  }

  template <class Work>
  void submit_later(Work work) {
    backlog->add([this, work = std::move(work)] {
      try {
        if (!failed.load()) submit_now(work);
      } catch (...) {
        failure = std::current_exception();
        failed.store(true);
      }
    });
  }

  template <class Work>
  void submit(Work work) {
    if (has_backlog()) return submit_later(std::move(work));
    submit_now(work);
  }
};

struct FerryStamp {
  CUcontext context = nullptr;
  CUevent event = nullptr;
  /// It is still in a backlog, and the event has its earlier time.
  std::atomic<bool> waiting{false};
};

struct FerryFence {
  CUcontext context = nullptr;
  CUevent event = nullptr;
  /// Instead of the event, for a queue with a backlog: the work is done once that gets this far.
  std::shared_ptr<ferry::plugin::Progress> backlog;
  std::uint64_t position = 0;
};

namespace ferry::cuda {
namespace {

/// A kernel gets 48 KiB of shared memory in all, unless it has asked for more.
void allow_shared_memory(CUfunction kernel, std::uint32_t bytes) {
  // So that no thread lowers the limit that another has just raised.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  constexpr CUfunction_attribute limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  int allowed = 0;
  FERRY_CUDA(cuFuncGetAttribute, &allowed, limit, kernel);
  if (std::cmp_less_equal(bytes, allowed)) return;
  const CUresult result = driver.cuFuncSetAttribute(kernel, limit, static_cast<int>(bytes));
  if (result == CUDA_ERROR_INVALID_VALUE) {
    throw Refused(FERRY_FAILED, "it asks for " + std::to_string(bytes) +
                                    " bytes of dynamic shared memory, more than a block can have");
  }
  check(result, "cuFuncSetAttribute");
}

void launch_on(CUstream stream, const FerryLaunch& request, const std::uint64_t* words) {
  std::array<void*, 128> few;
  std::vector<void*> many(request.parameter_count > few.size() ? request.parameter_count : 0);
  void** parameters = many.empty() ? few.data() : many.data();
  for (std::size_t index = 0; index < request.parameter_count; ++index) {
    parameters[index] = const_cast<std::uint64_t*>(&words[index]);
  }
  auto* kernel = reinterpret_cast<CUfunction>(request.kernel);
  if (request.shared_bytes > 0) allow_shared_memory(kernel, request.shared_bytes);
  FERRY_CUDA(cuLaunchKernel, kernel, request.grid[0], request.grid[1], request.grid[2],
             request.block[0], request.block[1], request.block[2], request.shared_bytes, stream,
             parameters, nullptr);
}

}  // namespace

/// Not CU_STREAM_NON_BLOCKING: programs expect cuBLAS calls on the default stream to be ordered
/// with their directives.
FerryQueue* create_queue(CUcontext context, FerryQueueKind kind) {
  const CurrentContext current(context);
  auto queue = std::make_unique<FerryQueue>();
  queue->context = context;
  if (kind == FERRY_QUEUE_BACKGROUND) queue->backlog = std::make_unique<plugin::CommandQueue>(0);
  FERRY_CUDA(cuStreamCreate, &queue->stream, CU_STREAM_DEFAULT);
  return queue.release();
}

void destroy_queue(FerryQueue* queue) {
  const std::unique_ptr<FerryQueue> owner(queue);
  queue->backlog.reset();
  const CurrentContext current(queue->context);
  if (queue->link != nullptr) FERRY_CUDA(cuEventDestroy, queue->link);
  FERRY_CUDA(cuStreamDestroy, queue->stream);
}

void upload(FerryQueue* queue, FerryAddress to, const void* from, std::size_t bytes) {
  queue->submit([=](CUstream stream) { FERRY_CUDA(cuMemcpyHtoDAsync, to, from, bytes, stream); });
}

void download(FerryQueue* queue, void* to, FerryAddress from, std::size_t bytes) {
  const auto work = [=](CUstream stream) {
    FERRY_CUDA(cuMemcpyDtoHAsync, to, from, bytes, stream);
  };
  if (queue->backlog) return queue->submit_later(work);
  queue->submit_now(work);
}

// With pinned memory the driver's blocking copies are done on return. The user's own stream may
// hold work that no wait has covered, so there the copy joins the stream.
void upload_and_wait(FerryQueue* queue, FerryAddress to, const void* from, std::size_t bytes) {
  if (queue->users_stream) {
    upload(queue, to, from, bytes);
    return wait_queue(queue);
  }
  const CurrentContext current(queue->context);
  check(driver.blocking_upload(to, from, bytes), "cuMemcpyHtoD");
}

void download_and_wait(FerryQueue* queue, void* to, FerryAddress from, std::size_t bytes) {
  if (queue->users_stream) {
    download(queue, to, from, bytes);
    return wait_queue(queue);
  }
  const CurrentContext current(queue->context);
  check(driver.blocking_download(to, from, bytes), "cuMemcpyDtoH");
}

void copy(FerryQueue* queue, FerryAddress to, FerryAddress from, std::size_t bytes) {
  queue->submit([=](CUstream stream) { FERRY_CUDA(cuMemcpyDtoDAsync, to, from, bytes, stream); });
}

void copy_from_context(FerryQueue* queue, FerryAddress to, CUcontext source, FerryAddress from,
                       std::size_t bytes) {
  queue->submit([=](CUstream stream) {
    FERRY_CUDA(cuMemcpyPeerAsync, to, queue->context, from, source, bytes, stream);
  });
}

void launch(FerryQueue* queue, const FerryLaunch* request) {
  if (!queue->has_backlog()) {
    return queue->submit_now(
        [=](CUstream stream) { launch_on(stream, *request, request->parameters); });
  }
  std::vector words(request->parameters, request->parameters + request->parameter_count);
  queue->submit_later([own = *request, words = std::move(words)](CUstream stream) {
    launch_on(stream, own, words.data());
  });
}

void wait_queue(FerryQueue* queue) {
  if (queue->backlog) queue->backlog->wait();
  queue->check_backlog();
  in_context(queue->context, [queue] { FERRY_CUDA(cuStreamSynchronize, queue->stream); });
}

FerryStatus query_queue(FerryQueue* queue) {
  if (queue->has_backlog()) return FERRY_NOT_READY;
  queue->check_backlog();
  const CurrentContext current(queue->context);
  const CUresult result = driver.cuStreamQuery(queue->stream);
  if (result == CUDA_ERROR_NOT_READY) return FERRY_NOT_READY;
  check(result, "cuStreamQuery");
  return FERRY_OK;
}

CUcontext context_of(FerryQueue* queue) { return queue->context; }

void* native_queue(FerryQueue* queue) { return queue->stream; }

void follow_native_queue(FerryQueue* queue, void* native) {
  const CurrentContext current(queue->context);
  if (queue->link == nullptr) FERRY_CUDA(cuEventCreate, &queue->link, CU_EVENT_DISABLE_TIMING);
  auto* stream = static_cast<CUstream>(native);
  if (queue->users_stream != stream) queue->order(stream, queue->stream);
  queue->users_stream = stream;
  // A query that came right after a new wait would never find the queue idle.
  if (driver.cuStreamQuery(stream) != CUDA_SUCCESS) queue->order(queue->stream, stream);
}

FerryFence* create_fence(CUcontext context) {
  const CurrentContext current(context);
  auto fence = std::make_unique<FerryFence>();
  fence->context = context;
  FERRY_CUDA(cuEventCreate, &fence->event, CU_EVENT_DISABLE_TIMING);
  return fence.release();
}

void destroy_fence(CUcontext context, FerryFence* fence) {
  const std::unique_ptr<FerryFence> owner(fence);
  const CurrentContext current(context);
  FERRY_CUDA(cuEventDestroy, fence->event);
}

void record_fence(FerryFence* fence, FerryQueue* queue) {
  fence->backlog = nullptr;
  if (queue->has_backlog()) {
    queue->submit_later([](CUstream stream) { FERRY_CUDA(cuStreamSynchronize, stream); });
    fence->backlog = queue->backlog->progress();
    fence->position = fence->backlog->tail();
    return;
  }
  const CurrentContext current(queue->context);
  FERRY_CUDA(cuEventRecord, fence->event, queue->stream);
}

void await_fence(FerryQueue* queue, FerryFence* fence) {
  if (fence->backlog != nullptr) {
    const auto wait = [mark = *fence](CUstream /*stream*/) {
      mark.backlog->wait_for(mark.position);
    };
    return queue->backlog ? queue->submit_later(wait) : wait(nullptr);
  }
  if (!queue->has_backlog()) {
    return queue->submit_now(
        [=](CUstream stream) { FERRY_CUDA(cuStreamWaitEvent, stream, fence->event, 0); });
  }
  // The backlog keeps the event as it stands, and the fence gets a new one.
  const CurrentContext current(queue->context);
  CUevent event = nullptr;
  FERRY_CUDA(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
  std::swap(event, fence->event);
  queue->submit_later([event](CUstream stream) {
    FERRY_CUDA(cuStreamWaitEvent, stream, event, 0);
    FERRY_CUDA(cuEventDestroy, event);
  });
}

void wait_fence(FerryFence* fence) {
  if (fence->backlog != nullptr) return fence->backlog->wait_for(fence->position);
  in_context(fence->context, [fence] { FERRY_CUDA(cuEventSynchronize, fence->event); });
}

FerryStamp* create_stamp(CUcontext context) {
  const CurrentContext current(context);
  auto stamp = std::make_unique<FerryStamp>();
  stamp->context = context;
  FERRY_CUDA(cuEventCreate, &stamp->event, CU_EVENT_DEFAULT);
  return stamp.release();
}

void destroy_stamp(FerryStamp* stamp) {
  const std::unique_ptr<FerryStamp> owner(stamp);
  const CurrentContext current(stamp->context);
  FERRY_CUDA(cuEventDestroy, stamp->event);
}

void record_stamp(FerryStamp* stamp, FerryQueue* queue) {
  stamp->waiting.store(true);
  queue->submit([stamp](CUstream stream) {
    FERRY_CUDA(cuEventRecord, stamp->event, stream);
    stamp->waiting.store(false);
  });
}

FerryStatus stamp_interval(FerryStamp* first, FerryStamp* second, std::int64_t* nanoseconds) {
  if (first->waiting.load() || second->waiting.load()) return FERRY_NOT_READY;
  float milliseconds = 0;
  CUresult result = CUDA_SUCCESS;
  in_context(first->context, [&] {
    result = driver.elapsed_time(&milliseconds, first->event, second->event);
    if (result != CUDA_ERROR_NOT_READY) check(result, "cuEventElapsedTime");
  });
  *nanoseconds = static_cast<std::int64_t>(1e6 * milliseconds);
  return result == CUDA_SUCCESS ? FERRY_OK : FERRY_NOT_READY;
}

}  // namespace ferry::cuda
