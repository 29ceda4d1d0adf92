#include "runtime/frontends/gcc/host/host_teams.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <optional>
#include <utility>

#include "runtime/base/crew.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/gcc/host/thread_state.hpp"
#include "runtime/frontends/gcc/tasks/host_tasks.hpp"
#include "runtime/frontends/openmp/context.hpp"
#include "runtime/frontends/openmp/host_runtime.hpp"
#include "runtime/frontends/openmp/workers.hpp"
#include "runtime/source/fatal.hpp"

namespace ferry::gcc {
namespace {

/// The first call makes the thread team 0 of `least`, and each later one the next team, if there is
/// one. A limit of 0 keeps the present one.
bool libgomp_teams(unsigned least, unsigned most, unsigned thread_limit, bool first) {
  static auto* const teams = omp::host_function<decltype(libgomp_teams)>("GOMP_teams4");
  return teams(least, most, thread_limit, first);
}

/// What a region's own code reads, and what omp_set_num_teams and its kin change.
LeagueBounds own_bounds() {
  static auto* const teams = omp::host_function<int()>("omp_get_max_teams");
  static auto* const threads = omp::host_function<int()>("omp_get_teams_thread_limit");
  return {static_cast<std::uint32_t>(std::max(teams(), 0)),
          static_cast<std::uint32_t>(std::max(threads(), 0))};
}

/// Fits the context of a FerryHostCall.
struct Request {
  std::uint32_t thread_limit;
  std::uint16_t device_number;
  std::uint16_t starts_threads;
};

/// One run of a region. Each thread that takes part calls the whole function, as a GPU's blocks do,
/// and takes teams until none is left.
class League {
 public:
  League(void (*kernel)(void*), void* kernel_data, Request request)
      : kernel_(kernel), kernel_data_(kernel_data), request_(request) {}

  /// libgomp keeps limits in the current task, so the region gets one whose settings end with it.
  void take_part() {
    League* self = this;
    const auto body = [](void* data) { (*static_cast<League**>(data))->run_member(); };
    fatal_on_error("omp target", [&] {
      run_as_task(body, static_cast<void*>(&self), sizeof(void*), false, nullptr);
    });
  }

  /// In place of libgomp's function, for a thread that may be in no league.
  static bool next_team(unsigned least, unsigned most, unsigned thread_limit, bool first) {
    if (member == nullptr) return libgomp_teams(least, most, thread_limit, first);
    League& league = member->league;
    if (thread_limit == 0) thread_limit = league.thread_bound();
    if (first && !league.started_) league.start(least, most, thread_limit);
    if (league.side_by_side_ == 1) return libgomp_teams(least, most, thread_limit, first);

    if (first) {
      set_thread_count(league.team_threads_);
      libgomp_teams(league.teams_, league.teams_, thread_limit, true);
    }
    const std::uint64_t team = league.next_team_++;
    if (team >= league.teams_) return false;
    for (; member->team < team; ++member->team)
      libgomp_teams(league.teams_, league.teams_, thread_limit, false);
    return true;
  }

 private:
  struct Member {
    League& league;
    unsigned team = 0;
  };
  static inline constinit thread_local Member* member = nullptr;

  void run_member() {
    Member own{*this};
    Member* outer = std::exchange(member, &own);
    std::optional<FreshThread> fresh;
    if (!has_libomp_too()) fresh.emplace();
    libgomp_teams(1, 1, request_.thread_limit, true);
    static auto* const parallel = omp::host_function<omp::Parallel>("GOMP_parallel");
    if (request_.starts_threads != 0 && fresh) omp::prepare_workers(parallel);
    omp::run_region(kernel_, kernel_data_, request_.device_number);
    libgomp_teams(1, 1, 0, true);
    member = outer;
  }

  /// For a `teams` construct without a limit of its own; 0 is none.
  [[nodiscard]] unsigned thread_bound() const {
    const unsigned bound = own_bounds().threads;
    return bound == 0 ? 0 : LeagueBounds::apply(request_.thread_limit, bound);
  }

  /// Helpers come only now, so a region without a `teams` construct never runs twice.
  void start(unsigned least, unsigned most, unsigned thread_limit) {
    started_ = true;
    if (has_libomp_too()) return;
    const unsigned cores = initial_thread_count();
    const unsigned wanted_threads = thread_limit == 0 ? cores : std::min(thread_limit, cores);
    const unsigned room = request_.starts_threads != 0 ? cores / wanted_threads : cores;
    const LeagueBounds bounds = platform().settings().league_bounds_of(request_.device_number);
    teams_ = least == 0
                 ? LeagueBounds::apply(bounds.teams, LeagueBounds::apply(own_bounds().teams, room))
                 : std::clamp(room, least, std::max(least, most));
    side_by_side_ = std::min(teams_, room);
    team_threads_ = cores / side_by_side_;
    static Crew& crew = *new Crew(Runs::teams);
    if (side_by_side_ > 1)
      helpers_.emplace(crew, side_by_side_ - 1, [this](unsigned) { take_part(); });
  }

  void (*kernel_)(void*);
  void* kernel_data_;
  Request request_;
  // Set before any helper comes.
  bool started_ = false;
  unsigned teams_ = 0;
  unsigned side_by_side_ = 1;
  unsigned team_threads_ = 1;
  std::atomic<std::uint64_t> next_team_{0};
  /// Last, so that the helpers have left before the rest goes.
  std::optional<Crew::Shift> helpers_;
};

void run_league(void (*kernel)(void*), void* kernel_data, std::uint64_t context) {
  League(kernel, kernel_data, std::bit_cast<Request>(context)).take_part();
}

}  // namespace

FerryHostCall openmp_host_call(void (*function)(void*), int device_number,
                               std::uint32_t thread_limit, bool starts_threads, QueueChoice queue) {
  const Request request{thread_limit, static_cast<std::uint16_t>(device_number), starts_threads};
  return {.function = reinterpret_cast<void (*)()>(function),
          .wrapper = run_league,
          .context = std::bit_cast<std::uint64_t>(request),
          .own_thread = queue.blocks() && can_pass_for_fresh_thread() ? 0U : 1U};
}

}  // namespace ferry::gcc

extern "C" bool GOMP_teams4(unsigned least, unsigned most, unsigned thread_limit,
                            bool first) noexcept {
  return ferry::fatal_on_error(
      "omp teams", [&] { return ferry::gcc::League::next_team(least, most, thread_limit, first); });
}
