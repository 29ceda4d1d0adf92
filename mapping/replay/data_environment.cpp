#include "mapping/replay/data_environment.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

namespace ferry {
namespace {

class NotedBlocks final : public BlockSource {
 public:
  NotedBlocks(BlockSource& source, std::vector<Recipe::Taken>& taken)
      : source_(source), taken_(taken) {
    taken.clear();
  }

  Block* take(std::size_t bytes) override {
    Block* block = source_.take(bytes);
    if (block != nullptr) taken_.push_back({block, bytes, block->address});
    return block;
  }
  void put_back(Block& block) override { source_.put_back(block); }
  bool admits(std::span<const Reached> reach) override { return source_.admits(reach); }

 private:
  BlockSource& source_;
  std::vector<Recipe::Taken>& taken_;
};

class SameBlocks final : public BlockSource {
 public:
  explicit SameBlocks(std::span<const Recipe::Taken> taken) : rest_(taken) {}

  Block* take([[maybe_unused]] std::size_t bytes) override {
    assert(!rest_.empty() && rest_.front().bytes == bytes);
    return std::exchange(rest_, rest_.subspan(1)).front().block;
  }
  /// The entry has succeeded once.
  void put_back(Block& /*block*/) override { assert(false); }

 private:
  std::span<const Recipe::Taken> rest_;
};

/// A recipe has no record for observers, and does not follow pointers for the pager.
bool wants_more_than_recipe(const Plan& plan) {
  return plan.keeps_record || plan.gather == Plan::Gather::all;
}

}  // namespace

void KeptConstruct::reset() {
  construct_.clear();
  give_up();
}

/// A site whose recipes never serve must not pay for writing them each time.
void KeptConstruct::give_up() {
  constexpr std::uint32_t longest_pause = 63;
  has_recipe_ = false;
  pause_ = std::exchange(next_pause_, std::min(longest_pause, (2 * next_pause_) + 1));
}

bool DataEnvironment::can_follow_recipe(KeptConstruct& kept) {
  if (!kept.has_recipe_) return false;
  if (kept.version_ == version_) return true;
  if (!kept.recipe_.still_holds(table_, kept.construct_)) kept.give_up();
  kept.version_ = version_;
  return kept.has_recipe_;
}

DataEnvironment::Outcome DataEnvironment::enter(Construct& construct, Scope scope,
                                                BlockSource& source, Ticket now, Plan& plan) {
  const bool meets_replay = replay_.has_value();
  make_up_entry();
  if (construct.kept == nullptr) {
    ++version_;
    return planner_.enter(construct, scope, source, now, plan);
  }

  KeptConstruct& kept = *construct.kept;
  if (meets_replay || wants_more_than_recipe(plan))
    return enter_kept(kept, false, scope, source, now, plan);
  if (can_follow_recipe(kept) && kept.recipe_.enter(construct, source, now, plan)) {
    planner_.note_kernel(now);
    replay_ = {&kept, scope, now, plan.site};
    return {};
  }
  const bool writes_recipe = !kept.has_recipe_ && kept.pause_ == 0;
  if (kept.pause_ > 0) --kept.pause_;
  return enter_kept(kept, writes_recipe, scope, source, now, plan);
}

DataEnvironment::Outcome DataEnvironment::enter_kept(KeptConstruct& kept, bool writes_recipe,
                                                     Scope scope, BlockSource& source, Ticket now,
                                                     Plan& plan) {
  ++version_;
  const bool is_surveyed = writes_recipe && kept.recipe_.begin(table_, kept.construct_);
  kept.entered_ = kept.construct_;
  NotedBlocks noted(source, taken_);
  const Outcome refusal = planner_.enter(kept.entered_, scope, noted, now, plan);
  if (refusal || !writes_recipe) return refusal;
  kept.is_being_written_ = is_surveyed && kept.recipe_.note_entry(table_, kept.construct_,
                                                                  kept.entered_, taken_, now, plan);
  kept.version_ = version_;
  if (!kept.is_being_written_) kept.give_up();
  return {};
}

/// Nothing has changed since the entry, so the planner comes to the same addresses.
void DataEnvironment::make_up_entry() {
  if (!replay_) return;
  const auto [kept, scope, entry, site] = *replay_;
  replay_.reset();
  ++version_;
  kept->entered_ = kept->construct_;
  SameBlocks blocks(kept->recipe_.blocks());
  unused_plan_.site = site;
  [[maybe_unused]] const Outcome refusal =
      planner_.enter(kept->entered_, scope, blocks, entry, unused_plan_);
  assert(!refusal);
  // The launch's own plan holds every block already.
  unused_plan_.drop_held();
  kept->give_up();
}

DataEnvironment::Outcome DataEnvironment::exit(const Construct& construct, Scope scope, Ticket now,
                                               Plan& plan) {
  KeptConstruct* kept = construct.kept;
  if (replay_ && replay_->kept == kept) {
    replay_.reset();
    kept->recipe_.exit(scope, now, plan);
    kept->next_pause_ = 0;
    ++kept->replays_;
    return {};
  }
  make_up_entry();
  const std::uint64_t version_before = version_++;
  const Outcome refusal =
      planner_.exit(kept != nullptr ? kept->entered_ : construct, scope, now, plan);
  if (kept == nullptr || !std::exchange(kept->is_being_written_, false)) return refusal;
  kept->has_recipe_ = !refusal && kept->version_ == version_before &&
                      kept->recipe_.note_exit(table_, construct, plan);
  kept->version_ = version_;
  if (!kept->has_recipe_) kept->give_up();
  return refusal;
}

DataEnvironment::Outcome DataEnvironment::update(const Construct& construct, Ticket now,
                                                 Plan& plan) {
  make_up_entry();
  return planner_.update(construct, now, plan);
}

void DataEnvironment::expose(std::uint64_t sequence) {
  make_up_entry();
  planner_.expose(sequence);
}

DataEnvironment::Outcome DataEnvironment::undo_entry(Construct& construct, Scope scope, Ticket now,
                                                     Plan& plan) {
  PresentTable& present = table_to_change();
  Construct& entered = construct.kept != nullptr ? construct.kept->entered_ : construct;
  if (construct.kept != nullptr) construct.kept->is_being_written_ = false;
  for (Item& item : entered.items) item.copy = Copy::none;
  for (Link& link : entered.links) {
    link.must_be_attached = link.finalize = false;
    // The pointer may not have been written, so the next entry must not take it for current.
    Attachment* attachment =
        link.when == Attach::never ? nullptr : present.find_attachment(link.slot.begin);
    if (attachment != nullptr && attachment->count <= 1) attachment->value = DeviceAddress::null;
  }
  return planner_.exit(entered, scope, now, plan);
}

}  // namespace ferry
