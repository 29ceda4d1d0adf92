// The host ranges that planned downloads are yet to write: the tombstones of removed mappings,
// among others. Without them, mapping such a range again would upload its stale bytes. Guarded by
// the device's mutex.
#pragma once

#include <cstddef>

#include "mapping/address.hpp"
#include "mapping/node_pool.hpp"
#include "mapping/splay_tree.hpp"
#include "mapping/ticket.hpp"

namespace ferry {

class PendingDownloads {
 public:
  /// Replaces what earlier downloads had claimed of the range.
  void add(HostRange range, Ticket ticket);

  /// Calls `visit(ticket)` for each download that overlaps the range, done or not.
  template <class Visit>
  void for_each_in(HostRange range, Visit visit) {
    for (const Entry* entry = first_in(range); entry != nullptr; entry = next_in(range, *entry)) {
      visit(entry->ticket);
    }
  }

  template <class IsDone>
  void erase_if(IsDone is_done) {
    constexpr HostRange everything{0, address_space_bytes};
    for (Entry* entry = first_in(everything); entry != nullptr;) {
      Entry& current = *entry;
      entry = next_in(everything, current);
      if (is_done(current.ticket)) erase(current);
    }
  }

  [[nodiscard]] std::size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    HostRange range;
    Ticket ticket;
    SplayLinks<Entry> links{};
  };
  static HostAddress key(const Entry& entry) { return entry.range.begin; }

  Entry* first_in(HostRange range);
  Entry* next_in(HostRange range, const Entry& entry);
  void insert(HostRange range, Ticket ticket);
  void erase(Entry& entry);

  NodePool<Entry> nodes_;
  SplayTree<Entry, &Entry::links, key> entries_;
};

}  // namespace ferry
