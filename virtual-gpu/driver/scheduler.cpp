#include "virtual-gpu/driver/scheduler.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdio>
#include <thread>
#include <utility>

#include "runtime/base/on_exit.hpp"
#include "threads/own_thread.hpp"

namespace virtual_gpu::driver {
namespace {

thread_local bool in_callback = false;

unsigned usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return std::thread::hardware_concurrency();
  return static_cast<unsigned>(CPU_COUNT(&cores));
}

CUresult code_of(machine::FaultKind kind) {
  using machine::FaultKind;
  switch (kind) {
    case FaultKind::illegal_address:
      return CUDA_ERROR_ILLEGAL_ADDRESS;
    case FaultKind::misaligned_address:
      return CUDA_ERROR_MISALIGNED_ADDRESS;
    case FaultKind::stack_overflow:
      return CUDA_ERROR_HARDWARE_STACK_ERROR;
    case FaultKind::invalid_function:
      return CUDA_ERROR_INVALID_PC;
    case FaultKind::unknown_instruction:
      return CUDA_ERROR_ILLEGAL_INSTRUCTION;
    case FaultKind::assertion:
      return CUDA_ERROR_ASSERT;
    default:
      return CUDA_ERROR_LAUNCH_FAILED;
  }
}

const Mark* first_unreached(const Work& work) {
  const auto found = std::ranges::find_if_not(work.after, &Mark::is_reached);
  return found == work.after.end() ? nullptr : &*found;
}

bool may_start(const Line& line) {
  return !line.is_busy && first_unreached(line.queue.front()) == nullptr;
}

void set_fault(Line& line, Failure failure) {
  if (!*line.fault) *line.fault = std::move(failure);
}

}  // namespace

Scheduler::Scheduler(std::mutex& mutex, std::optional<std::uint64_t> seed)
    : mutex_(mutex), cores_(seed ? 1 : usable_cores()) {
  if (seed) random_.emplace(*seed);
}

bool Scheduler::is_in_callback() { return in_callback; }

std::unique_ptr<machine::Grid> Scheduler::make_grid(machine::Launch launch) {
  return std::make_unique<machine::Grid>(std::move(launch), cores_,
                                         random_ ? std::optional((*random_)()) : std::nullopt);
}

Mark Scheduler::enqueue(Line& line, Work work) {
  if (background_threads_ == 0) {
    start_thread(&Scheduler::work_in_background);
    ++background_threads_;
  }
  if (work.callback) {
    if (!has_callback_thread_) start_thread(&Scheduler::deliver_callbacks);
    has_callback_thread_ = true;
    ++pending_callbacks_;
    progress_.notify_all();
    more_work_.notify_all();
  }
  work.queued_at = Clock::now();
  if (line.queue.empty()) lines_.push_back(line.shared_from_this());
  line.queue.push_back(std::move(work));
  if (line.queue.front().is_marker() && may_start(line)) {
    finish_first(line);
    return line.end();
  }
  ++enqueued_;
  if (!is_watched_) more_work_.notify_one();
  return line.end();
}

void Scheduler::wait(Lock& lock, const Mark& mark) {
  ++waiters_;
  const ferry::OnExit leave([&] { --waiters_; });
  while (!mark.is_reached()) {
    if (is_stopped_) throw Failure{CUDA_ERROR_DEINITIALIZED};
    if (const std::shared_ptr<Line> line = line_for(mark)) {
      run(lock, *line);
    } else {
      progress_.wait(lock);
    }
  }
}

void Scheduler::nudge(Lock& lock, const Mark& mark) {
  if (mark.is_reached()) return;
  if (const std::shared_ptr<Line> line = line_for(mark)) run(lock, *line);
}

void Scheduler::stop() {
  is_stopped_ = true;
  progress_.notify_all();
  more_work_.notify_all();
}

std::shared_ptr<Line> Scheduler::line_for(const Mark& mark) {
  const Mark* needed = &mark;
  while (const Mark* earlier = first_unreached(needed->line->queue.front())) needed = earlier;
  if (needed->line->queue.front().kernel) return choose_line([](const Line&) { return true; });
  return can_run(*needed->line) ? needed->line : nullptr;
}

template <class Test>
std::shared_ptr<Line> Scheduler::choose_line(Test is_eligible) {
  const auto fits = [&](const auto& line) { return can_run(*line) && is_eligible(*line); };
  const auto count = static_cast<std::uint64_t>(std::ranges::count_if(lines_, fits));
  if (count == 0) return nullptr;
  std::uint64_t skip = (random_ && count > 1 ? (*random_)() : turn_++) % count;
  return *std::ranges::find_if(lines_, [&](const auto& line) { return fits(line) && skip-- == 0; });
}

bool Scheduler::can_run(const Line& line) const {
  const Work& work = line.queue.front();
  if ((random_ && running_ > 0) || work.callback || !may_start(line)) return false;
  return !work.kernel || work.kernel->has_work();
}

void Scheduler::run(Lock& lock, Line& line) {
  Work& work = line.queue.front();
  if (work.kernel) return run_kernel(lock, line);
  if (!*line.fault) {
    line.is_busy = true;
    ++running_;
    lock.unlock();
    std::optional<Failure> failure;
    try {
      work.action();
    } catch (Failure& thrown) {
      failure = std::move(thrown);
    }
    lock.lock();
    --running_;
    if (failure) set_fault(line, std::move(*failure));
  }
  finish_first(line);
}

void Scheduler::run_kernel(Lock& lock, Line& line) {
  machine::Grid& grid = *line.queue.front().kernel;
  if (!*line.fault) {
    std::unique_ptr<machine::Block> block = grid.take(spare_blocks_);
    ++running_;
    lock.unlock();
    machine::Block::Outcome outcome = block->run(grid.launch());
    if (!outcome.output.empty()) {
      static_cast<void>(std::fwrite(outcome.output.data(), 1, outcome.output.size(), stdout));
      static_cast<void>(std::fflush(stdout));
    }
    lock.lock();
    --running_;
    grid.give_back(std::move(block), outcome.is_finished, spare_blocks_);
    if (outcome.fault) set_fault(line, {code_of(outcome.fault->kind), outcome.fault->message});
  }
  if (*line.fault) grid.cancel();
  if (grid.is_finished()) return finish_first(line);
  progress_.notify_all();
}

void Scheduler::finish_first(Line& line) {
  const auto is_at_free_marker = [](const auto& other) {
    return other->queue.front().is_marker() && may_start(*other);
  };
  for (std::shared_ptr<Line> next = line.shared_from_this(); next;) {
    if (const auto& time = next->queue.front().done_at) *time = Clock::now();
    next->queue.pop_front();
    ++next->done;
    next->is_busy = false;
    if (next->queue.empty()) std::erase(lines_, next);
    const auto found = std::ranges::find_if(lines_, is_at_free_marker);
    next = found == lines_.end() ? nullptr : *found;
  }
  progress_.notify_all();
}

/// A stream's callback is the program's code.
void Scheduler::start_thread(void (Scheduler::*body)()) {
  const bool calls_back = body == &Scheduler::deliver_callbacks;
  ferry::OwnThread("gpu", calls_back ? ferry::Runs::programs_code : ferry::Runs::ferrys_code,
                   [this, body] { (this->*body)(); })
      .detach();
}

/// Under a seed it is long, so that a program that does wait gets the same schedule each time.
Clock::duration Scheduler::patience() const {
  using std::chrono::microseconds;
  if (random_) return microseconds(pending_callbacks_ > 0 ? 2'000 : 200'000);
  return microseconds(pending_callbacks_ > 0 ? 50 : 1'000);
}

void Scheduler::work_in_background() {
  Lock lock(mutex_);
  std::uint64_t seen = 0;
  while (!is_stopped_) {
    const Clock::time_point overdue = Clock::now() - patience();
    const auto is_overdue = [&](const Line& line) {
      return line.queue.front().queued_at <= overdue && (!random_ || waiters_ == 0);
    };
    if (const std::shared_ptr<Line> line = choose_line(is_overdue)) {
      // One core is left for the thread that waits, or for the program.
      if (idle_threads_ == 0 && background_threads_ + 1 < cores_) {
        start_thread(&Scheduler::work_in_background);
        ++background_threads_;
      }
      if (!is_watched_ || line->queue.front().kernel) more_work_.notify_one();
      run(lock, *line);
      continue;
    }
    ++idle_threads_;
    if (is_watched_ || (lines_.empty() && std::exchange(seen, enqueued_) == enqueued_)) {
      more_work_.wait(lock);
    } else {
      is_watched_ = true;
      more_work_.wait_for(
          lock, std::max<Clock::duration>(patience() / 2, std::chrono::microseconds(200)));
      is_watched_ = false;
    }
    --idle_threads_;
  }
}

void Scheduler::deliver_callbacks() {
  in_callback = true;
  Lock lock(mutex_);
  while (!is_stopped_) {
    const auto found = std::ranges::find_if(
        lines_, [](const auto& line) { return line->queue.front().callback && may_start(*line); });
    if (found == lines_.end()) {
      progress_.wait(lock);
      continue;
    }
    const std::shared_ptr<Line> line = (*found)->shared_from_this();
    const std::optional<Failure>& fault = *line->fault;
    const CUresult status = fault ? remember(*fault) : CUDA_SUCCESS;
    const auto& callback = line->queue.front().callback;
    line->is_busy = true;
    lock.unlock();
    callback(status);
    lock.lock();
    --pending_callbacks_;
    finish_first(*line);
    more_work_.notify_one();
  }
}

}  // namespace virtual_gpu::driver
