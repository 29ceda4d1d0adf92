#include "runtime/device/operation/direct_operation.hpp"

#include <cstring>

#include "runtime/binary/loaded_object.hpp"

namespace ferry {
namespace {

constexpr std::size_t most_bytes = std::size_t{32} << 10U;
constexpr std::size_t most_items = 64;

class ZoneSource final : public BlockSource {
 public:
  explicit ZoneSource(Zone& zone) : zone_(zone) {}
  Block* take(std::size_t bytes) override { return zone_.allocate(bytes); }
  void put_back(Block& block) override { zone_.free(block); }

 private:
  Zone& zone_;
};

/// Static data may be a constant, or a global whose device value the plugin keeps elsewhere.
bool is_small_and_plain(const Construct& construct, bool has_adopted_variables) {
  if (construct.items.size() > most_items || (has_adopted_variables && !construct.links.empty()))
    return false;
  std::size_t bytes = 0;
  for (const Item& item : construct.items) {
    if (item.copy == Copy::none) continue;
    bytes += std::min(item.range.size, most_bytes + 1);
    if ((has_adopted_variables || copies_to_host(item.copy)) && may_be_static(item.range.begin))
      return false;
  }
  return bytes <= most_bytes;
}

/// In pieces that are too short for the instruction that some processors are slow at.
std::size_t copy(std::uint64_t to, std::uint64_t from, std::size_t bytes) {
  constexpr std::size_t piece = 2048;
  for (std::size_t done = 0; done < bytes; done += piece) {
    std::memmove(to_pointer(to + done), to_pointer(from + done), std::min(piece, bytes - done));
  }
  return bytes;
}

bool allows_direct_work(const DeviceState& state) {
  return state.suits_direct_work && call_observer == nullptr;
}

bool can_be_direct(const DeviceState& state, const Construct& construct, QueueChoice queue) {
  return queue.blocks() && allows_direct_work(state) &&
         is_small_and_plain(construct, state.has_adopted_variables.load());
}

template <class Step>
bool perform_directly(DeviceState& state, Step step) {
  Lock lock(state.mutex);
  Plan& plan = state.direct_plan;
  if (!state.timeline.is_idle() || step(plan)) return false;

  for (const Transfer& upload : plan.uploads)
    state.totals.bytes_to_device += copy(bits(upload.device), upload.host.begin, upload.host.size);
  for (const auto& [device, value] : plan.patches)
    std::memcpy(to_pointer(device), &value, sizeof value);
  for (const Transfer& download : plan.downloads)
    state.totals.bytes_to_host +=
        copy(download.host.begin, bits(download.device), download.host.size);
  for (Block* block : plan.releases) state.memory.arena().zone().free(*block);
  state.give_back_surplus(lock);
  return true;
}

}  // namespace

bool enter_directly(DeviceState& state, Construct& construct, QueueChoice queue) {
  if (!can_be_direct(state, construct, queue)) return false;
  ZoneSource source(state.memory.arena().zone());
  // Only new mappings need it: what the planner refuses here is tried again the long way.
  const Site site = current_site();
  return perform_directly(state, [&](Plan& plan) {
    plan.site = site;
    return state.planner.enter(construct, Scope::data, source, {}, plan);
  });
}

bool exit_directly(DeviceState& state, const Construct& construct, QueueChoice queue) {
  if (!can_be_direct(state, construct, queue)) return false;
  return perform_directly(
      state, [&](Plan& plan) { return state.planner.exit(construct, Scope::data, {}, plan); });
}

bool update_range_directly(DeviceState& state, HostRange range, Copy way) {
  if (range.size > most_bytes || !allows_direct_work(state)) return false;
  const Lock lock(state.mutex);
  if (!state.timeline.is_idle()) return false;
  const auto device = state.planner.plain_update(range, way);
  if (!device) return false;
  if (way == Copy::to_device) {
    state.totals.bytes_to_device += copy(bits(*device), range.begin, range.size);
  } else {
    state.totals.bytes_to_host += copy(range.begin, bits(*device), range.size);
  }
  return true;
}

bool update_directly(DeviceState& state, const Construct& construct, QueueChoice queue) {
  if (!can_be_direct(state, construct, queue)) return false;
  return perform_directly(state,
                          [&](Plan& plan) { return state.planner.update(construct, {}, plan); });
}

}  // namespace ferry
