// Finds the compilation unit and the scopes of an address in a file's debug information. Each unit
// is indexed once, when it is first asked about. Guarded by its owner.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "runtime/source/debug/libdw.hpp"

namespace ferry {

std::vector<Dwarf_Die> children_of(Dwarf_Die& parent);

class DebugScopes {
 public:
  struct Found {
    Dwarf_Die unit;
    /// From the innermost out to the function, through those that were inlined into that.
    std::vector<Dwarf_Die> scopes;
  };

  explicit DebugScopes(Dwarf* dwarf);

  /// The address is the file's.
  std::optional<Found> at(Dwarf_Addr address);
  /// The entries whose children are the static variables that those scopes can see: their
  /// originals if they were inlined, and then the units, with their modules and namespaces.
  std::vector<Dwarf_Die> homes_of_statics(std::vector<Dwarf_Die> scopes, const Dwarf_Die& own_unit);

 private:
  using Index = std::optional<std::size_t>;

  /// Which entry each address belongs to.
  class Owners {
   public:
    /// It wins over earlier ones. False if it has no code.
    bool add(Dwarf_Die& entry, std::size_t index);
    [[nodiscard]] Index at(Dwarf_Addr address) const;

   private:
    /// Each holds up to the next.
    std::map<Dwarf_Addr, Index> from_;
  };
  struct Scope {
    Dwarf_Die entry;
    Index outer;
  };
  struct Unit {
    Dwarf_Die entry;
    bool is_indexed = false;
    std::vector<Scope> scopes{};
    Owners innermost{};
  };

  static void index(Unit& unit);

  std::vector<Unit> units_;
  Owners unit_of_;
};

}  // namespace ferry
