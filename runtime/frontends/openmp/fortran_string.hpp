// How a Fortran function returns a pointer to a string of any length.
#pragma once

#include <cstddef>
#include <cstring>

namespace ferry::omp {

inline void return_string(const char** result, std::size_t* length, const char* string) {
  *result = string;
  *length = string == nullptr ? 0 : std::strlen(string);
}

}  // namespace ferry::omp
