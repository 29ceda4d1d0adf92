// What an executable's or library's file says of the GCC that built it. The calls themselves do
// not tell, and the libgomp that is loaded may be another version's.
#pragma once

#include <memory>

#include "runtime/binary/loaded_object.hpp"

namespace ferry::gcc {

struct Origin {
  LoadedObject object{};
  bool is_library = false;
  /// The newest major version that had a part in it; 0 if the file does not say.
  int version = 0;
  /// It has regions, but no table of `declare` variables to go with them: the compiler was built
  /// without offloading, or the linker dropped the table.
  bool lacks_table = false;
  bool has_fortran = false;
};

bool has_regions(const LoadedObject& object);

/// Never null. An address on the heap or a stack has an origin that says nothing.
std::shared_ptr<const Origin> origin_of(HostAddress address);

/// Whether the address may belong to a `declare` variable that no table lists.
inline bool may_be_unlisted_global(HostAddress address) {
  return is_static(address) && origin_of(address)->lacks_table;
}

}  // namespace ferry::gcc
