#include "testsuite/unit/parts/parts_fixture.hpp"

namespace ferry::test {
namespace {

struct HeldWritesFixture : Parts {
  HeldWritesFixture() { policy.holds_writes = true; }

  /// Returns whether the upload was held back.
  bool write(const int& value, std::size_t offset, QueueChoice queue = {}, bool is_seen = false) {
    bool is_held = false;
    submit(queue, [&](Submission& submission) {
      submission.plan.uploads = {transfer(value, offset)};
      submission.plan.writes_seen_memory = is_seen;
      if (held.settle(submission, Reach::planned)) held.send(submission);
      is_held = submission.plan.uploads.empty();
    });
    return is_held;
  }

  HeldWrites held{policy, pool.arena().zone(), stager};
};

TEST_CASE_METHOD(HeldWritesFixture,
                 "held neighbours go up as one copy before work that could see them") {
  REQUIRE((write(1, 0) && write(2, sizeof(int))));
  CHECK_FALSE(held.are_complete(timeline));
  submit({}, [&](Submission& submission) {
    const int elsewhere = 0;
    submission.plan.downloads = {transfer(elsewhere, 4096)};
    CHECK_FALSE(held.settle(submission, Reach::planned));
    REQUIRE(held.settle(submission, Reach::any));
    held.send(submission);
  });
  CHECK(uploads == 1);
  CHECK(std::array{on_device(0)[0], on_device(0)[1]} == std::array{1, 2});
  CHECK(held.are_complete(timeline));
}

TEST_CASE_METHOD(HeldWritesFixture, "a write is not held if anything could notice") {
  SECTION("its address is known") { CHECK_FALSE(write(1, 0, {}, true)); }
  SECTION("it is queued") { CHECK_FALSE(write(1, 0, QueueChoice::numbered(1))); }
  SECTION("another queue is busy") {
    submit(QueueChoice::numbered(1), [](Submission&) {});
    CHECK_FALSE(write(1, 0));
  }
  SECTION("the policy is against it") {
    policy.holds_writes = false;
    CHECK_FALSE(write(1, 0));
  }
}

TEST_CASE_METHOD(HeldWritesFixture, "writes that could not be sent are held again") {
  REQUIRE(write(1, 0));
  for (const bool fails : {true, false}) {
    uploads_fail = fails;
    submit({}, [&](Submission& submission) {
      REQUIRE(held.settle(submission, Reach::any));
      if (!fails) return held.send(submission);
      CHECK_THROWS(held.send(submission));
      held.take_back(submission);
    });
  }
  CHECK(*on_device(0) == 1);
}

}  // namespace
}  // namespace ferry::test
