#include "runtime/frontends/llvm/image_program.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "runtime/base/elf_view.hpp"
#include "runtime/base/error.hpp"
#include "runtime/device/device.hpp"

namespace ferry::clang {
namespace {

constexpr std::uint16_t openmp_language = 1;
constexpr std::uint64_t requires_unified_memory = 8;

/// A zero first word alone proves nothing: Clang 19's `requires` entry has a null address.
bool has_long_entries(std::span<const std::byte> table) {
  if (table.size() % sizeof(LongEntry) != 0) return false;
  return std::ranges::all_of(ElfView::entries<LongEntry>(table), [](const LongEntry& entry) {
    return entry.zero == 0 && entry.version == 1 && entry.language < 16;
  });
}

std::vector<ShortEntry> openmp_entries(const Descriptor& descriptor) {
  const std::span table(descriptor.entries_begin, descriptor.entries_end);
  if (!has_long_entries(table)) return ElfView::entries<ShortEntry>(table);
  std::vector<ShortEntry> entries;
  for (const LongEntry& entry : ElfView::entries<LongEntry>(table)) {
    if (entry.language != openmp_language) continue;
    entries.push_back({entry.address, entry.name, entry.size, entry.flags,
                       static_cast<std::uint32_t>(entry.data)});
  }
  return entries;
}

class ImageProgram final : public Program {
 public:
  explicit ImageProgram(const Descriptor& descriptor) {
    for (const DeviceImage& image :
         std::span(descriptor.images, static_cast<std::size_t>(descriptor.image_count))) {
      images_.push_back({image.begin, static_cast<std::size_t>(image.end - image.begin)});
    }
    for (const ShortEntry& entry : openmp_entries(descriptor)) {
      if ((entry.flags & entry_flag::requirements) != 0) {
        needs_unified_memory_ |= (entry.data & requires_unified_memory) != 0;
      } else if ((entry.flags & (entry_flag::indirect | entry_flag::indirect_vtable)) != 0) {
        has_indirect_functions_ = true;
      } else if (entry.size == 0) {
        kernel_names_.emplace(entry.address, entry.name);
      } else {
        globals_.push_back(entry);
      }
    }
  }

  [[nodiscard]] bool has_gpu_code() const override {
    return std::ranges::any_of(
        images_, [](FerryBytes image) { return view(image).header().e_machine == EM_CUDA; });
  }
  [[nodiscard]] bool has_globals() const override { return !globals_.empty(); }
  [[nodiscard]] bool has_kernel(const void* key) const override {
    return kernel_names_.contains(key);
  }

  [[nodiscard]] std::optional<std::string> obstacle(const Plugin& plugin,
                                                    int ordinal) const override {
    std::string reasons = images_.empty() ? "it has no image" : "";
    for (const FerryBytes& image : images_) {
      const auto reason = plugin.reject(ordinal, source(image));
      if (!reason) return {};
      reasons += (reasons.empty() ? "" : "; ") + *reason;
    }
    return reasons;
  }

  void load(LoadedProgram& target) const override {
    if (needs_unified_memory_) {
      throw Error("the program requires unified shared memory, which Ferry's devices do not have");
    }
    const Backend& backend = target.device().backend();
    const FerryBytes& image = *std::ranges::find_if(images_, [&](const FerryBytes& candidate) {
      return !backend.plugin().reject(backend.ordinal(), source(candidate));
    });
    target.load_image(source(image));
    if (backend.info().runs_host_code == 0) prepare_gpu_image(target, view(image));
    for (const ShortEntry& global : globals_) {
      target.make_present(HostRange::of(global.address, global.size),
                          target.global(global.name).begin);
    }
  }

  [[nodiscard]] Kernel make_kernel(LoadedProgram& target, const void* key) const override {
    Kernel kernel = target.kernel(kernel_names_.at(key));
    KernelEnvironment environment{};
    if (const auto found = target.find_global(kernel.name + "_kernel_environment")) {
      target.device().download(HostRange::of(&environment, sizeof environment), found->begin,
                               QueueChoice::blocking());
    }
    kernel.convention = environment;
    return kernel;
  }

 private:
  static FerryImageSource source(const FerryBytes& image) { return {FERRY_IMAGE_ELF, 1, &image}; }
  static ElfView view(FerryBytes image) {
    return ElfView({static_cast<const std::byte*>(image.data), image.size});
  }

  void prepare_gpu_image(LoadedProgram& target, const ElfView& file) const {
    if (has_indirect_functions_) {
      throw Error("Ferry does not support `declare target indirect` on a GPU");
    }
    for (const ElfView::Symbol& symbol : file.symbols(SHT_SYMTAB)) {
      if (symbol.name.starts_with("__init_array_object_") || symbol.name == "__llvm_rpc_client") {
        throw Error(
            "the program has device constructors or uses the GPU C library ({}), which "
            "Ferry does not support on a GPU",
            in_quotes(symbol.name));
      }
    }
    const Device& device = target.device();
    const FerryDeviceInfo& info = device.info();
    const DeviceEnvironment environment{
        .debug_kind = 0,
        .device_count = static_cast<std::uint32_t>(device.count()),
        .device_number = static_cast<std::uint32_t>(device.number()),
        .shared_bytes = 0,
        .clock_frequency = 1'000'000'000,
        .indirect_table = 0,
        .indirect_count = 0,
        .hardware_parallelism =
            std::uint64_t{info.multiprocessors} * (info.multiprocessor_threads / info.warp_size)};
    target.set_global("__omp_rtl_device_environment",
                      HostRange::of(&environment, sizeof environment));
  }

  std::vector<FerryBytes> images_;
  std::unordered_map<const void*, const char*> kernel_names_;
  std::vector<ShortEntry> globals_;
  bool needs_unified_memory_ = false;
  bool has_indirect_functions_ = false;
};

}  // namespace

std::shared_ptr<const Program> make_program(const Descriptor& descriptor) {
  return std::make_shared<ImageProgram>(descriptor);
}

}  // namespace ferry::clang
