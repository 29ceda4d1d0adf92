#include "virtual-gpu/watch/code_facts.hpp"

#include <algorithm>
#include <initializer_list>
#include <set>
#include <utility>

#include "virtual-gpu/machine/handlers/handlers.hpp"
#include "virtual-gpu/watch/data_flow.hpp"

namespace virtual_gpu::watch {
namespace {

using ptx::Opcode;

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [name](auto prefix) { return name.starts_with(prefix); });
}

bool has_part(std::string_view name, std::string_view part) {
  return name.find(part) != std::string_view::npos;
}

bool is_made_by(const ptx::Instruction* origin, Opcode opcode) {
  return origin != nullptr && origin->opcode == opcode;
}

std::string_view operation_of(const ptx::Instruction* origin) {
  switch (origin == nullptr ? Opcode::unknown : origin->opcode) {
    case Opcode::add:
    case Opcode::subtract:
    case Opcode::multiply_add:
      return "+";
    case Opcode::multiply:
      return "*";
    case Opcode::maximum:
      return "max";
    case Opcode::minimum:
      return "min";
    default:
      return {};
  }
}

/// Fills in the facts of one function.
class Examiner {
 public:
  Examiner(const machine::Routine& routine, RoutineFacts& facts, bool is_gccs)
      : routine_(routine), name_(routine.function->name), facts_(facts), is_gccs_(is_gccs) {}

  void examine() {
    facts_.probes = std::vector<Probe>(routine_.steps.size());
    if (!facts_.is_libgomp) flow_.emplace(routine_);
    for (std::uint32_t step = 0; step < routine_.steps.size(); ++step) {
      has_called_ |= at(step).opcode == Opcode::call;
      if (!ptx::touches_memory(at(step).opcode)) continue;
      Probe& probe = facts_.probes[step];
      probe.handler = machine::memory_handler(at(step));
      if (flow_) {
        examine_access(step, *flow_, probe);
      } else {
        examine_in_libgomp(step, probe);
      }
    }
    if (is_gccs_ && flow_) find_modes(*flow_);
  }

 private:
  [[nodiscard]] const ptx::Instruction& at(std::uint32_t step) const {
    return routine_.steps[step].instruction;
  }

  [[nodiscard]] bool is_exchange(std::uint32_t step) const {
    return at(step).opcode == Opcode::atomic && at(step).as<ptx::Atomic>() >= ptx::Atomic::exchange;
  }

  void examine_access(std::uint32_t step, const DataFlow& flow, Probe& probe) {
    const ptx::Instruction& instruction = at(step);
    const bool is_atomic =
        instruction.opcode == Opcode::atomic || instruction.is_volatile ||
        starts_with_any(name_, {"__atomic_", "__sync_", "libat_"}) ||
        (is_gccs_ && instruction.is_untyped && instruction.opcode == Opcode::store);
    probe.role = is_atomic ? Role::atomic : Role::plain;
    probe.releases = is_atomic && instruction.opcode != Opcode::load;
    if (instruction.opcode == Opcode::store) {
      probe.is_update = read_addresses_.contains(flow.address_key(step)) || flow.accumulates(step);
      probe.is_write_back = is_gccs_ && has_called_ && probe.is_update &&
                            is_made_by(flow.origin_of(step, 0), Opcode::load);
      probe.operation = operation_of(flow.origin_of(step, 0));
      return;
    }
    const DataFlow::Fate fate = flow.fate_of(step);
    probe.acquires = fate.is_consumed;
    if (instruction.opcode == Opcode::load) {
      read_addresses_.insert(flow.address_key(step));
      probe.is_copy = name_ == "memcpy" || name_ == "memmove";
      // It is only a first guess, and may be of a whole word for the sake of one byte.
      if (fate.feeds_swap) probe.role = fate.is_consumed ? Role::signal : Role::unwatched;
      return;
    }
    probe.may_lock = is_exchange(step) && fate.is_consumed && !fate.feeds_swap;
    probe.is_partial = is_made_by(flow.origin_of(step, 1), Opcode::bit_and) ||
                       (fate.feeds_swap && is_made_by(flow.origin_of(step, 3), Opcode::bit_or));
  }

  /// A store releases if a fence comes just before it.
  [[nodiscard]] bool follows_fence(std::uint32_t step) const {
    for (std::uint32_t distance = 1; distance <= step; ++distance) {
      const Opcode opcode = at(step - distance).opcode;
      if (opcode == Opcode::fence) return true;
      if (ptx::touches_memory(opcode) || opcode >= Opcode::branch) break;
    }
    return false;
  }

  void examine_in_libgomp(std::uint32_t step, Probe& probe) const {
    const Opcode opcode = at(step).opcode;
    probe.may_lock = is_exchange(step) && at(step).operands[0] != ptx::Operand{};
    if (has_part(name_, "_lock") || starts_with_any(name_, {"GOMP_critical", "GOMP_atomic"})) {
      if (opcode != Opcode::load) probe.role = Role::signal;
    } else if (starts_with_any(name_, {"gomp_iter_", "gomp_ptrlock_", "gomp_work_share_start",
                                       "gomp_work_share_end_nowait", "GOMP_single_start"})) {
      if (opcode == Opcode::atomic) probe.role = Role::dealing;
    } else {
      // A barrier's sleepers have a lock, which a thread that is already past it may have used.
      const bool guards_sleepers = probe.may_lock && has_part(name_, "_barrier_wait");
      probe.acquires = opcode != Opcode::store && !guards_sleepers;
      probe.releases = opcode == Opcode::atomic ||
                       (opcode == Opcode::store && (at(step).is_untyped || follows_fence(step)));
      if (probe.acquires || probe.releases) probe.role = Role::team;
    }
  }

  /// OpenACC's functions start by setting a predicate for all lanes but the first.
  [[nodiscard]] std::optional<std::uint32_t> find_lane_predicate(const DataFlow& flow) const {
    for (std::uint32_t step = 1; step < routine_.steps.size() && at(step).opcode < Opcode::branch;
         ++step) {
      if (at(step).opcode != Opcode::less_or_greater) continue;
      const ptx::Instruction* origin = flow.origin_of(step, 1);
      if (is_made_by(origin, Opcode::special) &&
          origin->as<ptx::Special>() == ptx::Special::thread && origin->immediate == 0 &&
          at(step - 1).operands[0] == at(step).operands[1] && flow.count_uses(step - 1) == 1)
        return at(step).operands[0].index();
    }
    return {};
  }

  void find_modes(const DataFlow& flow) {
    const std::optional<std::uint32_t> lane_predicate = find_lane_predicate(flow);
    bool reads_lane = false;
    bool is_marked = false;
    for (std::uint32_t step = 0; step < routine_.steps.size(); ++step) {
      const ptx::Instruction& instruction = at(step);
      if (instruction.opcode == Opcode::branch && instruction.guard.index() == lane_predicate)
        facts_.probes[step].role = Role::single_lane;
      reads_lane |= instruction.opcode == Opcode::special &&
                    instruction.as<ptx::Special>() == ptx::Special::lane;
      is_marked |= instruction.opcode == Opcode::atomic;
    }
    facts_.may_hide_simd = reads_lane && !is_marked;
  }

  const machine::Routine& routine_;
  std::string_view name_;
  RoutineFacts& facts_;
  bool is_gccs_;
  /// libgomp's functions need none.
  std::optional<DataFlow> flow_;
  std::set<std::uint64_t> read_addresses_;
  bool has_called_ = false;
};

GpuWatcher::Memory memory_of_shared(std::string_view name) {
  if (has_part(name, "gang_private") || has_part(name, "SharedMemorySmartStack"))
    return Memory::working;
  // The last is the counter of Clang's dynamic schedules.
  if (starts_with_any(name, {"__", "nvptx_", "_ZN4ompx", "IsSPMDMode", "_ZL3Cnt"}))
    return Memory::unknown;
  return name.starts_with("_Z") ? Memory::runtime : Memory::working;
}

bool has_soft_stacks(const machine::Launch& launch) {
  const std::vector<ptx::Parameter>& parameters = launch.kernel->function->parameters;
  return parameters.size() == 3 && parameters[1].name == "%stack";
}

/// Clang's kernel then has a warp more, for the thread that runs what is outside `parallel`.
bool has_main_warp(const machine::Launch& launch) {
  constexpr std::uint64_t mode_offset = 2;
  constexpr std::uint8_t generic_mode = 1;
  const auto environment =
      launch.program->global(launch.kernel->function->name + "_kernel_environment");
  return environment && environment->bytes > mode_offset &&
         *reinterpret_cast<const std::uint8_t*>(environment->address + mode_offset) == generic_mode;
}

}  // namespace

CodeFacts::CodeFacts(std::shared_ptr<const machine::Program> program)
    : program_(std::move(program)), routines_(program_->module().functions.size()) {
  const ptx::Module& module = program_->module();
  std::set<std::uint32_t> own_objects;
  std::set<std::uint32_t> libgomps_objects;
  for (std::uint32_t index = 0; index < routines_.size(); ++index) {
    const ptx::Function& function = module.functions[index];
    if (program_->routine(index).steps.empty()) continue;
    if (has_part(function.name, "$_omp_fn$")) own_objects.insert(function.object);
    if (starts_with_any(function.name, {"gomp_", "GOMP_", "omp_"}))
      libgomps_objects.insert(function.object);
  }
  is_gccs_ = !own_objects.empty();
  std::uint32_t place = 0;
  for (std::uint32_t index = 0; index < routines_.size(); ++index) {
    const std::uint32_t object = module.functions[index].object;
    RoutineFacts& facts = routines_[index];
    facts.first_place = place;
    facts.is_library = is_gccs_ && !own_objects.contains(object);
    facts.is_libgomp = facts.is_library && libgomps_objects.contains(object);
    place += static_cast<std::uint32_t>(program_->routine(index).steps.size());
  }
  for (std::size_t index = 0; index < module.variables.size(); ++index) {
    if (module.variables[index].name == "__nvptx_uni")
      simd_marks_ = program_->address_of_variable(index);
  }
}

const RoutineFacts& CodeFacts::of(const machine::Routine& routine) {
  RoutineFacts& facts = routines_[static_cast<std::size_t>(&routine - &program_->routine(0))];
  std::call_once(facts.examined, [&] { Examiner(routine, facts, is_gccs_).examine(); });
  return facts;
}

std::uint32_t CodeFacts::routine_at(std::uint32_t place) const {
  const auto after = std::ranges::upper_bound(routines_, place, {}, &RoutineFacts::first_place);
  return static_cast<std::uint32_t>(after - routines_.begin() - 1);
}

const Probe& CodeFacts::probe_at(std::uint32_t place) {
  const RoutineFacts& facts = of(program_->routine(routine_at(place)));
  return facts.probes[place - facts.first_place];
}

ferry::Site CodeFacts::site_at(std::uint32_t place, GpuWatcher& watcher) {
  const Probe& probe = probe_at(place);
  if (const ferry::Site site = probe.site.load(); site != ferry::Site::unknown) return site;
  const std::uint32_t index = routine_at(place);
  const machine::Routine& routine = program_->routine(index);
  std::uint32_t step = place - routines_[index].first_place;
  // What an optimiser has moved or merged has no line, and was most likely made for the last one.
  while (step > 0 && routine.steps[step].instruction.source.line == 0) --step;
  const auto [file, line] = routine.steps[step].instruction.source;
  const std::string_view name = line == 0 ? std::string_view() : program_->module().files[file];
  const ferry::Site site =
      watcher.site_of(name, name == "<dummy>" ? 0 : line, routine.function->name);
  probe.site.store(site);
  return site;
}

GpuWatcher::Model CodeFacts::model_of(const machine::Launch& launch) const {
  using Model = GpuWatcher::Model;
  if (has_soft_stacks(launch) || launch.kernel->function->name.starts_with("__omp_offloading"))
    return Model::openmp;
  return is_gccs_ ? Model::openacc : Model::cuda;
}

GpuWatcher::Thread CodeFacts::name_thread(const machine::Launch& launch, std::uint32_t block,
                                          unsigned thread, bool is_whole_warp) const {
  const auto number = static_cast<int>(thread);
  if (!is_gccs_) {
    const bool is_main = thread + machine::warp_size >= launch.block[0] && has_main_warp(launch);
    return {block, is_main ? -1 : number, -1};
  }
  const auto width = static_cast<int>(launch.block[0]);
  return {block, launch.block[1] > 1 ? number / width : -1, is_whole_warp ? -1 : number % width};
}

GpuWatcher::Area CodeFacts::shared_variable(std::uint64_t offset, std::uint64_t end) const {
  const std::uint64_t dynamic = program_->static_shared_bytes();
  if (offset >= dynamic) return {GpuWatcher::Memory::runtime, {dynamic, end - dynamic}};
  const std::vector<ptx::Variable>& variables = program_->module().variables;
  for (std::size_t index = 0; index < variables.size(); ++index) {
    const ferry::HostRange range{program_->address_of_variable(index), variables[index].bytes};
    if (variables[index].kind == ptx::Variable::Kind::shared && range.contains(offset))
      return {memory_of_shared(variables[index].name), range};
  }
  return {GpuWatcher::Memory::unknown, {offset, 1}};
}

}  // namespace virtual_gpu::watch
