#include "runtime/check/report/suppressions.hpp"

#include <catch2/catch.hpp>

namespace ferry::test {
namespace {

bool covers_rho(check::Suppressions& rules, const char* file = "src/app.c") {
  return rules.covers("stale-host-read", {.file = file, .line = 12}, "rho");
}

TEST_CASE("suppressions may have any line ends, and comments after a rule") {
  const std::string contents =
      GENERATE("# Meant.\rmissing-wait\rstale-host-read rho\r", "stale-host-read rho # Meant.\r\n",
               "stale-host-read\t#Meant: it's old", "stale-host-read#Meant", "*: app.c:12# Meant");
  check::Suppressions rules(contents, "rules");
  CHECK(covers_rho(rules));
}

TEST_CASE("a comment is no pattern, but a file's name may have its sign") {
  check::Suppressions rules("stale-host-read other # rho\n* take #2/app.c", "rules");
  CHECK_FALSE(covers_rho(rules));
  CHECK(covers_rho(rules, "take #2/app.c"));
}

TEST_CASE("the suppressions that matched nothing are named by their lines") {
  check::Suppressions rules("* rho\r\n\r\n* phi // Meant.\r* app.c", "rules");
  CHECK(covers_rho(rules));
  CHECK(rules.unused() == std::vector<std::string>{"rules:3: '* phi // Meant.'"});
}

TEST_CASE("suppressions in UTF-16 are refused by name") {
  CHECK_THROWS_WITH(check::Suppressions("\xff\xfe*", "rules"), Catch::Contains("UTF-16"));
}

}  // namespace
}  // namespace ferry::test
