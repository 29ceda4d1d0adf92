// All that the planner would find in the present table for a kernel's construct. While a survey
// stays the same, so does the plan.
#pragma once

#include <vector>

#include "mapping/construct.hpp"
#include "mapping/present_table.hpp"

namespace ferry {

class Survey {
 public:
  /// False if the plan would depend on more than a survey shows.
  bool take(PresentTable& table, const Construct& construct);

  bool operator==(const Survey& other) const { return findings_ == other.findings_; }

  /// What each look-up has found, or null. Equal surveys have the same ranges in the same places.
  [[nodiscard]] const std::vector<Mapping*>& mappings() const { return mappings_; }

 private:
  /// The answer to one look-up; all zeros for none.
  struct Finding {
    HostRange host{};
    DeviceAddress device{};
    Role role = Role::ordinary;
    bool has_attachments = false;
    /// What else the look-up was for.
    bool detail = false;

    bool operator==(const Finding&) const = default;
  };

  Mapping* add(Mapping* mapping, bool detail = false);
  void add_pointee(PresentTable& table, HostRange range, Matching matching);
  bool add_item(PresentTable& table, const Item& item);
  bool add_link(PresentTable& table, const Link& link, Matching matching);

  std::vector<Finding> findings_;
  std::vector<Mapping*> mappings_;
};

}  // namespace ferry
