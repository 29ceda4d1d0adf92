#include "runtime/frontends/llvm/image_program.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "runtime/base/error.hpp"
#include "runtime/binary/kept_bytes.hpp"
#include "runtime/binary/loaded_object.hpp"
#include "runtime/binary/machine_code.hpp"
#include "runtime/device/device.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/flang/host_image.hpp"
#include "runtime/frontends/llvm/entries.hpp"
#include "runtime/frontends/llvm/gpu_image.hpp"
#include "runtime/frontends/llvm/image_choice.hpp"
#include "runtime/frontends/openmp/context.hpp"
#include "runtime/frontends/openmp/ompt.hpp"

namespace ferry::clang {
namespace {

class ImageProgram final : public Program {
 public:
  explicit ImageProgram(const Descriptor& descriptor) {
    for (const DeviceImage& image :
         std::span(descriptor.images, static_cast<std::size_t>(descriptor.image_count))) {
      images_.push_back({image.begin, static_cast<std::size_t>(image.end - image.begin)});
      flang::register_host_image(images_.back(), descriptor);
    }
    for (const ShortEntry& entry :
         openmp_entries({descriptor.entries_begin, descriptor.entries_end})) {
      if (requires_shared_memory(entry)) omp::require_shared_memory();
      if (kind_of(entry) == EntryKind::kernel) kernel_names_.emplace(entry.address, entry.name);
      if (kind_of(entry) == EntryKind::global) globals_.push_back(entry);
      if (kind_of(entry) == EntryKind::indirect_function) indirect_.push_back(entry);
    }
    if (!globals_.empty() && !is_in_executable(host_address(&descriptor)))
      keep_what_loading_reads();
  }

  [[nodiscard]] bool has_gpu_code() const override {
    return std::ranges::any_of(images_, is_for_nvidia);
  }
  [[nodiscard]] bool has_globals() const override {
    return !globals_.empty() || !indirect_.empty();
  }
  [[nodiscard]] bool has_kernel(const void* key) const override {
    return kernel_names_.contains(key);
  }

  [[nodiscard]] std::optional<std::string> obstacle(const Plugin& plugin,
                                                    int ordinal) const override {
    ImageChoice choice = choose(plugin, ordinal);
    if (choice.image != nullptr) return {};
    return std::move(choice.obstacle);
  }

  void load(LoadedProgram& target) const override {
    const Backend& backend = target.device().backend();
    if (omp::shares_memory() && backend.info().reaches_host_memory == 0) {
      throw Error(
          "the program requires unified shared memory, but {} cannot reach the host's memory",
          backend.label());
    }
    const ImageChoice choice = choose(backend.plugin(), backend.ordinal());
    if (choice.image == nullptr)
      throw Error("the program has no code for {}: {}", backend.label(), choice.obstacle);
    const FerryBytes& image = *choice.image;
    const bool on_gpu = backend.info().runs_host_code == 0;
    std::vector<GpuSymbol> symbols;
    if (on_gpu) {
      symbols = load_gpu_image(target, image);
      prepare_gpu_image(target, symbols, indirect_);
    } else {
      target.load_image({FERRY_IMAGE_ELF, 1, &image});
      flang::prepare_host_image(target, image);
    }
    for (const ShortEntry& global : globals_) {
      const HostRange variable = HostRange::of(global.address, global.size);
      // With shared memory, each is a pointer to the host's variable.
      if (omp::shares_memory()) target.set_global(global.name, variable);
      target.make_present(variable, target.global(global.name).begin);
    }
    // So that a pointer to one is translated like a pointer to data.
    for (const ShortEntry& function : indirect_) {
      target.make_present(HostRange::of(function.address, 1),
                          DeviceAddress{read_word(target, function.name)});
    }
    // The dynamic loader runs a host image's constructors and destructors.
    if (on_gpu) {
      Structors(symbols, "init").run(target);
      target.at_finish(
          [destructors = Structors(symbols, "fini"), &target] { destructors.run(target); });
    }
    ompt::report_image(target.device(), image);
  }

  [[nodiscard]] Kernel make_kernel(LoadedProgram& target, const void* key) const override {
    Kernel kernel = target.kernel(kernel_names_.at(key));
    Convention convention;
    KernelEnvironment& environment = convention.environment;
    if (const auto found = target.find_global(kernel.name + "_kernel_environment")) {
      target.device().download(HostRange::of(&environment, sizeof environment), found->begin,
                               QueueChoice::blocking());
    }
    if (!target.device().backend().is_discrete()) {
      convention.starts_threads =
          may_call(bits(target.global(kernel.name).begin),
                   convention.is_flangs() ? "__kmpc_parallel_" : "__kmpc_fork_call");
    }
    kernel.convention = convention;
    return kernel;
  }

 private:
  void keep_what_loading_reads() {
    for (FerryBytes& image : images_) image.data = kept_.keep(image.data, image.size);
    for (ShortEntry& entry : globals_) entry.name = kept_.keep(entry.name);
    for (ShortEntry& entry : indirect_) entry.name = kept_.keep(entry.name);
  }

  [[nodiscard]] ImageChoice choose(const Plugin& plugin, int ordinal) const {
    return choose_image(images_, plugin, ordinal, {platform().settings(), platform().loader()});
  }

  KeptBytes kept_;
  std::vector<FerryBytes> images_;
  std::unordered_map<const void*, const char*> kernel_names_;
  std::vector<ShortEntry> globals_;
  std::vector<ShortEntry> indirect_;
};

}  // namespace

std::shared_ptr<const Program> make_program(const Descriptor& descriptor) {
  return std::make_shared<ImageProgram>(descriptor);
}

}  // namespace ferry::clang
