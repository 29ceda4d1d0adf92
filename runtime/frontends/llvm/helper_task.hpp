// libomp's tasks, for work that the runtime itself defers.
#pragma once

#include <functional>

namespace ferry::clang {

/// libomp's number for the calling thread.
int libomp_thread();

/// While it lives, the thread runs a task of its own that has this limit, since libomp cannot lift
/// one again.
class ThreadLimit {
 public:
  explicit ThreadLimit(int limit);
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit();

 private:
  void* task_;
};

/// Makes `work` a target task, which runs on one of libomp's helper threads. `objects` is an array
/// of `count` omp_depend_t.
void run_on_helper_thread(std::function<void()> work, int count, void* objects);

/// Returns once the tasks that a construct's `count` dependences name are done.
void wait_for_tasks(void* location, int thread, int count, void* dependences);

}  // namespace ferry::clang
