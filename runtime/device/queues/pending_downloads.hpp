// The host ranges that planned downloads are yet to write: the tombstones of removed mappings,
// among others. Without them, mapping such a range again would upload its stale bytes. Guarded by
// the device's mutex.
#pragma once

#include <cstddef>
#include <cstdint>

#include "mapping/address.hpp"
#include "mapping/node_pool.hpp"
#include "mapping/splay_tree.hpp"
#include "mapping/ticket.hpp"

namespace ferry {

enum class Writes : std::uint8_t { always, if_changed };

class PendingDownloads {
 public:
  struct Claim {
    HostRange range;
    Ticket ticket;
    Writes writes = Writes::always;
  };

  /// Replaces what earlier downloads had claimed of the range.
  void add(const Claim& claim);

  /// Calls `visit(claim)` for each download that overlaps the range, done or not.
  template <class Visit>
  void for_each_in(HostRange range, Visit visit) {
    for (const Entry* entry = first_in(range); entry != nullptr; entry = next_in(range, *entry)) {
      visit(entry->claim);
    }
  }

  template <class IsDone>
  void erase_if(IsDone is_done) {
    constexpr HostRange everything{0, address_space_bytes};
    for (Entry* entry = first_in(everything); entry != nullptr;) {
      Entry& current = *entry;
      entry = next_in(everything, current);
      if (is_done(current.claim.ticket)) erase(current);
    }
  }

  [[nodiscard]] std::size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    Claim claim;
    SplayLinks<Entry> links{};
  };
  static HostAddress key(const Entry& entry) { return entry.claim.range.begin; }

  Entry* first_in(HostRange range);
  Entry* next_in(HostRange range, const Entry& entry);
  void insert(const Claim& claim);
  void erase(Entry& entry);

  NodePool<Entry> nodes_;
  SplayTree<Entry, &Entry::links, key> entries_;
};

}  // namespace ferry
