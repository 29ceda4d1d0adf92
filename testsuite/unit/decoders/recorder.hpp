// Stands in for the runtime: the calls that compilers emit land here, and are only decoded.
#pragma once

#include <catch2/catch.hpp>
#include <vector>

#include "runtime/frontends/llvm/decoder.hpp"
#include "testsuite/unit/decoders/description.hpp"
#include "testsuite/unit/device_fixture.hpp"

namespace ferry::test {

/// There is one at a time. GCC's decoder asks the device what is present, which is nothing.
struct Recorder : test::Fixture {
  Recorder();
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  std::vector<Variable> variables;
  clang::Memory memory = clang::Memory::separate;

  /// One for each directive.
  std::vector<Description> directives;
  /// The latest directive's.
  Construct construct;
};

/// Compilers reorder clauses.
inline auto are(const Lines& lines) { return Catch::UnorderedEquals(lines); }

}  // namespace ferry::test
