// Runs commands in order on a thread of its own, which it starts when it first needs it.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <random>

#include "threads/own_thread.hpp"

namespace ferry::plugin {

/// How far a queue has got. Fences share it, so it may outlive the queue.
class Progress {
 public:
  /// The number of commands added so far.
  [[nodiscard]] std::uint64_t tail();
  [[nodiscard]] bool has_reached(std::uint64_t position);
  void wait_for(std::uint64_t position);

 private:
  friend class CommandQueue;

  std::mutex mutex_;
  std::condition_variable advanced_;
  std::uint64_t added_ = 0;
  std::uint64_t finished_ = 0;
};

class CommandQueue {
 public:
  /// A seed other than 0 delays commands at random, to bring missing waits to light.
  explicit CommandQueue(std::uint64_t delay_seed);
  CommandQueue(const CommandQueue&) = delete;
  CommandQueue& operator=(const CommandQueue&) = delete;
  /// Finishes the commands first.
  ~CommandQueue();

  /// The command must not throw.
  void add(std::function<void()> command);
  void wait();
  [[nodiscard]] bool is_idle() const { return progress_->has_reached(progress_->tail()); }
  [[nodiscard]] const std::shared_ptr<Progress>& progress() const { return progress_; }

 private:
  void serve();

  /// Its mutex guards the members below too.
  std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
  std::condition_variable work_arrived_;
  std::deque<std::function<void()>> commands_;
  bool closing_ = false;
  std::optional<OwnThread> thread_;
  std::optional<std::minstd_rand> delays_;
};

}  // namespace ferry::plugin
