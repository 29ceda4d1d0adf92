#include "runtime/frontends/gcc/variable_pairing.hpp"

#include <catch2/catch.hpp>

namespace ferry::test {
namespace {

using Partners = std::vector<std::size_t>;

gcc::HostVariable declared(const char* symbol, std::size_t bytes = 8) {
  gcc::HostVariable variable{.range = {0x1000, bytes}};
  if (symbol != nullptr) variable.symbols.emplace_back(symbol);
  return variable;
}

gcc::HostVariable linked(const char* symbol) {
  gcc::HostVariable variable = declared(symbol, 400);
  variable.is_link = true;
  return variable;
}

gcc::DeviceVariable in_image(std::string_view name, std::size_t bytes = 8) {
  return {name, {DeviceAddress{0x2000}, bytes}};
}

Partners partners(const std::vector<gcc::HostVariable>& host,
                  const std::vector<gcc::DeviceVariable>& device) {
  return gcc::pair_variables(host, device);
}

TEST_CASE("without a link variable, positions pair variables and sizes are checked") {
  CHECK(partners({declared("a"), declared("b")}, {in_image("x"), in_image("y")}) == Partners{0, 1});
  CHECK_THROWS_WITH(
      partners({declared("a", 16)}, {in_image("a")}),
      Catch::Contains("'a' has 8 bytes in the program's PTX, but 16 bytes on the host"));
}

TEST_CASE("beside link variables, symbols pair variables") {
  CHECK(partners({linked("one"), linked("two"), declared("counter.2"), declared("a")},
                 {in_image("counter$2"), in_image("a"), in_image("two$linkptr"),
                  in_image("one$linkptr")}) == Partners{3, 2, 0, 1});
}

TEST_CASE("static variables of one name are paired in the order of their numbers") {
  CHECK(partners({linked("s"), linked("s.lto_priv.7"), linked("s")},
                 {in_image("s$lto_priv$10$linkptr"), in_image("s$lto_priv$0$linkptr"),
                  in_image("s$lto_priv$2$linkptr")}) == Partners{1, 2, 0});
}

TEST_CASE("a global and a static variable of one name are told apart by their neighbours") {
  CHECK(partners({declared("s"), linked("one"), declared("s")},
                 {in_image("s"), in_image("s$lto_priv$0"), in_image("one$linkptr")}) ==
        Partners{1, 2, 0});
}

TEST_CASE("a stripped program's variables are paired only where there is one way") {
  CHECK(partners({linked(nullptr), declared(nullptr), declared(nullptr)},
                 {in_image("a"), in_image("b"), in_image("one$linkptr")}) == Partners{2, 0, 1});
  CHECK_THROWS_WITH(
      partners({linked(nullptr), linked(nullptr)}, {in_image("a$linkptr"), in_image("b$linkptr")}),
      Catch::Contains("do not strip"));
}

TEST_CASE("a variable that the image lacks is named") {
  CHECK_THROWS_WITH(
      partners({linked("one"), declared("a")}, {in_image("b"), in_image("one$linkptr")}),
      Catch::Contains("cannot tell which variable of the program's PTX is 'a'"));
}

}  // namespace
}  // namespace ferry::test
