#include "mapping/splay_tree.hpp"

#include <catch2/catch.hpp>
#include <iterator>
#include <set>
#include <vector>

#include "testsuite/unit/random.hpp"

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

TEST_CASE("a splay tree answers like an ordered set", "[property]") {
  const int seed = GENERATE(range(1, 21));
  CAPTURE(seed);
  Random random(seed);
  std::vector<Node> nodes = numbered_nodes(seed * seed);
  Tree tree;
  std::set<int> model;

  for (int step = 0; step < 2000; ++step) {
    Node& node = nodes[random.below(nodes.size())];
    if (model.insert(node.key).second) {
      tree.insert(node);
    } else {
      model.erase(node.key);
      tree.erase(node);
    }

    const int wanted = static_cast<int>(random.below(nodes.size() + 1));
    const auto is_before = [wanted](const Node& other) { return other.key < wanted; };
    const auto next = model.lower_bound(wanted);
    REQUIRE(tree.size() == model.size());
    if (random.below(2) == 0) {
      REQUIRE(key_or_none(tree.find([wanted](const Node& other) { return wanted - other.key; })) ==
              (model.contains(wanted) ? wanted : -1));
    } else {
      REQUIRE(key_or_none(tree.first_not(is_before)) == (next == model.end() ? -1 : *next));
    }
  }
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
