// A queued kernel's scalars, which come back only if it has changed them. A GPU needs none of this:
// a copy to the host's stack holds the caller up until it is done, so it overwrites nothing newer.
#include <algorithm>

#include "runtime/device/operation/operation.hpp"

namespace ferry {

bool Operation::can_watch(const Transfer& upload) const {
  // The plugin keeps a global's device value elsewhere than at its address.
  return choice_.kind == QueueChoice::Kind::numbered && !backend_.is_discrete() &&
         upload.host.size <= ScalarWatch::most_bytes && bits(upload.device) != upload.host.begin;
}

ScalarWatch::Use* Operation::find_scalar(const Transfer& transfer) const {
  ScalarWatch::Use* use = scalars_;
  while (use != nullptr &&
         (use->transfer.host != transfer.host || use->transfer.device != transfer.device)) {
    use = use->next;
  }
  return use;
}

void Operation::watch(const Transfer& upload) {
  if (can_watch(upload) && find_scalar(upload) == nullptr)
    scalars_ = &state_.scalars.add(upload, scalars_);
}

/// One that is not among the uploads was present, or has a value that is yet to be downloaded.
void Operation::watch_kernels_scalars() {
  for (const Item& item : entered_->items) {
    if (!item.returns_if_changed) continue;
    const auto upload = std::ranges::find(plan_.uploads, item.range, &Transfer::host);
    if (upload != plan_.uploads.end()) watch(*upload);
  }
}

void Operation::queue_scalar_step(void (*step)(ScalarWatch::Use*)) {
  const std::uint64_t first = host_address(scalars_);
  FerryLaunch request{};
  request.size = sizeof request;
  request.parameter_count = 1;
  request.parameters = &first;
  request.host.function = reinterpret_cast<void (*)()>(step);
  queue_has_work_ = true;
  const Unlocked unlocked(lock_);
  backend_.check(backend_.table().launch(queue_.handle, &request), "copy a scalar");
}

/// With the checker the kernel has ended by now, and a copy that does not happen races with
/// nothing.
void Operation::leave_unchanged_scalars_out() {
  std::erase_if(plan_.downloads, [this](const Transfer& download) {
    const ScalarWatch::Use* use = find_kernels_scalar(download);
    if (use == nullptr || use->has_changed()) return false;
    announce([&] { return event_for(Event::Kind::unchanged, download); });
    return true;
  });
}

}  // namespace ferry
