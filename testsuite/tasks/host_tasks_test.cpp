#include <catch2/catch.hpp>
#include <ferry/tasks.hpp>
#include <latch>
#include <numeric>

namespace ferry::test {
namespace {

using Catch::Contains;
using tasks::Future;
using tasks::Graph;
using tasks::Priority;

TEST_CASE("a future has its task's result, whatever its size, and outlives the graph") {
  Future<std::string> text;
  Future<std::unique_ptr<int>> owned;
  {
    Graph graph;
    text =
        graph.spawn([large = std::array<char, 1000>{'x'}] { return std::string(100, large[0]); });
    owned = graph.spawn({.after = {text}}, [text] {
      return std::make_unique<int>(static_cast<int>(text.get().size()));
    });
  }
  CHECK(text.get() == std::string(100, 'x'));
  CHECK(*owned.get() == 100);
}

TEST_CASE("higher priorities go first, and lower ones do not starve") {
  Graph graph({.host_threads = 1});
  std::latch gate(1);
  const Future<> first = graph.spawn([&] { gate.wait(); });
  std::string order;
  for (const auto& [priority, letter] :
       {std::pair{Priority::low, 'l'}, {Priority::regular, 'r'}, {Priority::high, 'h'}}) {
    graph.spawn({.priority = priority, .after = {first}},
                [&order, mark = letter] { order += mark; });
  }
  gate.count_down();
  graph.wait();
  CHECK(order == "hrl");

  std::atomic<bool> has_run{false};
  graph.spawn({.priority = Priority::high},
              [&]() -> tasks::Step<> { return has_run ? tasks::Step<>() : tasks::respawn(); });
  graph.spawn({.priority = Priority::low}, [&] { has_run = true; });
  CHECK(graph.wait() == 0);
}

TEST_CASE("an exception fails the task and its dependants, and nothing else") {
  Graph graph;
  int written = 0;
  int only_read = 0;
  const auto failing =
      graph.spawn({.uses = {tasks::updates(&written, 1), tasks::reads(&only_read, 1)}},
                  []() -> int { throw std::out_of_range("too far"); });
  const auto by_future = graph.when_all({failing});
  CHECK_THROWS_AS(by_future.get(), std::out_of_range);
  const auto by_data = graph.spawn({.uses = {tasks::reads(&written, 1)}}, [] { return 1; });
  const auto overwriting = graph.spawn(
      {.uses = {tasks::writes(&written, 1), tasks::updates(&only_read, 1)}}, [] { return 2; });
  CHECK_THROWS_WITH(by_data.get(), "too far");
  CHECK(overwriting.get() == 2);
  CHECK(graph.wait() == 3);
}

TEST_CASE("a team's members run at once, and one that throws leaves the others free") {
  Graph graph;
  std::array<unsigned, 5> ranks{};
  CHECK(graph
            .spawn_team({}, 5,
                        [&](const tasks::TeamMember& member) {
                          ranks.at(member.rank()) = member.rank();
                          member.barrier();
                          return std::accumulate(ranks.begin(), ranks.end(), 0U);
                        })
            .get() == 10);
  CHECK_THROWS_WITH(graph
                        .spawn_team({}, 3,
                                    [](const tasks::TeamMember& member) {
                                      if (member.rank() == 1) throw std::runtime_error("one");
                                      member.barrier();
                                    })
                        .get(),
                    "one");
}

struct WaitingFibonacci {
  Graph* graph;
  int n;
  int operator()() const {  // NOLINT(misc-no-recursion)
    if (n < 2) return n;
    const Future<int> first = graph->spawn(WaitingFibonacci{graph, n - 1});
    const Future<int> second = graph->spawn(WaitingFibonacci{graph, n - 2});
    return first.get() + second.get();
  }
};

TEST_CASE("waiting inside a task does not deadlock, even with one thread") {
  Graph graph({.host_threads = 1});
  CHECK(graph.spawn(WaitingFibonacci{&graph, 15}).get() == 610);
  CHECK(graph
            .spawn([&] {
              const Future<> earlier = graph.spawn([] {});
              return graph.spawn({.after = {earlier}}, [] { return 3; }).get();
            })
            .get() == 3);
  CHECK(
      graph
          .spawn_team({}, 2,
                      [&](const tasks::TeamMember&) { return graph.spawn([] { return 4; }).get(); })
          .get() == 4);
}

TEST_CASE("a wait that could never end is an error") {
  Graph graph;
  int word = 0;
  const tasks::Options options{.name = "writer", .uses = {tasks::updates(&word, 1)}};
  CHECK_THROWS_WITH(graph.spawn(options, [&] { graph.spawn(options, [] {}).get(); }).get(),
                    Contains("would never end"));
  graph.wait();
  CHECK_THROWS_WITH(
      graph
          .spawn(options,
                 [&]() -> tasks::Step<> { return tasks::respawn(graph.spawn(options, [] {})); })
          .get(),
      Contains("which waits for it"));
  CHECK_THROWS_WITH(graph.spawn([&] { graph.wait(); }).get(), Contains("which it is part of"));
}

TEST_CASE("a full pool holds the spawner back, and is an error if it cannot empty") {
  Graph graph({.capacity = 8});
  long sum = 0;
  for (int index = 0; index < 1000; ++index)
    graph.spawn({.uses = {tasks::updates(&sum, 1)}}, [&] { ++sum; });
  graph.wait();
  CHECK(sum == 1000);
  CHECK(graph.counts().tasks == 0);
  CHECK(graph.counts().peak_tasks <= 8);

  std::vector<Future<>> held(8);
  for (Future<>& future : held) future = graph.spawn([] {});
  CHECK_THROWS_WITH(graph.spawn([] {}), Contains("pool of 8 tasks is full"));
  held.pop_back();
  CHECK(graph.spawn([] { return 1; }).get() == 1);
}

TEST_CASE("partly overlapping ranges are refused by name, and change nothing") {
  Graph graph;
  std::array<int, 8> data{};
  graph.spawn({.name = "left", .uses = {tasks::updates(data.data(), 4)}}, [] {});
  CHECK_THROWS_WITH(graph.spawn({.name = "middle",
                                 .uses = {tasks::reads(&data[7], 1), tasks::reads(&data[2], 4)}},
                                [] {}),
                    Contains("'middle' from") && Contains("partly overlaps") &&
                        Contains("'left' from") && Contains("host_tasks_test.cpp:"));
  graph.spawn({.uses = {tasks::updates(&data[4], 4)}}, [] {});
  graph.wait();
  graph.spawn({.uses = {tasks::updates(data)}}, [] {});
  CHECK(graph.wait() == 0);
}

TEST_CASE("the graph can be written for Graphviz, and names stay text") {
  Graph graph({.keeps_history = true});
  const Future<> first = graph.spawn({.name = "a \"quoted\"\nname"}, [] {});
  graph.when_all({first}).get();
  CHECK_THAT(graph.graphviz(), Contains(R"(label="a \"quoted\"\\)") && Contains(" -> t"));
  CHECK_THROWS_WITH(Graph().graphviz(), Contains("keeps_history"));
}

}  // namespace
}  // namespace ferry::test
