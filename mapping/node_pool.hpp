// Storage for tree nodes that keeps the heap out of the steady state.
#pragma once

#include <deque>
#include <utility>
#include <vector>

namespace ferry {

/// Nodes keep their address, and all die with the pool.
template <class Node>
class NodePool {
 public:
  Node& make(Node value) {
    if (spare_.empty()) return nodes_.emplace_back(std::move(value));
    Node& node = *spare_.back();
    spare_.pop_back();
    return node = std::move(value);
  }

  void recycle(Node& node) { spare_.push_back(&node); }

  /// Recycled nodes too, as they were left.
  template <class Visit>
  void for_each(Visit visit) {
    for (Node& node : nodes_) visit(node);
  }

 private:
  std::deque<Node> nodes_;
  std::vector<Node*> spare_;
};

}  // namespace ferry
