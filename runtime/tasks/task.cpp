#include "runtime/tasks/task.hpp"

#include "runtime/base/text.hpp"
#include "runtime/tasks/scheduler.hpp"

std::string FerryTask::description() const {
  return ferry::text("the task {}from {}:{}", name.empty() ? "" : ferry::in_quotes(name) + " ",
                     ferry::escaped(file), line);
}

void FerryTask::release() {
  if (references.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  if (destroy != nullptr) destroy(storage.data());
  ferry::graph::Scheduler::take_back(*this);
}
