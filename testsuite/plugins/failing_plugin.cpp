// The host plugin at FAILING_INNER, whose call number FAILING_AT fails. It says at exit if there
// were fewer calls.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "testsuite/plugins/failing_table.hpp"

using ferry::test::Failing;

const FerryPlugin* ferry_plugin_query(std::uint32_t runtime_version) {
  const char* inner = std::getenv("FAILING_INNER");
  const char* number = std::getenv("FAILING_AT");
  if (inner == nullptr || number == nullptr) return nullptr;
  // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the test names the library.
  void* library = dlopen(inner, RTLD_NOW | RTLD_LOCAL);
  const auto query =
      reinterpret_cast<decltype(&ferry_plugin_query)>(dlsym(library, "ferry_plugin_query"));
  static const FerryPlugin table = Failing::around(*query(runtime_version));
  Failing::countdown = std::stol(number);
  static_cast<void>(std::atexit([] {
    if (Failing::countdown > 0) std::puts("no failure");
  }));
  return &table;
}
