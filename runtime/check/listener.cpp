#include "runtime/check/listener.hpp"

#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "runtime/base/error.hpp"
#include "runtime/check/gpu/watcher.hpp"
#include "runtime/check/report/findings.hpp"
#include "runtime/check/report/last_words.hpp"
#include "runtime/check/shadow/heap.hpp"
#include "runtime/check/shadow/lifetimes.hpp"
#include "runtime/check/shadow/tasks.hpp"
#include "runtime/check/shadow/thread.hpp"
#include "runtime/source/stack_frames.hpp"

namespace ferry::check {
namespace {

/// One directive's or routine's use of a device.
struct Call {
  /// The queued work that it is, or 0; and the thread's own before it.
  WorkId work;
  WorkId threads_work;
  /// The program's frames lie above this, and a kernel's below.
  HostAddress frame;
  bool is_compute = false;
  std::vector<HostRange> launch_memory{};
};

/// The checked device's memory is the host's.
HostRange on_host(DeviceRange range) { return {bits(range.begin), range.size}; }

class Listener final : public Checker {
 public:
  [[nodiscard]] Detail detail() const override { return Detail::calls; }

  void observe(std::string_view label, const Event& event) override {
    // A kernel's own calls to the runtime are not followed.
    if (thread.in_kernel &&
        (!event.is<event::Launch, event::End<event::Launch>>() || !thread.is_launching))
      return;
    const InChecker own;
    if (event.is<event::CallBegan>()) turn_.lock();
    {
      const std::lock_guard lock(records().mutex);
      ++records().generation;
      const auto found = records().devices.try_emplace(std::string(label)).first;
      follow_calls(found->first, found->second, event);
      follow_data(found->second, event);
      follow_memory(found->first, found->second, event);
      if (gpu::is_virtual(label)) gpu::follow(event);
    }
    if (event.is<event::CallEnded>()) turn_.unlock();
  }

  /// The process may be about to crash.
  void close() override {
    const InChecker own;
    flush_findings();
    if (thread.in_kernel) say_last_words();
  }

  void begin_target_task(Dependences dependences) override {
    check::begin_target_task(dependences);
  }
  void end_target_task() override { check::end_target_task(); }
  void wait_for(Dependences dependences) override { check::wait_for(dependences); }
  void wait_for_children() override { check::wait_for_children(); }

 private:
  void follow_calls(const std::string& label, DeviceRecords& device, const Event& event) {
    event.match(
        [&](const event::CallBegan& call) { begin_call(label, call, event.site); },
        [&](const event::CallEnded&) { end_call(); },
        [&](const event::Entry&) { calls_.back().is_compute = true; },
        [&](const event::Launch&) { begin_kernel(device, event.site); },
        [&](const event::End<event::Launch>&) { end_kernel(); },
        [&](const event::Waited& wait) { records().order.wait(label, wait.queue, wait.awaited); });
  }

  void follow_data(DeviceRecords& device, const Event& event) {
    const Site site = event.site;
    event.match(
        [&](const event::Mapped& mapped) { on_mapped(device, mapped.data, site); },
        [&](const event::Associated& associated) { on_associated(device, associated.data, site); },
        [&](const event::Declared& declared) {
          on_declared(device, declared.data, declared.contents);
        },
        [&](const event::Unmapped& unmapped) { on_unmapped(device, unmapped.data.host.begin); },
        [&](const event::Disassociated& ended) { on_unmapped(device, ended.host); },
        [&](const event::Undeclared& ended) { on_unmapped(device, ended.host); },
        [&](const event::Attached& attached) { on_attached(device, attached.pointer.host.begin); },
        [&](const event::Upload& upload) {
          on_upload(device, upload.data, site, calls_.back().work, calls_.back().is_compute);
        },
        [&](const event::Download& download) {
          on_download(device, download.data, site, calls_.back().work);
        },
        [&](const event::Unchanged& scalar) { on_equal(device, scalar.data, site); },
        [&](const event::DeviceCopy& copy) {
          on_device_copy(copy.to, copy.from, site, calls_.back().work);
        });
  }

  void follow_memory(const std::string& label, DeviceRecords& device, const Event& event) {
    event.match(
        [&](const event::LaunchMemory& memory) {
          calls_.back().launch_memory.push_back(on_host(memory.range));
          if (!gpu::is_virtual(label)) on_device_memory(on_host(memory.range), flag::device);
        },
        [&](const event::UserAllocated& memory) {
          device.user_memory.put(on_host(memory.range), event.site);
          on_device_memory(on_host(memory.range), flag::device | flag::unwritten);
        },
        [&](const event::UserFreed& memory) {
          device.user_memory.erase(on_host(memory.range));
          clear_flags(on_host(memory.range));
        },
        [&](const event::MemoryObtained& slab) { records().slabs.put(on_host(slab.range), label); },
        [&](const event::MemoryReturned& slab) {
          return_slab(label, device, on_host(slab.range));
        });
  }

  void begin_call(const std::string& label, const event::CallBegan& call, Site site) {
    note_language(call.name);
    WorkOrder& order = records().order;
    const WorkId work = call.queue ? order.add_to_queue(label, *call.queue, site) : thread.work;
    if (WorkOrder::Work* task = order.find(work)) task->site = site;
    calls_.push_back({work, thread.work, host_address(&call)});
  }

  void end_call() {
    for (const HostRange memory : calls_.back().launch_memory) clear_flags(memory);
    calls_.pop_back();
  }

  void begin_kernel(DeviceRecords& device, Site site) {
    Records& all = records();
    const Call& call = calls_.back();
    all.kernels_device = &device;
    all.kernel_site = site;
    all.launchers_stack = own_stack().contains(call.frame)
                              ? HostRange::between(call.frame, own_stack().end())
                              : HostRange{};
    // A program with stacks of its own, for coroutines, may be on one now.
    constexpr std::size_t usual_frames = std::size_t{64} << 10U;
    all.launchers_frames = HostRange::between(
        all.launchers_stack.empty() ? call.frame - usual_frames : own_stack().begin, call.frame);
    all.kernels_work.store(call.work);
    all.kernel_is_running.store(true);
    thread.enter_kernel(call.work, all.launchers_frames, {});
    thread.is_launching = true;
  }

  /// This thread's frames may hold the names that the kernel's findings need.
  void end_kernel() {
    records().kernel_is_running.store(false);
    thread.leave_kernel();
    thread.is_launching = false;
    thread.work = calls_.back().threads_work;
    flush_findings();
  }

  /// Only a device that is shut down returns memory that is in use.
  static void return_slab(const std::string& label, DeviceRecords& device, HostRange slab) {
    while (const auto* entry = records().by_twin.find(slab)) {
      const Mapped mapping = entry->second;
      records().order.wait(label, {}, {});
      on_unmapped(device, mapping.host.begin);
      records().by_twin.erase(mapping.twin_range());
    }
    device.user_memory.erase(slab);
    records().slabs.erase(slab);
    clear_flags(slab);
  }

  /// One call at a time, so that any thread that runs a kernel knows which. It comes before the
  /// records'.
  std::recursive_mutex turn_;
  std::vector<Call> calls_;
};

pid_t process = 0;

void note_what_is_left_mapped() {
  for (const auto& [label, device] : records().devices) {
    for (const auto& [end, entry] : device.by_host) {
      const Mapped& mapping = entry.second;
      if (mapping.kind != Mapped::Kind::ordinary || !is_new(Bug::left_mapped, mapping.site))
        continue;
      report({.bug = Bug::left_mapped,
              .site = mapping.site,
              .data = mapping.host,
              .mapping = mapping});
    }
  }
}

/// After every destructor, so that no output is lost.
void finish(int /*status*/, void* /*data*/) {
  const InChecker own;
  if (!has_own_findings()) return;
  thread.leave_kernel();
  const std::lock_guard lock(records().mutex);
  // A child's records may have its parent's mappings.
  if (getpid() == process) note_what_is_left_mapped();
  if (!finish_findings()) return;
  static_cast<void>(std::fflush(nullptr));
  std::_Exit(status_with_findings);
}

/// `ferry run --check` also brings it into shells and launchers, which must leave the report alone.
bool is_preloaded() {
  static const bool answer = [] {
    const char* libraries = std::getenv("LD_PRELOAD");
    return libraries != nullptr && std::strstr(libraries, "libferry-check") != nullptr;
  }();
  return answer;
}

/// Exit handlers run in reverse, and one that a library registers here comes before the program's
/// start.
[[gnu::constructor]] void at_loading() {
  start();
  const InChecker own;
  process = getpid();
  if (!is_preloaded()) start_findings();
  on_exit(finish, nullptr);
}

}  // namespace

Records& records() {
  static auto* const instance = new Records;
  return *instance;
}

void start() {
  if (chunks != nullptr) return;
  const InChecker own;
  start_shadow();
  records();
  start_heap();
}

}  // namespace ferry::check

ferry::Checker* ferry_connect_checker(const char* version,
                                      const ferry::Checker::Questions* questions) {
  if (std::strcmp(version, ferry::checker_version) != 0) return nullptr;
  ferry::check::start();
  const ferry::check::InChecker own;
  if (ferry::check::is_preloaded()) ferry::check::start_findings();
  ferry::check::records().questions = *questions;
  return new ferry::check::Listener;
}
