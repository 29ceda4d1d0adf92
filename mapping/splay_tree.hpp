// An intrusive top-down splay tree. It never recurses: a splay tree can be one long path, and a
// million mappings entered in ascending order make it so.
#pragma once

#include <cstddef>

namespace ferry {

template <class Node>
struct SplayLinks {
  Node* left = nullptr;
  Node* right = nullptr;
};

/// Orders nodes by `key(node)`, which must be unique and stay unchanged while the node is in the
/// tree. It owns no node. Searches reshape it, so they need the same lock as changes.
template <class Node, SplayLinks<Node> Node::* links, auto key>
class SplayTree {
 public:
  void insert(Node& node) {
    SplayLinks<Node>& own = node.*links;
    own = {};
    if (root_ != nullptr) {
      root_ = splay(root_, towards(node));
      SplayLinks<Node>& old = root_->*links;
      if (key(node) < key(*root_)) {
        own = {old.left, root_};
        old.left = nullptr;
      } else {
        own = {root_, old.right};
        old.right = nullptr;
      }
    }
    root_ = &node;
    ++size_;
  }

  /// The node must be in the tree.
  void erase(Node& node) {
    if (root_ == nullptr) __builtin_unreachable();
    const SplayLinks<Node> own = splay(root_, towards(node))->*links;
    if (own.left == nullptr) {
      root_ = own.right;
    } else {
      root_ = splay(own.left, [](const Node&) { return 1; });
      (root_->*links).right = own.right;
    }
    --size_;
  }

  /// A node for which `probe` gives 0. It gives a negative number where the target lies before
  /// the node, and a positive one where it lies after.
  template <class Probe>
  Node* find(Probe probe) {
    if (root_ == nullptr) return nullptr;
    root_ = splay(root_, probe);
    return probe(*root_) == 0 ? root_ : nullptr;
  }

  /// The first node that `is_before` does not hold for. It must hold for a prefix of the order.
  template <class Predicate>
  Node* first_not(Predicate is_before) {
    if (root_ == nullptr) return nullptr;
    root_ = splay(root_, [&](const Node& node) { return is_before(node) ? 1 : -1; });
    return is_before(*root_) ? raise_first((root_->*links).right) : root_;
  }

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  static auto towards(const Node& target) {
    return [wanted = key(target)](const Node& node) {
      if (wanted < key(node)) return -1;
      return key(node) < wanted ? 1 : 0;
    };
  }

  static Node* raise_first(Node*& subtree) {
    if (subtree != nullptr) subtree = splay(subtree, [](const Node&) { return -1; });
    return subtree;
  }

  static Node*& child(Node* node, int side) {
    return side < 0 ? (node->*links).left : (node->*links).right;
  }

  /// Brings the target, or the last node on the way to it, to the top.
  template <class Probe>
  static Node* splay(Node* top, Probe probe) {
    Node* smaller = nullptr;
    Node* larger = nullptr;
    Node** smaller_tail = &smaller;
    Node** larger_tail = &larger;
    for (int side = probe(*top); side != 0 && child(top, side) != nullptr; side = probe(*top)) {
      Node* next = child(top, side);
      if (side * probe(*next) > 0) {  // Two steps the same way: rotating halves the path.
        child(top, side) = child(next, -side);
        child(next, -side) = top;
        top = next;
        next = child(top, side);
        if (next == nullptr) break;
      }
      Node**& tail = side < 0 ? larger_tail : smaller_tail;
      *tail = top;
      tail = &child(top, side);
      top = next;
    }
    *smaller_tail = (top->*links).left;
    *larger_tail = (top->*links).right;
    top->*links = {smaller, larger};
    return top;
  }

  Node* root_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace ferry
