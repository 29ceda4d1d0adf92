#include "virtual-gpu/machine/program.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <new>
#include <utility>

#include "virtual-gpu/machine/handlers/handlers.hpp"
#include "virtual-gpu/machine/handlers/system_calls.hpp"

namespace virtual_gpu::machine {
namespace {

using VariableKind = ptx::Variable::Kind;

/// C++ keeps a flag in the lowest bit of a pointer to a member function.
constexpr std::uint64_t function_spacing = 16;

/// No two programs share addresses, so that a pointer from another is caught.
std::uint64_t claim_function_addresses(std::uint64_t count) {
  static std::atomic<std::uint64_t> next = ptx::base_of(ptx::Window::code);
  return next.fetch_add(count * function_spacing);
}

std::uint64_t aligned_up(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

void monitored_access(Core& core, const ptx::Instruction& instruction, Mask lanes) {
  if (core.monitor != nullptr) return core.monitor->access(core, instruction, lanes);
  memory_handler(instruction)(core, instruction, lanes);
}

Routine routine_of(ptx::Function& function, Program::Monitoring monitoring) {
  Routine routine{&function, {}, nullptr};
  if (function.instructions.empty()) routine.system_call = system_call_named(function.name);
  routine.steps.reserve(function.instructions.size());
  for (const ptx::Instruction& instruction : std::exchange(function.instructions, {})) {
    const Handler handler = handler_for(instruction);
    const bool is_monitored = monitoring == Program::Monitoring::possible && handler != nullptr &&
                              ptx::touches_memory(instruction.opcode);
    routine.steps.push_back({is_monitored ? monitored_access : handler, instruction});
  }
  return routine;
}

}  // namespace

Program::Program(ptx::Module module, MemoryMap& memory, DeviceSet device, Monitoring monitoring)
    : module_(std::move(module)),
      memory_(memory),
      first_function_address_(claim_function_addresses(module_.functions.size())) {
  place_variables();
  constants_.resize(module_.constants.size());
  for (std::size_t index = 0; index < constants_.size(); ++index) {
    constants_[index].fill(value_of(module_.constants[index]));
  }
  routines_.reserve(module_.functions.size());
  for (ptx::Function& function : module_.functions) {
    routines_.push_back(routine_of(function, monitoring));
    if (function.is_kernel) kernels_.emplace(function.name, &routines_.back());
  }
  for (std::size_t index = 0; index < module_.variables.size(); ++index) {
    ptx::Variable& variable = module_.variables[index];
    if (variable.kind != VariableKind::global) continue;
    const Global global{variable_addresses_[index], variable.bytes};
    initialize(variable, global.address);
    variable.initial_bytes = {};
    if (variable.is_visible || !globals_.contains(variable.name)) globals_[variable.name] = global;
    memory.add(
        {global.address, global.bytes, Region::Kind::variable, device, storage_, variable.name});
  }
}

Program::~Program() {
  for (std::size_t index = 0; index < module_.variables.size(); ++index) {
    if (module_.variables[index].kind == VariableKind::global) {
      memory_.remove(variable_addresses_[index]);
    }
  }
}

void Program::place_variables() {
  // The gap keeps an overrun out of the next variable.
  constexpr std::uint64_t gap = 64;
  std::uint64_t global_bytes = 0;
  std::uint64_t dynamic_alignment = 16;
  for (const ptx::Variable& variable : module_.variables) {
    if (variable.kind == VariableKind::global)
      global_bytes += variable.alignment + variable.bytes + gap;
    if (variable.kind == VariableKind::dynamic_shared) {
      dynamic_alignment = std::max(dynamic_alignment, variable.alignment);
    }
  }
  storage_ = map_pages(global_bytes);
  if (!storage_) throw std::bad_alloc();

  auto next_global = reinterpret_cast<std::uint64_t>(storage_.get());
  for (const ptx::Variable& variable : module_.variables) {
    const bool is_global = variable.kind == VariableKind::global;
    std::uint64_t& next = is_global ? next_global : static_shared_bytes_;
    variable_addresses_.push_back(aligned_up(next, variable.alignment));
    next = variable_addresses_.back() + variable.bytes + (is_global ? gap : 0);
  }
  static_shared_bytes_ = aligned_up(static_shared_bytes_, dynamic_alignment);
  for (std::size_t index = 0; index < module_.variables.size(); ++index) {
    if (module_.variables[index].kind == VariableKind::dynamic_shared) {
      variable_addresses_[index] = static_shared_bytes_;
    }
  }
}

void Program::initialize(const ptx::Variable& variable, std::uint64_t address) const {
  auto* bytes = reinterpret_cast<std::byte*>(address);
  std::ranges::copy(variable.initial_bytes, bytes);
  for (const ptx::Relocation& relocation : variable.relocations) {
    const std::uint64_t value = value_of(relocation.address) >> relocation.shift;
    std::memcpy(bytes + relocation.offset, &value, relocation.bytes);
  }
}

std::uint64_t Program::value_of(const ptx::Constant& constant) const {
  const auto [kind, index] = constant.symbol;
  if (kind == ptx::Symbol::Kind::none) return constant.value;
  if (kind == ptx::Symbol::Kind::variable) return constant.value + variable_addresses_[index];
  return constant.value + first_function_address_ + (index * function_spacing);
}

const Routine* Program::kernel(std::string_view name) const {
  const auto found = kernels_.find(name);
  return found == kernels_.end() ? nullptr : found->second;
}

std::optional<Program::Global> Program::global(std::string_view name) const {
  const auto found = globals_.find(name);
  if (found == globals_.end()) return std::nullopt;
  return found->second;
}

const Routine* Program::routine_at(std::uint64_t address) const {
  const std::uint64_t offset = address - first_function_address_;
  if (offset % function_spacing != 0 || offset / function_spacing >= routines_.size())
    return nullptr;
  return &routines_[offset / function_spacing];
}

}  // namespace virtual_gpu::machine
