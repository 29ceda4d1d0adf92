#include "runtime/frontends/gcc/ptx_program.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <unordered_map>

#include "runtime/base/error.hpp"
#include "runtime/binary/kept_bytes.hpp"
#include "runtime/binary/loaded_object.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/gcc/launch_shape.hpp"
#include "runtime/frontends/gcc/porting/declared_arrays.hpp"
#include "runtime/frontends/gcc/variable_pairing.hpp"
#include "runtime/source/debug/debug_file.hpp"
#include "runtime/source/fatal.hpp"

namespace ferry::gcc {
namespace {

constexpr int nvptx_target = 5;
constexpr unsigned first_version_with_requirements = 2;
constexpr unsigned gcc14_version = 3;
constexpr unsigned newest_image_version = 3;
constexpr std::uintptr_t requires_shared_memory = 0x20 | 0x400;
constexpr std::uintptr_t requires_reverse_offload = 0x80;

struct HostTable {
  const void* const* functions_begin;
  const void* const* functions_end;
  const VariableEntry* variables_begin;
  const VariableEntry* variables_end;
  /// From GCC 14.
  const HostAddress* indirect_begin;
  const HostAddress* indirect_end;
};

struct KernelEntry {
  const char* name;
  CompiledShape shape;
};

/// Its kernels match the host table's by position.
struct Image {
  const FerryBytes* objects;
  std::uint32_t object_count;
  const char* const* variable_names;
  std::uint32_t variable_count;
  const KernelEntry* kernels;
  std::uint32_t kernel_count;
};

/// The kernel that runs an image's constructors, or its destructors, on one thread.
struct Structors {
  Kernel kernel;
  const char* description;
  /// Null in OpenACC code.
  KernelTurns* turns;

  void run(LoadedProgram& target) const {
    Construct construct;
    if (turns != nullptr) {
      // OpenMP code takes a soft stack by its upper end.
      Argument stack = Argument::scratch(soft_stack_bytes);
      stack.alignment = alignof(std::max_align_t);
      stack.value = soft_stack_bytes;
      construct.pass(stack);
    }
    Launch launch{.name = description, .turns = turns};
    launch.request.kernel = kernel.handle;
    set_shape(launch.request, {1, 1, 1}, {1, 1, 1});
    target.device().run(construct, launch, QueueChoice::blocking());
  }
};

std::vector<HostVariable> describe_variables(std::span<const VariableEntry> entries) {
  // Reading the symbols takes time, and without a `link` variable nobody needs them.
  const bool needs_names = std::ranges::any_of(entries, &VariableEntry::is_link);
  std::vector<HostVariable> variables;
  variables.reserve(entries.size());
  for (const VariableEntry& entry : entries) {
    const HostRange range = entry.range();
    HostVariable& variable = variables.emplace_back(HostVariable{range, entry.is_link()});
    const auto file = needs_names ? DebugFile::holding(range.begin) : nullptr;
    if (file == nullptr) continue;
    const auto begin_of = [](const DebugFile::Symbol& symbol) { return symbol.range.begin; };
    for (const auto& symbol :
         std::ranges::equal_range(file->data_symbols(), range.begin, {}, begin_of)) {
      if (symbol.range == range) variable.symbols.emplace_back(symbol.name);
    }
  }
  return variables;
}

class PtxProgram final : public Program {
 public:
  PtxProgram(unsigned version, const HostTable& table, const void* data)
      : version_(version), variables_(table.variables_begin, table.variables_end) {
    const auto* words = static_cast<const std::uintptr_t*>(data);
    if (version >= first_version_with_requirements) requirements_ = *words++;
    image_ = reinterpret_cast<const Image*>(words);
    const std::span functions(table.functions_begin, table.functions_end);
    function_count_ = functions.size();
    if (version >= gcc14_version) indirect_ = {table.indirect_begin, table.indirect_end};
    for (std::size_t index = 0; index < functions.size(); ++index) {
      kernel_indices_.emplace(functions[index], index);
    }
    if (!variables_.empty() && version <= newest_image_version &&
        !is_in_executable(host_address(data)))
      keep_what_loading_reads();
  }

  [[nodiscard]] bool has_gpu_code() const override { return true; }
  [[nodiscard]] bool has_globals() const override { return !variables_.empty(); }
  [[nodiscard]] bool has_kernel(const void* key) const override {
    return kernel_indices_.contains(key);
  }

  [[nodiscard]] std::optional<std::string> obstacle(const Plugin& plugin,
                                                    int ordinal) const override {
    if (version_ > newest_image_version) return "it comes from a newer GCC than Ferry knows";
    return plugin.reject(ordinal, source());
  }

  void load(LoadedProgram& target) const override {
    if ((requirements_ & (requires_shared_memory | requires_reverse_offload)) != 0) {
      throw Error(
          "the program requires unified shared memory or reverse offload; Ferry has neither");
    }
    if (image_->kernel_count != function_count_ || image_->variable_count != variables_.size()) {
      throw Error(
          "the program lists {} regions and {} globals, but its PTX has {} and {}; were all its "
          "files compiled with the same -foffload?",
          function_count_, variables_.size(), image_->kernel_count, image_->variable_count);
    }
    target.load_image(source());
    describe_device(target);
    place_variables(target);
    if (!indirect_.empty()) list_indirect_functions(target);
    if (const auto constructors = find_structors(target, "ctors")) constructors->run(target);
    if (const auto destructors = find_structors(target, "dtors"))
      target.at_finish([all = *destructors, &target] { all.run(target); });
  }

  [[nodiscard]] Kernel make_kernel(LoadedProgram& target, const void* key) const override {
    const KernelEntry& entry = image_->kernels[kernel_indices_.at(key)];
    Kernel kernel = target.kernel(entry.name);
    // From GCC 14 each team makes a heap of its dynamic shared memory, however little that is.
    constexpr std::uint32_t smallest_heap = 32;
    const std::uint32_t heap = std::max(platform().settings().gcc_shared_bytes, smallest_heap);
    kernel.convention =
        Convention{entry.shape, &target.turns(), version_ >= gcc14_version ? heap : 0};
    return kernel;
  }

 private:
  void keep_what_loading_reads() {
    Image image = *image_;
    std::vector objects(image.objects, image.objects + image.object_count);
    for (FerryBytes& object : objects) object.data = kept_.keep(object.data, object.size);
    image.objects = kept_.keep<FerryBytes>(objects).data();
    std::vector names(image.variable_names, image.variable_names + image.variable_count);
    for (const char*& name : names) name = kept_.keep(name);
    image.variable_names = kept_.keep<const char*>(names).data();
    image_ = kept_.keep<Image>({&image, 1}).data();
    variables_ = kept_.keep(variables_);
    indirect_ = kept_.keep(indirect_);
  }

  [[nodiscard]] FerryImageSource source() const {
    return {FERRY_IMAGE_PTX, image_->object_count, image_->objects};
  }

  /// Asking the driver for a name that it lacks is an error, which compute-sanitizer would list.
  [[nodiscard]] bool mentions(std::string_view name) const {
    return std::ranges::any_of(
        std::span(image_->objects, image_->object_count), [&](FerryBytes ptx) {
          return memmem(ptx.data, ptx.size, name.data(), name.size()) != nullptr;
        });
  }

  /// The device's own libgomp reads these, where the program uses the routines that need them.
  void describe_device(LoadedProgram& target) const {
    const auto set = [&](const char* name, const auto& value) {
      if (mentions(name)) target.set_global(name, HostRange::of(&value, sizeof value));
    };
    const auto number = static_cast<std::uint32_t>(target.device().number());
    const LeagueBounds bounds = platform().settings().league_bounds_of(target.device().number());
    set("__gomp_device_num", number);
    set("__gomp_additional_icvs", std::array{number, number, bounds.teams, bounds.threads});
    set("__nvptx_clocktick", 1e-3 / std::max(1U, target.device().info().clock_khz));
  }

  void place_variables(LoadedProgram& target) const {
    std::vector<DeviceVariable> on_device;
    on_device.reserve(variables_.size());
    for (const char* name : std::span(image_->variable_names, image_->variable_count))
      on_device.push_back({name, target.global(name)});
    const std::vector<std::size_t> partners =
        pair_variables(describe_variables(variables_), on_device);
    for (std::size_t index = 0; index < variables_.size(); ++index) {
      const DeviceAddress address = on_device[partners[index]].range.begin;
      const VariableEntry& variable = variables_[index];
      if (variable.is_link()) {
        target.add_linked_global(
            {variable.range(), address, LinkedGlobal::Reached::through_pointer});
      } else {
        target.make_present(variable.range(), address);
        target.keep(watch_declared_variable(target.device(), variable.range()));
      }
    }
  }

  /// Device code looks a function's host address up in a list of pairs, which a zero ends.
  void list_indirect_functions(LoadedProgram& target) const {
    const DeviceRange table = target.global("$offload_ind_func_table");
    std::vector<std::uint64_t> on_device(indirect_.size());
    if (table.size != indirect_.size_bytes()) {
      throw Error(
          "the program lists {} indirect functions, but its PTX has {}; were all its files "
          "compiled "
          "with the same -foffload?",
          indirect_.size(), table.size / sizeof(HostAddress));
    }
    target.device().download(HostRange::of(on_device.data(), table.size), table.begin,
                             QueueChoice::blocking());
    std::vector<std::uint64_t> pairs;
    for (std::size_t index = 0; index < indirect_.size(); ++index)
      pairs.insert(pairs.end(), {indirect_[index], on_device[index]});
    pairs.push_back(0);
    const DeviceAddress list =
        target.allocate_copy(HostRange::of(pairs.data(), std::span(pairs).size_bytes())).begin;
    target.set_global("__gomp_indirect_addr_map", HostRange::of(&list, sizeof list));
  }

  /// `phase` is "ctors" or "dtors". GCC 15 is the first to have them.
  std::optional<Structors> find_structors(LoadedProgram& target, std::string_view phase) const {
    const std::string name = text("__do_global_{}__entry", phase);
    if (version_ < gcc14_version || !mentions(name)) return {};
    const bool for_openmp = mentions(name + "__mgomp");
    return Structors{target.kernel(for_openmp ? name + "__mgomp" : name),
                     phase == "ctors" ? "constructors" : "destructors",
                     for_openmp ? &target.turns() : nullptr};
  }

  KeptBytes kept_;
  unsigned version_;
  std::uintptr_t requirements_ = 0;
  const Image* image_;
  std::span<const VariableEntry> variables_;
  std::span<const HostAddress> indirect_;
  std::size_t function_count_;
  std::unordered_map<const void*, std::size_t> kernel_indices_;
};

}  // namespace

const Kernel& kernel_for(Device& device, void (*function)(void*)) {
  if (const Kernel* kernel = device.programs().find_kernel(reinterpret_cast<void*>(function))) {
    return *kernel;
  }
  throw Error(
      "the program has no code for {} for this region; rebuild it with `ferry cc --device {}`, or "
      "run it with `--device host`",
      device.backend().label(), device.backend().plugin().name);
}

}  // namespace ferry::gcc

extern "C" {

void GOMP_offload_register_ver(unsigned version, const void* host_table, int target,
                               const void* image) noexcept {
  using namespace ferry::gcc;  // NOLINT(google-build-using-namespace)
  if (target != nvptx_target) return;
  ferry::fatal_on_error(__func__, [&] {
    const auto& table = *static_cast<const HostTable*>(host_table);
    ferry::registry().add(image, std::make_shared<PtxProgram>(version >> 16U, table, image));
  });
}

void GOMP_offload_unregister_ver(unsigned /*version*/, const void* /*host_table*/, int /*target*/,
                                 const void* image) noexcept {
  ferry::fatal_on_error(__func__, [&] { ferry::unregister_program(image); });
}

}  // extern "C"
