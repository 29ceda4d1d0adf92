// The order of the mutexes that a thread can hold together. Builds with assertions check it at each
// lock; in others an OrderedMutex is the plain one.
#pragma once

#include <array>
#include <cassert>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <type_traits>
#include <utility>

namespace ferry {

/// A thread takes a mutex only while it holds none of that rank or a later one.
enum class LockRank : std::uint8_t { graph, copies, program_set, kernel_turns, device };

/// The calling thread's checked mutexes.
class HeldLocks {
 public:
  static bool has(LockRank rank) { return count(rank) > 0; }
  static bool has_any_after(LockRank rank) {
    for (auto later = static_cast<std::size_t>(rank) + 1; later < counts.size(); ++later) {
      if (counts[later] > 0) return true;
    }
    return false;
  }
  static void add(LockRank rank) { ++count(rank); }
  static void remove(LockRank rank) { --count(rank); }

 private:
  static unsigned& count(LockRank rank) { return counts[static_cast<std::size_t>(rank)]; }

  static inline constinit thread_local std::array<unsigned,
                                                  static_cast<std::size_t>(LockRank::device) + 1>
      counts{};
};

template <LockRank rank, class Plain>
class CheckedMutex {
 public:
  static bool is_in_order() {
    return !HeldLocks::has_any_after(rank) &&
           (std::is_same_v<Plain, std::recursive_mutex> || !HeldLocks::has(rank));
  }

  void lock() {
    assert(is_in_order());
    plain_.lock();
    HeldLocks::add(rank);
  }
  /// It cannot deadlock, so any order will do.
  bool try_lock() {
    if (!plain_.try_lock()) return false;
    HeldLocks::add(rank);
    return true;
  }
  void unlock() {
    HeldLocks::remove(rank);
    plain_.unlock();
  }

 private:
  Plain plain_;
};

#ifdef NDEBUG
template <LockRank, class Plain = std::mutex>
using OrderedMutex = Plain;
using Condition = std::condition_variable;
#else
template <LockRank rank, class Plain = std::mutex>
using OrderedMutex = CheckedMutex<rank, Plain>;
using Condition = std::condition_variable_any;
#endif

/// Releases a lock for a scope, in which nobody may use it.
template <class Held>
class Unlocked {
 public:
  explicit Unlocked(Held& lock) : mutex_(*lock.mutex()) { mutex_.unlock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { mutex_.lock(); }

 private:
  Held::mutex_type& mutex_;
};

/// Calls `work` with the lock released.
template <class Held, class Work>
decltype(auto) without(Held& lock, Work&& work) {
  const Unlocked unlocked(lock);
  return std::forward<Work>(work)();
}

}  // namespace ferry
