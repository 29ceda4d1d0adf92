#include "runtime/source/debug/debug_scopes.hpp"

#include <dwarf.h>

#include <algorithm>
#include <array>

namespace ferry {

std::vector<Dwarf_Die> children_of(Dwarf_Die& parent) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int end = libdw()->child(&parent, &child); end == 0;
       end = libdw()->siblingof(&child, &child))
    children.push_back(child);
  return children;
}

bool DebugScopes::Owners::add(Dwarf_Die& entry, std::size_t index) {
  bool has_code = false;
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = libdw()->ranges(&entry, next, &base, &begin, &end)) > 0;) {
    // The linker puts what it has discarded at 0.
    if (begin == 0 || begin >= end) continue;
    const auto after = from_.try_emplace(end, at(end)).first;
    from_.erase(from_.lower_bound(begin), after);
    from_.emplace(begin, index);
    has_code = true;
  }
  return has_code;
}

DebugScopes::Index DebugScopes::Owners::at(Dwarf_Addr address) const {
  const auto after = from_.upper_bound(address);
  return after == from_.begin() ? std::nullopt : std::prev(after)->second;
}

/// Clang writes no table of address ranges, so this asks each unit.
DebugScopes::DebugScopes(Dwarf* dwarf) {
  Dwarf_Die entry;
  for (Dwarf_CU* cursor = nullptr;
       libdw()->get_units(dwarf, cursor, &cursor, nullptr, nullptr, &entry, nullptr) == 0;)
    units_.push_back({entry});
  // If several describe one inline function, the linker has kept the first one's code.
  for (std::size_t index = units_.size(); index-- > 0;) unit_of_.add(units_[index].entry, index);
}

/// libdw's own search misses nested functions, which Fortran's contained procedures and GCC's
/// regions are.
void DebugScopes::index(Unit& unit) {
  constexpr std::array containers{
      DW_TAG_subprogram, DW_TAG_lexical_block,  DW_TAG_inlined_subroutine, DW_TAG_module,
      DW_TAG_namespace,  DW_TAG_structure_type, DW_TAG_class_type};
  for (std::vector<Scope> pending{{unit.entry, {}}}; !pending.empty();) {
    Scope parent = pending.back();
    pending.pop_back();
    for (Dwarf_Die& entry : children_of(parent.entry)) {
      const int tag = libdw()->tag(&entry);
      if (std::ranges::count(containers, tag) == 0) continue;
      Index outer = tag == DW_TAG_subprogram ? std::nullopt : parent.outer;
      if (unit.innermost.add(entry, unit.scopes.size())) {
        unit.scopes.push_back({entry, outer});
        outer = unit.scopes.size() - 1;
      }
      pending.push_back({entry, outer});
    }
  }
  unit.is_indexed = true;
}

std::vector<Dwarf_Die> DebugScopes::homes_of_statics(std::vector<Dwarf_Die> scopes,
                                                     const Dwarf_Die& own_unit) {
  std::vector<Dwarf_Die> homes;
  for (Dwarf_Die& scope : scopes) {
    Dwarf_Attribute attribute;
    Dwarf_Die original;
    if (libdw()->formref_die(libdw()->attr_integrate(&scope, DW_AT_abstract_origin, &attribute),
                             &original) != nullptr)
      homes.push_back(original);
  }
  const std::size_t first_unit = homes.size();
  homes.push_back(own_unit);
  for (const Unit& unit : units_) {
    if (unit.entry.addr != own_unit.addr) homes.push_back(unit.entry);
  }
  for (std::size_t next = first_unit; next < homes.size(); ++next) {
    for (Dwarf_Die& child : children_of(homes[next])) {
      const int tag = libdw()->tag(&child);
      if (tag == DW_TAG_module || tag == DW_TAG_namespace) homes.push_back(child);
    }
  }
  return homes;
}

std::optional<DebugScopes::Found> DebugScopes::at(Dwarf_Addr address) {
  const Index number = unit_of_.at(address);
  if (!number) return {};
  Unit& unit = units_[*number];
  if (!unit.is_indexed) index(unit);
  Found found{unit.entry, {}};
  for (Index scope = unit.innermost.at(address); scope; scope = unit.scopes[*scope].outer)
    found.scopes.push_back(unit.scopes[*scope].entry);
  return found;
}

}  // namespace ferry
