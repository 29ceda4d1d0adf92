// Why each pinned mapping is pinned, for the error that comes when the rest no longer fits. Guarded
// by the device's mutex.
#pragma once

#include <algorithm>
#include <map>
#include <optional>

#include "mapping/present_table.hpp"

namespace ferry {

struct PinCause {
  enum class Kind : std::uint8_t { advice, use_device, routine, attachment };

  Kind kind;
  /// The program's call that did it.
  const char* call;
  Site site;
};

class PinCauses {
 public:
  /// As the mapping becomes pinned.
  void note(const Mapping& mapping, PinCause cause, PresentTable& table) {
    // Nothing says when a mapping ends, so the causes of those that have are dropped now and then.
    if (causes_.size() >= forget_at_) {
      std::erase_if(causes_, [&](const auto& entry) {
        const Mapping* found = table.find(HostRange{entry.first});
        return found == nullptr || found->standing != Standing::pinned;
      });
      forget_at_ = std::max(forget_at_, 2 * causes_.size());
    }
    causes_.insert_or_assign(mapping.host.begin, cause);
  }

  [[nodiscard]] std::optional<PinCause> of(const Mapping& mapping) const {
    if (mapping.standing != Standing::pinned) return {};
    const auto found = causes_.find(mapping.host.begin);
    return found == causes_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::map<HostAddress, PinCause> causes_;
  std::size_t forget_at_ = 1024;
};

}  // namespace ferry
