// Where Flang's map entries differ from Clang's.
#pragma once

#include <optional>

#include "mapping/construct.hpp"
#include "runtime/frontends/llvm/abi.hpp"

namespace ferry::flang {

/// Flang always names its entries, as ";/file;variable;line;column;;". Clang's names start with an
/// expression.
inline bool is_flangs(const char* name) {
  return name != nullptr && name[0] == ';' && name[1] == '/';
}

/// The rest of such a name from its variable on, which then stands where Clang's does.
const char* from_variable_on(const char* name);

/// Likewise for an entry. An array's data has no name, but follows its descriptor.
const char* name_of(const clang::MapArrays& maps, std::uint32_t index);

/// For use_device_addr and use_device_ptr, the program reads a descriptor at the address that is
/// handed back, but may ask for neither its bounds nor its pointer to be set. This adds both to the
/// construct, and returns what to hand back. Nothing for any other entry.
std::optional<Argument> hand_back_descriptor(const clang::MapArrays& maps, std::uint32_t index,
                                             Construct& construct);

}  // namespace ferry::flang
