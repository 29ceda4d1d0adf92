#include "runtime/base/crew.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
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

Crew::Crew() : process_(getpid()) {}

Crew::~Crew() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  offered_.notify_all();
  for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
}

/// If the system refuses a thread, the job only takes longer.
void Crew::hire(unsigned helpers) {
  if (threads_.size() >= helpers) return;
  threads_.reserve(helpers);
  // Jobs may be the program's code, and the default is only 2 MiB under `ulimit -s unlimited`.
  constexpr std::size_t least_stack_bytes = std::size_t{64} << 20U;
  pthread_attr_t attributes;
  std::size_t stack_bytes = 0;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &stack_bytes);
  pthread_attr_setstacksize(&attributes, std::max(stack_bytes, least_stack_bytes));
  const auto start = [](void* self) -> void* {
    static_cast<Crew*>(self)->serve();
    return nullptr;
  };
  for (pthread_t thread{};
       threads_.size() < helpers && pthread_create(&thread, &attributes, start, this) == 0;) {
    threads_.push_back(thread);
  }
  pthread_attr_destroy(&attributes);
}

void Crew::serve() {
  pthread_setname_np(pthread_self(), "ferry-helper");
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
