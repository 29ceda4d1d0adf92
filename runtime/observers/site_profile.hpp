// The profile's rows: one for each line, instantiation and caller. Guarded by its owner.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/observers/profile_report.hpp"

namespace ferry {

class SiteProfile {
 public:
  /// It lasts as long as this does.
  ProfileRow& row_at(const ConstructPlace* place);
  ProfileRow& add(const ConstructPlace* place, const Usage& usage);

  /// The most costly first.
  [[nodiscard]] std::vector<ProfileRow> rows() const;

 private:
  /// By the keys of their places.
  std::map<std::string, ProfileRow> rows_;
  std::map<const ConstructPlace*, ProfileRow*> by_place_;
  /// For each line and caller, the key of the instantiation that was launched first.
  std::map<std::string, std::string> first_launched_;
};

}  // namespace ferry
