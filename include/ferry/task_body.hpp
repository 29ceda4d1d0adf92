// How ferry/tasks.hpp stores and calls the bodies of tasks.
#pragma once

#include <ferry/future.hpp>

#include <barrier>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace ferry::tasks {

/// What the body of a device task is told.
class DeviceCall {
 public:
  explicit DeviceCall(const FerryTaskCall& call) : call_(call) {}

  /// The device address of the task's use with that index.
  template <class Element = void>
  [[nodiscard]] Element* pointer(std::size_t index) const {
    return reinterpret_cast<Element*>(call_.pointers[index]);
  }
  /// As OpenACC and OpenMP number it.
  [[nodiscard]] int device() const { return call_.device; }
  /// As cudaSetDevice does.
  [[nodiscard]] int ordinal() const { return call_.ordinal; }
  /// If so, the body does the work itself; else it queues the work on the stream.
  [[nodiscard]] bool is_on_host() const { return call_.is_on_host != 0; }
  [[nodiscard]] void* stream() const { return call_.stream; }
  /// For an `async` clause.
  [[nodiscard]] int queue() const { return call_.queue; }

 private:
  const FerryTaskCall& call_;
};

class TeamMember {
 public:
  TeamMember(unsigned rank, unsigned size, std::barrier<>& barrier)
      : rank_(rank), size_(size), barrier_(barrier) {}

  [[nodiscard]] unsigned rank() const { return rank_; }
  [[nodiscard]] unsigned size() const { return size_; }
  /// Waits for the members that are still running.
  void barrier() const { barrier_.arrive_and_wait(); }

 private:
  unsigned rank_;
  unsigned size_;
  std::barrier<>& barrier_;
};

namespace detail {

template <class Returned>
struct Outcome {
  using Value = Returned;
  static constexpr bool may_respawn = false;
};
template <class Result>
struct Outcome<Step<Result>> {
  using Value = Result;
  static constexpr bool may_respawn = true;
};

/// `Body` takes the FerryTaskCall. It is destroyed once it has run, with the futures that it holds.
template <class Body>
struct Holder {
  using Returned = std::remove_cvref_t<std::invoke_result_t<Body&, const FerryTaskCall&>>;
  using Value = typename Outcome<Returned>::Value;
  using Result = typename Step<Value>::Result;

  static constexpr bool is_inline() {
    return sizeof(Holder) <= FERRY_TASK_STORAGE_BYTES && alignof(Holder) <= 16;
  }
  static constexpr bool needs_destroying() {
    return !is_inline() || !std::is_trivially_destructible_v<Result>;
  }

  static Holder& make(void* storage, Body&& body) {
    if constexpr (is_inline()) {
      return *new (storage) Holder{std::move(body)};
    } else {
      return *(*static_cast<Holder**>(storage) = new Holder{std::move(body)});
    }
  }
  static Holder& in(void* storage) {
    return is_inline() ? *static_cast<Holder*>(storage) : **static_cast<Holder**>(storage);
  }
  static void destroy(void* storage) {
    if constexpr (is_inline()) {
      in(storage).~Holder();
    } else {
      delete &in(storage);
    }
  }

  int invoke(Body& function, FerryTaskCall& call) {
    if constexpr (Outcome<Returned>::may_respawn) {
      Returned step = function(call);
      call.respawn_after = step.after.release();
      if (!step.result) return FERRY_TASK_RESPAWNS;
      result.emplace(*std::move(step.result));
    } else if constexpr (std::is_void_v<Value>) {
      function(call);
    } else {
      result.emplace(function(call));
    }
    return FERRY_TASK_RETURNED;
  }

  static int run(void* storage, FerryTaskCall* call) noexcept {
    Holder& self = in(storage);
    int outcome = FERRY_TASK_RETURNED;
    try {
      if (call != nullptr && self.body) outcome = self.invoke(*self.body, *call);
    } catch (...) {
      call->exception = new (std::nothrow) std::exception_ptr(std::current_exception());
      call->destroy_exception = [](void* thrown) {
        delete static_cast<std::exception_ptr*>(thrown);
      };
      outcome = FERRY_TASK_THREW;
    }
    if (outcome != FERRY_TASK_RESPAWNS) self.body.reset();
    return outcome;
  }

  std::optional<Body> body;
  std::optional<Result> result{};
};

/// The result is the first member's. A member that throws leaves the barrier, and fails the task.
template <class Body>
auto run_team(unsigned size, const Body& body) {
  using Value = std::invoke_result_t<const Body&, const TeamMember&>;
  std::barrier<> barrier(size);
  std::optional<typename Step<Value>::Result> result;
  std::mutex mutex;
  std::exception_ptr failure;
  const auto note_failure = [&] {
    const std::lock_guard lock(mutex);
    if (!failure) failure = std::current_exception();
  };
  const auto act_as = [&](unsigned rank) {
    try {
      if constexpr (std::is_void_v<Value>) {
        body(TeamMember(rank, size, barrier));
      } else if (Value value = body(TeamMember(rank, size, barrier)); rank == 0) {
        result.emplace(std::move(value));
      }
    } catch (...) {
      note_failure();
    }
    barrier.arrive_and_drop();
  };
  {
    std::vector<std::jthread> others;
    for (unsigned rank = 1; rank < size; ++rank) {
      try {
        others.emplace_back(act_as, rank);
      } catch (...) {
        note_failure();
        barrier.arrive_and_drop();
      }
    }
    act_as(0);
  }
  if (failure) std::rethrow_exception(failure);
  if constexpr (!std::is_void_v<Value>)
    return std::move(result).value();  // NOLINT(bugprone-unchecked-optional-access)
}

}  // namespace detail
}  // namespace ferry::tasks
