// What is present on one device, by host range and by device address. Guarded by the device's
// mutex, look-ups included.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory_resource>
#include <set>
#include <utility>
#include <vector>

#include "mapping/empty_sections.hpp"
#include "mapping/extended_ranges.hpp"
#include "mapping/linked_globals.hpp"
#include "mapping/mapping.hpp"
#include "mapping/node_pool.hpp"

namespace ferry {

class PresentTable {
 public:
  /// Enters a range that overlaps no other. `place` then gives it its device address.
  Mapping& insert(HostRange range, Owner owner);
  void place(Mapping& mapping, DeviceAddress address);
  /// Also forgets the attachments inside it.
  void erase(Mapping& mapping);
  /// The two halves of that. In between, the mapping holds no range and the first can be undone.
  void hide(Mapping& mapping);
  void erase_hidden(Mapping& mapping, HostRange range);
  void unhide(Mapping& mapping, HostRange range);

  /// The lowest mapping that overlaps `range`; for an empty range, the one that holds its address.
  Mapping* find(HostRange range);
  /// Like `find`, but an empty range is a pointer, and can match a mapping from outside.
  Mapping* find_pointee(HostRange range, Matching matching = Matching::wide);
  /// A mapping whose device memory overlaps `range`.
  Mapping* find(DeviceRange range);

  Attachment* find_attachment(HostAddress slot);
  /// The lowest attached pointer that overlaps `range`.
  Attachment* first_attachment(HostRange range);
  Attachment& add_attachment(Mapping& holder, HostAddress slot);
  void erase_attachment(Mapping& holder, Attachment& attachment);

  ExtendedRanges& extended_ranges() { return extended_; }
  EmptySections& empty_sections() { return empty_sections_; }
  LinkedGlobals& linked_globals() { return linked_globals_; }

  /// See Construct::gaps. One goes with the mapping that holds it.
  void add_gap(HostRange gap) { gaps_.emplace(gap.end(), gap.begin); }
  [[nodiscard]] bool is_in_gap(HostRange range) const;

  /// Adds what any kernel can get at: mapped `link` globals, and globals with attached pointers.
  void add_globals(std::vector<Mapping*>& mappings);
  /// Adds all that can be reached from the mappings through attached pointers, and removes repeats.
  void add_attached(std::vector<Mapping*>& mappings);

  /// In no order. `visit` must not change the table.
  template <class Visit>
  void for_each(Visit visit) {
    mappings_.for_each([&](Mapping& mapping) {
      if (!mapping.host.empty()) visit(mapping);
    });
  }

  /// The mappings that overlap the range, in order.
  template <class Visit>
  void for_each_in(HostRange range, Visit visit) {
    for (HostAddress next = range.begin; next < range.end();) {
      Mapping* mapping = find(HostRange::between(next, range.end()));
      if (mapping == nullptr) break;
      visit(*mapping);
      next = mapping->host.end();
    }
  }

  [[nodiscard]] std::size_t size() const { return by_host_.size(); }

 private:
  static HostAddress host_key(const Mapping& mapping) { return mapping.host.begin; }
  static HostAddress slot_key(const Attachment& attachment) { return attachment.slot; }
  static constexpr unsigned recent_bits = 8;

  Mapping* search(HostRange range);

  NodePool<Mapping> mappings_;
  NodePool<Attachment> attachment_nodes_;
  SplayTree<Mapping, &Mapping::by_host, host_key> by_host_;
  /// What `find` last gave, by a hash of the address. A node that was erased holds no range.
  std::array<Mapping*, 1U << recent_bits> recent_{};
  Mapping* last_found_ = nullptr;
  /// Few programs ask by device address, so this is kept only from the first time that one does.
  /// OpenMP lets two host ranges be associated with one device address.
  bool keeps_by_device_ = false;
  std::pmr::unsynchronized_pool_resource index_memory_;
  std::pmr::set<std::pair<DeviceAddress, Mapping*>> by_device_{&index_memory_};
  SplayTree<Attachment, &Attachment::links, slot_key> attachments_;
  ExtendedRanges extended_;
  EmptySections empty_sections_;
  /// From end to begin.
  std::map<HostAddress, HostAddress> gaps_;
  LinkedGlobals linked_globals_;
  std::set<Mapping*> globals_with_attachments_;
};

}  // namespace ferry
