// Storage for tree nodes that keeps the heap out of the steady state.
#pragma once

#include <array>
#include <memory>
#include <vector>

namespace ferry {

/// Nodes keep their address, and all die with the pool.
template <class Node>
class NodePool {
 public:
  Node& make(const Node& value) {
    if (spare_.empty()) add_chunk();
    Node& node = *spare_.back();
    spare_.pop_back();
    return node = value;
  }

  void recycle(Node& node) { spare_.push_back(&node); }

  /// Often those that were made just before and after it. They may be recycled, or never used.
  static std::array<Node*, 2> neighbours(Node& node) { return {&node + 1, &node - 1}; }

  /// Recycled nodes too, as they were left, and unused ones.
  template <class Visit>
  void for_each(Visit visit) {
    for (const auto& chunk : chunks_) {
      for (Node& node : *chunk) visit(node);
    }
  }

 private:
  /// The first and the last are there only to be neighbours.
  using Chunk = std::array<Node, 128>;

  void add_chunk() {
    Chunk& chunk = *chunks_.emplace_back(std::make_unique<Chunk>());
    for (std::size_t index = chunk.size() - 2; index > 0; --index) spare_.push_back(&chunk[index]);
  }

  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::vector<Node*> spare_;
};

}  // namespace ferry
