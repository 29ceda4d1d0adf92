// elfutils' reader of debug information. It is opened when first needed, so that it costs a good
// run nothing and cannot clash with the program's own copy.
#pragma once

#include <elfutils/libdw.h>

// clang-format off
#define FERRY_LIBDW_FUNCTIONS(X)                                                                  \
  X(begin) X(end) X(get_units) X(ranges) X(getsrc_die) X(linesrc) X(lineno) X(getsrcfiles)        \
  X(filesrc) X(tag) X(child) X(siblingof) X(attr_integrate) X(formstring) X(formudata)            \
  X(formref_die) X(getlocation_addr) X(aggregate_size) X(peel_type) X(decl_file)                  \
  X(getlocation_attr) X(formaddr)
// clang-format on

namespace ferry {

/// Its members lack the prefix `dwarf_`.
struct Libdw {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define FERRY_DECLARE(function) decltype(&::dwarf_##function) function = nullptr;
  FERRY_LIBDW_FUNCTIONS(FERRY_DECLARE)
#undef FERRY_DECLARE
};

/// Null if it is not installed.
const Libdw* libdw();

}  // namespace ferry
