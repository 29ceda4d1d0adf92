#include "runtime/device/operation/paging.hpp"

#include <cstring>
#include <utility>

namespace ferry {
namespace {

class Evicting final : public Paging {
 public:
  Evicting(const Policy& policy, DeviceMemory& memory, Milestones& milestones, const Stager& stager,
           const Reporter& reporter, const Refusals& refusals)
      : policy_(policy),
        memory_(memory),
        pager_(*memory.pager()),
        milestones_(milestones),
        stager_(stager),
        reporter_(reporter),
        refusals_(refusals) {}

  [[nodiscard]] bool is_active() const override { return pager_.is_tracking(); }

  /// A private copy may be a `deviceptr`, or a struct that has one.
  void ask_for_reach(Plan& plan, const Construct& construct) override {
    plan.gather = is_active() ? Plan::Gather::all : Plan::Gather::named;
    if (!is_active()) return;
    constexpr std::size_t most_scanned_bytes = 4096;
    plan.possible_pointers.clear();
    for (const Argument& argument : construct.arguments) {
      if (argument.kind != Argument::Kind::private_copy || argument.range.size > most_scanned_bytes)
        continue;
      for (std::size_t offset = 0; offset + pointer_bytes <= argument.range.size;
           offset += pointer_bytes) {
        std::memcpy(&plan.possible_pointers.emplace_back(),
                    to_pointer(argument.range.begin + offset), pointer_bytes);
      }
    }
  }

  bool admits(std::span<const Reached> reach) override { return pager_.admits(reach); }

  void admit_copy(Submission& submission, DeviceAddress to, DeviceAddress from) override {
    if (!is_active()) return;
    std::vector<Reached>& reach = submission.plan.reach;
    DeviceMemory::RoomMaker room(memory_, &submission.queue);
    while (true) {
      reach.clear();
      for (const DeviceAddress address : {to, from}) {
        if (const auto slab = pager_.slab_at(address))
          reach.push_back({*slab, address == to, false});
      }
      if (pager_.admits(reach)) return;
      if (!room.make_resident(submission.lock, reach))
        throw refusals_.explain_excess("the data of this copy", reach, submission.lock);
    }
  }

  void use(Submission& submission, Ticket work) override {
    submission.awaited_fetch = pager_.use(submission.plan.reach, work);
  }

  void route_transfers(Submission& submission) override {
    if (!is_active()) return;
    Plan& plan = submission.plan;
    if (!plan.pack.empty() && evicted_slab(submission, plan.pack.begin, Copy::to_device) != nullptr)
      plan.pack = {};
    std::erase_if(plan.uploads, [&](const Transfer& upload) {
      return copy_with_spill(submission, upload, Copy::to_device, Order::at_once);
    });
    std::erase_if(plan.late_uploads, [&](const Transfer& upload) {
      return copy_with_spill(submission, upload, Copy::to_device, Order::after_queue);
    });
    std::erase_if(plan.patches, [&](const Patch& patch) {
      return copy_with_spill(submission,
                             {HostRange::of(&patch.value, sizeof patch.value), patch.device},
                             Copy::to_device, Order::at_once);
    });
    std::erase_if(plan.downloads, [&](const Transfer& download) {
      return copy_with_spill(submission, download, Copy::to_host, Order::after_queue);
    });
    // Another thread may have planned a last download.
    if (submission.timeline.others_have_submitted(submission.queue)) {
      for (const Block* block : plan.releases) pager_.discard(*block);
    }
    pager_.await(submission.lock, submission.queue, std::exchange(submission.awaited_fetch, 0));
  }

  void end_standings(const Plan& plan) override {
    for (const auto& [slab, standing] : plan.ended_standings)
      pager_.change_standing(slab, standing, Standing::ordinary);
  }

  /// A queued call returns at once, and the next one fetches while this kernel runs.
  void after_launch(Submission& submission) override {
    if (policy_.prefetches && submission.choice.blocks()) pager_.prefetch_expected(submission.lock);
  }

  void after_kernels_exit(Submission& submission) override {
    if (is_active() && !submission.choice.blocks())
      milestones_.record(submission.lock, submission.queue, submission.now);
  }

 private:
  enum class Order : std::uint8_t { at_once, after_queue };

  Slab* evicted_slab(Submission& submission, DeviceAddress address, Copy direction) {
    return pager_.route_copy(submission.lock, address, direction == Copy::to_device, submission.now,
                             submission.awaited_fetch);
  }

  /// False if the data is on the device. No queued work uses evicted data, so only the host's side
  /// of the copy can have anything to wait for.
  bool copy_with_spill(Submission& submission, const Transfer& transfer, Copy direction,
                       Order order) {
    Slab* slab = evicted_slab(submission, transfer.device, direction);
    if (slab == nullptr) return false;
    const Pager::SpillAccess access(pager_, *slab);
    void* spill = access.at(transfer.device);
    void* host = to_pointer(transfer.host.begin);
    if (!slab->range.contains(transfer.device_range()))
      throw Error("the device range {} runs past the end of its data",
                  describe(transfer.device_range()));
    if (!submission.starts_at_once &&
        (order == Order::after_queue || stager_.is_pinned(submission.lock, transfer.host)))
      submission.wait_for_stream();
    const bool writes = direction == Copy::to_device;
    without(submission.lock,
            [&] { std::memcpy(writes ? spill : host, writes ? host : spill, transfer.host.size); });
    reporter_.announce(submission, event::SpillCopy{transfer});
    return true;
  }

  const Policy& policy_;
  DeviceMemory& memory_;
  Pager& pager_;
  Milestones& milestones_;
  const Stager& stager_;
  const Reporter& reporter_;
  const Refusals& refusals_;
};

}  // namespace

std::unique_ptr<Paging> Paging::make(const Policy& policy, DeviceMemory& memory,
                                     Milestones& milestones, const Stager& stager,
                                     const Reporter& reporter, const Refusals& refusals) {
  if (memory.pager() == nullptr) return std::make_unique<Paging>();
  return std::make_unique<Evicting>(policy, memory, milestones, stager, reporter, refusals);
}

}  // namespace ferry
