#include "runtime/device/launch/block_search.hpp"

#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

namespace ferry::test {
namespace {

using namespace std::chrono_literals;
using Time = std::chrono::nanoseconds;

struct Program {
  /// Returns the number of launches that were timed.
  template <class Cost>
  int launch(int count, Cost cost) {
    int timed_count = 0;
    for (int index = 0; index < count; ++index) {
      const auto [blocks, timed] = search.next();
      used.push_back(blocks);
      if (timed) search.report(cost(blocks));
      timed_count += timed ? 1 : 0;
    }
    return timed_count;
  }

  BlockSearch search{4096, 65536};
  std::vector<std::uint32_t> used;
};

auto fastest_at(double best) {
  return [best](std::uint32_t blocks) {
    return Time(std::lround(1e4 * (1 + std::abs(std::log2(blocks / best)))));
  };
}

TEST_CASE_METHOD(Program,
                 "the search starts with the usual blocks and finds the best within its bounds") {
  using Case = std::pair<double, std::uint32_t>;
  const auto [best, expected] =
      GENERATE(Case{4096, 4096}, Case{256, 256}, Case{1, 16}, Case{16384, 16384}, Case{1e6, 65536});
  launch(30, fastest_at(best));
  CHECK(used.front() == 4096);
  CHECK(used.back() == expected);
  CHECK(std::ranges::max(used) <= 65536);
  CHECK(launch(6100, fastest_at(best)) <= 105);
  CHECK(search.best() == expected);
}

TEST_CASE_METHOD(Program, "a kernel that no shape helps is soon left alone") {
  CHECK(launch(1000, [](std::uint32_t) { return Time(5us); }) == 4);
  CHECK(std::ranges::count(used, 4096U) == 998);
}

TEST_CASE_METHOD(Program, "one lucky launch does not decide") {
  int count = 0;
  launch(100, [&](std::uint32_t) { return Time(++count == 2 ? 1us : 5us); });
  CHECK(search.best() == 4096);
}

TEST_CASE_METHOD(Program, "a kernel whose work grows gets its blocks back") {
  launch(500, fastest_at(16));
  REQUIRE(search.best() == 16);
  used.clear();
  launch(500, fastest_at(4096));
  CHECK(search.best() == 4096);
  CHECK(std::ranges::count(used, 16U) <= 61);
}

TEST_CASE_METHOD(Program, "a long kernel that runs a few times is not experimented on") {
  launch(30, [](std::uint32_t) { return Time(1s); });
  CHECK(std::ranges::count(used, 4096U) == 30);
}

}  // namespace
}  // namespace ferry::test
