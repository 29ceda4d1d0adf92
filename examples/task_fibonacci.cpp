// Fibonacci numbers by tasks that never wait: each spawns two more, and respawns behind them.
// usage: task_fibonacci [N]
#include <ferry/tasks.hpp>

#include <cstdio>
#include <cstdlib>

namespace {

namespace tasks = ferry::tasks;

struct Fibonacci {
  tasks::Graph* graph;
  long n;
  tasks::Future<long> first{};
  tasks::Future<long> second{};

  tasks::Step<long> operator()() {
    if (n < 2) return n;
    if (first.valid()) return first.get() + second.get();
    first = graph->spawn(Fibonacci{graph, n - 1});
    second = graph->spawn(Fibonacci{graph, n - 2});
    return tasks::respawn(graph->when_all({first, second}));
  }
};

long by_a_loop(long n) {
  long current = 0;
  for (long next = 1; n > 0; --n) current = std::exchange(next, current + next);
  return current;
}

}  // namespace

int main(int argc, char** argv) {
  char* end = nullptr;
  const long n = argc > 1 ? std::strtol(argv[1], &end, 10) : 24;
  if (n < 0 || n > 50 || (argc > 1 && (end == argv[1] || *end != '\0'))) {
    std::fputs("usage: task_fibonacci [N], with N from 0 to 50\n", stderr);
    return 2;
  }
  tasks::Graph graph;
  const long result = graph.spawn(Fibonacci{&graph, n}).get();
  const bool ok = result == by_a_loop(n);
  std::printf("fibonacci(%ld) = %ld, with at most %lu tasks at once: %s\n", n, result,
              graph.counts().peak_tasks, ok ? "ok" : "WRONG");
  return ok ? 0 : 1;
}
