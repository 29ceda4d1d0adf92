// Feeds arbitrary bytes to the parsers. Each must accept them or throw its own kind of error.
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iterator>

#include "cache/cached_code.hpp"
#include "cli/offload_contents.hpp"
#include "plugins/common/guard.hpp"
#include "plugins/cuda/image_check.hpp"
#include "runtime/base/error.hpp"
#include "runtime/check/report/suppressions.hpp"
#include "runtime/settings/settings.hpp"
#include "runtime/settings/spelling.hpp"
#include "testsuite/fuzz/ptx.hpp"

namespace ferry::test {
namespace {

/// The first byte chooses the variable.
void fuzz_settings(const std::string& input) {
  static_cast<void>(meant_variable(input));
  int index = 0;
  Settings::read([&](const char* /*name*/) {
    return !input.empty() && index++ == input.front() % 32 ? input.c_str() + 1 : nullptr;
  });
}

void check_for_a_gpu(const FerryImageSource& source) {
  try {
    cuda::check_image(source, 90);
  } catch (const plugin::Failure&) {  // NOLINT(bugprone-empty-catch)
  }
}

void fuzz_images(std::span<const std::byte> input) {
  const FerryBytes whole{input.data(), input.size()};
  check_for_a_gpu({FERRY_IMAGE_ELF, 1, &whole});
  for (const cli::OffloadImage& image : cli::read_offload_contents(input).images) {
    check_for_a_gpu(
        {image.format, static_cast<std::uint32_t>(image.parts.size()), image.parts.data()});
    if (image.format != FERRY_IMAGE_ELF || image.parts.empty()) continue;
    fuzz_gpu_image({static_cast<const std::byte*>(image.parts[0].data), image.parts[0].size});
  }
}

/// The input damages a whole file, from where its first byte says. Only the original may be read.
void fuzz_cache(const std::string& input) {
  const std::filesystem::path directory =
      std::filesystem::absolute("cache-" + std::to_string(getpid()));
  const FerryBytes object{"ptx", 4};
  const std::vector<char> cubin(64, 'c');
  const CachedCode entry(directory, CachedCode::Kind::cubin, {&object, 1}, "driver");
  entry.write(cubin);
  const std::filesystem::path file = std::filesystem::directory_iterator(directory)->path();
  std::ifstream original(file);
  std::string bytes(std::istreambuf_iterator<char>(original), {});
  if (!input.empty()) {
    const std::size_t place = static_cast<unsigned char>(input.front());
    bytes.replace(place % bytes.size(), place < 128 ? input.size() - 1 : std::string::npos, input,
                  1);
  }
  std::ofstream(file) << bytes;
  const std::vector<char> read = entry.read();
  if (read != cubin && (input.empty() || !read.empty())) std::abort();
  std::filesystem::remove_all(directory);
}

void fuzz_suppressions(const std::string& input) {
  SourceLocation location;
  location.file = "src/app.c";
  location.line = 12;
  static_cast<void>(check::Suppressions(input, "file").covers("stale-host-read", location, "rho"));
}

}  // namespace
}  // namespace ferry::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, std::size_t size) {
  const char* chosen = std::getenv("FUZZ_PARSER");
  const std::string_view parser = chosen != nullptr ? chosen : "";
  const std::string input(reinterpret_cast<const char*>(data), size);
  try {
    if (parser == "settings") {
      ferry::test::fuzz_settings(input);
    } else if (parser == "cache") {
      ferry::test::fuzz_cache(input);
    } else if (parser == "suppressions") {
      ferry::test::fuzz_suppressions(input);
    } else if (parser == "ptx") {
      ferry::test::fuzz_gpu_image({data, size});
    } else {
      ferry::test::fuzz_images({data, size});
    }
  } catch (const ferry::Error&) {  // NOLINT(bugprone-empty-catch)
  }
  return 0;
}
