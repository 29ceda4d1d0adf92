// Stands in front of libomp's functions for Flang's code alone. Exporting their names would reach
// every program, so the imports of one loaded object are redirected instead.
#pragma once

#include <string_view>

#include "runtime/binary/loaded_object.hpp"

namespace ferry::flang {

/// False if the object does not import it.
bool redirect(const LoadedObject& object, std::string_view name, HostAddress function);

template <class Function>
bool redirect(const LoadedObject& object, std::string_view name, Function* function) {
  return redirect(object, name, reinterpret_cast<HostAddress>(function));
}

/// What the loader would have given an object. That may be the checker's function.
void* find_bound_function(const char* name);

template <class Function>
Function* bound_function(const char* name) {
  return reinterpret_cast<Function*>(find_bound_function(name));
}

}  // namespace ferry::flang
