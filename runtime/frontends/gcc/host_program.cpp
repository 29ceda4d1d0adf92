#include "runtime/frontends/gcc/host_program.hpp"

#include <algorithm>
#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "runtime/base/loaded_object.hpp"
#include "runtime/base/mapped_file.hpp"
#include "runtime/frontends/gcc/ptx_program.hpp"

namespace ferry::gcc {
namespace {

/// The section has no symbol unless the program was linked for a GPU.
std::span<const VariableEntry> variable_table(const LoadedObject& object, const ElfView& file) {
  const Elf64_Shdr* section = file.section(".gnu.offload_vars");
  if (section == nullptr) return {};
  const HostRange table{object.base + section->sh_addr, section->sh_size};
  if (object.segment_of(table, PT_LOAD) == nullptr) return {};
  return {static_cast<const VariableEntry*>(to_pointer(table.begin)),
          table.size / sizeof(VariableEntry)};
}

class HostProgram final : public Program {
 public:
  explicit HostProgram(LoadedObject object)
      : object_(std::move(object)),
        mapped_(object_.path.c_str()),
        file_(mapped_.bytes()),
        variables_(variable_table(object_, file_)) {}

  /// GCC registers PTX after the program's own constructors, which may already use a device.
  [[nodiscard]] bool has_gpu_code() const override {
    return file_.section(".gnu.offload_funcs") != nullptr &&
           std::ranges::any_of(file_.symbols(SHT_DYNSYM), [](const ElfView::Symbol& symbol) {
             return symbol.name == "GOMP_offload_register_ver";
           });
  }
  [[nodiscard]] bool has_globals() const override { return !variables_.empty(); }
  [[nodiscard]] bool has_kernel(const void* /*key*/) const override { return false; }
  [[nodiscard]] Kernel make_kernel(LoadedProgram& /*target*/, const void* /*key*/) const override {
    throw std::logic_error("host functions are launched without a kernel");
  }

  [[nodiscard]] std::optional<std::string> obstacle(const Plugin& plugin,
                                                    int ordinal) const override {
    if (plugin.devices.at(static_cast<std::size_t>(ordinal)).runs_host_code != 0) return {};
    return "it is host code";
  }

  void load(LoadedProgram& target) const override {
    const InitialValues initial(object_, file_);
    Device& device = target.device();
    for (const VariableEntry& entry : variables_) {
      const HostRange variable = entry.range();
      if (variable.empty() || (!entry.is_link() && device.find(variable))) continue;
      // Nobody can change a constant, so regions may as well read the host's.
      const bool constant = is_constant(variable);
      if (!constant) target.adopt_variable(variable);
      if (entry.is_link()) {
        if (constant) continue;
        target.add_linked_global(
            {variable, DeviceAddress{variable.begin}, LinkedGlobal::Reached::in_place});
        continue;
      }
      const DeviceAddress address =
          constant ? target.allocate(variable.size) : DeviceAddress{variable.begin};
      const std::vector<std::byte> value = initial.of(variable);
      device.upload(address, HostRange::of(value.data(), value.size()), QueueChoice::blocking());
      target.make_present(variable, address, value.data());
    }
  }

 private:
  LoadedObject object_;
  MappedFile mapped_;
  ElfView file_;
  std::span<const VariableEntry> variables_;
};

std::atomic<bool> has_registered{false};

struct Scan {
  std::mutex mutex;
  std::atomic<std::uint64_t> changes{0};
  /// Each one's address identifies its program in the registry.
  std::list<LoadedObject> known;
};

[[gnu::cold]] void rescan(Scan& scan, ProgramRegistry& registry) {
  const std::uint64_t changes = LoadedObject::changes();
  const std::lock_guard lock(scan.mutex);
  const std::vector<LoadedObject> loaded = LoadedObject::all();
  const auto among = [](const auto& objects, const LoadedObject& wanted) {
    return std::ranges::any_of(objects,
                               [&](const LoadedObject& one) { return one.is_same(wanted); });
  };
  scan.known.remove_if([&](const LoadedObject& object) {
    if (among(loaded, object)) return false;
    registry.remove(&object);
    return true;
  });
  for (const LoadedObject& object : loaded) {
    if (among(scan.known, object)) continue;
    const LoadedObject& known = scan.known.emplace_back(object);
    auto program = std::make_shared<HostProgram>(object);
    if (!program->has_globals() && !program->has_gpu_code()) continue;
    has_registered.store(true);
    registry.add(&known, std::move(program));
  }
  scan.changes.store(changes);
}

}  // namespace

bool has_had_host_programs() { return has_registered.load(); }

void register_host_programs(ProgramRegistry& registry) {
  static Scan& scan = *new Scan;
  if (LoadedObject::changes() != scan.changes.load()) rescan(scan, registry);
}

}  // namespace ferry::gcc
