#include "runtime/device/pending_downloads.hpp"

namespace ferry {

void PendingDownloads::add(HostRange range, Ticket ticket) {
  while (Entry* entry = first_in(range)) {
    const Entry old = *entry;
    erase(*entry);
    if (old.range.begin < range.begin) {
      insert(HostRange::between(old.range.begin, range.begin), old.ticket);
    }
    if (range.end() < old.range.end()) {
      insert(HostRange::between(range.end(), old.range.end()), old.ticket);
    }
  }
  insert(range, ticket);
}

PendingDownloads::Entry* PendingDownloads::first_in(HostRange range) {
  Entry* found =
      entries_.first_not([range](const Entry& entry) { return entry.range.end() <= range.begin; });
  return found != nullptr && found->range.overlaps(range) ? found : nullptr;
}

PendingDownloads::Entry* PendingDownloads::next_in(HostRange range, const Entry& entry) {
  if (entry.range.end() >= range.end()) return nullptr;
  return first_in(HostRange::between(entry.range.end(), range.end()));
}

void PendingDownloads::insert(HostRange range, Ticket ticket) {
  entries_.insert(nodes_.make({range, ticket}));
}

void PendingDownloads::erase(Entry& entry) {
  entries_.erase(entry);
  nodes_.recycle(entry);
}

}  // namespace ferry
