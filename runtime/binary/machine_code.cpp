#include "runtime/binary/machine_code.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <span>

namespace {

struct UnwindBases {
  void* text;
  void* data;
  void* function;
};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libgcc exports it, but has no header for it.
extern "C" const void* _Unwind_Find_FDE(void* address, UnwindBases* bases);

namespace ferry {
namespace {

template <class Value>
Value read(HostAddress address) {
  Value value{};
  std::memcpy(&value, to_pointer(address), sizeof value);
  return value;
}

/// From its unwinding entry, whose fourth word is its length. Empty unless one starts there.
HostRange code_of(HostAddress function) {
  UnwindBases bases{};
  const void* entry = _Unwind_Find_FDE(to_pointer(function), &bases);
  if (entry == nullptr || host_address(bases.function) != function) return {};
  return {function, read<std::uint32_t>(host_address(entry) + 12)};
}

/// A stub is `jmp *slot(%rip)`, perhaps after a few bytes that mark it as a branch's target.
bool is_stub_for(const LoadedObject& object, HostAddress target,
                 const std::set<HostAddress>& slots) {
  constexpr std::size_t stub_bytes = 16;
  constexpr std::size_t jump_bytes = 6;
  if (object.segment_of({target, stub_bytes}, PT_LOAD) == nullptr) return false;
  for (HostAddress place = target; place + jump_bytes <= target + stub_bytes; ++place) {
    if (read<std::uint16_t>(place) != 0x25ff) continue;
    return slots.contains(place + jump_bytes +
                          static_cast<HostAddress>(read<std::int32_t>(place + 2)));
  }
  return false;
}

}  // namespace

std::set<HostAddress> import_slots(const LoadedObject& object, std::string_view wanted,
                                   NameMatch match) {
  const auto dynamic = std::ranges::find(object.segments, PT_DYNAMIC, &Elf64_Phdr::p_type);
  if (dynamic == object.segments.end()) return {};
  // glibc has relocated the addresses among these.
  std::map<std::int64_t, std::uint64_t> values;
  for (const auto* entry =
           static_cast<const Elf64_Dyn*>(to_pointer(object.base + dynamic->p_vaddr));
       entry->d_tag != DT_NULL; ++entry) {
    values.emplace(entry->d_tag, entry->d_un.d_val);
  }
  std::set<HostAddress> slots;
  for (const auto& [table, bytes] :
       {std::pair{DT_JMPREL, DT_PLTRELSZ}, std::pair{DT_RELA, DT_RELASZ}}) {
    const std::span relocations(static_cast<const Elf64_Rela*>(to_pointer(values[table])),
                                values[bytes] / sizeof(Elf64_Rela));
    // The first ones have no symbol, and each kernel adds to them.
    const std::size_t relative = table == DT_RELA ? values[DT_RELACOUNT] : 0;
    for (const Elf64_Rela& relocation :
         relocations.subspan(std::min(relative, relocations.size()))) {
      const auto symbol =
          read<Elf64_Sym>(values[DT_SYMTAB] + (ELF64_R_SYM(relocation.r_info) * sizeof(Elf64_Sym)));
      const std::string_view name =
          static_cast<const char*>(to_pointer(values[DT_STRTAB] + symbol.st_name));
      if (match == NameMatch::whole ? name == wanted : name.starts_with(wanted))
        slots.insert(object.base + relocation.r_offset);
    }
  }
  return slots;
}

bool for_each_reference(const LoadedObject& object, HostAddress function,
                        const std::function<void(HostAddress, Reference)>& visit) {
  if (code_of(function).empty()) return false;
  std::set<HostAddress> seen{function};
  std::vector pending{function};
  const auto follow = [&](HostAddress target) {
    if (object.segment_of({target, 1}, PT_LOAD) != nullptr && seen.insert(target).second) {
      pending.push_back(target);
    }
  };
  while (!pending.empty()) {
    const HostRange code = code_of(pending.back());
    pending.pop_back();
    for (HostAddress place = code.begin + 1; place < code.end(); ++place) {
      const auto before = read<std::uint8_t>(place - 1);
      const bool is_short_jump = before == 0xeb || (before & 0xf0U) == 0x70;
      if (is_short_jump) follow(place + 1 + static_cast<HostAddress>(read<std::int8_t>(place)));
      if (place + 4 > code.end()) continue;
      const auto word = static_cast<HostAddress>(read<std::int32_t>(place));
      const HostAddress relative = place + 4 + word;
      const bool is_relative_operand = (before & 0xc7U) == 0x05;
      const bool is_call_or_jump = before == 0xe8 || before == 0xe9 || (before & 0xf0U) == 0x80;
      if (is_relative_operand) visit(relative, Reference::operand);
      if (is_call_or_jump) visit(relative, Reference::call);
      // A function whose address is taken counts as called: the body of a `parallel`, for one.
      if (is_relative_operand || is_call_or_jump) follow(relative);
      if (object.base == 0) {
        visit(word, Reference::operand);
        follow(word);
      }
    }
  }

  return true;
}

bool imports(const LoadedObject& object, std::string_view prefix) {
  return !import_slots(object, prefix).empty();
}

bool may_call(HostAddress function, std::string_view prefix) {
  const std::optional<LoadedObject> object = LoadedObject::holding(function);
  if (!object) return true;
  const std::set<HostAddress> slots = import_slots(*object, prefix);
  bool found = false;
  const auto check = [&](HostAddress address, Reference kind) {
    found |=
        kind == Reference::call ? is_stub_for(*object, address, slots) : slots.contains(address);
  };
  return !slots.empty() && (!for_each_reference(*object, function, check) || found);
}

HostAddress code_after_failure(HostAddress return_address) {
  // Registers may be loaded again before the test, and between it and the jump.
  constexpr std::size_t most_bytes = 48;
  const auto object = LoadedObject::holding(return_address);
  if (!object) return 0;
  const Elf64_Phdr* segment = object->segment_of({return_address, 1}, PT_LOAD);
  if (segment == nullptr) return 0;
  const HostAddress end = object->base + segment->p_vaddr + segment->p_memsz;
  const std::string_view code(static_cast<const char*>(to_pointer(return_address)),
                              std::min(most_bytes, end - return_address));
  const std::size_t test = code.find("\x85\xc0");
  for (std::size_t index = test; index < code.size(); ++index) {
    const std::string_view rest = code.substr(index);
    const HostAddress jump = return_address + index;
    // je and jne, each with a byte and with four.
    if (rest.starts_with('\x74')) return jump + 2;
    if (rest.starts_with("\x0f\x84")) return jump + 6;
    if (rest.starts_with('\x75') && rest.size() >= 2)
      return jump + 2 + static_cast<HostAddress>(static_cast<std::int64_t>(rest[1]));
    if (rest.starts_with("\x0f\x85") && rest.size() >= 6) {
      std::int32_t distance = 0;
      std::memcpy(&distance, &rest[2], sizeof distance);
      return jump + 6 + static_cast<HostAddress>(distance);
    }
  }
  return 0;
}

}  // namespace ferry
