#include "runtime/device/transfer/scalar_watch.hpp"

#include <cstring>

namespace ferry {

bool ScalarUse::has_changed() const {
  return std::memcmp(to_pointer(transfer.device), value.data(), transfer.host.size) != 0;
}

ScalarUse& ScalarWatch::add(const Transfer& transfer, ScalarUse* next) {
  const std::lock_guard lock(mutex_);
  Variable& variable = variables_[key_of(transfer)];
  ++variable.uses;
  ScalarUse& use =
      uses_.make({.watch = this, .next = next, .transfer = transfer, .changes = variable.changes});
  std::memcpy(use.value.data(), to_pointer(transfer.host.begin), transfer.host.size);
  return use;
}

void ScalarWatch::send(ScalarUse* first) {
  ScalarWatch& watch = *first->watch;
  const std::lock_guard lock(watch.mutex_);
  for (ScalarUse* use = first; use != nullptr; use = use->next) {
    if (!use->is_sent) continue;
    const Variable& variable = watch.variables_[key_of(use->transfer)];
    if (variable.changes != use->changes) use->value = variable.latest;
    std::memcpy(to_pointer(use->transfer.device), use->value.data(), use->transfer.host.size);
  }
}

void ScalarWatch::finish(ScalarUse* first) {
  ScalarWatch& watch = *first->watch;
  const std::lock_guard lock(watch.mutex_);
  for (ScalarUse* use = first; use != nullptr; use = use->next) {
    const auto& [host, device, name] = use->transfer;
    const auto found = watch.variables_.find(key_of(use->transfer));
    Variable& variable = found->second;
    if (use->is_returned && use->has_changed()) {
      std::memcpy(variable.latest.data(), to_pointer(device), host.size);
      std::memcpy(to_pointer(host.begin), variable.latest.data(), host.size);
      ++variable.changes;
    }
    if (--variable.uses == 0) watch.variables_.erase(found);
    watch.uses_.recycle(*use);
  }
}

}  // namespace ferry
