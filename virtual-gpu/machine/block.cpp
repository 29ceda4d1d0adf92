#include "virtual-gpu/machine/block.hpp"

#include <bit>
#include <cfenv>
#include <new>
#include <utility>

namespace virtual_gpu::machine {
namespace {

/// Kernels run on the program's own threads, which may trap on overflow or flush subnormals.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    static_cast<void>(std::fegetenv(&callers_));
    static_cast<void>(std::fesetenv(FE_DFL_ENV));
  }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() { static_cast<void>(std::fesetenv(&callers_)); }

 private:
  std::fenv_t callers_{};
};

}  // namespace

void Block::assign(std::uint64_t number, std::optional<std::uint64_t> seed) {
  number_ = number;
  has_started_ = false;
  monitor_.reset();
  random_.reset();
  if (seed) random_.emplace(*seed);
}

Block::Outcome Block::run(const Launch& launch) {
  const DefaultFloatingPoint floating_point;
  Core core(launch, number_, shared_);
  Outcome outcome;
  try {
    if (!has_started_) start(core);
    core.monitor = monitor_.get();
    if (monitor_) monitor_->begin_slice();
    run_slice(core);
  } catch (Fault& fault) {
    outcome.fault = std::move(fault);
  } catch (const std::bad_alloc&) {
    outcome.fault = {FaultKind::out_of_host_memory,
                     "kernel " + launch.kernel->function->name + ": the host's memory ran out"};
  }
  outcome.is_finished = live_ == 0 || outcome.fault;
  if (monitor_) monitor_->end_slice();
  if (outcome.is_finished) monitor_.reset();
  outcome.output = std::move(core.output);
  return outcome;
}

void Block::start(Core& core) {
  const Launch& launch = core.launch;
  const auto warps = static_cast<unsigned>((volume(launch.block) + warp_size - 1) / warp_size);
  // As on a GPU, it holds what the last block left there.
  const std::uint64_t shared_bytes =
      launch.program->static_shared_bytes() + launch.dynamic_shared_bytes;
  shared_.resize((shared_bytes + 7) / 8 * 8, std::byte{garbage_byte});
  core.shared = shared_;
  if (warps_.size() < warps) warps_.resize(warps);
  for (unsigned index = 0; index < warps; ++index) warps_[index].start(core, index);
  if (launch.monitor) monitor_ = launch.monitor->begin_block(number_);
  barriers_ = {};
  level_start_ = {};
  live_ = runnable_ = static_cast<Mask>((std::uint64_t{1} << warps) - 1);
  last_warp_ = warp_size - 1;
  has_started_ = true;
}

void Block::run_slice(Core& core) {
  constexpr std::int64_t steps_per_slice = 200'000;
  constexpr std::int64_t steps_per_turn = 4'096;
  for (std::int64_t left = steps_up_to(steps_per_slice); left > 0 && live_ != 0;) {
    if (runnable_ == 0) {
      throw warps_[first_lane(live_)].fault_at_barrier(
          core, "waits at a barrier that the other threads of its block never reach: a deadlock");
    }
    const std::int64_t allowed = core.steps_left = steps_up_to(steps_per_turn);
    run_turn(core, choose_warp());
    const std::int64_t used =
        std::exchange(core.has_put_off_store, false) ? 1 : allowed - core.steps_left;
    level_start_.ran(used);
    left -= used;
  }
}

unsigned Block::choose_warp() {
  Mask candidates = runnable_ & ~level_start_.held();
  if (random_) {
    const auto count = static_cast<unsigned>(std::popcount(candidates));
    for (auto skip = (*random_)() % count; skip > 0; --skip) candidates &= candidates - 1;
  } else if (const Mask later = candidates & (all_lanes << last_warp_ << 1U); later != 0) {
    candidates = later;
  }
  return last_warp_ = first_lane(candidates);
}

void Block::run_turn(Core& core, unsigned index) {
  Warp& warp = warps_[index];
  core.must_put_off_shared_stores = level_start_.must_put_off_stores(index);
  const Warp::Pause pause = warp.run(core);
  if (core.has_put_off_store) level_start_.put_store_off(index);
  if (pause == Warp::Pause::turn_over) return;
  level_start_.stopped(index);
  if (pause == Warp::Pause::finished) {
    live_ &= ~lane_bit(index);
    runnable_ &= ~lane_bit(index);
  } else {
    const Arrival arrival = warp.arrival(core);
    barriers_.arrive(index, arrival);
    if (monitor_) monitor_->arrive(index, arrival.barrier);
    if (arrival.waits) {
      runnable_ &= ~lane_bit(index);
    } else {
      warp.leave_barrier(core, {});
    }
  }
  barriers_.open(live_, [&](unsigned waiter, Tally tally) {
    warps_[waiter].leave_barrier(core, tally);
    runnable_ |= lane_bit(waiter);
    level_start_.left_barrier(waiter);
    if (monitor_) monitor_->leave_barrier(waiter);
  });
}

/// A seed picks short spans as often as long ones: races need the first, and speed the second.
std::int64_t Block::steps_up_to(std::int64_t most) {
  if (!random_) return most;
  const auto halvings =
      (*random_)() % static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(most)));
  return 1 + static_cast<std::int64_t>((*random_)() % static_cast<std::uint64_t>(most >> halvings));
}

}  // namespace virtual_gpu::machine
