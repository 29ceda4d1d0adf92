// The calls that GCC emits for OpenMP's device constructs.
#include <cstring>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/frontends/abi/gcc_dependences.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/gcc/data_directives.hpp"
#include "runtime/frontends/gcc/target_region.hpp"
#include "runtime/frontends/gcc/tasks/host_tasks.hpp"
#include "runtime/frontends/gcc/tasks/owned_map_list.hpp"
#include "runtime/frontends/gcc/tasks/program_order.hpp"
#include "runtime/frontends/gcc/tasks/target_tasks.hpp"
#include "runtime/frontends/openmp/context.hpp"
#include "runtime/frontends/openmp/host_runtime.hpp"
#include "runtime/frontends/openmp/interop.hpp"
#include "runtime/source/fatal.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.
using gcc::Directive;
using gcc::Language;
using gcc::MapList;

namespace {

constexpr int use_default_device = -1;
constexpr int use_host = -2;
constexpr unsigned flag_nowait = 1;
constexpr unsigned flag_exit_data = 2;

Device* device_for(int number) {
  if (number == use_host) return nullptr;
  if (number == use_default_device) return omp::device_for_construct({});
  // GCC 13 and later subtract one from a negative number, to keep it apart from those two.
  return omp::device_for_construct(number < 0 ? number + 1 : number);
}

struct Request {
  EntryPoint description;
  Directive directive;
  /// Null for a data directive on the initial device, which still has its dependences.
  Device* device;
  void (*function)(void*) = nullptr;
  gcc::OpenmpShape shape{};

  void perform(const MapList& maps, QueueChoice queue) const {
    if (device == nullptr) return;
    if (directive == Directive::compute)
      return run_target_region(*device, function, maps, shape, queue);
    move_data(*device, maps, Language::openmp, directive, queue);
  }
};

struct DeferredRequest {
  DeferredRequest(const Request& what, const MapList& list, void** depend)
      : request(what), maps(list, what.device, depend) {
    if (what.device != nullptr) device_number = std::exchange(request.device, nullptr)->number();
  }

  static void run(void* data) {
    const std::unique_ptr<DeferredRequest> self(*static_cast<DeferredRequest**>(data));
    fatal_on_error(self->request.description, [&] {
      if (self->device_number) self->request.device = &device(*self->device_number);
      self->request.perform(self->maps.list(), QueueChoice::blocking());
    });
  }

  Request request;
  gcc::OwnedMapList maps;
  /// The device may be shut down before the task runs.
  std::optional<int> device_number;
};

void schedule(const Request& request, const MapList& maps, unsigned flags, void** clauses) {
  const auto waiting = (flags & flag_nowait) == 0 ? gcc::Waiting::waits : gcc::Waiting::nowait;
  gcc::ProgramOrder order(request.directive, waiting, maps.caller, clauses);
  void** depend = order.dependences();
  if (waiting == gcc::Waiting::waits) {
    gcc::wait_for_tasks(depend);
    return request.perform(maps, QueueChoice::blocking());
  }
  if (checker != nullptr && !gcc::may_follow_host_task(depend)) {
    checker->begin_target_task(gcc::dependences_for_checker(depend));
    request.perform(maps, QueueChoice::blocking());
    return checker->end_target_task();
  }
  if (checker == nullptr && request.device != nullptr && gcc::clear_way_for(depend)) {
    const gcc::TargetTask task(*request.device, depend);
    request.perform(maps, task.queue());
    if (request.directive == Directive::compute) gcc::let_tasks_be_deferred();
    return task.announce();
  }
  gcc::note_host_task(depend);
  auto* deferred = new DeferredRequest(request, maps, depend);
  gcc::run_as_task(DeferredRequest::run, static_cast<void*>(&deferred), sizeof(void*), true,
                   depend);
}

/// Every entry point here has its return address as its site.
HostAddress caller_of(const EntryPoint& entry) { return static_cast<HostAddress>(entry.site()); }

void keep_program_order() {
  gcc::ProgramOrder order(Directive::data_region, gcc::Waiting::waits, 0, nullptr);
  gcc::wait_for_tasks(order.dependences());
}

void schedule_data(const EntryPoint& description, Directive directive, int number, MapList maps,
                   unsigned flags, void** depend) {
  maps.caller = caller_of(description);
  fatal_on_error(description, [&] {
    schedule({description, directive, device_for(number)}, maps, flags, depend);
  });
}

/// Each preference is a mark, runtime numbers, a mark, attribute strings, and an empty string.
std::vector<int> preferred_runtimes(const char* code) {
  constexpr char mark = '\x80';
  std::vector<int> runtimes;
  while (code != nullptr && *code == mark) {
    for (++code; *code != mark; ++code) runtimes.push_back(*code);
    for (++code; *code != '\0';) code += std::strlen(code) + 1;
    ++code;
  }
  return runtimes;
}

}  // namespace

extern "C" {

void GOMP_target_ext(int number, void (*function)(void*), std::size_t count, void** addresses,
                     const std::size_t* sizes, const std::uint16_t* kinds, unsigned flags,
                     void** depend, void** arguments) noexcept {
  const EntryPoint entry("omp target");
  fatal_on_error(entry, [&] {
    Device* device = device_for(number);
    if (device == nullptr) {
      static auto* const on_host = omp::host_function<decltype(GOMP_target_ext)>("GOMP_target_ext");
      if ((flags & flag_nowait) != 0 || checker != nullptr) gcc::note_host_task(depend);
      return on_host(use_host, function, count, addresses, sizes, kinds, flags, depend, arguments);
    }
    schedule({entry, Directive::compute, device, function, gcc::read_target_arguments(arguments)},
             {count, addresses, sizes, kinds, caller_of(entry)}, flags, depend);
  });
}

void GOMP_target_data_ext(int number, std::size_t count, void** addresses, const std::size_t* sizes,
                          const std::uint16_t* kinds) noexcept {
  const EntryPoint entry("omp target data");
  fatal_on_error(entry, [&] {
    keep_program_order();
    gcc::begin_data_region(device_for(number), {count, addresses, sizes, kinds, caller_of(entry)},
                           Language::openmp);
  });
}

void GOMP_target_end_data() noexcept {
  fatal_on_error({"end of omp target data", gcc::site_of_data_region()}, [] {
    keep_program_order();
    gcc::end_data_region();
  });
}

void GOMP_target_update_ext(int number, std::size_t count, void** addresses,
                            const std::size_t* sizes, const std::uint16_t* kinds, unsigned flags,
                            void** depend) noexcept {
  schedule_data("omp target update", Directive::update, number, {count, addresses, sizes, kinds},
                flags, depend);
}

void GOMP_target_enter_exit_data(int number, std::size_t count, void** addresses,
                                 const std::size_t* sizes, const std::uint16_t* kinds,
                                 unsigned flags, void** depend) noexcept {
  const bool exits = (flags & flag_exit_data) != 0;
  schedule_data(exits ? "omp target exit data" : "omp target enter data",
                exits ? Directive::exit_data : Directive::enter_data, number,
                {count, addresses, sizes, kinds}, flags, depend);
}

/// It finishes before it returns, with or without `nowait`.
void GOMP_interop(int number, int init_count, omp::Interop** const* init, const int* types,
                  const char* const* preferences, int use_count, omp::Interop* const* use,
                  int destroy_count, omp::Interop** const* destroy, unsigned /*flags*/,
                  void** depend) noexcept {
  fatal_on_error("omp interop", [&] {
    constexpr int type_targetsync = 2;
    gcc::wait_for_tasks(depend);
    for (int index = 0; index < init_count; ++index) {
      *init[index] = omp::make_interop(
          omp::device_for_construct(number), (types[index] & type_targetsync) != 0,
          preferred_runtimes(preferences == nullptr ? nullptr : preferences[index]));
    }
    for (int index = 0; index < use_count; ++index) omp::use_interop(use[index]);
    for (int index = 0; index < destroy_count; ++index) omp::destroy_interop(*destroy[index]);
  });
}

/// On the host, a function's address is its own.
void* GOMP_target_map_indirect_ptr(void* function) noexcept { return function; }

void GOMP_target() noexcept { unsupported(__func__, "programs from GCC 5"); }
void GOMP_target_data() noexcept { unsupported(__func__, "programs from GCC 5"); }
void GOMP_target_update() noexcept { unsupported(__func__, "programs from GCC 5"); }
void GOMP_offload_register() noexcept { unsupported(__func__, "programs from GCC 5"); }
void GOMP_offload_unregister() noexcept {}

}  // extern "C"
