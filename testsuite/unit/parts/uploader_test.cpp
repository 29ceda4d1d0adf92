#include "testsuite/unit/parts/parts_fixture.hpp"

namespace ferry::test {
namespace {

struct UploaderFixture : Parts {
  Uploader uploader{policy, reporter, stager, pipeline, scalars};
  int one = 1;
  int two = 2;
};

TEST_CASE_METHOD(UploaderFixture,
                 "a pack goes up as one copy, or as none where it can be written in place") {
  policy.packs_in_place = GENERATE(false, true);
  submit({}, [&](Submission& submission) {
    submission.plan.pack = {block->address, 256};
    submission.plan.uploads = {transfer(one, 0), transfer(two, 64)};
    submission.plan.patches = {{block->address + 128, 3}};
    uploader.send(submission);
    CHECK(submission.work.bytes_to_device == 2 * sizeof(int));
  });
  CHECK(uploads == (policy.packs_in_place ? 0 : 1));
  CHECK(std::array{*on_device(0), *on_device(64), *on_device(128)} == std::array{1, 2, 3});
}

TEST_CASE_METHOD(UploaderFixture,
                 "a queued upload sends the value at its call, and a late one that at its turn") {
  Gate gate;
  hold(1, gate);
  submit(QueueChoice::numbered(1), [&](Submission& submission) {
    timeline.downloads().add({transfer(two, 0).host, submission.now});
  });
  submit(QueueChoice::numbered(1), [&](Submission& submission) {
    submission.plan.uploads = {transfer(one, 0), transfer(two, 64)};
    uploader.set_late_ones_apart(submission);
    CHECK(submission.plan.late_uploads == std::vector{transfer(two, 64)});
    CHECK(submission.plan.after.size() == 1);
    uploader.send(submission);
  });
  one = two = 7;
  gate.opened.count_down();
  wait_for_all();
  CHECK(*on_device(0) == 1);
  CHECK(*on_device(64) == 7);
}

TEST_CASE_METHOD(UploaderFixture,
                 "a late upload does not overwrite a pointer that the pack has set") {
  const std::uint64_t host_pointer = 1;
  submit({}, [&](Submission& submission) {
    submission.plan.pack = {block->address, 256};
    submission.plan.late_uploads = {
        {HostRange::of(&host_pointer, sizeof host_pointer), block->address}};
    submission.plan.patches = {{block->address, 9}};
    uploader.send(submission);
  });
  CHECK(*on_device(0) == 9);
}

}  // namespace
}  // namespace ferry::test
