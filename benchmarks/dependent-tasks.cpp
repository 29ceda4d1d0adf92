// A chain of empty tasks that each update one word. Prints the microseconds for each.
#include <ferry/tasks.hpp>

#include <cstdio>

#include "clock.h"

namespace tasks = ferry::tasks;

int main() {
  for (const bool on_device : {false, true}) {
    for (const long count : {100'000, 1'000'000}) {
      tasks::Graph graph;
      long word = 0;
      const double start = now();
      for (long index = 0; index < count; ++index) {
        const tasks::Options options{.uses = {tasks::updates(&word, 1)}};
        if (on_device) {
          graph.spawn_on_device(options,
                                [](const tasks::DeviceCall& call) { ++*call.pointer<long>(0); });
        } else {
          graph.spawn(options, [&word] { ++word; });
        }
      }
      graph.wait();
      std::printf("%s_%ld %.3f %s\n", on_device ? "device" : "host", count,
                  1e6 * (now() - start) / static_cast<double>(count),
                  word == count ? "ok" : "WRONG");
    }
  }
}
