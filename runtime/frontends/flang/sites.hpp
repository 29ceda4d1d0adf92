// Where Flang's directives stand. With -g it passes a text that has the line but no file, and its
// debug information has the file, but often another line. So both are asked.
#pragma once

#include <cstring>

#include "mapping/address.hpp"

namespace ferry::flang {

/// Even the shortest text has that many bytes.
inline bool is_flangs_location(const char* text) {
  return std::memcmp(text, ";FIRModule;", 11) == 0;
}

/// The site of the call that returns to `caller`, and has that text.
[[gnu::noinline]] Site site_of(const char* text, const void* caller);

}  // namespace ferry::flang
