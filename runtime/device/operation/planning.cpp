#include "runtime/device/operation/planning.hpp"

#include <utility>

namespace ferry {
namespace {

/// Blocks that this queue released are fair game at once: its own order protects them.
class InOrderSource final : public BlockSource {
 public:
  InOrderSource(Arena& arena, Paging& paging, const Queue& queue, Fit fit)
      : arena_(arena), paging_(paging), queue_(queue), fit_(fit) {}

  Block* take(std::size_t bytes) override {
    return arena_.allocate_in_order(bytes, queue_.id, fit_);
  }
  bool admits(std::span<const Reached> reach) override { return paging_.admits(reach); }
  void put_back(Block& block) override {
    if (queue_.busy()) {
      arena_.release_in_order(block, {queue_.id, queue_.planned});
    } else {
      arena_.zone().free(block);
    }
  }

 private:
  Arena& arena_;
  Paging& paging_;
  const Queue& queue_;
  Fit fit_;
};

}  // namespace

void Planning::accept(Submission& submission, const Planner::Outcome& outcome,
                      const Construct& construct) const {
  if (!outcome) return;
  Error error = refusals_.explain(*outcome, construct, submission.plan, submission.lock);
  if (outcome->cause == Refusal::Cause::shortfall) throw OutOfDeviceMemory(std::move(error));
  throw std::move(error);
}

void Planning::enter(Submission& submission, Construct& construct, Scope scope) {
  Plan& plan = submission.plan;
  InOrderSource source(memory_.pool().arena(), paging_, submission.queue,
                       scope == Scope::data ? Fit::exact : Fit::half);
  DeviceMemory::RoomMaker room(memory_, &submission.queue);
  const auto can_retry = [&](Refusal::Cause cause) {
    if (cause == Refusal::Cause::not_resident)
      return room.make_resident(submission.lock, plan.reach);
    return cause == Refusal::Cause::shortfall && room.make_room(submission.lock, plan.missing);
  };
  Planner::Outcome outcome;
  do {
    if (scope != Scope::data) paging_.ask_for_reach(plan, construct);
    outcome = environment_.enter(construct, scope, source, submission.next_ticket(), plan);
  } while (outcome && can_retry(outcome->cause));
  accept(submission, outcome, construct);
  submission.entered = &construct;
  submission.scope = scope;
}

void Planning::exit(Submission& submission, const Construct& construct) {
  accept(submission,
         environment_.exit(construct, Scope::data, submission.next_ticket(), submission.plan),
         construct);
}

void Planning::update(Submission& submission, const Construct& construct) {
  accept(submission, environment_.update(construct, submission.next_ticket(), submission.plan),
         construct);
}

void Planning::exit_kernel(Submission& submission, const Construct& construct) {
  accept(submission,
         environment_.exit(construct, submission.scope, submission.now, submission.plan),
         construct);
  submission.entered = nullptr;
  if (submission.scope == Scope::blocking_kernel)
    submission.queue.last_exited_kernel = submission.now.sequence;
}

bool Planning::undo_entry(Submission& submission) {
  if (submission.entered == nullptr) return false;
  Construct& construct = *std::exchange(submission.entered, nullptr);
  return !environment_.undo_entry(construct, submission.scope, submission.now, submission.plan);
}

}  // namespace ferry
