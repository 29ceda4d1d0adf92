#include "mapping/splay_tree.hpp"

#include <catch2/catch.hpp>
#include <iterator>
#include <set>
#include <vector>

#include "testsuite/unit/property.hpp"

namespace ferry::test {
namespace {

struct Node {
  int key = 0;
  SplayLinks<Node> links{};
};

std::size_t keys_read = 0;
int key_of(const Node& node) {
  ++keys_read;
  return node.key;
}

using Tree = SplayTree<Node, &Node::links, key_of>;

std::vector<Node> numbered_nodes(int count) {
  std::vector<Node> nodes;
  nodes.reserve(static_cast<std::size_t>(count));
  for (int key = 0; key < count; ++key) nodes.push_back({key});
  return nodes;
}

int key_or_none(const Node* node) { return node == nullptr ? -1 : node->key; }

constexpr std::size_t most_nodes = 400;

struct TreeSize {
  std::size_t nodes;

  static TreeSize choose(Choices& choices) { return {1 + choices.below("nodes", most_nodes)}; }
};

/// Inserts or erases one node, and then looks for a key.
struct TreeStep {
  std::size_t node;
  std::size_t wanted;
  bool exactly;

  static TreeStep choose(Choices& choices) {
    return {.node = choices.below("node", most_nodes),
            .wanted = choices.below("wanted", most_nodes + 1),
            .exactly = choices.one_in("exactly", 2)};
  }
};

void follow_ordered_set(TreeSize size, const std::vector<TreeStep>& steps) {
  std::vector<Node> nodes = numbered_nodes(static_cast<int>(size.nodes));
  Tree tree;
  std::set<int> model;
  for (const TreeStep& step : steps) {
    Node& node = nodes[step.node % nodes.size()];
    if (model.insert(node.key).second) {
      tree.insert(node);
    } else {
      model.erase(node.key);
      tree.erase(node);
    }

    const int wanted = static_cast<int>(step.wanted % (nodes.size() + 1));
    const auto is_before = [wanted](const Node& other) { return other.key < wanted; };
    const auto distance = [wanted](const Node& other) { return wanted - other.key; };
    const auto next = model.lower_bound(wanted);
    RC_ASSERT(tree.size() == model.size());
    if (step.exactly) {
      RC_ASSERT(key_or_none(tree.find(distance)) == (model.contains(wanted) ? wanted : -1));
    } else {
      RC_ASSERT(key_or_none(tree.first_not(is_before)) == (next == model.end() ? -1 : *next));
    }
  }
}

TEST_CASE("a splay tree answers like an ordered set", "[property]") {
  check_with_setup<TreeSize, TreeStep>({.cases = 40, .most_steps = 2000}, follow_ordered_set);
}

TEST_CASE("a splay tree that is one long path costs a constant per node to empty") {
  std::vector<Node> nodes = numbered_nodes(1'000'000);
  Tree tree;
  keys_read = 0;
  for (Node& node : nodes) tree.insert(node);
  for (Node& node : nodes) tree.erase(node);
  CHECK(tree.size() == 0);
  CHECK(keys_read < 40 * nodes.size());
}

}  // namespace
}  // namespace ferry::test
