#include "runtime/frontends/gcc/ptx_program.hpp"

#include <memory>
#include <span>
#include <unordered_map>

#include "runtime/base/error.hpp"
#include "runtime/frontends/common/runtime.hpp"

namespace ferry::gcc {
namespace {

constexpr int nvptx_target = 5;
constexpr unsigned first_version_with_requirements = 2;
constexpr unsigned newest_image_version = 3;
constexpr std::uintptr_t requires_shared_memory = 0x20 | 0x400;
constexpr std::uintptr_t requires_reverse_offload = 0x80;

struct HostTable {
  const void* const* functions_begin;
  const void* const* functions_end;
  const VariableEntry* variables_begin;
  const VariableEntry* variables_end;
};

struct KernelEntry {
  const char* name;
  CompiledShape shape;
};

/// Its variables and kernels match the host table's by position.
struct Image {
  const FerryBytes* objects;
  std::uint32_t object_count;
  const char* const* variable_names;
  std::uint32_t variable_count;
  const KernelEntry* kernels;
  std::uint32_t kernel_count;
};

class PtxProgram final : public Program {
 public:
  PtxProgram(unsigned version, const HostTable& table, const void* data)
      : version_(version), variables_(table.variables_begin, table.variables_end) {
    const auto* words = static_cast<const std::uintptr_t*>(data);
    if (version >= first_version_with_requirements) requirements_ = *words++;
    image_ = reinterpret_cast<const Image*>(words);
    const std::span functions(table.functions_begin, table.functions_end);
    function_count_ = functions.size();
    for (std::size_t index = 0; index < functions.size(); ++index) {
      kernel_indices_.emplace(functions[index], index);
    }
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
    for (std::size_t index = 0; index < variables_.size(); ++index) {
      const DeviceAddress address = target.global(image_->variable_names[index]).begin;
      const VariableEntry& variable = variables_[index];
      if (variable.is_link()) {
        target.add_linked_global(
            {variable.range(), address, LinkedGlobal::Reached::through_pointer});
      } else {
        target.make_present(variable.range(), address);
      }
    }
  }

  [[nodiscard]] Kernel make_kernel(LoadedProgram& target, const void* key) const override {
    const KernelEntry& entry = image_->kernels[kernel_indices_.at(key)];
    Kernel kernel = target.kernel(entry.name);
    kernel.convention = entry.shape;
    return kernel;
  }

 private:
  [[nodiscard]] FerryImageSource source() const {
    return {FERRY_IMAGE_PTX, image_->object_count, image_->objects};
  }

  /// The device's own libgomp reads these, where the program uses the routines that need them.
  static void describe_device(LoadedProgram& target) {
    const int number = target.device().number();
    target.set_global("__gomp_device_num", HostRange::of(&number, sizeof number));
    const std::array<int, 4> controls{number, number, 0, 0};
    target.set_global("__gomp_additional_icvs", HostRange::of(&controls, sizeof controls));
    const double tick = 1e-3 / std::max(1U, target.device().info().clock_khz);
    target.set_global("__nvptx_clocktick", HostRange::of(&tick, sizeof tick));
  }

  unsigned version_;
  std::uintptr_t requirements_ = 0;
  const Image* image_;
  std::span<const VariableEntry> variables_;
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
  ferry::fatal_on_error(__func__, [&] { ferry::registry().remove(image); });
}

}  // extern "C"
