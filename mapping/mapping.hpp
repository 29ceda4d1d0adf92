// One host range that is present on a device. The present table owns it, and the device's mutex
// guards it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "mapping/address.hpp"
#include "mapping/block.hpp"
#include "mapping/splay_tree.hpp"
#include "mapping/ticket.hpp"

namespace ferry {

enum class Counter : std::uint8_t { none, structured, dynamic };

/// Why a mapping is still alive.
class References {
 public:
  void acquire(Counter counter) { ++count(counter); }

  /// Does nothing at zero: an unmatched `exit data` must not consume the reference that an
  /// enclosing region holds.
  void release(Counter counter) {
    if (count(counter) > 0) --count(counter);
  }
  void release_all(Counter counter) { count(counter) = 0; }

  [[nodiscard]] bool any() const { return structured_ > 0 || dynamic_ > 0; }
  [[nodiscard]] std::size_t structured() const { return structured_; }
  [[nodiscard]] std::size_t dynamic() const { return dynamic_; }

 private:
  std::size_t& count(Counter counter) {
    return counter == Counter::structured ? structured_ : dynamic_;
  }

  std::size_t structured_ = 0;
  std::size_t dynamic_ = 0;
};

/// Who decides when a mapping ends. Only Ferry's own end with their last reference.
enum class Owner : std::uint8_t { ferry, user, image };

/// How readily data is evicted.
enum class Standing : std::uint8_t { evicted_first, ordinary, evicted_last, pinned };

/// A placeholder was made only for `Item::holds_pointers`. A successor has replaced some, and does
/// not count such items: it cannot tell their exits from the placeholders'.
enum class Role : std::uint8_t { ordinary, placeholder, successor };

/// What an empty range matches, besides a mapping that holds its address or has it as its base.
enum class Matching : std::uint8_t {
  /// Also one that it is just past the end of, or that it lies between the base of and the data.
  wide,
  /// Nothing: where kernels share the host's memory, that address is good as it is.
  narrow,
};

struct Mapping {
  HostRange host{};
  SplayLinks<Mapping> by_host{};
  DeviceAddress device{};
  /// Null where the memory is not Ferry's to free.
  Block* block = nullptr;
  References references{};
  /// The work that gave it its contents and pointers; other queues wait for that.
  [[no_unique_address]] Ticket ready{};
  /// How many pointers inside it are attached.
  std::uint32_t attachments = 0;
  /// The last blocking kernel that let go of it, perhaps before it had finished.
  [[no_unique_address]] Ticket last_kernel{};
  /// The planner's bookmark; 0 between plans.
  std::uint32_t visit = 0;
  /// For messages: where it was made, and the name of the item that made it.
  Site site = Site::unknown;
  const char* name = nullptr;

  Owner owner = Owner::ferry;
  /// Kernels of several queues let go of it, so `last_kernel` is not the only one.
  bool several_kernels = false;
  /// A kernel has named it since it was last copied to the host.
  bool named_by_kernel = false;
  /// The program has promised that kernels do not write it.
  bool read_only = false;
  Standing standing = Standing::ordinary;
  Role role = Role::ordinary;
  /// It has a base outside its range.
  bool is_extended = false;
  /// The present table's bookmark; false between its calls.
  bool listed = false;

  /// Also for addresses outside the range, such as the base of an array section.
  [[nodiscard]] DeviceAddress translate(HostAddress address) const {
    return device + (address - host.begin);
  }
  [[nodiscard]] DeviceRange device_range() const { return {device, host.size}; }
  [[nodiscard]] bool unused() const { return owner == Owner::ferry && !references.any(); }
};

static_assert(sizeof(Mapping) <= 120, "with its block, a mapping must stay within 200 bytes");

inline constexpr std::size_t pointer_bytes = 8;

/// A pointer in mapped data whose device copy holds a device address. Copies skip it.
struct Attachment {
  HostAddress slot = 0;
  DeviceAddress value{};
  /// An address in the mapping that it points to, which `value` need not lie in.
  HostAddress pointee = 0;
  /// OpenACC's attachment counter; 0 for a pointer that stays attached while it is mapped.
  std::size_t count = 0;
  SplayLinks<Attachment> links{};
};

}  // namespace ferry
