// The mapping rules once more, as plainly as possible: lists that are searched from end to end, and
// a device whose words are kept by their host address.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "mapping/construct.hpp"
#include "mapping/plan.hpp"

namespace ferry::test {

/// Memory as 8-byte words. One that was never written is absent.
using Words = std::map<std::uint64_t, std::uint64_t>;

struct MappingModel {
  struct Entry {
    HostRange range;
    std::size_t structured = 0;
    std::size_t dynamic = 0;
    bool is_new = false;
    bool was_copied_whole = false;
    /// Tells mappings of the same range apart.
    std::size_t serial = 0;
  };
  struct Pointer {
    std::size_t count;
    HostAddress target;
    std::size_t pointee_serial;
  };
  /// All that is wrong with a construct. The planner may report any of it.
  using Causes = std::set<Refusal::Cause>;

  /// Like the planner, it rewrites the construct for its exit.
  Causes enter(Construct& construct);
  Causes exit(Construct construct);
  Causes update(const Construct& construct);

  Entry* overlapping(HostRange range);

  std::vector<Entry> entries;
  std::map<HostAddress, Pointer> attached;
  Words host;
  Words device;
  std::size_t serials = 0;

 private:
  Causes check(const Construct& construct);
  void copy(HostRange range, const Words& from, Words& to) const;
  void count(const Construct& construct, int step);
  void attach(Link& link);
};

}  // namespace ferry::test
