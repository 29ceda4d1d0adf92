#include "runtime/frontends/flang/map_entries.hpp"

#include <string_view>

#include "runtime/frontends/flang/descriptor.hpp"

namespace ferry::flang {
namespace {

std::uint64_t parent_number(const clang::MapArrays& maps, std::uint32_t index) {
  return maps.types[index] >> clang::map_bit::parent_shift;
}

}  // namespace

/// From the back, since only the file's name can have semicolons of its own.
const char* from_variable_on(const char* name) {
  std::string_view rest = name;
  for (int field = 0; field < 5 && rest.size() > 1; ++field) rest = rest.substr(0, rest.rfind(';'));
  return name + rest.size();
}

const char* name_of(const clang::MapArrays& maps, std::uint32_t index) {
  const auto named_by = [&](std::uint32_t entry) {
    return from_variable_on(static_cast<const char*>(maps.names[entry]));
  };
  // The descriptor, then the pointer in it, then the data.
  const bool is_data = (maps.types[index] & clang::map_bit::pointer_and_object) != 0 &&
                       index >= 2 && parent_number(maps, index) != 0 &&
                       parent_number(maps, index - 2) == parent_number(maps, index);
  return named_by(is_data ? index - 2 : index);
}

std::optional<Argument> hand_back_descriptor(const clang::MapArrays& maps, std::uint32_t index,
                                             Construct& construct) {
  const std::uint64_t parent = parent_number(maps, index);
  const std::uint64_t whole = parent != 0 ? parent - 1 : index;
  // The program reads the last member, but may mark only the first.
  const std::uint64_t marks = maps.types[index] | maps.types[parent != 0 ? parent : index];
  if ((marks & clang::map_bit::hand_back) == 0 || maps.begins[whole] != maps.bases[index])
    return {};
  const HostRange descriptor = descriptor_in(HostRange::of(maps.begins[whole], maps.sizes[whole]));
  if (descriptor.empty()) return {};

  const HostAddress data = static_cast<const DescriptorHead*>(maps.begins[whole])->data;
  construct.add(Item{.range = descriptor,
                     .copy = Copy::to_device,
                     .if_absent = IfAbsent::skip,
                     .counter = Counter::none,
                     .always = true});
  // A section that the construct maps may start behind that address, and has a link of its own.
  if (parent == 0) {
    construct.add(Link{.slot = {descriptor.begin, pointer_bytes},
                       .value = data,
                       .pointee = {data, 0},
                       .when = Attach::if_changed,
                       .if_absent = Link::IfAbsent::host_value});
  }
  // The program gets the data's address too, so that must stay.
  construct.add(Argument::address(data, {data, 0}));
  return Argument::address(descriptor.begin, descriptor);
}

}  // namespace ferry::flang
