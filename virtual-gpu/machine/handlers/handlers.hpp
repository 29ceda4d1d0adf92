// Chooses the function that carries out an instruction, and has what the choosers share.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "virtual-gpu/machine/core.hpp"

namespace virtual_gpu::machine {

/// Null for branches, calls and all else that the warp does itself.
Handler handler_for(const ptx::Instruction& instruction);

/// Each gives null for an instruction that is not of its kind.
Handler integer_handler(const ptx::Instruction& instruction);
Handler float_handler(const ptx::Instruction& instruction);
Handler move_handler(const ptx::Instruction& instruction);
Handler conversion_handler(const ptx::Instruction& instruction);
Handler memory_handler(const ptx::Instruction& instruction);
Handler thread_handler(const ptx::Instruction& instruction);

template <auto Operation, class Result, class... Values, std::size_t... Index>
void apply_to_lanes(Core& core, const ptx::Instruction& instruction, Mask lanes,
                    Result (* /*signature*/)(Values...), std::index_sequence<Index...> /*inputs*/) {
  const std::array<const Lanes*, sizeof...(Values)> inputs{
      &core.value(instruction.operands[1 + Index])...};
  const auto in_lane = [=](auto lane) {
    return Operation(from_bits<Values>((*inputs[Index])[lane])...);
  };
  if constexpr (std::is_same_v<Result, bool>) {
    core.set_predicate(instruction.operands[0], lanes, lanes_where(lanes, in_lane));
  } else {
    Lanes& result = core.result(instruction.operands[0]);
    for_each_lane(lanes, [&](unsigned lane) { result[lane] = to_bits(in_lane(lane)); });
  }
}

template <class Result, class... Values>
constexpr auto inputs_of(Result (* /*operation*/)(Values...)) {
  return std::index_sequence_for<Values...>{};
}

/// The handler that applies a function of plain values in each lane. A bool goes to a predicate.
template <auto Operation>
void lanewise(Core& core, const ptx::Instruction& instruction, Mask lanes) {
  apply_to_lanes<Operation>(core, instruction, lanes, Operation, inputs_of(Operation));
}

template <Handler Body>
[[gnu::target("avx2,fma,bmi,bmi2,popcnt"), gnu::flatten]] void with_wide_vectors(
    Core& core, const ptx::Instruction& instruction, Mask lanes) {
  Body(core, instruction, lanes);
}

bool has_wide_vectors();

/// For the handlers that loops spend their time in: a second copy uses AVX2, where there is that.
template <Handler Body>
Handler vectorised() {
  return has_wide_vectors() ? with_wide_vectors<Body> : Body;
}

/// Calls `choose` with a value of the C++ type that stands for the PTX type.
template <class Choose>
Handler for_integer(ptx::Type type, Choose choose) {
  switch (type) {
    case ptx::Type::u8:
      return choose(std::uint8_t{});
    case ptx::Type::u16:
      return choose(std::uint16_t{});
    case ptx::Type::u32:
      return choose(std::uint32_t{});
    case ptx::Type::u64:
      return choose(std::uint64_t{});
    case ptx::Type::s8:
      return choose(std::int8_t{});
    case ptx::Type::s16:
      return choose(std::int16_t{});
    case ptx::Type::s32:
      return choose(std::int32_t{});
    case ptx::Type::s64:
      return choose(std::int64_t{});
    default:
      return nullptr;
  }
}

template <class Choose>
Handler for_float(ptx::Type type, Choose choose) {
  if (type == ptx::Type::f32) return choose(float{});
  return type == ptx::Type::f64 ? choose(double{}) : nullptr;
}

/// The integer type whose values are moved as this type's are.
constexpr ptx::Type as_integer(ptx::Type type) {
  if (ptx::is_integer(type)) return type;
  return static_cast<ptx::Type>(std::countr_zero(ptx::bytes_of(type)));
}

}  // namespace virtual_gpu::machine
