// Threads that help a caller with one job at a time. They start when first needed, and sleep in
// between. A job must get done without them: they come only if they wake up in time.
#pragma once

#include <sys/types.h>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

#include "threads/own_thread.hpp"

namespace ferry {

class Crew {
 public:
  /// Gets the helper's number, from 1. It must not throw.
  using Job = std::function<void(unsigned)>;

  /// The job may be taken up `helpers` times while this lives. It gets none if the
  /// crew has another job. Its end waits for those that came.
  class Shift {
   public:
    Shift(Crew& crew, unsigned helpers, Job job);
    Shift(const Shift&) = delete;
    Shift& operator=(const Shift&) = delete;
    ~Shift();

   private:
    friend class Crew;
    /// Null if the job was not offered.
    Crew* crew_ = nullptr;
    Job job_;
    unsigned places_;
    unsigned came_ = 0;
    unsigned working_ = 0;
  };

  explicit Crew(Runs runs);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

 private:
  void hire(unsigned helpers);
  void serve();

  Runs runs_;
  /// A forked child has none of the threads.
  pid_t process_;
  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable left_;
  std::vector<OwnThread> threads_;
  Shift* shift_ = nullptr;
  bool closing_ = false;
};

/// How many cores the calling thread may run on.
unsigned available_cores();

}  // namespace ferry
