// What every driver function does first and last: lock, count, check, and turn failures into codes.
#pragma once

#include <array>
#include <functional>
#include <utility>

#include "virtual-gpu/driver/driver.hpp"

namespace virtual_gpu::driver {

/// The calling thread's contexts. It has no destructor, since exit handlers still use it.
class ContextStack {
 public:
  /// The current one, which may be null.
  static CUcontext& top() { return contexts.at(depth); }
  static void push(CUcontext context) {
    require(depth + 1 < contexts.size(), "too many contexts have been pushed");
    contexts.at(++depth) = context;
  }
  static CUcontext pop() { return std::exchange(contexts.at(depth == 0 ? 0 : depth--), nullptr); }

 private:
  static inline thread_local std::array<CUcontext, 32> contexts{};
  static inline thread_local std::size_t depth = 0;
};

/// One call of a driver function. It holds the lock, except while it waits: after that, objects may
/// be gone. All its functions throw Failure.
class Call {
 public:
  Call(Driver& its_driver, Lock& lock) : driver(its_driver), lock_(lock) {}

  /// For what cuda.h demands and the driver lets pass: it is refused only in strict mode.
  void expect(bool holds, const char* rule) const;

  [[nodiscard]] CUctx_st& primary_context(CUdevice device) const;
  /// Whether it has faulted or not.
  [[nodiscard]] CUctx_st& live_context(CUcontext context) const;
  [[nodiscard]] CUctx_st& current_context() const;
  /// A null handle means the current context's default stream.
  [[nodiscard]] CUstream_st stream(CUstream handle) const;
  /// For a call that queues work. cuda.h wants a current context for that, and in strict mode it
  /// fails without one. That breaks no rule: Ferry's plugin tries first, and then sets its own.
  [[nodiscard]] CUstream_st stream_for_work(CUstream handle) const;

  Mark enqueue(const CUstream_st& stream, Work work) const;
  /// Fails if the mark's context has faulted.
  void wait(const Mark& mark) const;
  /// Does not.
  void finish(const Mark& mark) const { driver.scheduler.wait(lock_, mark); }
  /// Tells the checker, if there is one, who is about to wait.
  void announce_wait(const void* caller) const {
    if (driver.watcher != nullptr) driver.watcher->waiting(ferry::host_address(caller));
  }
  /// Does a little of the work, and fails with CUDA_ERROR_NOT_READY unless it was all done before.
  void query(const Mark& mark) const;
  /// Waits for all that the context has queued, even after a fault.
  void drain(const CUctx_st& context) const;
  void synchronize(const CUctx_st& context) const;

  Driver& driver;

 private:
  Lock& lock_;
};

void require_no_fault(const SharedFault& fault);

/// Defined in lifetime.cpp.
CUresult call(const char* function, const std::function<void(const Call&)>& body);

}  // namespace virtual_gpu::driver
