// What a function and its callees refer to, going by their x86-64 code. Instructions are not
// decoded: any four bytes that could be an address or a call count as one. That finds too much, but
// misses only what is called through a pointer from elsewhere, or lies in another library.
#pragma once

#include <functional>
#include <set>
#include <string_view>

#include "runtime/binary/loaded_object.hpp"

namespace ferry {

enum class Reference : std::uint8_t { operand, call };

/// False if the function has no unwinding entry, without which its end is unknown.
bool for_each_reference(const LoadedObject& object, HostAddress function,
                        const std::function<void(HostAddress, Reference)>& visit);

enum class NameMatch : std::uint8_t { prefix, whole };

/// Where the loader puts the addresses of the imports that match.
std::set<HostAddress> import_slots(const LoadedObject& object, std::string_view wanted,
                                   NameMatch match = NameMatch::prefix);

/// Whether the object imports a function whose name starts with `prefix`.
bool imports(const LoadedObject& object, std::string_view prefix);

/// Whether it may call an imported function whose name starts with `prefix`.
bool may_call(HostAddress function, std::string_view prefix);

/// Where the code goes on if the call that returns to this address gives an int other than 0. It is
/// 0 unless the result is tested at once.
HostAddress code_after_failure(HostAddress return_address);

}  // namespace ferry
