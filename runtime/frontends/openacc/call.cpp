#include "runtime/frontends/openacc/call.hpp"

#include <atomic>
#include <utility>

#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/openacc/tools.hpp"

namespace ferry::acc {
namespace {

constexpr int interface_version = 201711;

std::atomic<bool> plain_host_started;
thread_local bool starting_device = false;
thread_local bool has_used_device = false;

int thread_number() {
  static std::atomic<int> count;
  thread_local const int number = count++;
  return number;
}

acc_device_t type_of(Target target) {
  return target == Target::plain_host ? acc_device_host
                                      : static_cast<acc_device_t>(platform().info(0).openacc_type);
}

bool is_data_event(acc_event_t event) {
  return (event >= acc_ev_create && event <= acc_ev_free) ||
         (event >= acc_ev_enqueue_upload_start && event <= acc_ev_enqueue_download_end);
}

}  // namespace

bool is_starting_device() { return starting_device; }
bool thread_has_used_device() { return has_used_device; }

bool is_started(Target target, int number) {
  return target == Target::plain_host ? plain_host_started.load()
                                      : platform().open_device(number) != nullptr;
}

Call::Call(acc_construct_t construct, int async)
    : construct_(construct), async_(async), reports_(has_tools()) {
  // A call from a callback has events of its own, or none.
  outer_ = std::exchange(call_observer, reports_ ? this : nullptr);
}

Call::~Call() { call_observer = outer_; }

Device* Call::open(acc_device_t type, Target target, int number) {
  const auto start_it = [&] {
    if (target == Target::devices) {
      device_ = &ferry::device(number);
      has_used_device = true;
    } else if (!plain_host_started.load()) {
      plain_host_started.store(true);
    }
  };
  number_ = number;
  device_ = nullptr;
  if (reports_ && !starting_device && !is_started(target, number)) {
    type_ = type;
    starting_device = true;
    between(acc_ev_device_init_start, start_it);
    starting_device = false;
  } else {
    start_it();
  }
  if (reports_) type_ = type_of(target);
  return device_;
}

Device* Call::device() {
  const Choice choice = current_choice();
  return open(acc_device_default, choice.target, choice.number);
}

Device& Call::device(int number) { return *open(acc_device_default, Target::devices, number); }

Device* Call::stay_on_host() {
  type_ = acc_device_host;
  number_ = 0;
  return device_ = nullptr;
}

void Call::start(acc_device_t type, Target target, int number) {
  implicit_start_ = false;
  open(type, target, number);
}

void Call::shut_down(Target target, int number) {
  if (!is_started(target, number)) return;
  type_ = type_of(target);
  number_ = number;
  between(acc_ev_device_shutdown_start, [&] {
    if (target == Target::plain_host) return plain_host_started.store(false);
    shut_down_device(number);
  });
}

void Call::wait(std::optional<int> awaited, std::optional<int> number) {
  const QueueChoice own = queue();
  if (awaited && queue_for(*awaited).blocks()) return;
  if (awaited) awaited = queue_for(*awaited).number;
  Device* target = number ? &device(*number) : device();
  if (target == nullptr) return;
  between(acc_ev_wait_start, [&] {
    if (own.blocks()) return target->queues().wait(awaited);
    target->queues().order(own, awaited);
  });
}

void Call::observe(std::string_view /*device*/, const Event& event) {
  // What a device loads as it starts is not the call's doing.
  if (device_ == nullptr) return;
  using event::End;
  event.match(
      // libgomp counts a construct's allocation with room to align a pointer in it. The same totals
      // let users compare a tool's reports from both runtimes.
      [&](const event::Allocated& taken) {
        report(acc_ev_alloc, {{0, taken.block.size + pointer_bytes - 1}, taken.block.begin});
      },
      [&](const event::Freed& freed) {
        report(acc_ev_free, {{0, freed.block.size}, freed.block.begin});
      },
      [&](const event::Mapped& mapped) { report(acc_ev_create, mapped.data); },
      [&](const event::Unmapped& unmapped) { report(acc_ev_delete, unmapped.data); },
      [&](const event::Entry&) { send(acc_ev_enter_data_start, false, {}); },
      [&](const End<event::Entry>&) { send(acc_ev_enter_data_start, true, {}); },
      [&](const event::Exit&) { send(acc_ev_exit_data_start, false, {}); },
      [&](const End<event::Exit>&) { send(acc_ev_exit_data_start, true, {}); },
      [&](const event::Upload& copy) { report(acc_ev_enqueue_upload_start, copy.data); },
      [&](const End<event::Upload>& end) {
        send(acc_ev_enqueue_upload_start, true, {end.of.data, {}});
      },
      [&](const event::Download& copy) { report(acc_ev_enqueue_download_start, copy.data); },
      [&](const End<event::Download>& end) {
        send(acc_ev_enqueue_download_start, true, {end.of.data, {}});
      },
      [&](const event::Launch& launch) { send(acc_ev_enqueue_launch_start, false, {{}, launch}); },
      [&](const End<event::Launch>& end) {
        send(acc_ev_enqueue_launch_start, true, {{}, end.of});
      });
}

acc_prof_info Call::describe(acc_event_t event) const {
  const bool starts_device = event == acc_ev_device_init_start || event == acc_ev_device_init_end;
  const bool hides_queue =
      starts_device ||
      (follows_libgomp() && (event == acc_ev_compute_construct_start || device_ == nullptr));
  const int async = hides_queue ? acc_async_sync : async_;
  return {.event_type = event,
          .valid_bytes = sizeof(acc_prof_info),
          .version = interface_version,
          .device_type = type_,
          .device_number = number_,
          .thread_id = follows_libgomp() ? -1 : thread_number(),
          .async = async,
          .async_queue = async,
          .src_file = nullptr,
          .func_name = nullptr,
          .line_no = -1,
          .end_line_no = -1,
          .func_line_no = -1,
          .func_end_line_no = -1};
}

acc_api_info Call::describe_api(const acc_prof_info& about) const {
  acc_api_info api{};
  api.valid_bytes = sizeof api;
  api.device_type = about.device_type;
  api.vendor = -1;
  if (device_ == nullptr || about.event_type == acc_ev_device_init_end) return api;
  if (follows_libgomp() && about.event_type == acc_ev_compute_construct_start) return api;
  api.device_api = type_ == acc_device_nvidia ? acc_device_api_cuda : acc_device_api_other;
  const Backend& backend = device_->backend();
  if (api.device_api == acc_device_api_cuda && !follows_libgomp()) {
    api.device_handle = backend.native_device();
    api.context_handle = backend.native_context();
  }
  return api;
}

void Call::send(acc_event_t event, bool is_end, const Details& details) {
  const auto type = static_cast<acc_event_t>(is_end ? event + 1 : event);
  const bool is_launch = event == acc_ev_enqueue_launch_start;
  const bool within_compute = construct_ == acc_construct_parallel &&
                              event != acc_ev_compute_construct_start && event != acc_ev_wait_start;
  const bool implicit =
      event == acc_ev_device_init_start ? implicit_start_ : within_compute || is_data_event(event);
  void* const tool_info = is_end ? tool_info_.at(event) : nullptr;
  const std::string name(details.launch.kernel);

  acc_event_info info{};
  if (is_data_event(event)) {
    info.data_event = {type,
                       sizeof info.data_event,
                       construct_,
                       implicit,
                       tool_info,
                       nullptr,
                       details.data.host.size,
                       to_pointer(details.data.host.begin),
                       to_pointer(details.data.device)};
  } else if (is_launch) {
    const auto extent = [](std::uint32_t value) { return std::max<std::size_t>(value, 1); };
    info.launch_event = {type,
                         sizeof info.launch_event,
                         construct_,
                         implicit,
                         tool_info,
                         name.c_str(),
                         extent(details.launch.grid[0]),
                         extent(details.launch.block[1]),
                         extent(details.launch.block[0])};
  } else {
    info.other_event = {type, sizeof info.other_event, construct_, implicit, tool_info};
  }
  acc_prof_info about = describe(type);
  acc_api_info api = describe_api(about);
  call_tools(about, info, api, is_end);
  tool_info_.at(event) = info.other_event.tool_info;
}

}  // namespace ferry::acc
