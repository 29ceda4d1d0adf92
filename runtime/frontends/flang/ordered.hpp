// `ordered` regions. Flang tells nobody that a loop has them, so libomp cannot keep their order.
// The threads' parts of a loop follow each other, so each waits until those before it are done.
#pragma once

namespace ferry::flang {

/// Called for an image that has such regions, before it runs. Until then no loop passes turns on.
void expect_ordered_regions();

void begin_ordered(void* location, int thread);
void end_ordered(void* location, int thread);

/// After a thread's part of a loop, and before the barrier.
void pass_turn(int number_in_team, int threads);

}  // namespace ferry::flang
