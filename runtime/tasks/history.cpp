#include "runtime/tasks/history.hpp"

#include "runtime/base/text.hpp"

namespace ferry::graph {
namespace {

std::string dot_string(const std::string& value) {
  std::string result = "\"";
  for (const char letter : escaped(value)) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter == '&' ? "&amp;" : std::string(1, letter);
  }
  return result + '"';
}

}  // namespace

void History::note(const Task& task) {
  Entry& entry = entries_[task.id];
  entry.label = task.name.empty() ? text("{}:{}", task.file, task.line) : task.name;
  entry.is_for_device = task.is_for_device();
  entry.has_failed = task.failure != nullptr;
  entry.predecessors.insert(task.predecessors.begin(), task.predecessors.end());
}

std::string History::as_dot() const {
  std::string result = "digraph tasks {\n";
  for (const auto& [id, entry] : entries_) {
    result += text("  t{} [label={}{}{}];\n", id, dot_string(entry.label),
                   entry.is_for_device ? ", shape=box" : "", entry.has_failed ? ", color=red" : "");
    for (const std::uint64_t predecessor : entry.predecessors)
      result += text("  t{} -> t{};\n", predecessor, id);
  }
  return result + "}\n";
}

}  // namespace ferry::graph
