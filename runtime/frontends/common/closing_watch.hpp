// Learns of a library's `dlclose` where glibc comes before Ferry, whose __cxa_finalize is then
// never called: in a program that only opens libraries that need Ferry, for one.
#pragma once

#include <functional>

#include "runtime/binary/loaded_object.hpp"

namespace ferry {

/// Calls `closed` after the library's static destructors, unless they run because the process
/// exits.
void call_at_dlclose(const LoadedObject& library, const ElfView& file,
                     const std::function<void()>& closed);

}  // namespace ferry
