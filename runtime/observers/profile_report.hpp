// A profile, and its two forms.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/base/json_text.hpp"
#include "runtime/events/totals.hpp"
#include "runtime/source/construct_place.hpp"

namespace ferry {

/// One direction's.
struct Traffic {
  std::uint64_t bytes = 0;
  double seconds = 0;
  /// What they would take on a GPU, at least. The host device's own times would hide every copy.
  double seconds_on_a_gpu = 0;

  Traffic& operator+=(const Traffic& other);
};

struct Usage {
  std::uint64_t calls = 0;
  std::uint64_t launches = 0;
  double host_seconds = 0;
  double kernel_seconds = 0;
  Traffic to_device{};
  Traffic to_host{};

  Usage& operator+=(const Usage& other);
  [[nodiscard]] double copy_seconds() const { return to_device.seconds + to_host.seconds; }
};

struct ProfileRow {
  ConstructPlace place;
  /// The first directive or routine that was seen there.
  std::string construct{};
  Usage usage{};
};

struct RangeRow {
  /// The names of the ranges around it, and last its own.
  std::vector<std::string> path{};
  /// How often it was entered, and the host's time in it.
  std::uint64_t count = 0;
  double seconds = 0;
  Usage usage{};
};

struct Advice {
  struct Line {
    SourceLocation location{};
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
  };

  /// A word for programs.
  const char* kind;
  /// At least one. In both lists, what has the most bytes comes first.
  std::vector<Line> lines;
  std::vector<std::string> variables;
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  double seconds = 0;
  double share = 0;
  std::string text{};
};

struct ProfileReport {
  double seconds = 0;
  /// The most costly first.
  std::vector<ProfileRow> rows;
  Usage total;
  /// Each is followed by those inside it, the longest first.
  std::vector<RangeRow> ranges;
  /// On the host device or the virtual GPU.
  bool has_kernels_on_cpu = false;
  /// What a later run saves, since it finds the code in the kernel cache.
  double compile_seconds = 0;
  std::uint64_t driver_allocations = 0;
  std::uint64_t peak_device_bytes = 0;
  /// Only its figures on fragmentation and eviction are used.
  Totals memory;
  std::vector<Advice> advice;

  [[nodiscard]] std::vector<std::string> table() const;
  /// It adds to the keys that `document` has.
  [[nodiscard]] std::string json(Json document) const;
};

}  // namespace ferry
