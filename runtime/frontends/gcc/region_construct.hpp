// The construct of a compute region, whose kernel gets one table with a slot for each entry.
#pragma once

#include "runtime/frontends/common/known_calls.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/gcc/decoder.hpp"

namespace ferry::gcc {

/// `add(construct, notes)` completes it, in a way that depends on `detail` and on what it notes
/// alone.
template <class Add>
CallConstruct construct_of_region(Device& device, void (*function)(void*), const MapList& maps,
                                  Language language, std::uint64_t detail, Add add) {
  const HostAddress kernel = host_address(reinterpret_cast<void*>(function));
  std::uint64_t hash = RawCall::mix(kernel, detail);
  for (std::size_t index = 0; index < maps.count; ++index) {
    if (static_cast<MapKind>(maps.kinds[index]) != MapKind::firstprivate_integer)
      hash = RawCall::mix(hash, host_address(maps.addresses[index]) ^ (maps.sizes[index] << 20U));
  }
  const RawCall call{.context = {kernel, maps.caller, detail},
                     .addresses = {std::span(maps.addresses, maps.count)},
                     .others = {as_bytes(std::span(maps.sizes, maps.count)),
                                as_bytes(std::span(maps.kinds, maps.count))},
                     .hash = hash};
  return {call, [&](Construct& construct, DecoderNotes* notes) {
            decode(device, maps, language, Directive::compute, construct, notes);
            construct.pass(Argument::constant_table(0, static_cast<std::uint32_t>(maps.count)));
            add(construct, notes);
          }};
}

inline CallConstruct construct_of_region(Device& device, void (*function)(void*),
                                         const MapList& maps, Language language) {
  return construct_of_region(device, function, maps, language, 0, [](Construct&, DecoderNotes*) {});
}

/// What the tuner tells a kernel's launches apart by.
inline std::uint64_t work_of(const Construct& construct) {
  return platform().settings().tune ? construct.largest_item_bytes() : 0;
}

}  // namespace ferry::gcc
