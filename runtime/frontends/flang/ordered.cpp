#include "runtime/frontends/flang/ordered.hpp"

#include <atomic>

#include "runtime/frontends/flang/libomp.hpp"
#include "runtime/frontends/flang/team.hpp"

namespace ferry::flang {
namespace {

/// Set while an image is loaded, which happens before any of its loops.
std::atomic<bool> are_expected;

void wait_for_turn(const std::atomic<int>& turn, int number_in_team) {
  for (int now = turn.load(); now != number_in_team; now = turn.load()) turn.wait(now);
}

}  // namespace

void expect_ordered_regions() { are_expected.store(true); }

// Outside Flang's loops, the caller is Clang's code in the same image.
void begin_ordered(void* location, int thread) {
  const Place& place = AtPlace::here();
  if (!place.is_in_loop) return libomp().begin_ordered(location, thread);
  if (place.turn != nullptr) wait_for_turn(*place.turn, libomp().thread_num());
}

void end_ordered(void* location, int thread) {
  if (!AtPlace::here().is_in_loop) libomp().end_ordered(location, thread);
}

void pass_turn(int number_in_team, int threads) {
  std::atomic<int>* turn = AtPlace::here().turn;
  if (turn == nullptr || !are_expected.load(std::memory_order_relaxed)) return;
  wait_for_turn(*turn, number_in_team);
  turn->store((number_in_team + 1) % threads);
  turn->notify_all();
}

}  // namespace ferry::flang
