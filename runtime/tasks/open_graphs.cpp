#include "runtime/tasks/open_graphs.hpp"

#include <vector>

#include "runtime/tasks/scheduler.hpp"

namespace ferry::graph {
namespace {

struct GraphList {
  std::mutex mutex;
  std::vector<std::shared_ptr<OpenGraph>> graphs;
};

GraphList& graph_list() {
  static auto* const list = new GraphList;
  return *list;
}

}  // namespace

std::shared_ptr<OpenGraph> OpenGraph::add(Scheduler& scheduler) {
  auto graph = std::make_shared<OpenGraph>();
  graph->scheduler_ = &scheduler;
  const std::lock_guard lock(graph_list().mutex);
  return graph_list().graphs.emplace_back(std::move(graph));
}

void OpenGraph::remove(const std::function<void()>& last_use) {
  const std::scoped_lock lock(mutex_);
  last_use();
  scheduler_ = nullptr;
  const std::lock_guard list_lock(graph_list().mutex);
  std::erase_if(graph_list().graphs, [this](const auto& graph) { return graph.get() == this; });
}

/// Not under the list's mutex: a visit waits for tasks, which may open graphs of their own.
void OpenGraph::visit_all(const std::function<void(Scheduler&)>& visit) {
  std::unique_lock list_lock(graph_list().mutex);
  const auto graphs = graph_list().graphs;
  list_lock.unlock();
  for (const auto& graph : graphs) {
    const std::lock_guard lock(graph->mutex_);
    if (graph->scheduler_ != nullptr && !graph->scheduler_->is_parents()) visit(*graph->scheduler_);
  }
}

void OpenGraph::all_leave_device(int number) {
  visit_all([number](Scheduler& scheduler) { scheduler.leave_device(number); });
}

bool OpenGraph::any_has_work() {
  bool found = false;
  visit_all([&](Scheduler& scheduler) { found |= scheduler.has_work(); });
  return found;
}

}  // namespace ferry::graph
