#include "runtime/frontends/llvm/gpu_image.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "runtime/base/error.hpp"
#include "runtime/base/values.hpp"
#include "runtime/binary/elf_view.hpp"
#include "runtime/device/device.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/llvm/bitcode/compile.hpp"
#include "runtime/frontends/llvm/bitcode/identity.hpp"

namespace ferry::clang {
namespace {

template <class Element>
DeviceRange upload(LoadedProgram& target, const std::vector<Element>& elements) {
  return target.allocate_copy(HostRange::of(elements.data(), std::span(elements).size_bytes()));
}

/// From LLVM 20 OpenMP's own device library has a client too, a weak one that lies idle.
bool belongs_to_c_library(const GpuSymbol& symbol) {
  return symbol.name == "__llvm_rpc_client" && !symbol.is_weak;
}

std::vector<GpuSymbol> load_bitcode(LoadedProgram& target, std::span<const std::byte> image) {
  const Backend& backend = target.device().backend();
  const auto start = std::chrono::steady_clock::now();
  bitcode::Ptx ptx =
      bitcode::compile(image, backend.info(), {platform().settings(), platform().loader()});
  if (!ptx.was_cached) {
    backend.events().emit(
        event::Compiled{backend.info().architecture, std::chrono::steady_clock::now() - start});
  }
  const FerryBytes object{ptx.text.c_str(), ptx.text.size() + 1};
  target.load_image({FERRY_IMAGE_PTX, 1, &object});
  return std::move(ptx.variables);
}

}  // namespace

std::vector<GpuSymbol> load_gpu_image(LoadedProgram& target, FerryBytes image) {
  const std::span bytes(static_cast<const std::byte*>(image.data), image.size);
  if (bitcode::is_bitcode(bytes)) return load_bitcode(target, bytes);
  target.load_image({FERRY_IMAGE_ELF, 1, &image});
  std::vector<GpuSymbol> symbols;
  for (const auto& [name, entry] : ElfView(bytes).symbols(SHT_SYMTAB))
    symbols.push_back({std::string(name), ELF64_ST_BIND(entry.st_info) == STB_WEAK});
  return symbols;
}

std::uint64_t read_word(LoadedProgram& target, const std::string& global) {
  std::uint64_t word = 0;
  target.device().download(HostRange::of(&word, sizeof word), target.global(global).begin,
                           QueueChoice::blocking());
  return word;
}

void prepare_gpu_image(LoadedProgram& target, const std::vector<GpuSymbol>& symbols,
                       const std::vector<ShortEntry>& indirect) {
  if (std::ranges::any_of(symbols, belongs_to_c_library)) {
    throw Error("the program uses LLVM's C library for GPUs, which Ferry does not support");
  }
  // Host and device addresses, which the device searches by the first.
  std::vector<std::array<std::uint64_t, 2>> functions;
  functions.reserve(indirect.size());
  for (const ShortEntry& entry : indirect)
    functions.push_back({host_address(entry.address), read_word(target, entry.name)});
  std::ranges::sort(functions);

  const Device& device = target.device();
  const FerryDeviceInfo& info = device.info();
  const DeviceEnvironment environment{
      .debug_kind = 0,
      .device_count = static_cast<std::uint32_t>(device.count()),
      .device_number = static_cast<std::uint32_t>(device.number()),
      .shared_bytes = platform().settings().clang_shared_bytes,
      .clock_frequency = 1'000'000'000,
      .indirect_table = bits(upload(target, functions).begin),
      .indirect_count = functions.size(),
      .hardware_parallelism =
          std::uint64_t{info.multiprocessors} * (info.multiprocessor_threads / info.warp_size)};
  target.set_global("__omp_rtl_device_environment",
                    HostRange::of(&environment, sizeof environment));
}

Structors::Structors(const std::vector<GpuSymbol>& symbols, std::string phase)
    : phase_(std::move(phase)) {
  const std::string prefix = text("__{}_array_object_", phase_);
  for (const GpuSymbol& symbol : symbols) {
    if (!symbol.name.starts_with(prefix)) continue;
    const auto priority = parse_count(symbol.name.substr(symbol.name.rfind('_') + 1));
    symbols_.emplace(priority.value_or(0), symbol.name);
  }
}

void Structors::run(LoadedProgram& target) const {
  if (empty()) return;
  std::vector<std::uint64_t> functions;
  functions.reserve(symbols_.size());
  for (const auto& [priority, symbol] : symbols_) functions.push_back(read_word(target, symbol));
  const DeviceRange array = upload(target, functions);
  for (const auto& [suffix, address] :
       {std::pair{"start", array.begin}, std::pair{"end", array.end()}}) {
    target.set_global(text("__{}_array_{}", phase_, suffix),
                      HostRange::of(&address, sizeof address));
  }

  const Kernel kernel = target.kernel(text("nvptx$device${}", phase_));
  Launch launch{.name = phase_ == "init" ? "constructors" : "destructors"};
  launch.request.kernel = kernel.handle;
  set_shape(launch.request, {1, 1, 1}, {1, 1, 1});
  Construct nothing;
  target.device().run(nothing, launch, QueueChoice::blocking());
}

}  // namespace ferry::clang
