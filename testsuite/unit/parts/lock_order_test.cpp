#include "runtime/base/lock_order.hpp"

#include <catch2/catch.hpp>

namespace ferry::test {
namespace {

TEST_CASE("a mutex is in order only after those of earlier ranks") {
  using Graph = CheckedMutex<LockRank::graph, std::mutex>;
  using Copies = CheckedMutex<LockRank::copies, std::mutex>;
  using Programs = CheckedMutex<LockRank::program_set, std::recursive_mutex>;
  Copies copies;
  Programs programs;
  {
    const std::lock_guard outer(copies);
    CHECK_FALSE(Graph::is_in_order());
    CHECK_FALSE(Copies::is_in_order());
    CHECK(Programs::is_in_order());
    const std::lock_guard inner(programs);
    CHECK(Programs::is_in_order());
  }
  CHECK(Graph::is_in_order());
}

}  // namespace
}  // namespace ferry::test
