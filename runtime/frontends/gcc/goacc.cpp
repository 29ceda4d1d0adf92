// The calls that GCC emits for OpenACC directives.
#include <cstdarg>

#include "runtime/base/error.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/gcc/data_directives.hpp"
#include "runtime/frontends/gcc/launch_shape.hpp"
#include "runtime/frontends/gcc/ptx_program.hpp"
#include "runtime/frontends/openacc/context.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.
using gcc::Directive;
using gcc::Language;
using gcc::MapKind;
using gcc::MapList;

namespace {

/// The flags arrive inverted. Bit 0 is `if(false)`, and bit 1 `self`.
Device* device_for(int inverted_flags) {
  return (~static_cast<unsigned>(inverted_flags) & 3U) != 0 ? nullptr : acc::current_device();
}

/// A wait clause without a list arrives as acc_async_noval.
void wait_for_listed(int async, int count, std::va_list* queues) {
  for (int index = 0; index < count; ++index) {
    const int awaited = va_arg(*queues, int);
    acc::wait(awaited == acc_async_noval ? std::nullopt : std::optional(awaited), async);
  }
}

struct LaunchClauses {
  gcc::OpenaccShape shape{};
  int async = acc_async_sync;
};

/// Each clause is a word of code and operand, and the values that it announces. Performs the waits.
LaunchClauses read_launch_clauses(std::va_list* words) {
  enum Code : std::uint8_t { dimensions = 1, async = 2, wait = 3 };
  constexpr unsigned value_follows = 0xffff;
  LaunchClauses clauses;
  while (const unsigned word = va_arg(*words, unsigned)) {
    const unsigned operand = word & 0xffffU;
    switch (word >> 28U) {
      case dimensions:
        for (unsigned axis = 0; axis < clauses.shape.size(); ++axis) {
          if ((operand >> axis & 1U) == 0) continue;
          clauses.shape.at(axis) = static_cast<std::uint32_t>(std::max(0, va_arg(*words, int)));
        }
        break;
      case async:
        clauses.async = operand == value_follows ? va_arg(*words, int) : static_cast<int>(operand);
        break;
      case wait:
        wait_for_listed(clauses.async, static_cast<std::int16_t>(operand), words);
        break;
      default:
        throw Error("the region has launch clause {:#x}, which Ferry does not know", word);
    }
  }
  return clauses;
}

void launch(Device& device, void (*function)(void*), const MapList& maps, LaunchClauses clauses) {
  const QueueChoice queue = acc::queue_for(clauses.async);
  LocalConstruct construct(maps.count);
  decode(maps, Language::openacc, Directive::compute, *construct);
  construct->pass(Argument::table(0, static_cast<std::uint32_t>(maps.count)));

  FerryLaunch launch{};
  if (device.info().runs_host_code != 0) {
    launch.host.function = reinterpret_cast<void (*)()>(function);
    launch.host.wrapper = acc::run_region;
    return device.run(*construct, launch, "OpenACC region", queue);
  }

  const Kernel& kernel = gcc::kernel_for(device, function);
  const auto& compiled = std::any_cast<const gcc::CompiledShape&>(kernel.convention);
  for (std::size_t axis = 0; axis < compiled.size(); ++axis) {
    std::uint32_t& extent = clauses.shape.at(axis);
    if (compiled.at(axis) != 0) extent = compiled.at(axis);
    if (extent == 0) extent = platform().settings().openacc_shape.at(axis);
  }
  const auto [gangs, workers, vector_length] =
      gcc::choose_openacc_shape(clauses.shape, kernel.info, device.info());
  launch.kernel = kernel.handle;
  set_shape(launch, {gangs, 1, 1}, {vector_length, workers, 1});
  device.run(*construct, launch, kernel.name, queue);
}

void move_data(int flags, const MapList& maps, Directive directive, int async) {
  if (Device* device = device_for(flags)) {
    gcc::move_data(*device, maps, Language::openacc, directive, acc::queue_for(async));
  }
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
      wait_for_listed(async, wait_count, &queues);                                           \
      move_data(flags, maps, directive, async);                                              \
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
  const bool offloaded = fatal_on_error("acc compute region", [&] {
    const LaunchClauses clauses = read_launch_clauses(&words);
    Device* device = device_for(flags);
    if (device != nullptr) launch(*device, function, {count, addresses, sizes, kinds}, clauses);
    return device != nullptr;
  });
  va_end(words);
  if (!offloaded) function(static_cast<void*>(addresses));
}

void GOACC_data_start(int flags, std::size_t count, void** addresses, const std::size_t* sizes,
                      const std::uint16_t* kinds) noexcept {
  const MapList maps{count, addresses, sizes, kinds};
  fatal_on_error(count > 0 && maps.hands_back(0) ? "acc host_data" : "acc data",
                 [&] { gcc::begin_data_region(device_for(flags), maps, Language::openacc); });
}

void GOACC_data_end() noexcept { fatal_on_error("end of acc data", gcc::end_data_region); }

void GOACC_declare(int flags, std::size_t count, void** addresses, const std::size_t* sizes,
                   const std::uint16_t* kinds) noexcept {
  fatal_on_error("acc declare", [&] {
    const MapList maps{count, addresses, sizes, kinds};
    move_data(flags, maps, direction_of(maps), acc_async_sync);
  });
}

void GOACC_wait(int async, int count, ...) noexcept {
  std::va_list queues;
  va_start(queues, count);
  fatal_on_error("acc wait", [&] {
    if (count == 0) acc::wait({}, async);
    wait_for_listed(async, count, &queues);
  });
  va_end(queues);
}

void GOACC_parallel() noexcept { unsupported(__func__, "programs from GCC 5"); }

}  // extern "C"
