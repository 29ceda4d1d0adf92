#include "testsuite/unit/parts/parts_fixture.hpp"

namespace ferry::test {
namespace {

TEST_CASE_METHOD(Parts, "a staged piece is used again only once its work is done") {
  Gate gate;
  hold(1, gate);
  std::vector<std::byte*> pieces;
  const auto stage = [&](Submission& submission) {
    pieces.push_back(stager.stage(submission, 64));
  };
  submit(QueueChoice::numbered(1), stage);
  submit(QueueChoice::numbered(1), stage);
  gate.opened.count_down();
  wait_for_all();
  submit({}, stage);
  CHECK(pieces[1] != pieces[0]);
  CHECK((pieces[2] == pieces[0] || pieces[2] == pieces[1]));
  CHECK(log.count<event::StagingObtained>() == 1);
}

TEST_CASE_METHOD(Parts, "a queue that is far ahead gets no more staging memory") {
  submit(QueueChoice::numbered(1), [&](Submission& submission) {
    for (std::size_t bytes = 0; bytes < 2 * Stager::most_bytes_in_flight;
         bytes += Stager::piece_bytes)
      stager.stage(submission, Stager::piece_bytes);
  });
  CHECK(stager.reserved_bytes() == Stager::most_bytes_in_flight);
}

TEST_CASE_METHOD(Parts, "the pool doubles, so that large pieces take few allocations") {
  submit(QueueChoice::numbered(1), [&](Submission& submission) {
    stager.stage(submission, 64);
    for (int piece = 0; piece < 15; ++piece) stager.stage(submission, Stager::large_piece_bytes);
  });
  CHECK(log.count<event::StagingObtained>() == 5);
}

TEST_CASE_METHOD(Parts, "a lack of staging memory is an error that says so") {
  plugin.table.allocate_staging = [](FerryDevice*, std::size_t, void**) {
    return FERRY_OUT_OF_MEMORY;
  };
  submit({}, [&](Submission& submission) {
    CHECK(stager.keep_piece(submission.lock) == nullptr);
    CHECK_THROWS_WITH(stager.stage(submission, 64), Catch::Contains("no host memory to stage"));
  });
}

}  // namespace
}  // namespace ferry::test
