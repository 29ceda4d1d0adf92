// The result of a task that may not have run yet. ferry/tasks.hpp makes them.
#pragma once

#include <ferry/tasks_abi.h>

#include <exception>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace ferry::tasks {

/// A request that Ferry refused, or a task that it could not run.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

inline void check(bool succeeded) {
  if (!succeeded) throw Error(ferry_tasks_error());
}

}  // namespace detail

template <class Value = void>
class Future;

/// A counted reference to a task, whatever its result. It may outlive its graph. An empty one is
/// done.
template <>
class Future<void> {
 public:
  Future() = default;
  /// Takes the reference over.
  explicit Future(FerryTask* task) : task_(task) {}
  Future(const Future& other) : task_(other.task_) {
    if (task_ != nullptr) ferry_task_retain(task_);
  }
  Future(Future&& other) noexcept : task_(std::exchange(other.task_, nullptr)) {}
  /// Forgets the type of the result.
  template <class Value>
  Future(Future<Value> typed) : task_(typed.release()) {}  // NOLINT(google-explicit-constructor)
  Future& operator=(Future other) noexcept {
    std::swap(task_, other.task_);
    return *this;
  }
  ~Future() {
    if (task_ != nullptr) ferry_task_release(task_);
  }

  [[nodiscard]] bool valid() const { return task_ != nullptr; }
  [[nodiscard]] bool is_done() const { return task_ == nullptr || ferry_task_is_done(task_) != 0; }

  /// Waits. Throws what the task threw, or what a task that it depends on threw.
  void get() const {
    void* exception = nullptr;
    if (task_ == nullptr || ferry_task_wait(task_, &exception) == 0) return;
    if (exception != nullptr) std::rethrow_exception(*static_cast<std::exception_ptr*>(exception));
    throw Error(ferry_tasks_error());
  }

  /// Later work on the OpenACC queue starts after the task. This waits until the task has been
  /// queued on that GPU, or else until it is done.
  void hold_queue(int async, int device = 0) const {
    if (task_ != nullptr) detail::check(ferry_task_hold_queue(task_, async, device) == 0);
    if (is_done()) get();
  }

  [[nodiscard]] FerryTask* handle() const { return task_; }
  [[nodiscard]] FerryTask* release() { return std::exchange(task_, nullptr); }

 private:
  FerryTask* task_ = nullptr;
};

template <class Value>
class Future : public Future<void> {
 public:
  Future() = default;
  Future(Future<void> task, std::optional<Value>* value)
      : Future<void>(std::move(task)), value_(value) {}

  /// The result lasts as long as any future of the task.
  Value& get() const& {
    if (!valid()) throw Error("the future is empty");
    Future<void>::get();
    return **value_;  // NOLINT(bugprone-unchecked-optional-access): the task has returned.
  }
  Value get() const&& { return get(); }

 private:
  std::optional<Value>* value_ = nullptr;
};

/// Returned by a host task in place of its result: the body runs again once `after` is done.
struct Respawn {
  Future<> after;
};
inline Respawn respawn(Future<> after = {}) { return {std::move(after)}; }

/// The return type of a body that may respawn.
template <class Value = void>
struct Step {
  using Result = std::conditional_t<std::is_void_v<Value>, std::nullptr_t, Value>;

  // NOLINTBEGIN(google-explicit-constructor)
  Step(Result value = {}) : result(std::move(value)) {}
  Step(Respawn again) : after(std::move(again.after)) {}
  // NOLINTEND(google-explicit-constructor)

  std::optional<Result> result;
  Future<> after;
};

}  // namespace ferry::tasks
