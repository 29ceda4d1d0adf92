// GCC passes a pointer that no clause names by value, where NVIDIA's compilers look its target up.
// All that shows of it is an item of 8 bytes that is copied in.
#pragma once

#include <vector>

#include "runtime/device/device.hpp"
#include "runtime/frontends/common/decoder_notes.hpp"
#include "runtime/frontends/gcc/map_list.hpp"
#include "runtime/frontends/gcc/stale_address.hpp"

namespace ferry::gcc {

/// Those of one OpenACC compute region that point into mapped data. Unless the rules are NVIDIA's,
/// they only get a warning.
class UnnamedPointers {
 public:
  UnnamedPointers(Device& device, const MapList& maps) {
    // `to` or `tofrom`, forced or not, and aligned to 8 bytes.
    constexpr unsigned telling_bits = 0xff7d;
    constexpr unsigned copied_word = 0x0301;
    for (std::size_t index = 0; index < maps.count; ++index) {
      if ((maps.kinds[index] & telling_bits) != copied_word || maps.sizes[index] != pointer_bytes)
        continue;
      const HostRange slot = maps.range(index);
      if (slot.begin == 0 || (maps.kind(index) == MapKind::to && is_stale_address(slot, nullptr)))
        continue;
      const HostAddress value = glance_at(slot.begin);
      if (value < address_space_bytes && value >= lowest_data)
        examine(device, maps, {slot.begin, value});
    }
  }

  /// Differs whenever `translate` would do something else.
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }
  /// `notes` may be null.
  void translate(Construct& construct, DecoderNotes* notes) const;

 private:
  /// A queued download may be writing it. It is then a result, and no pointer.
  __attribute__((no_sanitize("thread"))) static HostAddress glance_at(HostAddress slot) {
    using AnyWord [[gnu::may_alias, gnu::aligned(1)]] = HostAddress;
    return *static_cast<const AnyWord*>(to_pointer(slot));
  }
  void examine(Device& device, const MapList& maps, DecoderNotes::Read pointer);

  /// Below it lie the sizes and counts, which then need no look-up.
  static const HostAddress lowest_data;

  std::vector<DecoderNotes::Read> found_;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace ferry::gcc
