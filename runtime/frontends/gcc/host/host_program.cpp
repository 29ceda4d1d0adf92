#include "runtime/frontends/gcc/host/host_program.hpp"

#include <algorithm>
#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "runtime/base/job.hpp"
#include "runtime/binary/loaded_object.hpp"
#include "runtime/binary/mapped_file.hpp"
#include "runtime/frontends/common/closing_watch.hpp"
#include "runtime/frontends/gcc/origin.hpp"
#include "runtime/frontends/gcc/porting/declared_arrays.hpp"
#include "runtime/frontends/gcc/ptx_program.hpp"

namespace ferry::gcc {
namespace {

/// The section has no symbol unless the program was linked for a GPU.
std::vector<VariableEntry> variable_table(const LoadedObject& object, const ElfView& file) {
  const Elf64_Shdr* section = file.section(".gnu.offload_vars");
  if (section == nullptr) return {};
  const HostRange table{object.base + section->sh_addr, section->sh_size};
  if (object.segment_of(table, PT_LOAD) == nullptr) return {};
  return ElfView::entries<VariableEntry>(
      {static_cast<const std::byte*>(to_pointer(table.begin)), table.size});
}

class HostProgram final : public Program {
 public:
  explicit HostProgram(LoadedObject object)
      : object_(std::move(object)),
        mapped_(object_),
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
      if (variable.empty() || (!entry.is_link() && device.present().find(variable))) continue;
      std::unique_lock lock(closing_mutex_);
      if (is_closed_) return;
      // Nobody can change a constant, so regions may as well read the host's.
      const bool constant = is_constant(variable);
      if (!constant) target.adopt_variable(variable);
      plugin_ = &device.backend().plugin();
      if (entry.is_link()) {
        if (constant) continue;
        target.add_linked_global(
            {variable, DeviceAddress{variable.begin}, LinkedGlobal::Reached::in_place});
        continue;
      }
      const std::vector<std::byte> value = initial.of(variable);
      lock.unlock();
      const DeviceAddress address =
          constant ? target.allocate(variable.size) : DeviceAddress{variable.begin};
      device.upload(address, HostRange::of(value.data(), value.size()), QueueChoice::blocking());
      target.make_present(variable, address, value.data());
      target.keep(watch_declared_variable(device, variable));
    }
  }

  [[nodiscard]] const ElfView& file() const { return file_; }
  [[nodiscard]] bool has_lost_file() const { return object_.inode != 0 && mapped_.bytes().empty(); }

  void close() {
    const std::lock_guard lock(closing_mutex_);
    is_closed_ = true;
    if (plugin_ != nullptr) plugin_->abandon_variables(object_.extent());
  }

 private:
  LoadedObject object_;
  MappedFile mapped_;
  ElfView file_;
  std::vector<VariableEntry> variables_;

  /// Another thread may load it while it is being closed.
  mutable std::mutex closing_mutex_;
  bool is_closed_ = false;
  /// That of the devices which have loaded it.
  mutable const Plugin* plugin_ = nullptr;
};

std::atomic<bool> has_registered{false};

/// Its address identifies its program in the registry.
struct Known {
  LoadedObject object;
  /// Null if it has nothing for a device.
  std::shared_ptr<HostProgram> program{};
};

struct Scan {
  /// While it is held, no library gets from its destructors to being unmapped.
  std::mutex mutex;
  std::atomic<std::uint64_t> changes{0};
  std::list<Known> known;
  /// Addresses in the libraries that the loader lists until its count of removals has moved on.
  std::vector<HostAddress> closing;
  std::uint64_t removals = 0;

  void note_removals() {
    const std::uint64_t now = LoadedObject::removals();
    if (std::exchange(removals, now) != now) closing.clear();
  }

  template <class Test>
  void forget(ProgramRegistry& registry, Test is_gone) {
    known.remove_if([&](const Known& one) {
      if (!is_gone(one.object)) return false;
      if (one.program != nullptr) {
        one.program->close();
        registry.remove(&one);
      }
      return true;
    });
  }

  void add(ProgramRegistry& registry, const LoadedObject& object) {
    Known& added = known.emplace_back(Known{object});
    auto program = std::make_shared<HostProgram>(object);
    if (program->has_lost_file() && has_regions(object)) {
      print_line(text(
          "warning: {}{} cannot be read any more, so its `declare` variables are shared with the "
          "host; keep the file in place while it is loaded",
          rank_prefix(), in_quotes(object.path)));
    }
    if (!program->has_globals() && !program->has_gpu_code()) return;
    has_registered.store(true);
    if (const HostAddress place = object.extent().begin; !is_in_executable(place)) {
      call_at_dlclose(object, program->file(),
                      [&registry, place] { forget_host_program(registry, place); });
    }
    added.program = program;
    registry.add(&added, std::move(program));
  }
};

Scan& the_scan() {
  static Scan& scan = *new Scan;
  return scan;
}

[[gnu::cold]] void rescan(Scan& scan, ProgramRegistry& registry) {
  // Its first call takes the loader's lock, under which a library that closes waits for the mutex.
  may_be_static(0);
  const std::lock_guard lock(scan.mutex);
  const std::uint64_t changes = LoadedObject::changes();
  scan.note_removals();
  const std::vector<LoadedObject> loaded = LoadedObject::all();
  scan.forget(registry, [&](const LoadedObject& object) {
    return std::ranges::none_of(loaded,
                                [&](const LoadedObject& one) { return one.is_same(object); });
  });
  bool is_complete = true;
  for (const LoadedObject& object : loaded) {
    const auto is_it = [&](const Known& one) { return one.object.is_same(object); };
    const auto is_in_it = [&](HostAddress place) {
      return object.extent().contains(HostRange{place, 1});
    };
    if (std::ranges::any_of(scan.known, is_it) || std::ranges::any_of(scan.closing, is_in_it))
      continue;
    if (object.is_relocated()) {
      scan.add(registry, object);
    } else {
      is_complete = false;
    }
  }
  if (is_complete) scan.changes.store(changes);
}

}  // namespace

bool has_had_host_programs() { return has_registered.load(); }

void register_host_programs(ProgramRegistry& registry) {
  Scan& scan = the_scan();
  if (LoadedObject::changes() != scan.changes.load()) rescan(scan, registry);
}

void forget_host_program(ProgramRegistry& registry, HostAddress library) {
  Scan& scan = the_scan();
  const std::lock_guard lock(scan.mutex);
  const auto holds_it = [&](const LoadedObject& object) {
    return object.extent().contains(HostRange{library, 1});
  };
  // The executable stays, and the destructors of libraries may use its variables.
  if (!scan.known.empty() && holds_it(scan.known.front().object)) return;
  scan.note_removals();
  scan.closing.push_back(library);
  scan.forget(registry, holds_it);
}

std::mutex& host_programs_mutex() { return the_scan().mutex; }

}  // namespace ferry::gcc
