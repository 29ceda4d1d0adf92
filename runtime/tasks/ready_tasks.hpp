// Tasks whose turn can come, by priority. Guarded by the graph's mutex.
#pragma once

#include <algorithm>
#include <array>
#include <deque>

#include "runtime/tasks/task.hpp"

namespace ferry::graph {

class ReadyTasks {
 public:
  /// A task that was spawned by a task goes first, so that recursion is depth first and stays
  /// small.
  enum class End : std::uint8_t { front, back };

  void add(Task& task, End end) {
    std::deque<Task*>& level = levels_[task.priority];
    level.insert(end == End::front ? level.begin() : level.end(), &task);
    ++size_;
  }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// The highest level goes first, but one that has been passed over too often gets one turn.
  /// `choose(level)` returns an iterator into it, which may be its end. Null if none is chosen.
  template <class Choose>
  Task* take(Choose choose) {
    constexpr std::uint32_t most_passes = 1024;
    for (const bool only_starved : {true, false}) {
      for (std::size_t index = 0; index < levels_.size(); ++index) {
        std::deque<Task*>& level = levels_[index];
        if (level.empty() || (only_starved && passes_[index] < most_passes)) continue;
        const auto chosen = choose(level);
        if (chosen == level.end()) continue;
        passes_[index] = 0;
        for (std::size_t lower = index + 1; lower < levels_.size(); ++lower)
          passes_[lower] += levels_[lower].empty() ? 0U : 1U;
        return remove(level, chosen);
      }
    }
    return nullptr;
  }

  /// Only if it is among the first few.
  bool withdraw(Task& task) {
    std::deque<Task*>& level = levels_[task.priority];
    const auto end = level.begin() + std::min<std::ptrdiff_t>(16, std::ssize(level));
    const auto found = std::find(level.begin(), end, &task);
    return found != end && remove(level, found) != nullptr;
  }

 private:
  Task* remove(std::deque<Task*>& level, const std::deque<Task*>::iterator& place) {
    Task* task = *place;
    level.erase(place);
    --size_;
    return task;
  }

  std::array<std::deque<Task*>, 3> levels_;
  std::array<std::uint32_t, 3> passes_{};
  std::size_t size_ = 0;
};

}  // namespace ferry::graph
