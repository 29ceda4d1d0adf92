// Following a recipe.
#include "mapping/replay/recipe.hpp"

#include <utility>

namespace ferry {

bool Recipe::still_holds(PresentTable& table, const Construct& construct) {
  if (!later_survey_.take(table, construct) || later_survey_ != survey_) return false;
  for (Lasting& lasting : lasting_)
    lasting.mapping = later_survey_.mappings()[lasting.place_in_survey];
  return true;
}

void Recipe::move_block(std::size_t block, DeviceAddress to) {
  const std::uint64_t distance = to - std::exchange(blocks_[block].address, to);
  for (const auto& place : places_) {
    if (place.block == block) *place.word = *place.word + distance;
  }
  for (const auto& value : values_) {
    if (value.block == block) *value.word += distance;
  }
}

bool Recipe::take_blocks(BlockSource& source) {
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    Taken& taken = blocks_[index];
    taken.block = source.take(taken.bytes);
    if (taken.block == nullptr) {
      while (index-- > 0) source.put_back(*blocks_[index].block);
      return false;
    }
    // A loop mostly gets the block that it has just released.
    if (taken.block->address != taken.address) move_block(index, taken.block->address);
  }
  return true;
}

bool Recipe::enter(const Construct& construct, BlockSource& source, Ticket now, Plan& plan) {
  if (!take_blocks(source)) return false;
  for (const auto [word, argument] : literals_) *word = construct.arguments[argument].value;
  plan.clear();
  plan.pack = pack_;
  plan.pack_is_table = pack_is_table_;
  plan.uploads.assign(uploads_.begin(), uploads_.end());
  plan.patches.assign(patches_.begin(), patches_.end());
  plan.parameters.assign(parameters_.begin(), parameters_.end());
  for (const Lasting& lasting : lasting_) plan.come_after(*lasting.mapping, now);
  for (const std::size_t written : written_) lasting_[written].mapping->ready = now;
  for (const Taken& taken : blocks_) {
    ++taken.block->users;
    plan.held.push_back(taken.block);
  }
  if (plan.gather == Plan::Gather::nothing) return true;

  for (const Lasting& lasting : lasting_) {
    const Mapping& mapping = *lasting.mapping;
    if (lasting.is_named && mapping.block != nullptr)
      plan.reach.push_back({mapping.block->slab, !mapping.read_only, true});
  }
  for (const Taken& taken : blocks_) plan.reach.push_back({taken.block->slab, true, false});
  return true;
}

void Recipe::exit(Scope scope, Ticket now, Plan& plan) const {
  plan.clear();
  if (!downloads_.empty()) plan.downloads = downloads_;
  for (const Lasting& lasting : lasting_) {
    if (lasting.is_held) Planner::let_go(*lasting.mapping, scope, now);
  }
  plan.drop_held();
}

}  // namespace ferry
