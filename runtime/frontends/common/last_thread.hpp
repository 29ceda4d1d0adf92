// A process ends when its last thread does, as after pthread_exit in main. Ferry's threads must not
// prevent that, but cannot simply leave when idle: libomp stops its helpers for good as soon as any
// thread that it knows ends. So once the thread that loaded Ferry has gone, one thread watches, and
// calls exit(0) when only Ferry's are left and no task of a graph is unfinished.
#pragma once

namespace ferry::last_thread {

/// For the thread that loads Ferry, and for the one thread of a forked child.
void note_first_thread();
/// From now on there may be threads of Ferry's.
void note_runtime();

}  // namespace ferry::last_thread
