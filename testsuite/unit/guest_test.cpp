#include <catch2/catch.hpp>

#include "runtime/binary/file_mappings.hpp"
#include "threads/stack_size.hpp"

namespace ferry::test {
namespace {

constexpr std::uint64_t mebibytes(std::uint64_t count) { return count << 20U; }

TEST_CASE("OMP_STACKSIZE is in KiB unless it has a unit") {
  CHECK(parse_openmp_stack_size("20000") == 20000 * 1024);
  CHECK(parse_openmp_stack_size("2000500B") == 2000500);
  for (const char* value : {"10M", " 10 m ", "10MB", "10 MiB", "10240 k"})
    CHECK(parse_openmp_stack_size(value) == mebibytes(10));
  for (const char* value : {"", "M", "-1M", "1x", "1MM", "1bb", "99999999999999T"})
    CHECK_FALSE(parse_openmp_stack_size(value));
}

TEST_CASE("a kernel gets the main thread's stack, or OpenMP's if that is larger") {
  CHECK(stack_bytes_for(Runs::programs_code, {mebibytes(100)}, 0) == mebibytes(100));
  CHECK(stack_bytes_for(Runs::programs_code, {mebibytes(100), {}, 1024}, 0) == mebibytes(100));
  CHECK(stack_bytes_for(Runs::programs_code, {{}, {}, mebibytes(2000)}, 0) == mebibytes(2000));
  CHECK(stack_bytes_for(Runs::ferrys_code, {{}, {}, mebibytes(2000)}, 0) == mebibytes(8));
}

TEST_CASE("under a limit on address space, stacks leave most of it to the data") {
  const StackLimits limits{{}, mebibytes(3000), mebibytes(500)};
  CHECK(stack_bytes_for(Runs::programs_code, limits, 0) == mebibytes(500));
  std::size_t taken = 0;
  for (int thread = 0; thread < 64; ++thread)
    taken += stack_bytes_for(Runs::programs_code, limits, taken);
  CHECK(taken <= mebibytes(1000 + (64 * 8)));
}

TEST_CASE("the kernel's listing gives the file behind each object's first page") {
  const FileMappings mappings = parse_file_mappings(
      "1000-2000 r--p 00000000 fe:00 17      /with space/libk.so\n"
      "2000-3000 r-xp 00001000 fe:00 17      /with space/libk.so\n"
      "7f00-8000 r--p 00000000 fe:00 18      /old.so (deleted)\n"
      "9000-a000 rw-p 00000000 00:00 0 \n");
  REQUIRE(mappings.size() == 2);
  CHECK(mappings.at(0x1000).path == "/with space/libk.so");
  CHECK(mappings.at(0x7f00).inode == 18);
  CHECK(mappings.at(0x7f00).path.empty());
}

}  // namespace
}  // namespace ferry::test
