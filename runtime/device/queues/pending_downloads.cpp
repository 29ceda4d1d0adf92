#include "runtime/device/queues/pending_downloads.hpp"

namespace ferry {

void PendingDownloads::add(const Claim& claim) {
  const HostRange range = claim.range;
  while (Entry* entry = first_in(range)) {
    const Claim old = entry->claim;
    erase(*entry);
    if (old.range.begin < range.begin) {
      insert({HostRange::between(old.range.begin, range.begin), old.ticket});
    }
    if (range.end() < old.range.end()) {
      insert({HostRange::between(range.end(), old.range.end()), old.ticket});
    }
  }
  insert(claim);
}

PendingDownloads::Entry* PendingDownloads::first_in(HostRange range) {
  Entry* found = entries_.first_not(
      [range](const Entry& entry) { return entry.claim.range.end() <= range.begin; });
  return found != nullptr && found->claim.range.overlaps(range) ? found : nullptr;
}

PendingDownloads::Entry* PendingDownloads::next_in(HostRange range, const Entry& entry) {
  if (entry.claim.range.end() >= range.end()) return nullptr;
  return first_in(HostRange::between(entry.claim.range.end(), range.end()));
}

void PendingDownloads::insert(const Claim& claim) { entries_.insert(nodes_.make({claim})); }

void PendingDownloads::erase(Entry& entry) {
  entries_.erase(entry);
  nodes_.recycle(entry);
}

}  // namespace ferry
