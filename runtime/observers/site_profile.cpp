#include "runtime/observers/site_profile.hpp"

#include <algorithm>
#include <utility>

namespace ferry {
namespace {

std::string lines_key(const ConstructPlace& place) {
  return place.location.place() + '\n' + (place.within ? place.within->place() : "");
}

}  // namespace

ProfileRow& SiteProfile::row_at(const ConstructPlace* place) {
  ProfileRow*& row = by_place_[place];
  if (row == nullptr) row = &rows_.try_emplace(place->key(), ProfileRow{*place}).first->second;
  return *row;
}

ProfileRow& SiteProfile::add(const ConstructPlace* place, const Usage& usage) {
  ProfileRow& row = row_at(place);
  if (usage.launches > 0 && row.usage.launches == 0)
    first_launched_.try_emplace(lines_key(*place), place->key());
  row.usage += usage;
  return row;
}

std::vector<ProfileRow> SiteProfile::rows() const {
  std::map<std::string, ProfileRow> joined = rows_;
  for (auto& [key, row] : joined) {
    // Only its kernel tells a construct's instantiation. What it does before the launch, such as
    // loading the program, must not look like another.
    if (row.usage.launches > 0) continue;
    const auto launched = first_launched_.find(lines_key(row.place));
    if (launched != first_launched_.end())
      joined.at(launched->second).usage += std::exchange(row.usage, {});
  }

  std::vector<ProfileRow> result;
  for (auto& [key, row] : joined) {
    // Some sites only started a device.
    const Usage& usage = row.usage;
    if (usage.calls + usage.launches + usage.to_device.bytes + usage.to_host.bytes > 0)
      result.push_back(std::move(row));
  }
  std::ranges::stable_sort(result, std::greater(), [](const ProfileRow& row) {
    return std::max(row.usage.host_seconds, row.usage.kernel_seconds + row.usage.copy_seconds());
  });
  return result;
}

}  // namespace ferry
