// A thread of Ferry's, which is a guest in the program's process. The runtime, the plugins and the
// virtual GPU start all of theirs this way.
#pragma once

#include <pthread.h>

#include <functional>
#include <string_view>

#include "threads/stack_size.hpp"

namespace ferry {

/// How their names begin. A program's threads bear the name of its file, which has no slash.
inline constexpr std::string_view own_thread_prefix = "ferry/";

/// It takes no signal that is sent to the process. It must be joined or detached.
class OwnThread {
 public:
  /// `role` ends its name. Throws std::system_error if the system has no thread to give.
  OwnThread(std::string_view role, Runs runs, std::function<void()> body);

  void join() const { pthread_join(thread_, nullptr); }
  void detach() const { pthread_detach(thread_); }

 private:
  pthread_t thread_{};
};

}  // namespace ferry
