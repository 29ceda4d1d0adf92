// Where Flang's directives stand. With -g it passes a text that has the line but no file, and its
// debug information has the file, but often another line. So both are asked. A region without
// `teams` has no text, but its kernel's name has the line.
#pragma once

#include <atomic>
#include <cstring>
#include <string_view>

#include "mapping/address.hpp"

namespace ferry::flang {

/// Even the shortest text has that many bytes.
inline bool is_flangs_location(const char* text) {
  return std::memcmp(text, ";FIRModule;", 11) == 0;
}

/// The site of the call that returns to `caller`, and has that text.
[[gnu::noinline]] Site site_of(const char* text, const void* caller);

/// Set once the process has Flang's kernels.
inline std::atomic<bool> has_kernels;

/// As a kernel is registered.
void note_kernel(const void* key, std::string_view name);

/// For the call that returns to `caller`. False if that kernel was never noted.
bool note_launch(const void* key, const void* caller);

}  // namespace ferry::flang
