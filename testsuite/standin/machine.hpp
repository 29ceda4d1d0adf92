// The state of a stand-in for libcuda.so.1, which lets the CUDA plugin run whole programs without
// a GPU. Device memory is host memory, and a kernel is its host twin. It ends the process with
// status 70 when a caller breaks one of the driver's rules, and does queued work as late as it may,
// so that a missing wait gives a wrong answer. It proves nothing about speed.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

struct CUctx_st {
  CUdevice device = 0;
  int retained = 0;
  std::size_t allocated_bytes = 0;
};

namespace standin {

struct Line;

/// A place in a stream.
struct Mark {
  std::shared_ptr<Line> line;
  std::uint64_t position = 0;
};

struct Step {
  Mark after{};
  std::function<void()> work{};
};

/// A stream's work. Marks keep it alive.
struct Line {
  std::deque<Step> steps;
  std::uint64_t done = 0;

  [[nodiscard]] std::uint64_t end() const { return done + steps.size(); }
};

}  // namespace standin

struct CUstream_st {
  CUcontext context;
  bool ordered_with_default;
  std::shared_ptr<standin::Line> line = std::make_shared<standin::Line>();

  [[nodiscard]] standin::Mark tail() const { return {line, line->end()}; }
};

struct CUevent_st {
  CUcontext context;
  /// On the machine's clock; null for an event without timing.
  std::shared_ptr<double> microseconds;
  standin::Mark mark{};
};

namespace standin {

[[noreturn]] void violation(const std::string& rule);
inline void require(bool holds, const char* rule) {
  if (!holds) violation(rule);
}

/// An environment variable that shapes the machine.
std::uint64_t setting(const char* name, std::uint64_t otherwise);

inline std::size_t device_bytes() { return setting("STANDIN_MEMORY_MIB", 16384) << 20U; }

/// The stock runtimes rely on what the real driver does without promising it: it reads pageable
/// memory before a copy's call returns, does without a current context where it is given a stream,
/// and cleans up a context that is released.
inline bool is_lenient() { return setting("STANDIN_LENIENT", 0) != 0; }

struct Allocation {
  enum class Kind : std::uint8_t { device, global, pinned, mapped };
  std::size_t bytes;
  CUcontext context;
  Kind kind;
};

/// The objects of one kind that exist, so that a stale handle is caught.
template <class Object>
class Handles {
 public:
  Object* add(Object object) {
    auto owner = std::make_unique<Object>(std::move(object));
    Object* handle = owner.get();
    return objects_.emplace(handle, std::move(owner)).first->first;
  }
  Object& operator[](Object* handle) {
    require(objects_.contains(handle), "the handle was never made, or has been destroyed");
    return *handle;
  }
  void erase(Object* handle) { objects_.erase(&(*this)[handle]); }
  [[nodiscard]] auto begin() const { return objects_.begin(); }
  [[nodiscard]] auto end() const { return objects_.end(); }

 private:
  std::map<Object*, std::unique_ptr<Object>> objects_;
};

struct Machine {
  bool initialized = false;
  std::deque<CUctx_st> contexts;
  std::map<std::uint64_t, Allocation> allocations;
  Handles<CUstream_st> streams;
  Handles<CUevent_st> events;
  std::map<std::string, std::uint64_t> calls;
  /// A made-up clock, which work moves on by a made-up cost.
  double microseconds = 0;
  /// What waits give once a kernel has faulted.
  CUresult fault = CUDA_SUCCESS;

  /// The allocation that holds the address, or the end of the map.
  std::map<std::uint64_t, Allocation>::iterator find(std::uint64_t address);
  /// Checks that the range lies in one allocation of the current context's device memory.
  void* device_memory(std::uint64_t address, std::size_t bytes);
  /// Null if the system has no more.
  void* allocate(std::size_t bytes, Allocation::Kind kind);
  void free(std::uint64_t address, Allocation::Kind kind);

  /// Work on the default stream is done at once, after that of the streams ordered with it.
  void enqueue(CUstream stream, Step step);
  /// Does the work up to the mark and what that waits for, and nothing else.
  static void run_to(const Mark& mark);
  void run_all(CUcontext context);
};

Machine& machine();

/// The calling thread's stack of contexts; the top may be null.
struct ContextStack {
  static CUcontext& top();
  static void push(CUcontext context);
  static CUcontext pop();
};

/// Set while a stream callback runs, which must not use the driver.
inline thread_local bool in_callback = false;

/// Every entry point starts with one: it takes the lock, counts, and checks the preconditions.
class Call {
 public:
  enum class Needs : std::uint8_t { nothing, driver, context };
  explicit Call(const char* name, Needs needs = Needs::context);

 private:
  std::unique_lock<std::recursive_mutex> lock_;
};

/// For a call that names a stream, and then acts in the stream's context. Without a current context
/// the driver refuses it. A copy works in any other, and a launch is refused.
class StreamCall : Call {
 public:
  StreamCall(const char* name, CUstream stream);
  StreamCall(const StreamCall&) = delete;
  StreamCall& operator=(const StreamCall&) = delete;
  ~StreamCall() { ContextStack::pop(); }

  [[nodiscard]] bool has_context() const { return callers_ != nullptr; }
  [[nodiscard]] bool has_own_context() const { return callers_ == ContextStack::top(); }

 private:
  CUcontext callers_;
};

}  // namespace standin
