// Where a thread stands in one of Flang's kernels. libomp has the threads, but knows nothing of
// the teams, which may outnumber them.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

namespace ferry::flang {

struct Team {
  int number = 0;
  int league_size = 1;
  /// 0 is none.
  int thread_limit = 0;
  /// Other teams run beside it, on the other cores.
  bool has_one_core = false;
};

/// A thread's own, on its stack.
struct Place {
  /// Null in a procedure that one of Clang's kernels has called; libomp then knows the team.
  const Team* team = nullptr;
  /// Shared by the threads of a `parallel`: the one whose `ordered` regions may run.
  std::atomic<int>* turn = nullptr;
  bool is_in_loop = false;
};

/// Makes a place the thread's for a scope.
class AtPlace {
 public:
  explicit AtPlace(const Place& place) : outer_(std::exchange(current, place)) {}
  AtPlace(const AtPlace&) = delete;
  AtPlace& operator=(const AtPlace&) = delete;
  ~AtPlace() { current = outer_; }

  static Place& here() { return current; }

 private:
  static inline constinit thread_local Place current{};
  Place outer_;
};

/// OpenMP's routines of these names, for the calling thread.
int team_num();
int num_teams();
int thread_limit();

/// Some of a loop's iterations, which count from 0.
struct Iterations {
  std::uint64_t begin;
  std::uint64_t end;

  /// One of so many parts, which follow each other and differ by one iteration at most.
  [[nodiscard]] Iterations part(int number, int parts) const {
    const std::uint64_t each = (end - begin) / static_cast<std::uint64_t>(parts);
    const std::uint64_t longer = (end - begin) % static_cast<std::uint64_t>(parts);
    const auto index = static_cast<std::uint64_t>(number);
    const std::uint64_t first = begin + (index * each) + std::min(index, longer);
    return {first, first + each + (index < longer ? 1 : 0)};
  }
};

}  // namespace ferry::flang
