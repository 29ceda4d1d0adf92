// The calls that Clang emits for OpenMP's device constructs. A `nowait` one arrives from a task
// that libomp has already ordered, so it is carried out like any other.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>

#include "runtime/base/error.hpp"
#include "runtime/binary/loaded_object.hpp"
#include "runtime/frontends/common/known_calls.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/flang/sites.hpp"
#include "runtime/frontends/flang/target_tasks.hpp"
#include "runtime/frontends/llvm/decoder.hpp"
#include "runtime/frontends/llvm/helper_task.hpp"
#include "runtime/frontends/llvm/host_call.hpp"
#include "runtime/frontends/llvm/image_program.hpp"
#include "runtime/frontends/llvm/launch_shape.hpp"
#include "runtime/frontends/openmp/context.hpp"
#include "runtime/frontends/openmp/interop.hpp"
#include "runtime/frontends/openmp/ompt.hpp"
#include "runtime/source/fatal.hpp"

using namespace ferry;         // NOLINT(google-build-using-namespace): the entry points are global.
using namespace ferry::clang;  // NOLINT(google-build-using-namespace)

namespace {

constexpr int launched = 0;
/// Clang then calls the region's host version.
constexpr int run_on_host = -1;

/// Without -g Clang's text says nothing, and the return address at least has a symbol.
Site site_of(const Location* location, const void* caller) {
  const char* text = location == nullptr ? nullptr : location->text;
  // Even the shortest text has that many bytes.
  if (text == nullptr || std::memcmp(text, ";unknown;", 9) == 0) return site_of_return(caller);
  if (flang::is_flangs_location(text)) return flang::site_of(text, caller);
  return site_of_text(text);
}

/// With more entries, it is cheaper to assume the worst than to look.
Touches touched_by(const MapArrays& maps) {
  if (maps.count > 2 || maps.mappers != nullptr) return Touches::anything;
  for (std::uint32_t index = 0; index < maps.count; ++index) {
    const HostAddress begin = host_address(maps.begins[index]);
    const HostAddress base = host_address(maps.bases[index]);
    if (may_be_static(begin) || (base != begin && may_be_static(base))) return Touches::anything;
  }
  return Touches::dynamic_storage;
}

Device* device_for(std::int64_t number, Touches touches = Touches::anything) {
  constexpr std::int64_t use_default_device = -1;
  if (number == use_default_device) return omp::device_for_construct({}, touches);
  return omp::device_for_construct(static_cast<int>(number), touches);
}

Memory memory_model() { return omp::shares_memory() ? Memory::shared : Memory::separate; }

/// Every kernel's first parameter. A teams reduction needs {0, 0, buffer}, for this launch alone.
Argument launch_environment(const KernelEnvironment& environment, Construct& construct) {
  if (environment.reduction_data_bytes <= 0 || environment.reduction_buffer_length <= 0) {
    return Argument::literal(~std::uint64_t{0});
  }
  static constexpr Construct::ScratchUse buffer{
      "the buffer of a reduction across teams",
      "a smaller one, with -fopenmp-cuda-teams-reduction-recs-num; or more memory"};
  construct.scratch_use = &buffer;
  const std::uint32_t counters = construct.add(Argument::literal(0));
  construct.add(Argument::scratch(static_cast<std::size_t>(environment.reduction_data_bytes) *
                                  static_cast<std::size_t>(environment.reduction_buffer_length)));
  return Argument::table(counters, 2);
}

RawCall raw_call(const void* key, const MapArrays& maps, Memory memory) {
  std::uint64_t hash = RawCall::mix(0, host_address(key));
  for (std::uint32_t index = 0; index < maps.count; ++index) {
    if (!is_plain_literal(maps.types[index]))
      hash = RawCall::mix(hash, host_address(maps.begins[index]) ^ (maps.sizes[index] << 20U));
  }
  return {.context = {host_address(key), static_cast<std::uint64_t>(memory),
                      host_address(static_cast<const void*>(maps.names))},
          .addresses = {std::span(maps.bases, maps.count), std::span(maps.begins, maps.count)},
          .others = {as_bytes(std::span(maps.sizes, maps.count)),
                     as_bytes(std::span(maps.types, maps.count))},
          .hash = hash};
}

void launch(Device& device, const void* key, const KernelArguments& arguments, const void* caller) {
  if (arguments.version != kernel_arguments_version) {
    throw Error(
        "the program passes kernel arguments of version {}; Ferry knows {}, from Clang 19 to 22",
        arguments.version, kernel_arguments_version);
  }
  const Kernel* kernel = device.programs().find_kernel(key);
  if (kernel == nullptr) {
    throw Error("no loaded image has this region; was the program linked with its offload flags?");
  }
  const auto& convention = std::any_cast<const Convention&>(kernel->convention);
  const KernelEnvironment& environment = convention.environment;
  // No `teams` construct, which arrives as -1, means one team.
  const ompt::Call call(ompt::Region::target, device, caller,
                        static_cast<unsigned>(std::abs(arguments.teams[0])));
  if ((arguments.flags & flag_nowait) != 0) flang::use_kept_descriptors(device, arguments.maps());
  const MapArrays maps = arguments.maps();
  const Memory memory = memory_model();
  CallConstruct construct(raw_call(key, maps, memory),
                          [&](Construct& decoded, DecoderNotes* notes) {
                            decoded.pass(launch_environment(environment, decoded));
                            Decoder(Directive::compute, memory, decoded, notes).decode(maps);
                          });

  Launch launch{.name = kernel->name};
  launch.request.kernel = kernel->handle;
  if (device.info().runs_host_code != 0) {
    launch.request.host = host_call_for(device, convention, arguments);
  } else {
    const Settings& settings = platform().settings();
    const Shape shape = choose_shape(arguments, environment, kernel->info, device.info(),
                                     settings.league_bounds_of(device.number()));
    set_shape(launch.request, shape.grid, shape.block);
    launch.request.shared_bytes = std::max(arguments.shared_bytes, settings.clang_shared_bytes);
    launch.leeway = {shape.most_blocks, arguments.trip_count};
  }
  device.run(*construct, launch, QueueChoice::blocking());
}

ompt::Region region_of(Directive directive) {
  if (directive == Directive::update) return ompt::Region::update;
  return directive == Directive::begin ? ompt::Region::enter_data : ompt::Region::exit_data;
}

/// Out of line, so that its guard and its body share one frame.
[[gnu::noinline]] void move_data(const char* description, const Location* location,
                                 Directive directive, std::int64_t number, const MapArrays& maps,
                                 const void* caller) {
  fatal_on_error({description, site_of(location, caller)}, [&] {
    Device* device = device_for(number, touched_by(maps));
    if (device == nullptr) return;
    const ompt::Call call(region_of(directive), *device, caller);
    LocalConstruct construct(maps.count);
    Decoder decoder(directive, memory_model(), *construct);
    decoder.decode(maps);
    if (directive == Directive::end) return device->exit(*construct, QueueChoice::blocking());
    if (directive == Directive::update) return device->update(*construct, QueueChoice::blocking());
    device->enter(*construct, QueueChoice::blocking());
    decoder.hand_back(maps);
    // Only those that are handed back are arguments here.
    for (const Argument& argument : construct->arguments)
      device->expose(argument.range, Device::Exposure::use_device);
  });
}

}  // namespace

// The nowait forms have further parameters, for dependences that libomp has seen to.
#define FERRY_DATA_DIRECTIVE(entry_point, description, directive, is_deferred)                 \
  void entry_point(const Location* location, std::int64_t number, std::uint32_t count,         \
                   void** bases, void** begins, const std::uint64_t* sizes,                    \
                   const std::uint64_t* types, void** names, const Mapper* mappers) noexcept { \
    flang::DirectiveCall call{location, __builtin_return_address(0)};                          \
    if (is_deferred) call = flang::origin_of(call);                                            \
    move_data(description, call.location, directive, number,                                   \
              {count, bases, begins, sizes, types, names, mappers}, call.caller);              \
  }

extern "C" {

FERRY_DATA_DIRECTIVE(__tgt_target_data_begin_mapper, "omp target (enter) data", Directive::begin,
                     false)
FERRY_DATA_DIRECTIVE(__tgt_target_data_begin_nowait_mapper, "omp target enter data",
                     Directive::begin, true)
FERRY_DATA_DIRECTIVE(__tgt_target_data_end_mapper, "omp target (exit) data", Directive::end, false)
FERRY_DATA_DIRECTIVE(__tgt_target_data_end_nowait_mapper, "omp target exit data", Directive::end,
                     true)
FERRY_DATA_DIRECTIVE(__tgt_target_data_update_mapper, "omp target update", Directive::update, false)
FERRY_DATA_DIRECTIVE(__tgt_target_data_update_nowait_mapper, "omp target update", Directive::update,
                     true)

int __tgt_target_kernel(const Location* location, std::int64_t number, std::int32_t /*teams*/,
                        std::int32_t /*threads*/, const void* key,
                        const KernelArguments* arguments) noexcept {
  flang::DirectiveCall call{location, __builtin_return_address(0)};
  if (flang::has_kernels.load(std::memory_order_relaxed)) {
    if ((arguments->flags & flag_nowait) != 0) call = flang::origin_of(call);
    if (flang::note_launch(key, call.caller)) call.location = nullptr;
  }
  return fatal_on_error({"omp target", site_of(call.location, call.caller)}, [&] {
    Device* device = device_for(number);
    if (device == nullptr) return run_on_host;
    launch(*device, key, *arguments, call.caller);
    return launched;
  });
}

int __tgt_target_kernel_nowait(const Location* location, std::int64_t number, std::int32_t teams,
                               std::int32_t threads, const void* key,
                               const KernelArguments* arguments) noexcept {
  return __tgt_target_kernel(location, number, teams, threads, key, arguments);
}

// These three finish before they return, with or without `nowait`.
void __tgt_interop_init(void* location, int thread, omp::Interop** interop, int type, int number,
                        int count, void* dependences) noexcept {
  fatal_on_error("omp interop", [&] {
    constexpr int type_targetsync = 2;
    wait_for_tasks(location, thread, count, dependences);
    *interop = omp::make_interop(device_for(number), type == type_targetsync, {});
  });
}

void __tgt_interop_use(void* location, int thread, omp::Interop** interop, int /*number*/,
                       int count, void* dependences) noexcept {
  fatal_on_error("omp interop", [&] {
    wait_for_tasks(location, thread, count, dependences);
    omp::use_interop(*interop);
  });
}

void __tgt_interop_destroy(void* location, int thread, omp::Interop** interop, int /*number*/,
                           int count, void* dependences) noexcept {
  fatal_on_error("omp interop", [&] {
    wait_for_tasks(location, thread, count, dependences);
    omp::destroy_interop(*interop);
  });
}

void __tgt_register_lib(const Descriptor* descriptor) noexcept {
  fatal_on_error(__func__, [&] { registry().add(descriptor, make_program(*descriptor)); });
}

void __tgt_unregister_lib(const Descriptor* descriptor) noexcept {
  fatal_on_error(__func__, [&] { unregister_program(descriptor); });
}

std::int64_t __tgt_mapper_num_components(void* handle) noexcept {
  return static_cast<std::int64_t>(static_cast<Decoder*>(handle)->component_count());
}

void __tgt_push_mapper_component(void* handle, void* base, void* begin, std::uint64_t size,
                                 std::uint64_t type, const char* name) noexcept {
  fatal_on_error("omp declare mapper", [&] {
    static_cast<Decoder*>(handle)->add_component(
        {host_address(base), HostRange::of(begin, size), type, name});
  });
}

/// libomp asks this for its own omp_get_num_devices.
int __tgt_get_num_devices() noexcept { return fatal_on_error(__func__, omp::device_count); }

}  // extern "C"
