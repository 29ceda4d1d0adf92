#include "runtime/check/shadow/work_order.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace ferry::check {

WorkId WorkOrder::add(Work work) {
  works_.push_back(std::move(work));
  return newest();
}

WorkOrder::Work* WorkOrder::find(WorkId id) {
  if (id < first_ || id - first_ >= works_.size()) return nullptr;
  Work& work = works_[id - first_];
  return work.done ? nullptr : &work;
}

void WorkOrder::complete(WorkId id) {
  for (std::vector pending{id}; !pending.empty();) {
    Work* work = find(pending.back());
    pending.pop_back();
    if (work == nullptr) continue;
    work->done = true;
    std::ranges::copy(work->follows, std::back_inserter(pending));
  }
  for (; !works_.empty() && works_.front().done; ++first_) works_.pop_front();
}

bool WorkOrder::is_before(WorkId earlier, WorkId later) {
  if (earlier == later || find(earlier) == nullptr) return true;
  if (std::exchange(asked_, later) != later) answers_.clear();
  const auto [answer, is_new] = answers_.try_emplace(earlier, false);
  if (!is_new) return answer->second;
  // Work follows only older work, so the search can stop at `earlier`.
  for (std::set pending{later};
       !pending.empty() && *pending.rbegin() >= earlier && !answer->second;) {
    const WorkId newest = pending.extract(*pending.rbegin()).value();
    answer->second = newest == earlier;
    if (const Work* work = find(newest)) pending.insert(work->follows.begin(), work->follows.end());
  }
  return answer->second;
}

WorkId WorkOrder::add_to_queue(const std::string& device, int number, Site site) {
  std::vector<WorkId>& tail = tails_[device][number];
  tail = {add({site, number, tail})};
  return tail.front();
}

void WorkOrder::wait(const std::string& device, std::optional<int> number,
                     std::optional<int> awaited) {
  std::map<int, std::vector<WorkId>>& queues = tails_[device];
  std::set<WorkId> ends;
  for (auto entry = awaited ? queues.lower_bound(*awaited) : queues.begin();
       entry != queues.end() && awaited.value_or(entry->first) == entry->first;) {
    ends.insert(entry->second.begin(), entry->second.end());
    entry = number ? std::next(entry) : queues.erase(entry);
  }
  if (!number) {
    for (const WorkId end : ends) complete(end);
    return;
  }
  std::vector<WorkId>& tail = queues[*number];
  ends.insert(tail.begin(), tail.end());
  tail.assign(ends.begin(), ends.end());
}

}  // namespace ferry::check
