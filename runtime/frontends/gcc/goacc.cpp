// The calls that GCC emits for OpenACC directives.
#include <cstdarg>

#include "runtime/base/error.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/gcc/data_directives.hpp"
#include "runtime/frontends/gcc/host/host_region.hpp"
#include "runtime/frontends/gcc/launch_shape.hpp"
#include "runtime/frontends/gcc/porting/declared_arrays.hpp"
#include "runtime/frontends/gcc/porting/unnamed_pointers.hpp"
#include "runtime/frontends/gcc/ptx_program.hpp"
#include "runtime/frontends/gcc/region_construct.hpp"
#include "runtime/frontends/openacc/call.hpp"
#include "runtime/source/fatal.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.
using acc::Call;
using gcc::Directive;
using gcc::Language;
using gcc::MapKind;
using gcc::MapList;

namespace {

/// The flags arrive inverted. Bit 0 is `if(false)`, and bit 1 `self`.
Device* device_for(Call& call, int inverted_flags) {
  return (~static_cast<unsigned>(inverted_flags) & 3U) != 0 ? call.stay_on_host() : call.device();
}

/// A wait clause without a list arrives as acc_async_noval.
void wait_for_listed(Call& call, int count, std::va_list* queues) {
  for (int index = 0; index < count; ++index) {
    const int awaited = va_arg(*queues, int);
    call.wait(awaited == acc_async_noval ? std::nullopt : std::optional(awaited));
  }
}

/// Each clause is a word of code and operand, and the values that it announces. Performs the waits.
gcc::OpenaccShape read_launch_clauses(Call& call, std::va_list* words) {
  enum Code : std::uint8_t { dimensions = 1, async = 2, wait = 3 };
  constexpr unsigned value_follows = 0xffff;
  gcc::OpenaccShape shape{};
  while (const unsigned word = va_arg(*words, unsigned)) {
    const unsigned operand = word & 0xffffU;
    switch (word >> 28U) {
      case dimensions:
        for (unsigned axis = 0; axis < shape.size(); ++axis) {
          if ((operand >> axis & 1U) == 0) continue;
          shape.at(axis) = static_cast<std::uint32_t>(std::max(0, va_arg(*words, int)));
        }
        break;
      case async:
        call.set_async(operand == value_follows ? va_arg(*words, int) : static_cast<int>(operand));
        break;
      case wait:
        wait_for_listed(call, static_cast<std::int16_t>(operand), words);
        break;
      default:
        throw Error("the region has launch clause {:#x}, which Ferry does not know", word);
    }
  }
  return shape;
}

void launch(Device& device, void (*function)(void*), const MapList& maps, gcc::OpenaccShape shape,
            QueueChoice queue) {
  gcc::DeclaredArrays::follow(device, maps, Directive::compute);
  const gcc::UnnamedPointers pointers(device, maps);
  CallConstruct construct = construct_of_region(
      device, function, maps, Language::openacc, pointers.fingerprint(),
      [&](Construct& decoded, DecoderNotes* notes) { pointers.translate(decoded, notes); });

  if (device.info().runs_host_code != 0) {
    FerryHostCall host{};
    host.function = reinterpret_cast<void (*)()>(function);
    host.wrapper = acc::run_region;
    return gcc::run_host_region(device, *construct, *gcc::examine_region(function), host,
                                "OpenACC region", queue);
  }

  const Kernel& kernel = gcc::kernel_for(device, function);
  const gcc::CompiledShape& compiled =
      std::any_cast<const gcc::Convention&>(kernel.convention).shape;
  for (std::size_t axis = 0; axis < compiled.size(); ++axis) {
    std::uint32_t& extent = shape.at(axis);
    if (compiled.at(axis) != 0) extent = compiled.at(axis);
    if (extent == 0) extent = platform().settings().openacc_shape.at(axis);
  }
  const auto [gangs, workers, vector_length] =
      gcc::choose_openacc_shape(shape, kernel.info, device.info());
  Launch launch{.name = kernel.name};
  launch.request.kernel = kernel.handle;
  set_shape(launch.request, {gangs, 1, 1}, {vector_length, workers, 1});
  if (shape.front() == 0) launch.leeway = {gangs * gcc::most_waves, gcc::work_of(*construct)};
  device.run(*construct, launch, queue);
}

acc_construct_t construct_of(Directive directive) {
  if (directive == Directive::update) return acc_construct_update;
  return directive == Directive::enter_data ? acc_construct_enter_data : acc_construct_exit_data;
}

acc_event_t start_of(Directive directive) {
  if (directive == Directive::update) return acc_ev_update_start;
  return directive == Directive::enter_data ? acc_ev_enter_data_start : acc_ev_exit_data_start;
}

void move_data(Call& call, int flags, const MapList& maps, Directive directive) {
  Device* device = device_for(call, flags);
  call.between(start_of(directive), [&] {
    if (device != nullptr)
      gcc::move_data(*device, maps, Language::openacc, directive, call.queue());
  });
}

/// For calls that serve both directions and leave it to the kinds to tell.
Directive direction_of(const MapList& maps) {
  for (std::size_t index = 0; index < maps.count; ++index) {
    using enum MapKind;
    const MapKind kind = maps.kind(index);
    if (kind == from || kind == force_from || kind == release || kind == remove || kind == detach ||
        kind == force_detach) {
      return Directive::exit_data;
    }
  }
  return Directive::enter_data;
}

}  // namespace

// Variadic functions cannot forward their arguments.
#define FERRY_DATA_DIRECTIVE(entry_point, description, directive)                            \
  void entry_point(int flags, std::size_t count, void** addresses, const std::size_t* sizes, \
                   const std::uint16_t* kinds, int async, int wait_count, ...) noexcept {    \
    std::va_list queues;                                                                     \
    va_start(queues, wait_count);                                                            \
    fatal_on_error(description, [&] {                                                        \
      const MapList maps{count, addresses, sizes, kinds};                                    \
      Call call(construct_of(directive), async);                                             \
      wait_for_listed(call, wait_count, &queues);                                            \
      move_data(call, flags, maps, directive);                                               \
    });                                                                                      \
    va_end(queues);                                                                          \
  }

extern "C" {

FERRY_DATA_DIRECTIVE(GOACC_enter_data, "acc enter data", Directive::enter_data)
FERRY_DATA_DIRECTIVE(GOACC_exit_data, "acc exit data", Directive::exit_data)
FERRY_DATA_DIRECTIVE(GOACC_enter_exit_data, "acc enter or exit data", direction_of(maps))
FERRY_DATA_DIRECTIVE(GOACC_update, "acc update", Directive::update)

void GOACC_parallel_keyed(int flags, void (*function)(void*), std::size_t count, void** addresses,
                          const std::size_t* sizes, const std::uint16_t* kinds, ...) noexcept {
  std::va_list words;
  va_start(words, kinds);
  fatal_on_error("acc compute region", [&] {
    Call call(acc_construct_parallel);
    const gcc::OpenaccShape shape = read_launch_clauses(call, &words);
    Device* device = device_for(call, flags);
    call.between(acc_ev_compute_construct_start, [&] {
      if (device == nullptr) return function(static_cast<void*>(addresses));
      const HostAddress caller = host_address(reinterpret_cast<void*>(function));
      launch(*device, function, {count, addresses, sizes, kinds, caller}, shape, call.queue());
    });
  });
  va_end(words);
}

void GOACC_data_start(int flags, std::size_t count, void** addresses, const std::size_t* sizes,
                      const std::uint16_t* kinds) noexcept {
  const MapList maps{count, addresses, sizes, kinds};
  const bool is_host_data = count > 0 && maps.hands_back(0);
  fatal_on_error(is_host_data ? "acc host_data" : "acc data", [&] {
    Call call(is_host_data ? acc_construct_host_data : acc_construct_data);
    Device* device = device_for(call, flags);
    call.between(acc_ev_enter_data_start,
                 [&] { gcc::begin_data_region(device, maps, Language::openacc); });
  });
}

void GOACC_data_end() noexcept {
  fatal_on_error({"end of acc data", gcc::site_of_data_region()}, [] {
    const gcc::OpenRegion region = gcc::innermost_data_region();
    Call call(region.hands_back ? acc_construct_host_data : acc_construct_data);
    if (region.device) {
      call.device(*region.device);
    } else {
      call.stay_on_host();
    }
    call.between(acc_ev_exit_data_start, gcc::end_data_region);
  });
}

void GOACC_declare(int flags, std::size_t count, void** addresses, const std::size_t* sizes,
                   const std::uint16_t* kinds) noexcept {
  fatal_on_error("acc declare", [&] {
    const MapList maps{count, addresses, sizes, kinds};
    Call call(acc_construct_declare);
    move_data(call, flags, maps, direction_of(maps));
  });
}

void GOACC_wait(int async, int count, ...) noexcept {
  std::va_list queues;
  va_start(queues, count);
  fatal_on_error("acc wait", [&] {
    Call call(acc_construct_wait, async);
    if (count == 0) call.wait({});
    wait_for_listed(call, count, &queues);
  });
  va_end(queues);
}

// Code that runs on the host is one gang of one worker.
int GOACC_get_num_threads() noexcept { return 1; }
int GOACC_get_thread_num() noexcept { return 0; }

void GOACC_parallel() noexcept { unsupported(__func__, "programs from GCC 5"); }

}  // extern "C"
