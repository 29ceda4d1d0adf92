// A construct as lines of text, with addresses in terms of a program's variables.
#pragma once

#include <string>
#include <vector>

#include "mapping/construct.hpp"

namespace ferry::test {

struct Variable {
  std::string name;
  HostRange range;
};

using Lines = std::vector<std::string>;

/// `a` is a whole variable, `a+8:12` twelve bytes from its eighth on, and `&a+8` that address.
/// Fields that have their default are left out.
struct Description {
  Description(const Construct& construct, const std::vector<Variable>& variables);

  /// Items, links, gaps and bases.
  Lines maps;
  /// The kernel's parameters in order, or without any, all arguments.
  Lines arguments;
};

}  // namespace ferry::test
