// How often each driver function was called, for tests and benchmarks. Guarded by the driver's
// mutex.
#pragma once

#include <cstdint>
#include <fstream>
#include <map>
#include <string>
#include <string_view>

namespace virtual_gpu::driver {

class CallCounts {
 public:
  struct Count {
    std::uint64_t calls = 0;
    std::uint64_t failures = 0;
  };

  Count& add(std::string_view function) {
    ++total_;
    Count& count = counts_[function];
    ++count.calls;
    return count;
  }

  [[nodiscard]] std::uint64_t total() const { return total_; }

  void write(const std::string& path) const {
    std::ofstream file(path);
    for (const auto& [function, count] : counts_) {
      file << function << ' ' << count.calls << '\n';
      if (count.failures > 0) file << function << ":failed " << count.failures << '\n';
    }
  }

 private:
  std::map<std::string_view, Count> counts_;
  std::uint64_t total_ = 0;
};

}  // namespace virtual_gpu::driver
