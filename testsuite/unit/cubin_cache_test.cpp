#include "plugins/cuda/cubin_cache.hpp"

#include <unistd.h>

#include <catch2/catch.hpp>
#include <fstream>
#include <thread>

namespace ferry::test {
namespace {

namespace fs = std::filesystem;

struct Cache {
  Cache() = default;
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache() {
    std::error_code ignored;
    fs::remove_all(directory, ignored);
  }

  [[nodiscard]] cuda::CachedCubin entry(std::string_view ptx,
                                        std::string_view toolchain = "sm_90") const {
    const FerryBytes object{ptx.data(), ptx.size()};
    return {directory, {&object, 1}, toolchain};
  }
  [[nodiscard]] fs::path only_file() const { return *fs::directory_iterator(directory); }

  fs::path directory = fs::temp_directory_path() / ("ferry cache " + std::to_string(getpid()));
  std::vector<char> cubin = std::vector(1000, 'c');
};

TEST_CASE_METHOD(Cache, "a cubin is found by its PTX and its toolchain") {
  entry("a").write(cubin);
  CHECK(entry("a").read() == cubin);
  CHECK(entry("b").read().empty());
  CHECK(entry("a", "sm_80").read().empty());
  CHECK(fs::status(directory).permissions() == fs::perms::owner_all);
}

TEST_CASE_METHOD(Cache,
                 "a file with any byte changed, cut short or writable by others is not used") {
  entry("a").write(cubin);
  SECTION("changed") {
    std::fstream(only_file()).seekp(GENERATE(0, 8, 16, 32, 39, 40, 1047)).put('\x7f');
  }
  SECTION("cut short") { fs::resize_file(only_file(), GENERATE(0U, 47U, 1047U)); }
  SECTION("writable") {
    fs::permissions(only_file(), fs::perms::others_write, fs::perm_options::add);
  }
  CHECK(entry("a").read().empty());
  entry("a").write(cubin);
  CHECK(entry("a").read() == cubin);
}

TEST_CASE_METHOD(Cache, "readers always find a whole file while others write it") {
  entry("a").write(cubin);
  const auto write_often = [this] {
    for (int round = 0; round < 100; ++round) entry("a").write(cubin);
  };
  const std::jthread one(write_often);
  const std::jthread other(write_often);
  for (int round = 0; round < 1000; ++round) REQUIRE(entry("a").read() == cubin);
}

TEST_CASE_METHOD(Cache, "the least recently used file makes way") {
  entry("a").write(cubin);
  entry("b").write(cubin);
  for (const auto& file : fs::directory_iterator(directory)) {
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  }
  REQUIRE(entry("a").read() == cubin);
  entry("c").write(cubin, 2500);
  CHECK(entry("b").read().empty());
  CHECK(entry("a").read() == cubin);
  CHECK(entry("c").read() == cubin);
}

}  // namespace
}  // namespace ferry::test
