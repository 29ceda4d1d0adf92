// libgomp's tasks, among which target tasks take their place.
#pragma once

#include <cstddef>

namespace ferry::gcc {

/// Runs `function(data)` as a libgomp task, at once unless it is `deferrable`. The task gets a
/// copy of the `bytes` at `data`. `depend` is GCC's array of dependences, or null.
void run_as_task(void (*function)(void*), void* data, std::size_t bytes, bool deferrable,
                 void** depend);

/// Returns once the earlier tasks that these dependences name are done. `depend` may be null.
void wait_for_tasks(void** depend);

/// Outside every parallel region, libgomp would run each task at once. This is only for a `nowait`
/// region, at which libgomp does the same: afterwards it frees the thread's parallel teams while
/// their workers may still be leaving them.
void let_tasks_be_deferred();

/// Call it outside every parallel region: whether nothing has made libgomp defer tasks there.
bool runs_tasks_at_once();

/// Call it for each task whose work does not start when the task is made.
void note_host_task(void** depend);

/// Whether a host task has ever named one of these addresses.
bool may_follow_host_task(void** depend);

/// Whether work with these dependences can go to a device now, with only other such work ahead of
/// it. A thread with no team to leave its host tasks to runs them first.
bool clear_way_for(void** depend);

}  // namespace ferry::gcc
