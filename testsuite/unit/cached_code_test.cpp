#include "cache/cached_code.hpp"

#include <unistd.h>

#include <catch2/catch.hpp>
#include <fstream>
#include <future>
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

  [[nodiscard]] CachedCode entry(std::string_view ptx, std::string_view toolchain = "sm_90") const {
    const FerryBytes object{ptx.data(), ptx.size()};
    return {directory, CachedCode::Kind::cubin, {&object, 1}, toolchain};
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

TEST_CASE_METHOD(Cache, "PTX counts towards the same limit") {
  const FerryBytes bitcode{"b", 1};
  const CachedCode ptx(directory, CachedCode::Kind::ptx, {&bitcode, 1}, "sm_90");
  ptx.write(cubin);
  CHECK(only_file().extension() == ".ptx");
  fs::last_write_time(only_file(), fs::last_write_time(only_file()) - std::chrono::hours(1));
  entry("a").write(cubin, 1500);
  CHECK(ptx.read().empty());
}

TEST_CASE_METHOD(Cache, "a cubin that version 0.1 has stored is still found") {
  fs::create_directory(directory);
  const fs::path file = directory / "1dce7598b772c42926fa2389effbdb33.cubin";
  const std::array<std::uint64_t, 5> header{1, 0x1dce7598b772c429, 0x26fa2389effbdb33, 1000,
                                            0x24ffc1c7d8b115eb};
  std::ofstream(file) << "FerryPTX"
                      << std::string_view(reinterpret_cast<const char*>(header.data()),
                                          sizeof header)
                      << std::string_view(cubin.data(), cubin.size());
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  CHECK(entry("a").read() == cubin);
}

TEST_CASE_METHOD(Cache, "while one makes a file, only those who want the same one wait") {
  using namespace std::chrono_literals;
  const auto other_code = [] { return std::vector{'o'}; };
  std::promise<void> begun;
  std::promise<bool> succeeds;
  auto maker = std::async(std::launch::async, [&] {
    return entry("a").read_or_make([&] {
      begun.set_value();
      if (!succeeds.get_future().get()) throw std::runtime_error("it does not compile");
      return cubin;
    });
  });
  begun.get_future().wait();
  CHECK(entry("b").read_or_make(other_code, 1h) == other_code());

  SECTION("they get what it has made, or make their own if it fails") {
    auto waiter =
        std::async(std::launch::async, [&] { return entry("a").read_or_make(other_code, 1h); });
    CHECK(waiter.wait_for(100ms) == std::future_status::timeout);
    const bool is_made = GENERATE(true, false);
    succeeds.set_value(is_made);
    CHECK(waiter.get() == (is_made ? cubin : other_code()));
  }
  SECTION("they do not wait for ever") {
    CHECK(entry("a").read_or_make(other_code, 1ms) == other_code());
    succeeds.set_value(true);
    CHECK(maker.get() == cubin);
  }
}

}  // namespace
}  // namespace ferry::test
