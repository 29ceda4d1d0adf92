// The storage of one graph's tasks, which is used again and never moves. The scheduler owns it, and
// the graph's mutex guards it.
#pragma once

#include <algorithm>
#include <cassert>
#include <deque>
#include <vector>

#include "runtime/tasks/task.hpp"

namespace ferry::graph {

class TaskPool {
 public:
  explicit TaskPool(std::size_t capacity) : capacity_(capacity) {}

  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] std::size_t in_use() const { return tasks_.size() - spare_.size(); }
  [[nodiscard]] std::size_t peak() const { return peak_; }
  [[nodiscard]] std::size_t room() const { return capacity_ - in_use(); }
  /// The spare ones too.
  std::deque<Task>& all() { return tasks_; }

  Task& take() {
    assert(room() > 0);
    if (spare_.empty()) spare_.push_back(&tasks_.emplace_back());
    Task& task = *spare_.back();
    spare_.pop_back();
    peak_ = std::max(peak_, in_use());
    return task;
  }

  void put_back(Task& task) {
    assert(task.references.load() == 0 && task.successors.empty());
    task.id = 0;
    task.waits_for_queue = false;
    task.destroy = nullptr;
    task.failure = nullptr;
    task.become(Task::State::spare);
    spare_.push_back(&task);
  }

 private:
  const std::size_t capacity_;
  std::deque<Task> tasks_;
  std::vector<Task*> spare_;
  std::size_t peak_ = 0;
};

}  // namespace ferry::graph
