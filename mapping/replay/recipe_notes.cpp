// Writing a recipe. The table has the launch's own mappings while its entry is noted, so it can
// tell which of the plan's words lie in, or point to, the blocks that the entry took.
#include <algorithm>

#include "mapping/replay/recipe.hpp"

namespace ferry {

/// Both give the number of blocks for none.
std::size_t Recipe::block_at(DeviceAddress address) const {
  const auto holds_it = [address](const Taken& taken) {
    return DeviceRange{taken.address, taken.bytes}.contains(address);
  };
  return static_cast<std::size_t>(std::ranges::find_if(blocks_, holds_it) - blocks_.begin());
}

std::size_t Recipe::block_of(const Mapping* mapping) const {
  const Block* block = mapping != nullptr ? mapping->block : nullptr;
  return static_cast<std::size_t>(std::ranges::find(blocks_, block, &Taken::block) -
                                  blocks_.begin());
}

void Recipe::note_place(DeviceAddress& address) {
  if (const std::size_t block = block_at(address); block < blocks_.size())
    places_.push_back({&address, block});
}

/// Null for none, and for one of the launch's own.
Recipe::Lasting* Recipe::note_lasting(Mapping* mapping) {
  if (mapping == nullptr || block_of(mapping) < blocks_.size()) return nullptr;
  const auto known = std::ranges::find(lasting_, mapping, &Lasting::mapping);
  if (known != lasting_.end()) return &*known;
  const std::vector<Mapping*>& surveyed = survey_.mappings();
  return &lasting_.emplace_back(Lasting{
      mapping, static_cast<std::size_t>(std::ranges::find(surveyed, mapping) - surveyed.begin())});
}

bool Recipe::note_link(PresentTable& table, const Link& link, Matching matching, Ticket now) {
  const HostRange slot{link.slot.begin, pointer_bytes};
  Mapping* holder = link.when == Attach::never ? nullptr : table.find(slot);
  if (holder == nullptr || !holder->host.contains(slot)) return true;
  Lasting* lasting_holder = note_lasting(holder);
  if (lasting_holder != nullptr && holder->ready == now)
    written_.push_back(static_cast<std::size_t>(lasting_holder - lasting_.data()));

  Mapping* pointee = link.value == 0 ? nullptr : table.find_pointee(link.pointee, matching);
  const std::size_t block = block_of(pointee);
  note_lasting(pointee);
  if (pointee == nullptr || block == blocks_.size()) return true;
  // The table would keep a pointer to a block of this launch.
  if (lasting_holder != nullptr) return false;
  for (Patch& patch : patches_) {
    const auto is_noted = [&](const auto& value) { return value.word == &patch.value; };
    if (patch == Patch{holder->translate(slot.begin), bits(pointee->translate(link.value))} &&
        std::ranges::none_of(values_, is_noted)) {
      values_.push_back({&patch.value, block});
    }
  }
  return true;
}

bool Recipe::note_arguments(PresentTable& table, const Construct& construct) {
  const auto note = [&](std::uint64_t& word, std::uint32_t index) {
    const Argument& argument = construct.arguments[index];
    std::size_t block = blocks_.size();
    if (argument.kind == Argument::Kind::literal) {
      literals_.push_back({&word, index});
    } else if (argument.kind != Argument::Kind::address) {
      // One with no bytes has no block, and keeps its value.
      if (!argument.range.empty() || argument.count > 0)
        block = block_at(DeviceAddress{word - (argument.value - argument.range.begin)});
    } else {
      Mapping* mapping =
          argument.item != no_index ? table.find(construct.items[argument.item].range) : nullptr;
      if (mapping == nullptr) mapping = table.find_pointee(argument.range, construct.matching);
      if (mapping != nullptr && word != bits(mapping->translate(argument.value))) return false;
      if (Lasting* lasting = note_lasting(mapping)) lasting->is_named = true;
      block = block_of(mapping);
    }
    if (block < blocks_.size()) values_.push_back({&word, block});
    return true;
  };

  bool is_clear = true;
  for (std::size_t index = 0; index < parameters_.size(); ++index)
    is_clear &= note(parameters_[index], construct.parameters[index]);
  // The planner's last patches are those of the inlays, and then of the tables.
  std::size_t words = construct.inlays.size();
  const auto words_in = [](const Argument& argument) {
    return argument.kind == Argument::Kind::table ? argument.count : 0;
  };
  for (const Argument& argument : construct.arguments) words += words_in(argument);
  auto patch = patches_.end() - static_cast<std::ptrdiff_t>(words);
  for (const Inlay& inlay : construct.inlays) is_clear &= note((patch++)->value, inlay.word);
  for (const Argument& argument : construct.arguments) {
    for (std::uint32_t index = 0; index < words_in(argument); ++index)
      is_clear &= note((patch++)->value, argument.first + index);
  }
  return is_clear;
}

bool Recipe::note_entry(PresentTable& table, const Construct& construct, const Construct& entered,
                        const std::vector<Taken>& blocks, Ticket now, const Plan& plan) {
  blocks_ = blocks;
  pack_ = plan.pack;
  pack_is_table_ = plan.pack_is_table;
  uploads_ = plan.uploads;
  patches_ = plan.patches;
  parameters_ = plan.parameters;
  lasting_.clear();
  written_.clear();
  places_.clear();
  values_.clear();
  literals_.clear();

  note_place(pack_.begin);
  for (Transfer& upload : uploads_) note_place(upload.device);
  for (Patch& patch : patches_) note_place(patch.device);
  for (const Item& item : entered.items) {
    Lasting* lasting = note_lasting(table.find(item.range));
    if (lasting == nullptr) continue;
    lasting->is_named = true;
    lasting->is_held |= item.counter != Counter::none || item.copy != Copy::none;
  }
  const auto is_surveyed = [this](const Lasting& lasting) {
    return lasting.place_in_survey < survey_.mappings().size();
  };
  return plan.releases.empty() &&
         std::ranges::all_of(
             construct.links,
             [&](const Link& link) { return note_link(table, link, construct.matching, now); }) &&
         note_arguments(table, construct) && std::ranges::all_of(lasting_, is_surveyed);
}

/// A launch that has left its mark on the table would go differently next time.
bool Recipe::note_exit(PresentTable& table, const Construct& construct, const Plan& plan) {
  downloads_ = plan.downloads;
  for (Transfer& download : downloads_) note_place(download.device);
  return plan.uploads.empty() && plan.releases.size() == blocks_.size() &&
         still_holds(table, construct);
}

}  // namespace ferry
