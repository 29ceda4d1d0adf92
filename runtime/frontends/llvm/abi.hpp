// The structures that Clang 19 to 22 emit for the offload runtime.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace ferry::clang {

/// Its ident_t.
struct Location {
  std::array<std::int32_t, 4> unused;
  const char* text;
};

/// Clang 19's offload entry.
struct ShortEntry {
  void* address;
  const char* name;
  std::uint64_t size;
  std::uint32_t flags;
  std::uint32_t data;
};

/// The offload entry from Clang 20 on.
struct LongEntry {
  std::uint64_t zero;
  std::uint16_t version;
  std::uint16_t language;
  std::uint32_t flags;
  void* address;
  const char* name;
  std::uint64_t size;
  std::uint64_t data;
  void* auxiliary;
};

namespace entry_flag {

inline constexpr std::uint32_t indirect = 0x08;
inline constexpr std::uint32_t requirements = 0x10;
inline constexpr std::uint32_t indirect_vtable = 0x20;
}  // namespace entry_flag

struct DeviceImage {
  const std::byte* begin;
  const std::byte* end;
  const std::byte* entries_begin;
  const std::byte* entries_end;
};

struct Descriptor {
  std::int32_t image_count;
  const DeviceImage* images;
  const std::byte* entries_begin;
  const std::byte* entries_end;
};

namespace map_bit {
inline constexpr std::uint64_t to = 0x1;
inline constexpr std::uint64_t from = 0x2;
inline constexpr std::uint64_t always = 0x4;
inline constexpr std::uint64_t remove = 0x8;
inline constexpr std::uint64_t pointer_and_object = 0x10;
inline constexpr std::uint64_t parameter = 0x20;
inline constexpr std::uint64_t hand_back = 0x40;
inline constexpr std::uint64_t is_private = 0x80;
inline constexpr std::uint64_t literal = 0x100;
inline constexpr std::uint64_t implicit = 0x200;
inline constexpr std::uint64_t close = 0x400;
inline constexpr std::uint64_t present = 0x1000;
inline constexpr std::uint64_t hold = 0x2000;
inline constexpr std::uint64_t attach = 0x4000;
inline constexpr std::uint64_t non_contiguous = std::uint64_t{1} << 44U;
/// Above this many bits lies the index of the entry's parent, plus one.
inline constexpr unsigned parent_shift = 48;
}  // namespace map_bit

/// A user-defined mapper. It calls __tgt_push_mapper_component with `handle`.
using Mapper = void (*)(void* handle, void* base, void* begin, std::uint64_t size,
                        std::uint64_t type, void* name);

struct MapArrays {
  std::uint32_t count;
  void** bases;
  void** begins;
  const std::uint64_t* sizes;
  const std::uint64_t* types;
  /// These two may be null.
  void** names;
  const Mapper* mappers;
};

inline constexpr std::uint32_t kernel_arguments_version = 3;
inline constexpr std::uint64_t flag_nowait = 1;

struct KernelArguments {
  std::uint32_t version;
  std::uint32_t count;
  void** bases;
  void** begins;
  const std::uint64_t* sizes;
  const std::uint64_t* types;
  void** names;
  const Mapper* mappers;
  std::uint64_t trip_count;
  std::uint64_t flags;
  /// -1 without a teams construct, 0 without a clause.
  std::array<std::int32_t, 3> teams;
  std::array<std::int32_t, 3> threads;
  std::uint32_t shared_bytes;

  [[nodiscard]] MapArrays maps() const {
    return {count, bases, begins, sizes, types, names, mappers};
  }
};

/// One axis of a non-contiguous update.
struct Axis {
  std::uint64_t offset;
  std::uint64_t count;
  std::uint64_t stride;
};

/// __omp_rtl_device_environment in a GPU image.
struct DeviceEnvironment {
  std::uint32_t debug_kind;
  std::uint32_t device_count;
  std::uint32_t device_number;
  std::uint32_t shared_bytes;
  std::uint64_t clock_frequency;
  std::uint64_t indirect_table;
  std::uint64_t indirect_count;
  std::uint64_t hardware_parallelism;
};

enum class ExecutionMode : std::uint8_t {
  bare = 0,
  generic = 1,
  spmd = 2,
  generic_turned_spmd = 3,
  spmd_without_loop = 6,
};

/// The start of KERNEL_kernel_environment in a GPU image.
struct KernelEnvironment {
  std::uint8_t state_machine;
  std::uint8_t nested_parallelism;
  ExecutionMode mode;
  std::int32_t min_threads;
  std::int32_t max_threads;
  std::int32_t min_teams;
  std::int32_t max_teams;
  std::int32_t reduction_data_bytes;
  std::int32_t reduction_buffer_length;
};

static_assert(sizeof(ShortEntry) == 32 && sizeof(LongEntry) == 56);
static_assert(sizeof(DeviceEnvironment) == 48);
static_assert(offsetof(KernelEnvironment, reduction_buffer_length) == 24);

}  // namespace ferry::clang
