#include "runtime/device/transfer/relay.hpp"

#include <catch2/catch.hpp>
#include <cstring>
#include <thread>
#include <vector>

#include "testsuite/unit/random.hpp"

namespace ferry::test {
namespace {

TEST_CASE("a relay passes each byte on, with any number of helpers", "[property]") {
  Random random(GENERATE(range(1, 31)));
  const bool is_upload = random.one_in(2);
  const std::size_t chunk_bytes = 1 + random.below(700'000);
  const std::size_t bytes = 1 + random.below(7 * chunk_bytes);
  std::string source(bytes, '\0');
  for (std::size_t index = 0; index < bytes; index += 7)
    source[index] = static_cast<char>(index % 251);
  std::string result(bytes, 'x');
  std::vector<std::byte> buffers(2 * chunk_bytes);

  Relay relay(is_upload ? Relay::Way::to_buffers : Relay::Way::from_buffers,
              HostRange::of((is_upload ? source : result).data(), bytes), buffers.data(),
              chunk_bytes);
  std::vector<std::jthread> helpers(random.below(4));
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
  CHECK((result == source));
}

}  // namespace
}  // namespace ferry::test
