#include "runtime/device/transfer/relay.hpp"

#include <catch2/catch.hpp>
#include <cstring>
#include <thread>
#include <vector>

#include "runtime/device/transfer/pipeline.hpp"
#include "testsuite/unit/property.hpp"

namespace ferry::test {
namespace {

TEST_CASE("chunks grow with the root of a copy, so that filling and draining count ever less") {
  constexpr std::size_t mib = std::size_t{1} << 20U;
  CHECK(Pipeline::chunk_bytes_for(8 * mib) == 2 * mib);
  CHECK(Pipeline::chunk_bytes_for(512 * mib) == 16 * mib);
  CHECK(Pipeline::chunk_bytes_for(mib * mib) == 64 * mib);
}

struct RelayedCopy {
  bool is_upload;
  std::size_t chunk_bytes;
  std::size_t bytes;
  std::size_t helpers;

  static RelayedCopy choose(Choices& choices) {
    constexpr std::size_t largest_chunk = 700'000;
    constexpr std::size_t most_chunks = 7;
    const std::size_t chunk_bytes = 1 + choices.below("chunk_bytes", largest_chunk);
    return {.is_upload = choices.one_in("is_upload", 2),
            .chunk_bytes = chunk_bytes,
            .bytes = 1 + (choices.below("bytes", most_chunks * largest_chunk) %
                          (most_chunks * chunk_bytes)),
            .helpers = choices.below("helpers", 4)};
  }
};

void relay_each_byte(const RelayedCopy& copy) {
  const auto [is_upload, chunk_bytes, bytes, helper_count] = copy;
  std::string source(bytes, '\0');
  for (std::size_t index = 0; index < bytes; index += 7)
    source[index] = static_cast<char>(index % 251);
  std::string result(bytes, 'x');
  std::vector<std::byte> buffers(2 * chunk_bytes);

  Relay relay(is_upload ? Relay::Way::to_buffers : Relay::Way::from_buffers,
              HostRange::of((is_upload ? source : result).data(), bytes), buffers.data(),
              chunk_bytes);
  std::vector<std::jthread> helpers(helper_count);
  for (std::jthread& helper : helpers) helper = std::jthread([&] { relay.help(); });
  for (std::size_t number = 0; number < relay.chunks(); ++number) {
    const Relay::Chunk chunk = relay[number];
    if (is_upload) {
      relay.open(number + 2);
      relay.finish(number);
      std::memcpy(&result[chunk.offset], chunk.buffer, chunk.bytes);
    } else {
      std::memcpy(chunk.buffer, &source[chunk.offset], chunk.bytes);
      relay.open(number + 1);
      if (number > 0) relay.finish(number - 1);
    }
  }
  relay.finish(relay.chunks() - 1);
  RC_ASSERT((result == source));
}

TEST_CASE("a relay passes each byte on, with any number of helpers", "[property][threads]") {
  check_values<RelayedCopy>(30, relay_each_byte);
}

}  // namespace
}  // namespace ferry::test
