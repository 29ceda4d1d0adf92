#include "runtime/frontends/openmp/ompt.hpp"

#include <dlfcn.h>

#include <atomic>
#include <mutex>
#include <set>
#include <utility>

#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/openmp/context.hpp"

namespace ferry::ompt {
namespace {

using Function = void();
using Lookup = Function*(const char* name);
using Id = std::uint64_t;

/// Each callback's value of ompt_callbacks_t, and its type. The `emi` ones are OpenMP 5.1's.
template <int code, class Signature>
struct Callback {};
constexpr Callback<8, void(int, int, int, void*, Id, const void*)> on_region;
constexpr Callback<9, void(Id, Id, int, void*, int, void*, int, std::size_t, const void*)> on_data;
constexpr Callback<10, void(Id, Id, unsigned)> on_launch;
constexpr Callback<12, void(int, const char*, void*, Lookup*, const char*)> on_device_start;
constexpr Callback<13, void(int)> on_device_end;
constexpr Callback<14,
                   void(int, const char*, std::int64_t, void*, std::size_t, const void*, void*, Id)>
    on_image;
constexpr Callback<33, void(int, int, int, void*, void*, Id*, const void*)> on_region_emi;
constexpr Callback<34, void(int, void*, Id*, Id*, int, void*, int, void*, int, std::size_t,
                            const void*)>
    on_data_emi;
constexpr Callback<35, void(int, Id*, Id*, unsigned)> on_launch_emi;

/// What libomp hands over, if a tool is running.
struct Host {
  int (*get_callback)(int code, Function** callback) = nullptr;
  void* (*task_data)() = nullptr;
  void* (*target_task_data)() = nullptr;
} host;
std::atomic<bool> tool_is_running;

struct Devices {
  /// Recursive, since a callback may use the device.
  std::recursive_mutex mutex;
  std::set<int> announced;
};

Devices& devices() {
  static auto* const instance = new Devices;
  return *instance;
}

template <int code, class Signature>
Signature* registered(Callback<code, Signature> /*which*/) {
  Function* function = nullptr;
  return host.get_callback(code, &function) != 0 ? reinterpret_cast<Signature*>(function) : nullptr;
}

int endpoint(bool is_end) { return is_end ? 2 : 1; }

Id new_id() {
  static std::atomic<Id> last;
  return ++last;
}

int start(Lookup* lookup, int /*initial_device*/, void* /*data*/) {
  host = {reinterpret_cast<decltype(host.get_callback)>(lookup("ompt_get_callback")),
          reinterpret_cast<decltype(host.task_data)>(lookup("ompt_get_task_data")),
          reinterpret_cast<decltype(host.target_task_data)>(lookup("ompt_get_target_task_data"))};
  tool_is_running.store(host.get_callback != nullptr && host.task_data != nullptr &&
                        host.target_task_data != nullptr);
  return 1;
}

void finish(void* /*data*/) {
  if (!tool_is_running.exchange(false)) return;
  const std::lock_guard lock(devices().mutex);
  auto* callback = registered(on_device_end);
  for (const int number : devices().announced) {
    if (callback != nullptr) callback(number);
  }
}

/// libomp may come later than Ferry's first call, but not later than a program that needs it.
bool has_tool(bool needs_libomp) {
  static std::atomic<bool> asked_once;
  static std::atomic<bool> settled;
  if (settled.load() || (!needs_libomp && asked_once.load())) return tool_is_running.load();

  static std::recursive_mutex mutex;
  static bool connecting = false;
  const std::lock_guard lock(mutex);
  // An ompt_start_tool_result_t.
  static struct {
    decltype(&start) initialize = start;
    decltype(&finish) finalize = finish;
    Id data = 0;
  } client;
  void* connect = dlsym(RTLD_DEFAULT, "ompt_libomp_connect");
  if (connect != nullptr && !std::exchange(connecting, true))
    reinterpret_cast<void (*)(void*)>(connect)(&client);
  asked_once.store(true);
  settled.store(connect != nullptr || needs_libomp);
  return tool_is_running.load();
}

void announce(int number) {
  if (!omp::is_device(number)) return;
  const std::lock_guard lock(devices().mutex);
  if (!devices().announced.insert(number).second) return;
  // Without a look-up function, the tool knows that the device cannot trace.
  const FerryDeviceInfo& info = platform().info(number);
  if (auto* callback = registered(on_device_start))
    callback(number, info.architecture, const_cast<FerryDeviceInfo*>(&info), nullptr, nullptr);
}

}  // namespace

Call::Call(const void* caller) : reports_(has_tool(false)), caller_(caller) {}

Call::Call(Region region, Device& device, const void* caller, unsigned teams)
    : reports_(has_tool(true)),
      caller_(caller),
      region_(region),
      number_(device.number()),
      teams_(teams) {
  if (!reports_) return;
  announce(number_);
  send_region(false);
  outer_ = std::exchange(call_observer, this);
}

Call::~Call() {
  if (!reports_ || region_ == Region::none) return;
  call_observer = outer_;
  send_region(true);
}

void Call::send_region(bool is_end) {
  const auto kind = static_cast<int>(region_);
  if (auto* emi = registered(on_region_emi)) {
    return emi(kind, endpoint(is_end), number_, host.task_data(), host.target_task_data(),
               &region_data_, caller_);
  }
  if (!is_end) region_data_ = new_id();
  if (auto* callback = registered(on_region))
    callback(kind, endpoint(is_end), number_, host.task_data(), region_data_, caller_);
}

void Call::send(const DataOperation& operation, bool is_end) {
  const auto& [action, source, target, bytes] = operation;
  if (region_ == Region::none) {
    announce(source.number);
    announce(target.number);
  }
  if (auto* emi = registered(on_data_emi)) {
    return emi(endpoint(is_end), host.target_task_data(), &region_data_, &operation_id_,
               static_cast<int>(action), to_pointer(source.address), source.number,
               to_pointer(target.address), target.number, bytes, caller_);
  }
  // The older callback comes once, and an allocation has no address before its end.
  auto* callback = registered(on_data);
  if (callback == nullptr || is_end != (action == Action::allocate)) return;
  callback(region_data_, new_id(), static_cast<int>(action), to_pointer(source.address),
           source.number, to_pointer(target.address), target.number, bytes, caller_);
}

void Call::send_launch(bool is_end) {
  if (auto* emi = registered(on_launch_emi))
    return emi(endpoint(is_end), &region_data_, &operation_id_, teams_);
  if (auto* callback = registered(on_launch); callback != nullptr && !is_end)
    callback(region_data_, new_id(), teams_);
}

void Call::observe(std::string_view /*device*/, const Event& event) {
  const auto on_host = [](const Transfer& data) {
    return Place{data.host.begin, omp::device_count()};
  };
  const auto on_device = [this](const Transfer& data) { return Place{bits(data.device), number_}; };
  const auto to_device = [&](Action action, const Transfer& data) {
    return DataOperation{action, on_host(data), on_device(data), data.host.size};
  };
  const auto to_host = [&](const Transfer& data) {
    return DataOperation{Action::from_device, on_device(data), on_host(data), data.host.size};
  };
  const auto at_once = [this](DataOperation operation) { perform(operation, [] {}); };
  using event::End;
  event.match(
      [&](const event::Mapped& mapped) { at_once(to_device(Action::allocate, mapped.data)); },
      [&](const event::Unmapped& unmapped) { at_once({Action::free, on_device(unmapped.data)}); },
      [&](const event::Attached& attached) {
        at_once(to_device(Action::to_device, attached.pointer));
      },
      [&](const event::Upload& copy) { send(to_device(Action::to_device, copy.data), false); },
      [&](const End<event::Upload>& end) { send(to_device(Action::to_device, end.of.data), true); },
      [&](const event::Download& copy) { send(to_host(copy.data), false); },
      [&](const End<event::Download>& end) { send(to_host(end.of.data), true); },
      [&](const event::Launch&) { send_launch(false); },
      [&](const End<event::Launch>&) { send_launch(true); });
}

void report_image(Device& device, FerryBytes image) {
  if (!has_tool(true)) return;
  announce(device.number());
  if (auto* callback = registered(on_image))
    callback(device.number(), nullptr, -1, nullptr, image.size, image.data, nullptr, new_id());
}

}  // namespace ferry::ompt
