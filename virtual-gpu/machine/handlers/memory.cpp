// Loads, stores and atomics. Most accesses of a whole warp go to one address or to a row of them,
// and are checked once.
#include <atomic>
#include <cstring>

#include "virtual-gpu/machine/handlers/handlers.hpp"
#include "virtual-gpu/machine/memory/access.hpp"

namespace virtual_gpu::machine {
namespace {

using ptx::Atomic;

/// Where a whole warp's values lie, if they are evenly spaced and all known to be good.
struct Row {
  enum class Shape : std::uint8_t { scattered, one_value, values, local_words };
  Shape shape = Shape::scattered;
  std::byte* first = nullptr;
};

template <class Value>
Row row_of(Core& core, Span& hint, const ptx::Instruction& instruction, Access access) {
  const Lanes& bases = core.value(instruction.operands[1]);
  const std::uint64_t stride = bases[1] - bases[0];
  if (stride != 0 && (stride != sizeof(Value) || access.alignment != sizeof(Value))) return {};
  std::uint64_t strays = 0;
  std::uint64_t expected = bases[0];
  for (unsigned lane = 0; lane < warp_size; ++lane, expected += stride)
    strays |= bases[lane] ^ expected;
  if (strays != 0) return {};

  const std::uint64_t address = bases[0] + instruction.immediate;
  std::byte* first = locate(core, hint, address, 0, access);
  if (stride == 0) {
    return {
        ptx::is_in(ptx::Window::local, address) ? Row::Shape::local_words : Row::Shape::one_value,
        first};
  }
  return hint.holds(address, warp_size * sizeof(Value)) ? Row{Row::Shape::values, first} : Row{};
}

template <class Value>
struct Accesses {
  static std::uint64_t read(const std::byte* memory) {
    Value value{};
    std::memcpy(&value, memory, sizeof value);
    return to_bits(value);
  }
  static void write(std::byte* memory, std::uint64_t bits) {
    const auto value = from_bits<Value>(bits);
    std::memcpy(memory, &value, sizeof value);
  }

  static void load(Core& core, const ptx::Instruction& instruction, Mask lanes) {
    const Access access{Access::Kind::read, sizeof(Value), instruction.alignment};
    Span& hint = core.regions.hint(&instruction);
    Lanes& result = core.result(instruction.operands[0]);
    const Row row = lanes == all_lanes ? row_of<Value>(core, hint, instruction, access) : Row{};
    if (row.shape == Row::Shape::one_value) {
      result.fill(read(row.first));
    } else if (row.shape == Row::Shape::values) {
      for (unsigned lane = 0; lane < warp_size; ++lane)
        result[lane] = read(row.first + (lane * sizeof(Value)));
    } else if (row.shape == Row::Shape::local_words) {
      for (std::size_t lane = 0; lane < warp_size; ++lane)
        result[lane] = read(row.first + (lane * 8));
    } else {
      const Lanes& bases = core.value(instruction.operands[1]);
      const std::uint64_t offset = instruction.immediate;
      for_each_bit(lanes, [&](unsigned lane) {
        result[lane] = read(locate(core, hint, bases[lane] + offset, lane, access));
      });
    }
  }

  static void store(Core& core, const ptx::Instruction& instruction, Mask lanes) {
    const Access access{Access::Kind::write, sizeof(Value), instruction.alignment};
    Span& hint = core.regions.hint(&instruction);
    const Lanes& values = core.value(instruction.operands[0]);
    const Lanes& bases = core.value(instruction.operands[1]);
    const std::uint64_t offset = instruction.immediate;
    const std::uint64_t first_address = bases[first_lane(lanes)] + offset;
    if (core.must_put_off_shared_stores && ptx::is_in(ptx::Window::shared, first_address)) {
      core.has_put_off_store = true;
      return core.end_turn();
    }
    const Row row = lanes == all_lanes ? row_of<Value>(core, hint, instruction, access) : Row{};
    if (row.shape == Row::Shape::one_value) {
      write(row.first, values.back());
    } else if (row.shape == Row::Shape::values) {
      for (unsigned lane = 0; lane < warp_size; ++lane)
        write(row.first + (lane * sizeof(Value)), values[lane]);
    } else if (row.shape == Row::Shape::local_words) {
      for (std::size_t lane = 0; lane < warp_size; ++lane)
        write(row.first + (lane * 8), values[lane]);
    } else {
      for_each_bit(lanes, [&](unsigned lane) {
        write(locate(core, hint, bases[lane] + offset, lane, access), values[lane]);
      });
    }
    if (ptx::is_in(ptx::Window::global, first_address)) core.warp->spin.wrote();
  }

  /// Other host threads may be at the same bytes, by the program's intent.
  static std::atomic_ref<Value> cell(Core& core, const ptx::Instruction& instruction, unsigned lane,
                                     Access::Kind kind) {
    const std::uint64_t address = core.value(instruction.operands[1])[lane] + instruction.immediate;
    std::byte* memory = locate(core, core.regions.hint(&instruction), address, lane,
                               {kind, sizeof(Value), instruction.alignment});
    return std::atomic_ref(*reinterpret_cast<Value*>(memory));
  }

  static void load_volatile(Core& core, const ptx::Instruction& instruction, Mask lanes) {
    Lanes& result = core.result(instruction.operands[0]);
    for_each_bit(lanes, [&](unsigned lane) {
      result[lane] = to_bits(
          cell(core, instruction, lane, Access::Kind::read).load(std::memory_order_acquire));
    });
    if (core.warp->spin.polled(result[first_lane(lanes)])) core.end_turn();
  }

  static void store_volatile(Core& core, const ptx::Instruction& instruction, Mask lanes) {
    const Lanes& values = core.value(instruction.operands[0]);
    for_each_bit(lanes, [&](unsigned lane) {
      cell(core, instruction, lane, Access::Kind::write)
          .store(from_bits<Value>(values[lane]), std::memory_order_release);
    });
    core.warp->spin.wrote();
  }

  static Value updated(Atomic operation, Value old, Value operand, Value replacement) {
    if constexpr (std::is_floating_point_v<Value>) {
      return old + operand;
    } else {
      switch (operation) {
        case Atomic::add:
          return from_bits<Value>(to_bits(old) + to_bits(operand));
        case Atomic::bit_and:
          return old & operand;
        case Atomic::bit_or:
          return old | operand;
        case Atomic::bit_xor:
          return old ^ operand;
        case Atomic::minimum:
          return std::min(old, operand);
        case Atomic::maximum:
          return std::max(old, operand);
        case Atomic::increment:
          return old >= operand ? Value{0} : from_bits<Value>(to_bits(old) + 1);
        case Atomic::decrement:
          return old == 0 || old > operand ? operand : from_bits<Value>(to_bits(old) - 1);
        case Atomic::exchange:
          return operand;
        default:
          return old == operand ? replacement : old;
      }
    }
  }

  static void update(Core& core, const ptx::Instruction& instruction, Mask lanes) {
    const auto& operands = instruction.operands;
    bool has_changed = false;
    Value old{};
    for_each_bit(lanes, [&](unsigned lane) {
      const std::atomic_ref shared = cell(core, instruction, lane, Access::Kind::update);
      Value next{};
      old = shared.load();
      do {
        next =
            updated(instruction.as<Atomic>(), old, from_bits<Value>(core.value(operands[2])[lane]),
                    from_bits<Value>(core.value(operands[3])[lane]));
      } while (to_bits(next) != to_bits(old) && !shared.compare_exchange_weak(old, next));
      has_changed = has_changed || to_bits(next) != to_bits(old);
      core.result(operands[0])[lane] = to_bits(old);
    });
    SpinWatch& spin = core.warp->spin;
    // Lanes that ran out of turn may just have freed the lock that the others wait for.
    if (has_changed ? spin.groups_to_skip() > 0 : spin.polled(to_bits(old))) core.end_turn();
    if (has_changed) spin.wrote();
  }
};

void fence(Core& /*core*/, const ptx::Instruction& /*instruction*/, Mask /*lanes*/) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

}  // namespace

Handler memory_handler(const ptx::Instruction& instruction) {
  const ptx::Type type = instruction.type;
  const auto update = []<class Value>(Value) -> Handler { return Accesses<Value>::update; };
  switch (instruction.opcode) {
    case ptx::Opcode::load:
      return for_integer(as_integer(type), [&]<class Value>(Value) {
        return instruction.is_volatile ? Accesses<Value>::load_volatile
                                       : vectorised<Accesses<Value>::load>();
      });
    case ptx::Opcode::store:
      return for_integer(as_integer(type), [&]<class Value>(Value) {
        using Bits = Accesses<std::make_unsigned_t<Value>>;
        return instruction.is_volatile ? Bits::store_volatile : vectorised<Bits::store>();
      });
    case ptx::Opcode::atomic:
      return ptx::is_float(type) ? for_float(type, update) : for_integer(type, update);
    case ptx::Opcode::fence:
      return fence;
    default:
      return nullptr;
  }
}

}  // namespace virtual_gpu::machine
