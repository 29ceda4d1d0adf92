#include "virtual-gpu/watch/synchronizer.hpp"

#include <algorithm>

namespace virtual_gpu::watch {
namespace {

using Reach = Signals::Reach;

Channels channels_of(const Operation& operation, Mask threads) {
  Channels channels = 0;
  // A byte's reader may name another half of the word than its writer.
  const unsigned last_byte = operation.probe.is_partial ? operation.bytes() - 1 : 0;
  machine::for_each_bit(threads, [&](unsigned lane) {
    channels |=
        channel_of(operation.addresses[lane]) | channel_of(operation.addresses[lane] + last_byte);
  });
  return channels;
}

/// The threads that try to replace a zero, as all spin locks do.
Mask attempts_in(const Operation& operation, Mask threads) {
  if (!operation.probe.may_lock) return 0;
  const bool exchanges = operation.instruction.as<ptx::Atomic>() == ptx::Atomic::exchange;
  return machine::lanes_where(threads, [&](auto index) {
    const auto lane = static_cast<unsigned>(index);
    if (exchanges) return operation.operand(2, lane) == 1;
    return operation.operand(2, lane) == 0 && operation.operand(3, lane) != 0;
  });
}

}  // namespace

Locks Synchronizer::locks_of(unsigned warp, unsigned lane) const {
  Locks locks = 0;
  for (const Held& held : warps_[warp].held) {
    if (machine::has_lane(held.lanes, lane)) locks |= held.lock;
  }
  return locks;
}

Mask Synchronizer::unlockers(const Operation& operation) const {
  Mask threads = 0;
  for (const Held& held : warps_[operation.warp].held) {
    machine::for_each_bit(held.lanes & operation.threads, [&](unsigned lane) {
      if (operation.addresses[lane] == held.address) threads |= machine::lane_bit(lane);
    });
  }
  return threads;
}

void Synchronizer::hear_overheard(unsigned warp) {
  clocks_.hear(warp, warps_[warp].overheard);
  warps_[warp].refused = 0;
  warps_[warp].overheard = {};
}

void Synchronizer::arrive(unsigned warp, Clock& barrier) {
  settle(warp, machine::all_lanes);
  for (Held& held : warps_[warp].held) held.is_signal = true;
  clocks_.release(warp, barrier);
}

void Synchronizer::carry_out(const Operation& operation, Mask threads) {
  const unsigned warp = operation.warp;
  const Mask attempts = attempts_in(operation, threads);
  const Mask unlocks = operation.writes() ? unlockers(operation) & threads & ~attempts : 0;
  const Mask others = threads & ~attempts & ~unlocks;
  warps_[warp].refused &= ~operation.lanes_of(attempts);
  if (warps_[warp].refused == 0) warps_[warp].overheard = {};
  settle(warp, operation.lanes_of(others));

  const Channels channels = channels_of(operation, others);
  const std::lock_guard lock(signals_.mutex);
  if (unlocks != 0) unlock(operation, unlocks);
  if (attempts != 0 && operation.probe.releases) {
    clocks_.signal(warp, operation.lanes_of(attempts), channels_of(operation, attempts),
                   Reach::readers);
  }
  if (others != 0 && operation.probe.releases)
    clocks_.signal(warp, operation.lanes_of(others), channels, Reach::lockers_too);
  memory_.carry_out(operation);
  if (attempts != 0) conclude_attempts(operation, attempts);
  if (operation.probe.acquires) clocks_.hear(warp, signals_.listen(channels, Reach::readers));
}

void Synchronizer::unlock(const Operation& operation, Mask threads) {
  std::erase_if(warps_[operation.warp].held, [&](const Held& held) {
    const Mask holders = held.lanes & threads;
    if (holders == 0 || operation.addresses[machine::first_lane(holders)] != held.address)
      return false;
    clocks_.signal(operation.warp, held.lanes, channel_of(held.address),
                   held.is_signal ? Reach::lockers_too : Reach::readers);
    return true;
  });
}

void Synchronizer::conclude_attempts(const Operation& operation, Mask threads) {
  // A flag that is set once looks like a lock that is never given back.
  constexpr std::size_t most_held = 128;
  WarpLocks& own = warps_[operation.warp];
  machine::for_each_bit(threads, [&](unsigned lane) {
    const std::uint64_t address = operation.addresses[lane];
    const Mask lanes = operation.lanes_of(machine::lane_bit(lane));
    if (operation.operand(0, lane) == 0) {
      if (own.held.size() == most_held) own.held.erase(own.held.begin());
      own.held.push_back({address, lanes, signals_.lock_at(address)});
      clocks_.hear(operation.warp, signals_.listen(channel_of(address), Reach::lockers_too));
    } else if (operation.probe.acquires) {
      own.refused |= lanes;
      own.overheard.join(signals_.listen(channel_of(address), Reach::readers));
    }
  });
}

void Synchronizer::read_signal(const Operation& operation, Mask threads) {
  Channels channels = channels_of(operation, threads);
  for (const Held& held : warps_[operation.warp].held) {
    if ((held.lanes & threads) != 0) channels |= channel_of(held.address);
  }
  const std::lock_guard lock(signals_.mutex);
  clocks_.hear(operation.warp, signals_.listen(channels, Reach::readers));
}

void Synchronizer::carry_out_in_team(machine::Core& core, const ptx::Instruction& instruction,
                                     const Probe& probe, Mask lanes) {
  const std::uint64_t address =
      core.value(instruction.operands[1])[machine::first_lane(lanes)] + instruction.immediate;
  probe.handler(core, instruction, lanes);
  if (probe.acquires && (team_channels_ & channel_of(address)) != 0) {
    const auto found = team_clocks_.find(address);
    if (found != team_clocks_.end()) clocks_.acquire(core.warp->index, found->second);
  }
  if (!probe.releases) return;
  team_channels_ |= channel_of(address);
  arrive(core.warp->index, team_clocks_[address]);
}

}  // namespace virtual_gpu::watch
