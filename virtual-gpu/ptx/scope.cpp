#include "virtual-gpu/ptx/scope.hpp"

#include <charconv>

namespace virtual_gpu::ptx {

void Scope::open() {
  marks_.push_back(hidden_.size());
  enclosing_blocks_.push_back(block_);
  block_ = enclosing_blocks_.size() - 1;
}

void Scope::close() {
  for (; hidden_.size() > marks_.back(); hidden_.pop_back()) {
    const auto& [table, name, entry] = hidden_.back();
    if (entry) {
      table->insert_or_assign(name, *entry);
    } else {
      table->erase(name);
    }
  }
  marks_.pop_back();
  block_ = enclosing_blocks_[block_];
}

void Scope::declare(std::string_view name, Binding binding, std::optional<std::uint64_t> numbered) {
  Table& table = numbered ? numbered_ : plain_;
  const Entry entry{binding, numbered.value_or(1), hidden_.size()};
  const auto [found, is_new] = table.try_emplace(name, entry);
  hidden_.push_back({&table, name, std::nullopt});
  if (!is_new) hidden_.back().entry = std::exchange(found->second, entry);
}

std::optional<Binding> Scope::find(std::string_view name) const {
  const auto plain = plain_.find(name);
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const auto series = numbered_.find(stem);
  std::uint64_t number = 0;
  if (series != numbered_.end() &&
      std::from_chars(stem.end(), name.end(), number).ec == std::errc() &&
      number < series->second.count &&
      (plain == plain_.end() || plain->second.order < series->second.order)) {
    Binding binding = series->second.binding;
    binding.place += number * binding.length;
    return binding;
  }
  if (plain == plain_.end()) return std::nullopt;
  return plain->second.binding;
}

void Scope::define_label(std::string_view name, std::size_t instruction) {
  labels_[{block_, name}] = instruction;
}

std::optional<std::size_t> Scope::find_label(std::string_view name, std::size_t block) const {
  for (; block != 0; block = enclosing_blocks_[block]) {
    if (const auto found = labels_.find({block, name}); found != labels_.end()) {
      return found->second;
    }
  }
  return std::nullopt;
}

}  // namespace virtual_gpu::ptx
