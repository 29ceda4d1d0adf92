#include "runtime/check/shadow/tasks.hpp"

#include "runtime/check/shadow/code.hpp"
#include "runtime/check/shadow/records.hpp"
#include "runtime/check/shadow/thread.hpp"

namespace ferry::check {
namespace {

/// The target tasks that one task has made.
struct Family {
  struct Uses {
    WorkId writer = 0;
    std::vector<WorkId> readers{};
  };

  /// The thread's `task_depth` outside it.
  std::uint32_t outer_depth = 0;
  std::vector<WorkId> children{};
  /// How many children there were as each open task group began.
  std::vector<std::size_t> groups{};
  std::map<HostAddress, Uses> uses{};

  std::vector<WorkId> predecessors(Checker::Dependences dependences) {
    std::vector<WorkId> result;
    for (const auto [address, writes] : dependences) {
      if (address == 0) return children;
      const Uses& own = uses[address];
      result.insert(result.end(), {own.writer, uses[0].writer});
      if (writes) result.insert(result.end(), own.readers.begin(), own.readers.end());
    }
    return result;
  }
};

/// The innermost last. Never destroyed, since static destructors may still use OpenMP.
std::vector<Family>& families() {
  static constinit thread_local std::vector<Family>* own = nullptr;
  if (own == nullptr) own = new std::vector<Family>(1);
  return *own;
}

void complete(std::span<const WorkId> tasks) {
  if (tasks.empty()) return;
  const std::lock_guard lock(records().mutex);
  for (const WorkId task : tasks) records().order.complete(task);
  ++records().generation;
}

}  // namespace

void begin_target_task(Checker::Dependences dependences) {
  // Only instrumented code shows where a task or a parallel region ends, which is a wait too.
  if (thread.in_kernel || !has_instrumented_code()) return;
  const InChecker own;
  Family& family = families().back();
  {
    const std::lock_guard lock(records().mutex);
    // Its first call to a device tells where it is.
    thread.work = records().order.add({Site::unknown, {}, family.predecessors(dependences)});
  }
  family.children.push_back(thread.work);
  for (const auto [address, writes] : dependences) {
    Family::Uses& uses = family.uses[address];
    if (writes || address == 0) uses = {thread.work};
    if (!writes) uses.readers.push_back(thread.work);
  }
}

void end_target_task() {
  if (!thread.in_kernel) thread.work = 0;
}

void wait_for(Checker::Dependences dependences) {
  if (thread.in_kernel) return;
  const InChecker own;
  Family& family = families().back();
  if (!family.children.empty()) complete(family.predecessors(dependences));
}

void wait_for_children() {
  if (thread.in_kernel) return;
  const InChecker own;
  Family& family = families().back();
  complete(family.children);
  family.children.clear();
  family.uses.clear();
  std::ranges::fill(family.groups, 0);
}

void begin_task_group() {
  if (thread.in_kernel) return;
  const InChecker own;
  families().back().groups.push_back(families().back().children.size());
}

void end_task_group() {
  if (thread.in_kernel) return;
  const InChecker own;
  Family& family = families().back();
  if (family.groups.empty()) return wait_for_children();
  complete(std::span(family.children).subspan(family.groups.back()));
  family.children.resize(family.groups.back());
  family.groups.pop_back();
}

void begin_outlined_function() {
  const InChecker own;
  families().push_back({thread.task_depth});
  thread.task_depth = thread.depth;
}

void end_outlined_function() {
  const InChecker own;
  complete(families().back().children);
  thread.task_depth = families().back().outer_depth;
  families().pop_back();
}

}  // namespace ferry::check
