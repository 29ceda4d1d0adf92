// An operation on a device that evicts. A kernel has all that it can reach fetched. A copy fetches
// nothing: it goes to wherever the data is, so a data region may be larger than the device.
#include <cstring>

#include "runtime/device/operation/operation.hpp"
#include "runtime/device/operation/refusal_message.hpp"

namespace ferry {

/// GCC passes a `deviceptr` in a private copy, and programs put them into firstprivate structs.
void Operation::ask_for_reach(const Construct& construct) {
  plan_.gather = is_paging() ? Plan::Gather::all : Plan::Gather::named;
  if (!is_paging()) return;
  constexpr std::size_t most_scanned_bytes = 4096;
  plan_.possible_pointers.clear();
  for (const Argument& argument : construct.arguments) {
    if (argument.kind != Argument::Kind::private_copy || argument.range.size > most_scanned_bytes)
      continue;
    for (std::size_t offset = 0; offset + pointer_bytes <= argument.range.size;
         offset += pointer_bytes) {
      std::memcpy(&plan_.possible_pointers.emplace_back(),
                  to_pointer(argument.range.begin + offset), pointer_bytes);
    }
  }
}

void Operation::admit_copy(DeviceAddress to, DeviceAddress from) {
  RoomMaker room(state_, &queue_);
  while (true) {
    plan_.reach.clear();
    for (const DeviceAddress address : {to, from}) {
      if (const auto slab = pager_->slab_at(address))
        plan_.reach.push_back({*slab, address == to, false});
    }
    if (pager_->admits(plan_.reach)) return;
    if (!room.make_resident(lock_, plan_.reach))
      throw explain_excess("the data of this copy", plan_.reach, state_, lock_);
  }
}

/// False if the data is on the device. No queued work uses evicted data, so only the host's side of
/// the copy can have anything to wait for.
bool Operation::copy_with_spill(const Transfer& transfer, Copy direction, Order order) {
  const bool writes = direction == Copy::to_device;
  Slab* slab = pager_->route_copy(lock_, transfer.device, writes, now_, awaited_fetch_);
  if (slab == nullptr) return false;
  const Pager::SpillAccess access(*pager_, *slab);
  void* spill = access.at(transfer.device);
  void* host = to_pointer(transfer.host.begin);
  if (!slab->range.contains(DeviceRange{transfer.device, transfer.host.size})) {
    throw Error("the device range {} runs past the end of its data",
                describe(DeviceRange{transfer.device, transfer.host.size}));
  }
  const bool waits = !starts_at_once_ && (order == Order::after_queue || is_pinned(transfer.host));
  const Unlocked unlocked(lock_);
  if (waits) backend_.check(backend_.table().wait_queue(queue_.handle), "finish its work");
  std::memcpy(writes ? spill : host, writes ? host : spill, transfer.host.size);
  backend_.emit(event_for(Event::Kind::spill_copy, transfer));
  return true;
}

/// Takes the copies that concern evicted data out of the plan, and does them.
void Operation::route_transfers() {
  if (!plan_.pack.empty() &&
      pager_->route_copy(lock_, plan_.pack.begin, true, now_, awaited_fetch_) != nullptr) {
    plan_.pack = {};
  }
  std::erase_if(plan_.uploads, [this](const Transfer& upload) {
    return copy_with_spill(upload, Copy::to_device, Order::at_once);
  });
  std::erase_if(queue_.late_uploads, [this](const Transfer& upload) {
    return copy_with_spill(upload, Copy::to_device, Order::after_queue);
  });
  std::erase_if(plan_.patches, [this](const Patch& patch) {
    return copy_with_spill({HostRange::of(&patch.value, sizeof patch.value), patch.device},
                           Copy::to_device, Order::at_once);
  });
  leave_constants_out();
  std::erase_if(plan_.downloads, [this](const Transfer& download) {
    return copy_with_spill(download, Copy::to_host, Order::after_queue);
  });
  // Another thread may have planned a last download.
  if (timeline().others_have_submitted(queue_)) {
    for (const Block* block : plan_.releases) pager_->discard(*block);
  }
  pager_->await(lock_, queue_, std::exchange(awaited_fetch_, 0));
}

}  // namespace ferry
