// Device memory as the planner sees it.
#pragma once

#include <cstddef>
#include <cstdint>

#include <span>
#include "mapping/address.hpp"

namespace ferry {

/// Every block starts on a multiple of this, and is a multiple of it long.
inline constexpr std::size_t block_alignment = 256;

/// Numbers the slabs of a device that evicts.
using SlabId = std::uint32_t;

/// One allocation. The small values of a construct share one, so that one copy sends them all.
struct Block {
  DeviceAddress address{};
  std::size_t size = 0;
  /// Mappings in it, plus one while a launch needs it.
  std::uint32_t users = 0;
  SlabId slab = 0;
  /// Set once work on a queue other than the allocating one could reach it.
  bool shared = false;
};

/// Memory that a kernel can get at.
struct Reached {
  SlabId slab;
  bool writes;
  /// It was mapped before this construct.
  bool lasting;
};

/// Hands out memory that is already at hand; it never asks a device.
class BlockSource {
 public:
  BlockSource() = default;
  BlockSource(const BlockSource&) = delete;
  BlockSource& operator=(const BlockSource&) = delete;
  virtual ~BlockSource() = default;

  /// Null if no block of that size is at hand.
  virtual Block* take(std::size_t bytes) = 0;
  /// Undoes `take` for a block that was never used.
  virtual void put_back(Block& block) = 0;
  /// Whether a kernel can use this memory now.
  virtual bool admits(std::span<const Reached> /*reach*/) { return true; }
};

}  // namespace ferry
