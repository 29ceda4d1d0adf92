#include "testsuite/unit/parts/parts_fixture.hpp"

namespace ferry::test {
namespace {

TEST_CASE_METHOD(Parts,
                 "data is reported as mapped before its copies, and as unmapped after them") {
  const int value = 0;
  const Transfer data = transfer(value, 0);
  submit({}, [&](Submission& submission) {
    submission.plan.record.mapped = submission.plan.record.unmapped =
        submission.plan.uploads = {data};
    reporter.before_copies(submission);
    reporter.around(submission, event::Upload{data}, [] {});
    reporter.after_copies(submission);
  });
  CHECK(log.has_just<event::Mapped, event::HostRead, event::Upload, event::End<event::Upload>,
                     event::Unmapped>());
}

TEST_CASE_METHOD(Parts, "timed work is reported after its call, with its bytes") {
  {
    const Reporter::Call call(reporter);
    submit({}, [&](Submission& submission) {
      reporter.timed(submission, Reporter::WorkKind::download,
                     [&] { submission.work.bytes_to_host = 12; });
      reporter.count(submission);
    });
  }
  REQUIRE(log.has_just<event::CallBegan, event::CallEnded, event::DeviceWork>());
  CHECK(std::get<event::DeviceWork>(log.events.back().what).bytes == 12);
  CHECK(reporter.totals().bytes_to_host == 12);
  CHECK(reporter.totals().launches == 0);
}

TEST_CASE("a submission keeps a record only while somebody listens") {
  Parts parts;
  const Backend unobserved(parts.plugin, 0, nullptr);
  const Reporter quiet(unobserved);
  parts.submit({}, [&](Submission& submission) {
    quiet.begin(submission);
    CHECK_FALSE(submission.plan.keeps_record);
    call_observer = &parts.log;
    quiet.begin(submission);
    call_observer = nullptr;
    CHECK(submission.plan.keeps_record);
  });
}

}  // namespace
}  // namespace ferry::test
