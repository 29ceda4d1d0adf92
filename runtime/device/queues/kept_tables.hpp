// The tables of arguments that a queue sent last. Their blocks stay allocated, so that a launch
// with the same words needs no upload. Guarded by the device's mutex.
#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "mapping/block.hpp"
#include "mapping/plan.hpp"

namespace ferry {

class KeptTables {
 public:
  /// The block that holds these words; null if none does.
  [[nodiscard]] const Block* find(const std::vector<Patch>& words) const {
    const auto found = std::ranges::find_if(tables_, [&](const Table& table) {
      return table.block != nullptr &&
             std::ranges::equal(table.words, words, {}, {}, &Patch::value);
    });
    return found == tables_.end() ? nullptr : found->block;
  }

  /// Returns the block that made way, which the caller must release; null if none did.
  [[nodiscard]] Block* keep(Block& block, const std::vector<Patch>& words) {
    Table& oldest = tables_[count_++ % tables_.size()];
    oldest.words.resize(words.size());
    std::ranges::transform(words, oldest.words.begin(), &Patch::value);
    ++block.users;
    return let_go(std::exchange(oldest.block, &block));
  }

  /// Calls `release(block)` for each.
  template <class Release>
  void clear(Release release) {
    for (Table& table : tables_) {
      if (Block* block = let_go(std::exchange(table.block, nullptr))) release(*block);
    }
  }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = 0;
    for (const Table& table : tables_) total += table.block == nullptr ? 0 : table.block->size;
    return total;
  }

 private:
  struct Table {
    Block* block = nullptr;
    std::vector<std::uint64_t> words;
  };

  static Block* let_go(Block* block) {
    return block != nullptr && --block->users == 0 ? block : nullptr;
  }

  std::array<Table, 32> tables_{};
  std::size_t count_ = 0;
};

}  // namespace ferry
