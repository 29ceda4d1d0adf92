#include <numeric>

#include "testsuite/unit/parts/parts_fixture.hpp"

namespace ferry::test {
namespace {

struct DownloaderFixture : Parts {
  Downloader downloader{policy, reporter, pool.arena().zone(), stager, pipeline};
  std::array<int, 3> values{};
};

TEST_CASE_METHOD(DownloaderFixture,
                 "only a blocking call's downloads land, and only neighbours together") {
  policy.lands_downloads = GENERATE(false, true);
  const QueueChoice queue = GENERATE(QueueChoice::blocking(), QueueChoice::numbered(1));
  constexpr std::size_t far = 65536;
  *on_device(0) = 1;
  *on_device(512) = 2;
  *on_device(far) = 3;
  submit(queue, [&](Submission& submission) {
    submission.plan.downloads = {transfer(values[0], 0), transfer(values[1], 512),
                                 transfer(values[2], far)};
    downloader.fetch(submission);
    CHECK(submission.work.bytes_to_host == sizeof values);
  });
  wait_for_all();
  CHECK(downloads == (policy.lands_downloads && queue.blocks() ? 2 : 3));
  CHECK(values == std::array{1, 2, 3});
}

TEST_CASE_METHOD(DownloaderFixture, "downloads that overflow the landing all arrive") {
  policy.lands_downloads = true;
  constexpr std::size_t part_bytes = block_bytes / 3 / 256 * 256;
  std::vector<int> host(3 * part_bytes / sizeof(int));
  std::iota(on_device(0), on_device(3 * part_bytes), 0);
  submit({}, [&](Submission& submission) {
    for (std::size_t offset = 0; offset < 3 * part_bytes; offset += part_bytes)
      submission.plan.downloads.push_back(
          {{host_address(host.data()) + offset, part_bytes}, block->address + offset});
    downloader.fetch(submission);
  });
  CHECK(std::equal(host.begin(), host.end(), on_device(0)));
}

TEST_CASE_METHOD(DownloaderFixture, "nothing is downloaded into read-only memory") {
  static const int constant = 5;
  static int variable = 5;
  submit({}, [&](Submission& submission) {
    submission.plan.downloads = {transfer(constant, 0), transfer(variable, 64)};
    downloader.leave_constants_out(submission);
    CHECK(submission.plan.downloads == std::vector{transfer(variable, 64)});
  });
  CHECK(log.has_just<event::ConstantKept>());
}

}  // namespace
}  // namespace ferry::test
