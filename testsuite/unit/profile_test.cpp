#include <catch2/catch.hpp>

#include <deque>
#include <thread>

#include "runtime/observers/advice.hpp"
#include "runtime/observers/range_profile.hpp"

namespace ferry::test {
namespace {

/// A run of 100 seconds, in which each copy takes a second.
class WastefulRun {
 public:
  WastefulRun() { report.seconds = 100; }

  ProfileRow& add_line() {
    return rows_.emplace_back(ProfileRow{{{"app.c", static_cast<int>(rows_.size()) + 1}}});
  }

  void waste(Waste kind, ProfileRow& row, const char* name, HostAddress address = 0x1000) {
    constexpr std::size_t bytes = 1000;
    const Usage copy{.host_seconds = 1, .to_device = {bytes, 1, 1}};
    row.usage += copy;
    report.total += copy;
    advisor_.add({kind, &row, {address, bytes}, name, true});
  }

  [[nodiscard]] std::vector<Advice> advice() const { return advisor_.advice_for(report); }

  ProfileReport report;

 private:
  std::deque<ProfileRow> rows_;
  Advisor advisor_;
};

TEST_CASE("a variable's waste is summed over its lines and its sections") {
  WastefulRun run;
  for (int line = 0; line < 4; ++line) run.waste(Waste::round_trip, run.add_line(), ";u[0:n];");
  CHECK(run.advice().empty());

  ProfileRow& last = run.add_line();
  for (int copy = 0; copy < 2; ++copy) run.waste(Waste::round_trip, last, ";u[1:m];", 0x1008);
  run.waste(Waste::round_trip, run.add_line(), ";v[0:n];", 0x9000);
  const std::vector<Advice> advice = run.advice();
  REQUIRE(advice.size() == 1);
  CHECK(advice[0].variables == std::vector<std::string>{"u[0:n]", "u[1:m]"});
  CHECK(advice[0].count == 6);
  CHECK(advice[0].share == Approx(0.06));
  REQUIRE(advice[0].lines.size() == 5);
  CHECK(advice[0].lines[0].location.line == 5);
}

TEST_CASE("a variable's waste of several kinds counts together") {
  WastefulRun run;
  ProfileRow& row = run.add_line();
  for (int copy = 0; copy < 3; ++copy) {
    run.waste(Waste::round_trip, row, ";u;");
    run.waste(Waste::unchanged_upload, row, ";u;");
  }
  run.waste(Waste::unused_upload, row, ";u;");
  const std::vector<Advice> advice = run.advice();
  REQUIRE(advice.size() == 2);
  CHECK(advice[0].count + advice[1].count == 6);
}

TEST_CASE("many variables that each waste little get one piece of advice") {
  WastefulRun run;
  for (HostAddress array = 1; array <= 30; ++array)
    run.waste(Waste::round_trip, run.add_line(), nullptr, array << 12U);
  const std::vector<Advice> advice = run.advice();
  REQUIRE(advice.size() == 1);
  CHECK(advice[0].lines.size() == 30);
  CHECK(advice[0].share == Approx(0.3));
}

TEST_CASE("copies are weighed against a GPU's kernels, and not against a CPU's") {
  WastefulRun run;
  run.waste(Waste::unchanged_upload, run.add_line(), ";u;");
  run.report.total += {.host_seconds = 96, .kernel_seconds = 96};
  CHECK(run.advice().empty());

  run.report.has_kernels_on_cpu = true;
  REQUIRE(run.advice().size() == 1);
  CHECK(run.advice()[0].share == Approx(0.25));

  // The program's own work on the host still counts.
  run.report.seconds = 200;
  CHECK(run.advice().empty());
  run.report.compile_seconds = 100;
  CHECK(run.advice().size() == 1);
}

TEST_CASE("lines that take turns to map a range are in a loop") {
  std::array<ProfileRow, 2> rows{};
  int found = 0;
  WasteFinder finder([&](const WasteFinder::Finding& finding) {
    if (finding.waste == Waste::mapped_in_a_loop) ++found;
  });
  const Transfer data{{0x1000, 1000}, DeviceAddress{0x9000}};
  for (std::uint64_t turn = 0; turn < 10; ++turn) {
    finder.note_mapped(&rows.at(turn % 2), data);
    finder.note_upload(&rows.at(turn % 2), data, turn);
    finder.note_launch();
    finder.note_unmapped(data.host);
  }
  CHECK(found == 6);
}

TEST_CASE("a kernel's symbol names its instantiation") {
  CHECK(instantiation_of("_Z4eachI5ShiftEviPdT_._omp_fn.0") == "each<Shift>");
  CHECK(instantiation_of("_Z4eachI5ShiftEviPdT_$_omp_fn$0") == "each<Shift>");
  CHECK(instantiation_of("_Z4eachIZ4mainEUldE0_EviPdT_._omp_fn.0") ==
        "each<main::{lambda(double)#2}>");
  CHECK(
      instantiation_of("__omp_offloading_fe00_a72ac9__ZNK4mini4LoopIZ4mainE3$_0E7executeEPd_l5") ==
      "mini::Loop<main::$_0>::execute");
  CHECK(instantiation_of("_Z3sumIjESt6vectorIT_SaIS1_EEv") == "sum<unsigned int>");
  CHECK(instantiation_of("_ZZNK4GridIdE3runEvENKUlvE_clEv") ==
        "Grid<double>::run() const::{lambda()#1}::operator()");
  for (const char* plain :
       {"main._omp_fn.0", "__omp_offloading_fe00_a72ac9_main_l5", "OpenMP region",
        "_Z4stepSt6vectorIdSaIdEE._omp_fn.1", "__omp_offloading___Z", ""})
    CHECK(instantiation_of(plain).empty());
}

TEST_CASE("ranges that are too deep or too many count within others") {
  RangeProfile profile;
  const RangeProfile::Time start;
  const auto push = [&](const std::string& name) {
    profile.begin(1, range_stack::push(name), start);
  };
  const auto pop = [&] {
    profile.end(1, start + std::chrono::seconds(1));
    return range_stack::pop();
  };
  for (int depth = 0; depth < 100; ++depth) push("again");
  profile.add(range_stack::current(), {.launches = 1});
  const NamedRange* workers_range = nullptr;
  std::thread([&] { workers_range = range_stack::current(); }).join();
  CHECK(workers_range == range_stack::current());
  for (int depth = 0; depth < 100; ++depth) REQUIRE(pop());
  CHECK_FALSE(pop());
  CHECK(range_stack::current() == nullptr);
  std::vector<RangeRow> rows = profile.rows(start);
  CHECK(rows.size() == 32);
  CHECK(std::ranges::all_of(
      rows, [](const RangeRow& row) { return row.seconds == 1 && row.usage.launches == 1; }));

  for (int step = 0; step < 5000; ++step) {
    push(std::to_string(step));
    pop();
  }
  rows = profile.rows(start);
  CHECK(rows.size() == 4097);
  CHECK(rows.front().path == std::vector<std::string>{"(other ranges)"});
  CHECK(rows.front().count == 5000 - (4096 - 32));
}

}  // namespace
}  // namespace ferry::test
