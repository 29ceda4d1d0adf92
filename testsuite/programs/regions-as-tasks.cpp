// Compute regions as the bodies of tasks, on whichever device the graph gives each.
#include <ferry/tasks.hpp>

#include "check.h"

namespace tasks = ferry::tasks;

// NOLINTNEXTLINE(bugprone-exception-escape): one that escapes fails the test, as it should.
int main() {
  constexpr int n = 1000;
  std::vector<std::vector<int>> rows(6, std::vector(n, 1));
  tasks::Graph graph;
  for (int step = 0; step < 5; step++) {
    for (int row = 1; row < 6; row++) {
      int *own = rows[row].data(), *above = rows[row - 1].data();
      const tasks::Options options{.uses = {tasks::updates(own, n), tasks::reads(above, n)},
                                   .device = row % 3 - 1};
#ifdef _OPENACC
      graph.spawn_openacc(options, [=](const tasks::DeviceCall& call) {
        int *to = own, *from = above;
#pragma acc parallel loop present(to[0 : n], from[0 : n]) async(call.queue())
        for (int i = 0; i < n; i++) to[i] += from[i];
      });
#else
      graph.spawn_openmp(options, [=](const tasks::DeviceCall&) {
        int *to = own, *from = above;
#pragma omp target teams distribute map(alloc : to[0 : n], from[0 : n])
        for (int i = 0; i < n; i++) to[i] += from[i];
      });
#endif
    }
  }
  CHECK(graph.wait() == 0);
  // A diagonal of Pascal's triangle.
  CHECK(rows[1] == std::vector(n, 6) && rows[5] == std::vector(n, 252));
}
