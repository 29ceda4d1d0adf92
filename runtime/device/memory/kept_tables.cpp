#include "runtime/device/memory/kept_tables.hpp"

#include <algorithm>
#include <utility>

namespace ferry {
namespace {

/// Returns the block that was there if it has no user left, and else null.
Block* replace_user(Block*& place, Block* newer) {
  if (newer != nullptr) ++newer->users;
  Block* older = std::exchange(place, newer);
  return older != nullptr && --older->users == 0 ? older : nullptr;
}

}  // namespace

void KeptTables::reuse(Submission& submission, const Construct& construct) {
  Plan& plan = submission.plan;
  // A tool would miss the release of a table that is kept.
  if (!plan.pack_is_table || !policy_.keeps_tables || call_observer != nullptr) return;
  const auto parameter = std::ranges::find_if(construct.parameters, [&](std::uint32_t index) {
    const Argument& argument = construct.arguments[index];
    return argument.kind == Argument::Kind::table && argument.count > 0 && !argument.kernel_writes;
  });
  const auto in_pack = [&](const Patch& patch) { return plan.pack.contains(patch.device); };
  if (parameter == construct.parameters.end() || !std::ranges::all_of(plan.patches, in_pack))
    return;

  Recent& recent = recent_[submission.queue];
  for (const Table& table : recent.tables) {
    if (table.block == nullptr ||
        !std::ranges::equal(table.words, plan.patches, {}, {}, &Patch::value))
      continue;
    plan.parameters[static_cast<std::size_t>(parameter - construct.parameters.begin())] =
        bits(table.block->address);
    plan.pack = {};
    plan.patches.clear();
    return;
  }
  recent.queue = &submission.queue;
  Table& oldest = recent.tables[recent.count++ % recent.tables.size()];
  oldest.words.resize(plan.patches.size());
  std::ranges::transform(plan.patches, oldest.words.begin(), &Patch::value);
  Block* block = *std::ranges::find(plan.held, plan.pack.begin, &Block::address);
  if (Block* unused = replace_user(oldest.block, block)) plan.releases.push_back(unused);
}

void KeptTables::forget(Submission& submission) {
  for (Table& table : recent_[submission.queue].tables) {
    if (Block* unused = replace_user(table.block, nullptr))
      timeline_.release(*unused, submission.now);
  }
}

void KeptTables::release_all(const Queue* own) {
  recent_.for_each([&](Recent& recent) {
    if (recent.queue == nullptr || (recent.queue->taken && recent.queue != own)) return;
    for (Table& table : recent.tables) {
      if (Block* unused = replace_user(table.block, nullptr)) timeline_.release(*unused);
    }
  });
}

std::size_t KeptTables::bytes() const {
  std::size_t total = 0;
  recent_.for_each([&](const Recent& recent) {
    for (const Table& table : recent.tables)
      total += table.block == nullptr ? 0 : table.block->size;
  });
  return total;
}

}  // namespace ferry
