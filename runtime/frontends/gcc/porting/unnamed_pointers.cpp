#include "runtime/frontends/gcc/porting/unnamed_pointers.hpp"

#include <sys/auxv.h>

#include <algorithm>

#include "runtime/device/report/refusal_message.hpp"
#include "runtime/frontends/common/known_calls.hpp"
#include "runtime/frontends/gcc/origin.hpp"
#include "runtime/source/site_warnings.hpp"
#include "runtime/source/stack_frames.hpp"

namespace ferry::gcc {
namespace {

/// Nothing lies below an executable with a fixed address, nor in the first 4 GiB beside any other.
HostAddress lowest_possible_data() noexcept {
  return std::min<HostAddress>(getauxval(AT_PHDR), HostAddress{1} << 32U);
}

bool is_named_as_pointer(const MapList& maps, HostAddress slot) {
  for (std::size_t index = 0; index < maps.count; ++index) {
    if (maps.range(index).begin == slot &&
        (maps.sets_pointer(index) || maps.attaches_or_detaches(index)))
      return true;
  }
  return false;
}

bool is_mapped_by(const MapList& maps, HostAddress address) {
  for (std::size_t index = 0; index < maps.count; ++index) {
    if (maps.range(index).contains(address) && !maps.sets_pointer(index) &&
        !maps.attaches_or_detaches(index))
      return true;
  }
  return false;
}

std::vector<std::string> words_for(Device& device, DecoderNotes::Read pointer) {
  const VariableNames names;
  const std::optional<Mapping> mapping = device.present().holder_of(pointer.value);
  std::string name = names.name_of({pointer.slot, pointer_bytes}, nullptr);
  if (name.empty()) name = names.name_of({pointer.value, 1}, nullptr);
  return {text("a pointer that no clause names holds {:#x}, so the kernel gets the host's address, "
               "and not "
               "that of the device's copy",
               pointer.value),
          "it points into " + (mapping ? describe(*mapping, names) : "data that this region maps"),
          text("try: add `present({}[0:N])`, or run with `--rules nvidia`, which translates such "
               "pointers",
               name.empty() ? "POINTER" : name)};
}

}  // namespace

const HostAddress UnnamedPointers::lowest_data = lowest_possible_data();

void UnnamedPointers::examine(Device& device, const MapList& maps, DecoderNotes::Read pointer) {
  const bool is_regions_own = is_mapped_by(maps, pointer.value);
  if (!is_regions_own && !device.present().find(HostRange{pointer.value, 1})) return;
  // gfortran passes its pointers to a host procedure's frame and to descriptors, and never follows
  // them.
  if ((is_regions_own || own_stack().contains(pointer.value)) &&
      origin_of(maps.caller)->has_fortran)
    return;
  if (is_named_as_pointer(maps, pointer.slot) || device.present().find(HostRange{pointer.slot, 1}))
    return;
  if (device.rules() != Rules::nvidia)
    return warn_once(Warning::unnamed_pointer, maps.caller,
                     [&] { return words_for(device, pointer); });
  found_.push_back(pointer);
  fingerprint_ = RawCall::mix(RawCall::mix(fingerprint_, pointer.slot), pointer.value);
}

void UnnamedPointers::translate(Construct& construct, DecoderNotes* notes) const {
  for (const auto [slot, value] : found_) {
    construct.add(Link{.slot = {slot, pointer_bytes},
                       .value = read_pointer(slot, notes),
                       .pointee = {value, 1},
                       .when = Attach::if_new});
  }
}

}  // namespace ferry::gcc
