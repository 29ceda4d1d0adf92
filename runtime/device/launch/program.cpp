#include "runtime/device/launch/program.hpp"

namespace ferry {

void ProgramRegistry::add(const void* owner, std::shared_ptr<const Program> program) {
  const std::lock_guard lock(mutex_);
  entries_.emplace_back(owner, std::move(program));
  ++generation_;
}

std::shared_ptr<const Program> ProgramRegistry::remove(const void* owner) {
  const std::lock_guard lock(mutex_);
  const auto is_owned = [owner](const auto& entry) { return entry.first == owner; };
  if (keep_all_) {
    const auto found = std::ranges::find_if(entries_, is_owned);
    return found == entries_.end() ? nullptr : found->second;
  }
  std::erase_if(entries_, is_owned);
  ++generation_;
  return nullptr;
}

void ProgramRegistry::keep_all() {
  const std::lock_guard lock(mutex_);
  keep_all_ = true;
}

ProgramRegistry::Programs ProgramRegistry::programs() const {
  const std::lock_guard lock(mutex_);
  Programs result;
  result.reserve(entries_.size());
  for (const auto& entry : entries_) result.push_back(entry.second);
  return result;
}

}  // namespace ferry
