#include "plugins/host/variables.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <iterator>
#include <mutex>
#include <utility>

namespace ferry::host {
namespace {

// For all devices, since they share the variables' addresses. Changing a device's list takes both
// mutexes, in this order; reading it takes either. A kernel holds only the first while it runs.
std::mutex swap_mutex;
std::mutex list_mutex;

/// Guarded by `list_mutex`.
std::vector<Variables*>& all_devices() {
  static auto* const list = new std::vector<Variables*>;
  return *list;
}

/// On AMD's Zen, memmove takes 15 times as long if the target is up to 31 bytes further into its
/// page than the source. That is just where malloc puts large arrays. Short copies use other
/// instructions.
void move_bytes(void* to, const void* from, std::size_t bytes) {
  constexpr std::size_t short_bytes = 2048;
  const std::uintptr_t distance =
      reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from);
  const bool is_slow =
      (distance - 1) % 4096 < 31 && distance >= bytes && bytes < (std::size_t{4} << 20U);
  const std::size_t piece = is_slow ? short_bytes : bytes;
  for (std::size_t done = 0; done < bytes; done += piece) {
    std::memmove(static_cast<std::byte*>(to) + done, static_cast<const std::byte*>(from) + done,
                 std::min(piece, bytes - done));
  }
}

void swap_bytes(std::byte* variable, std::vector<std::byte>& shadow) {
  std::array<std::byte, 4096> buffer;
  for (std::size_t done = 0; done < shadow.size(); done += buffer.size()) {
    const std::size_t bytes = std::min(buffer.size(), shadow.size() - done);
    // Leaving equal bytes alone is faster, and spares other threads that read them.
    if (std::memcmp(variable + done, &shadow[done], bytes) == 0) continue;
    std::memcpy(buffer.data(), variable + done, bytes);
    std::memcpy(variable + done, &shadow[done], bytes);
    std::memcpy(&shadow[done], buffer.data(), bytes);
  }
}

}  // namespace

Variables::Variables() {
  const std::lock_guard lock(list_mutex);
  all_devices().push_back(this);
}

Variables::~Variables() {
  const std::lock_guard lock(list_mutex);
  std::erase(all_devices(), this);
}

void Variables::abandon(void* begin, std::size_t bytes) {
  const std::lock_guard lock(list_mutex);
  auto* const first = static_cast<std::byte*>(begin);
  for (Variables* device : all_devices()) {
    const auto end = device->shadows_.lower_bound(first + bytes);
    for (auto entry = device->shadows_.lower_bound(first); entry != end; ++entry) {
      if (!std::exchange(entry->second.is_abandoned, true) && device->is_swapped_)
        swap_bytes(entry->first, entry->second.bytes);
    }
  }
}

void Variables::adopt(void* variable, std::size_t bytes) {
  const std::scoped_lock lock(swap_mutex, list_mutex);
  Shadow& shadow = shadows_[static_cast<std::byte*>(variable)];
  if (shadow.owners++ == 0) shadow.bytes.resize(bytes);
  count_.store(shadows_.size());
}

void Variables::drop(void* variable) {
  const std::scoped_lock lock(swap_mutex, list_mutex);
  const auto found = shadows_.find(static_cast<std::byte*>(variable));
  if (found != shadows_.end() && --found->second.owners == 0) shadows_.erase(found);
  count_.store(shadows_.size());
}

std::byte* Variables::shadow_of(const void* address) {
  const std::lock_guard lock(list_mutex);
  const auto* place = static_cast<const std::byte*>(address);
  const auto after = shadows_.upper_bound(place);
  if (after == shadows_.begin()) return nullptr;
  auto& [variable, shadow] = *std::prev(after);
  const auto offset = static_cast<std::size_t>(place - variable);
  return offset < shadow.bytes.size() ? &shadow.bytes[offset] : nullptr;
}

void Variables::copy(void* to, Side to_side, const void* from, Side from_side, std::size_t bytes) {
  std::byte* to_shadow = any() ? shadow_of(to) : nullptr;
  const std::byte* from_shadow = any() ? shadow_of(from) : nullptr;
  std::unique_lock lock(swap_mutex, std::defer_lock);
  if (to_shadow != nullptr || from_shadow != nullptr) lock.lock();
  move_bytes(to_shadow != nullptr && to_side == Side::device ? to_shadow : to,
             from_shadow != nullptr && from_side == Side::device ? from_shadow : from, bytes);
}

void Variables::swap() {
  const std::lock_guard lock(list_mutex);
  is_swapped_ = !is_swapped_;
  for (auto& [variable, shadow] : shadows_) {
    if (!shadow.is_abandoned) swap_bytes(variable, shadow.bytes);
  }
}

Variables::Swapped::Swapped(Variables& variables) : variables_(variables) {
  swap_mutex.lock();
  variables_.swap();
}

Variables::Swapped::~Swapped() {
  variables_.swap();
  swap_mutex.unlock();
}

}  // namespace ferry::host
