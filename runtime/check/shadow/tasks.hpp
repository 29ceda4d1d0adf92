// OpenMP's target tasks, and what waits for them. Each runs as it is made, but counts as queued
// until the program has made sure of it. Where that is hard to tell, a wait counts for too much,
// never too little.
#pragma once

#include "runtime/events/checker.hpp"

namespace ferry::check {

void begin_target_task(Checker::Dependences dependences);
void end_target_task();
void wait_for(Checker::Dependences dependences);
/// For a `taskwait` or a barrier.
void wait_for_children();

void begin_task_group();
void end_task_group();

/// The OpenMP runtime has called one of the program's functions, as a parallel region or as a task.
/// The target tasks that it makes end with it: a barrier follows, or whoever needs them waits for
/// it.
void begin_outlined_function();
void end_outlined_function();

}  // namespace ferry::check
