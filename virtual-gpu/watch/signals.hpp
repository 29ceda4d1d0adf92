// What a launch's threads have told one another through atomics and locks.
//
// A vector clock for each address would cost as much as there are threads at each atomic. Here an
// address is one of 64 channels, and a thread knows only which channels it has heard and until
// when. That can take an order for granted that is not there, but never misses one.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "virtual-gpu/machine/lanes.hpp"

namespace virtual_gpu::watch {

using machine::Mask;

/// A warp's own. It goes on when an order may set the warp's accesses apart.
using Time = std::uint32_t;
using Channels = std::uint64_t;
/// Locks beyond the first 16 share bits.
using Locks = std::uint16_t;

/// A prime, so that no common stride keeps to one channel.
constexpr Channels channel_of(std::uint64_t address) { return Channels{1} << (address / 4 % 61); }

/// All that was released on these channels, up to that count of releases.
struct Heard {
  Channels channels = 0;
  std::uint64_t horizon = 0;

  void join(const Heard& other) {
    channels |= other.channels;
    horizon = std::max(horizon, other.horizon);
  }
};

/// Guarded by its mutex, which is also held while an atomic is carried out.
class Signals {
 public:
  /// What the lanes did before that time of their warp's.
  struct Release {
    Channels channels;
    Mask lanes;
    Time until;
  };
  /// Whoever gets a lock next is a matter of luck, so taking one hears nothing of its last holder.
  enum class Reach : std::uint8_t { readers, lockers_too };

  std::mutex mutex;

  /// Starts a release by a thread that has heard `relayed`. `publish` then says what it covers.
  void announce(Channels channels, Channels relayed, Reach reach);
  void publish(std::uint32_t block, unsigned warp, const Release& release);
  [[nodiscard]] Heard listen(Channels channels, Reach reach) const;
  [[nodiscard]] bool covers(const Heard& heard, std::uint32_t block, unsigned warp, unsigned lane,
                            Time time) const;

  Locks lock_at(std::uint64_t address);

 private:
  struct Channel {
    /// By Reach.
    std::array<std::uint64_t, 2> latest{};
    Channels relayed = 0;
  };
  struct Entry {
    Release release;
    std::uint64_t count;
  };

  std::uint64_t count_ = 0;
  std::array<Channel, 64> channels_{};
  /// By block and warp.
  std::unordered_map<std::uint64_t, std::vector<Entry>> logs_;
  std::vector<std::uint64_t> first_locks_;
};

}  // namespace virtual_gpu::watch
