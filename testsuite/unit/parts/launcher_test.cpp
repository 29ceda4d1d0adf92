#include "testsuite/unit/parts/parts_fixture.hpp"

namespace ferry::test {
namespace {

struct LauncherFixture : Parts {
  LauncherFixture() {
    launch.request.host.function =
        reinterpret_cast<void (*)()>(+[](std::uint64_t* to, std::uint64_t value) { *to = value; });
  }
  void run() {
    submit({}, [&](Submission& submission) {
      submission.plan.parameters = {host_address(&result), 7};
      launcher.launch(submission, launch);
    });
  }

  Launcher launcher{backend, policy, reporter};
  Launch launch{.name = "step"};
  std::uint64_t result = 0;
};

TEST_CASE_METHOD(LauncherFixture, "a kernel gets its plan's parameters") {
  run();
  CHECK(result == 7);
  CHECK(log.has_just<event::Launch, event::End<event::Launch>>());
}

TEST_CASE_METHOD(LauncherFixture, "the program's own code can take a kernel's place") {
  const std::function instead = [&](const FerryLaunch& request, void* /*stream*/) {
    result = request.parameters[1] + 1;
  };
  launch.instead = &instead;
  run();
  CHECK(result == 8);
}

TEST_CASE_METHOD(LauncherFixture, "a launch that is refused names its kernel") {
  plugin.table.launch = [](FerryQueue*, const FerryLaunch*) { return FERRY_FAILED; };
  CHECK_THROWS_WITH(run(), Catch::Contains("could not launch 'step'"));
}

}  // namespace
}  // namespace ferry::test
