#include "runtime/source/types/element_path.hpp"

#include <dwarf.h>

#include <algorithm>
#include <span>
#include <vector>

#include "runtime/base/text.hpp"
#include "runtime/source/debug/debug_scopes.hpp"
#include "runtime/source/peek.hpp"

namespace ferry {
namespace {

std::optional<Dwarf_Die> plain_type_of(Dwarf_Die& die) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  if (libdw()->formref_die(libdw()->attr_integrate(&die, DW_AT_type, &attribute), &type) ==
          nullptr ||
      libdw()->peel_type(&type, &type) != 0)
    return {};
  return type;
}

/// 0 if it is not known.
std::uint64_t size_of_type(std::optional<Dwarf_Die> type) {
  Dwarf_Word bytes = 0;
  return type && libdw()->aggregate_size(&*type, &bytes) == 0 ? bytes : 0;
}

/// Goes down through arrays and structures.
class PathFinder {
 public:
  PathFinder(std::uint64_t offset, HostAddress descriptor, bool in_fortran)
      : offset_(offset), descriptor_(descriptor), in_fortran_(in_fortran) {}

  std::optional<std::string> follow(std::optional<Dwarf_Die> type) {
    if (!type) return {};
    const int outer = libdw()->tag(&*type);
    if (outer == DW_TAG_pointer_type || outer == DW_TAG_reference_type) type = plain_type_of(*type);
    if (outer == DW_TAG_pointer_type && !in_fortran_) {
      const std::uint64_t bytes = size_of_type(type);
      if (bytes == 0) return {};
      path_ = text("[{}]", offset_ / bytes);
      offset_ %= bytes;
    }
    while (type) {
      const int tag = libdw()->tag(&*type);
      if (tag == DW_TAG_array_type) {
        if (!enter_array(*type)) return {};
        type = plain_type_of(*type);
      } else if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) {
        type = enter_member(*type);
      } else {
        break;
      }
      descriptor_ = 0;
    }
    return path_;
  }

 private:
  struct Dimension {
    std::int64_t lower;
    /// 0 if it is not known.
    std::uint64_t extent;
  };

  /// A constant, or a word of the descriptor.
  std::optional<std::int64_t> number_in(Dwarf_Die& die, unsigned name) const {
    Dwarf_Attribute attribute;
    if (libdw()->attr_integrate(&die, name, &attribute) == nullptr) return {};
    if (Dwarf_Word value = 0; libdw()->formudata(&attribute, &value) == 0)
      return static_cast<std::int64_t>(value);
    Dwarf_Op* first = nullptr;
    std::size_t count = 0;
    if (descriptor_ == 0 || libdw()->getlocation_addr(&attribute, 0, &first, &count, 1) != 1)
      return {};
    const std::span operations(first, count);
    if (count != 3 || operations[0].atom != DW_OP_push_object_address ||
        operations[1].atom != DW_OP_plus_uconst || operations[2].atom != DW_OP_deref)
      return {};
    return static_cast<std::int64_t>(peek_address(descriptor_ + operations[1].number));
  }

  /// The one that varies fastest comes first.
  std::vector<Dimension> dimensions_of(Dwarf_Die& array) const {
    std::vector<Dimension> dimensions;
    for (Dwarf_Die& range : children_of(array)) {
      Dwarf_Attribute attribute;
      const auto lower = libdw()->attr_integrate(&range, DW_AT_lower_bound, &attribute) == nullptr
                             ? (in_fortran_ ? 1 : 0)
                             : number_in(range, DW_AT_lower_bound);
      if (!lower) return {};
      const auto upper = number_in(range, DW_AT_upper_bound);
      const std::int64_t extent =
          upper ? *upper - *lower + 1 : number_in(range, DW_AT_count).value_or(0);
      dimensions.push_back({*lower, static_cast<std::uint64_t>(std::max<std::int64_t>(extent, 0))});
    }
    if (!in_fortran_) std::ranges::reverse(dimensions);
    return dimensions;
  }

  bool enter_array(Dwarf_Die& array) {
    const std::uint64_t bytes = size_of_type(plain_type_of(array));
    const std::vector<Dimension> dimensions = dimensions_of(array);
    if (bytes == 0 || dimensions.empty()) return false;
    std::uint64_t rest = offset_ / bytes;
    offset_ %= bytes;
    std::string subscripts;
    for (const Dimension& dimension : dimensions) {
      const bool is_last = &dimension == &dimensions.back();
      if (!is_last && dimension.extent == 0) return false;
      const std::int64_t index =
          dimension.lower + static_cast<std::int64_t>(is_last ? rest : rest % dimension.extent);
      if (!is_last) rest /= dimension.extent;
      subscripts = in_fortran_ ? text("{}{}{}", subscripts, index, is_last ? ")" : ",")
                               : text("[{}]{}", index, subscripts);
    }
    path_ += (in_fortran_ ? "(" : "") + subscripts;
    return true;
  }

  /// Returns the member's type.
  std::optional<Dwarf_Die> enter_member(Dwarf_Die& structure) {
    for (Dwarf_Die& member : children_of(structure)) {
      Dwarf_Attribute attribute;
      const char* name =
          libdw()->formstring(libdw()->attr_integrate(&member, DW_AT_name, &attribute));
      const auto start = number_in(member, DW_AT_data_member_location);
      if (libdw()->tag(&member) != DW_TAG_member || name == nullptr || !start) continue;
      const std::optional<Dwarf_Die> type = plain_type_of(member);
      if (offset_ - static_cast<std::uint64_t>(*start) >= size_of_type(type)) continue;
      offset_ -= static_cast<std::uint64_t>(*start);
      path_ += text("{}{}", in_fortran_ ? '%' : '.', name);
      return type;
    }
    return {};
  }

  std::uint64_t offset_;
  HostAddress descriptor_;
  bool in_fortran_;
  std::string path_;
};

}  // namespace

std::optional<std::string> element_path(Dwarf_Die& variable, std::uint64_t offset,
                                        HostAddress descriptor, bool in_fortran) {
  return PathFinder(offset, descriptor, in_fortran).follow(plain_type_of(variable));
}

}  // namespace ferry
