#include "runtime/settings/settings.hpp"

#include <catch2/catch.hpp>
#include <map>
#include <string>

#include "runtime/base/text.hpp"
#include "runtime/base/values.hpp"

namespace ferry::test {
namespace {

Settings read(const std::map<std::string, std::string>& variables) {
  return Settings::read([&](const char* name) {
    const auto found = variables.find(name);
    return found == variables.end() ? nullptr : found->second.c_str();
  });
}

DeviceRequest requested(const std::map<std::string, std::string>& variables) {
  return read(variables).device.value_or(DeviceRequest{});
}

TEST_CASE("sizes are read as people type them") {
  constexpr std::uint64_t gib = std::uint64_t{1} << 30U;
  for (const char* size :
       {"8G", "8gb", "8 GiB", " 8g ", "8Gi", "8192M", "8589934592", "8589934592 B"}) {
    CHECK(parse_size(size) == 8 * gib);
  }
  CHECK(parse_size("1.5G") == gib + (gib / 2));
  for (const char* size :
       {"", "G", "-1G", "8X", "8 GB extra", "1e3", "nan", "inf", "99999999P", "1,5G"}) {
    CAPTURE(size);
    CHECK_FALSE(parse_size(size));
  }
}

TEST_CASE("settings ignore letter case and surrounding spaces, and empty means unset") {
  const Settings settings = read({{"FERRY_BLOCKING", " True"},
                                  {"FERRY_LOG", "SUMMARY\n"},
                                  {"FERRY_MEMORY_LIMIT", " "},
                                  {"GOMP_OPENACC_DIM", "5::64"},
                                  {"OMP_TARGET_OFFLOAD", "DISABLED"},
                                  {"FERRY_PLUGIN_PATH", ":/A b::"}});
  CHECK(settings.blocking);
  CHECK(settings.log == LogLevel::summary);
  CHECK_FALSE(settings.memory_limit);
  CHECK(settings.openacc_shape == std::array<std::uint32_t, 3>{5, 0, 64});
  CHECK(settings.openmp_disabled);
  CHECK(settings.plugin_directories == std::vector<std::string>{"/A b"});
  CHECK(requested({{"FERRY_DEVICE", " CUDA : 2 "}}).plugin == "cuda");
  CHECK(requested({{"FERRY_DEVICE", " CUDA : 2 "}}).ordinal == 2U);
}

TEST_CASE("cuda:rank takes the launcher's local rank") {
  const char* name = GENERATE("OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID");
  CHECK(requested({{"FERRY_DEVICE", "cuda:rank"}, {name, "3"}}).ordinal == 3U);
}

TEST_CASE("launch shapes are tuned only on request") {
  CHECK_FALSE(read({}).tune);
  CHECK(read({{"FERRY_TUNE", "On"}}).tune);
}

TEST_CASE("the most specific bound on teams counts") {
  const Settings settings = read({{"OMP_NUM_TEAMS", "1"},
                                  {"OMP_NUM_TEAMS_ALL", "2"},
                                  {"OMP_NUM_TEAMS_DEV", "3"},
                                  {"OMP_NUM_TEAMS_DEV_1", " 4"},
                                  {"OMP_TEAMS_THREAD_LIMIT", "5"}});
  CHECK(settings.league_bounds_of(0).teams == 3);
  CHECK(settings.league_bounds_of(1).teams == 4);
  CHECK(settings.league_bounds_of(1000).teams == 3);
  CHECK(settings.league_bounds_of(1).threads == 5);
}

TEST_CASE("GOMP_NVPTX_JIT takes flags, of which the last counts") {
  CHECK_FALSE(read({}).jit_level);
  CHECK(read({{"GOMP_NVPTX_JIT", " -O3  -o0 "}}).jit_level == 0U);
}

TEST_CASE("a bad value names its variable") {
  const auto [name, value] =
      GENERATE(table<std::string, std::string>({{"FERRY_DEVICE", "cuda:-1"},
                                                {"FERRY_DEVICE", "../host"},
                                                {"FERRY_DEVICE", "cuda:"},
                                                {"FERRY_MEMORY_LIMIT", "0"},
                                                {"FERRY_BLOCKING", "maybe"},
                                                {"FERRY_HOST_DEVICES", "65"},
                                                {"FERRY_LOG", "loud"},
                                                {"GOMP_NVPTX_JIT", "-O5"},
                                                {"GOMP_NVPTX_JIT", "fast -O1"},
                                                {"OMP_NUM_TEAMS", "-2"},
                                                {"LIBOMPTARGET_SHARED_MEMORY_SIZE", "4G"},
                                                {"ACC_DEVICE_TYPE", "abacus"},
                                                {"GOMP_OPENACC_DIM", "1:2:3:4"}}));
  CHECK_THROWS_WITH(read({{name, value}}),
                    Catch::StartsWith(name + " is '" + value + "', but must be"));
}

TEST_CASE("a user's text cannot start a line or drive the terminal") {
  CHECK(in_quotes("a\nferry: \x1b[2J{}") == "'a\\x0aferry: \\x1b[2J{}'");
}

}  // namespace
}  // namespace ferry::test
