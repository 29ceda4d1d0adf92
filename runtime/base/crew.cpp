#include "runtime/base/crew.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <thread>

namespace ferry {

Crew::Shift::Shift(Crew& crew, unsigned helpers, Job job) : job_(std::move(job)), places_(helpers) {
  if (helpers == 0 || getpid() != crew.process_) return;
  {
    const std::lock_guard lock(crew.mutex_);
    if (crew.shift_ != nullptr) return;
    crew.hire(helpers);
    crew.shift_ = this;
    crew_ = &crew;
  }
  crew.offered_.notify_all();
}

Crew::Shift::~Shift() {
  if (crew_ == nullptr) return;
  std::unique_lock lock(crew_->mutex_);
  places_ = 0;
  crew_->left_.wait(lock, [this] { return working_ == 0; });
  crew_->shift_ = nullptr;
}

Crew::Crew(Runs runs) : runs_(runs), process_(getpid()) {}

Crew::~Crew() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  offered_.notify_all();
  for (const OwnThread& thread : threads_) thread.join();
}

void Crew::hire(unsigned helpers) {
  threads_.reserve(helpers);
  try {
    while (threads_.size() < helpers) threads_.emplace_back("helper", runs_, [this] { serve(); });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    // The job only takes longer.
  }
}

void Crew::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    offered_.wait(lock, [this] {
      return closing_ || (shift_ != nullptr && shift_->came_ < shift_->places_);
    });
    if (closing_) return;
    Shift& shift = *shift_;
    const unsigned number = ++shift.came_;
    ++shift.working_;
    lock.unlock();
    shift.job_(number);
    lock.lock();
    if (--shift.working_ == 0) left_.notify_one();
  }
}

unsigned available_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0)
    return std::max(1U, std::thread::hardware_concurrency());
  return static_cast<unsigned>(CPU_COUNT(&cores));
}

}  // namespace ferry
