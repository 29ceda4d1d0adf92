#include "runtime/tasks/task.hpp"

#include "runtime/base/text.hpp"

std::string FerryTask::description() const {
  return ferry::text("the task {}from {}:{}", name.empty() ? "" : ferry::in_quotes(name) + " ",
                     ferry::escaped(file), line);
}
