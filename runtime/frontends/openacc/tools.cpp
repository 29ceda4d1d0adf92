#include "runtime/frontends/openacc/tools.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <string_view>
#include <vector>

#include "runtime/base/error.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/openacc/call.hpp"
#include "runtime/source/fatal.hpp"

namespace ferry::acc {
namespace {

struct Registration {
  acc_prof_callback callback;
  /// It goes when it has been unregistered as often as registered.
  std::size_t count = 1;
  bool enabled = true;
};

struct Listeners {
  std::vector<Registration> registrations;
  bool enabled = true;
};

struct Registry {
  std::mutex mutex;
  /// That of acc_ev_none switches them all.
  std::array<Listeners, acc_ev_last> events;
};

Registry& callbacks() {
  static auto* const instance = new Registry;
  return *instance;
}

std::atomic<bool> any_registered;
thread_local bool thread_enabled = true;

void change(acc_event_t event, acc_prof_callback callback, acc_register_t how, bool on) {
  if (how == acc_toggle_per_thread) {
    thread_enabled = on;
    return;
  }
  const bool only_switches = how == acc_toggle && callback == nullptr;
  if (static_cast<unsigned>(event) >= acc_ev_last || (how != acc_reg && how != acc_toggle) ||
      (!only_switches && (event == acc_ev_none || callback == nullptr))) {
    return;  // A tool for a later version of OpenACC may ask for events that do not exist here.
  }
  const std::lock_guard lock(callbacks().mutex);
  Listeners& listeners = callbacks().events.at(event);
  std::vector<Registration>& list = listeners.registrations;
  const auto found = std::ranges::find(list, callback, &Registration::callback);
  if (only_switches) {
    listeners.enabled = on;
  } else if (found == list.end()) {
    if (how == acc_reg && on) list.push_back({callback});
  } else if (how == acc_toggle) {
    found->enabled = on;
  } else if (on) {
    ++found->count;
  } else if (--found->count == 0) {
    list.erase(found);
  }
  if (on) any_registered.store(true);
}

using Start = decltype(acc_register_library);

void start_tool(void* function) {
  reinterpret_cast<Start*>(function)(acc_prof_register, acc_prof_unregister, acc_prof_lookup);
}

/// libgomp and Ferry define it too, so that programs which only mention it can be linked.
void* tool_in(void* scope) {
  void* function = dlsym(scope, "acc_register_library");
  Dl_info owner{};
  if (function == nullptr || dladdr(function, &owner) == 0) return nullptr;
  const std::string_view path = owner.dli_fname;
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with("libgomp.so") || name.starts_with("libferry.so") ? nullptr : function;
}

void load_tools() {
  // A program may start its tool itself, and libgomp starts those of ACC_PROFLIB when it is loaded.
  const bool started = any_registered.load();
  void* linked = tool_in(RTLD_DEFAULT);
  if (linked != nullptr && !started) start_tool(linked);
  for (const std::string& path : platform().settings().openacc_tools) {
    if (started && dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr) continue;
    void* library = dlopen(path.c_str(), RTLD_LAZY);
    if (library == nullptr) {
      throw Error("ACC_PROFLIB names {}, which cannot be loaded: {}", in_quotes(path), dlerror());
    }
    void* tool = tool_in(library);
    if (tool == nullptr) {
      throw Error("ACC_PROFLIB names {}, which does not define acc_register_library",
                  in_quotes(path));
    }
    if (tool != linked) start_tool(tool);
  }
  static_cast<void>(std::atexit([] {
    if (!is_dying())
      fatal_on_error("at exit",
                     [] { Call(acc_construct_runtime_api).report(acc_ev_runtime_shutdown); });
  }));
}

}  // namespace

bool has_tools() {
  static std::atomic<bool> loaded;
  if (!loaded.load()) {
    // Recursive, since a tool may call the runtime as it starts.
    static std::recursive_mutex mutex;
    static bool loading = false;
    const std::lock_guard lock(mutex);
    if (!std::exchange(loading, true)) {
      load_tools();
      loaded.store(true);
    }
  }
  return any_registered.load() && thread_enabled;
}

void call_tools(acc_prof_info& about, acc_event_info& event, acc_api_info& api, bool is_end) {
  std::vector<Registration> list;
  {
    const std::lock_guard lock(callbacks().mutex);
    const auto& events = callbacks().events;
    if (!thread_enabled || !events[acc_ev_none].enabled || !events.at(about.event_type).enabled)
      return;
    list = events.at(about.event_type).registrations;
  }
  if (is_end) std::ranges::reverse(list);
  for (const Registration& registration : list) {
    if (registration.enabled) registration.callback(&about, &event, &api);
  }
}

}  // namespace ferry::acc

extern "C" {

void acc_prof_register(acc_event_t event, acc_prof_callback callback, acc_register_t how) {
  ferry::fatal_on_error(__func__, [&] { ferry::acc::change(event, callback, how, true); });
}

void acc_prof_unregister(acc_event_t event, acc_prof_callback callback, acc_register_t how) {
  ferry::fatal_on_error(__func__, [&] { ferry::acc::change(event, callback, how, false); });
}

acc_query_fn acc_prof_lookup(const char* name) {
  if (name == nullptr || !std::string_view(name).starts_with("acc_")) return nullptr;
  return reinterpret_cast<acc_query_fn>(dlsym(RTLD_DEFAULT, name));
}

void acc_register_library(acc_prof_reg /*register_callback*/, acc_prof_reg /*unregister_callback*/,
                          acc_prof_lookup_func /*lookup*/) {}

}  // extern "C"
