// Arithmetic in single and double precision, which IEEE 754 defines alike for a GPU and the host.
#include <cmath>
#include <limits>

#include "virtual-gpu/machine/handlers/handlers.hpp"

namespace virtual_gpu::machine {
namespace {

template <class Real>
struct FloatComparisons {
  static bool less(Real a, Real b) { return a < b; }
  static bool less_or_equal(Real a, Real b) { return a <= b; }
  static bool equal(Real a, Real b) { return a == b; }
  static bool less_or_greater(Real a, Real b) { return std::islessgreater(a, b); }
  static bool ordered(Real a, Real b) { return !std::isunordered(a, b); }
};

template <class Real>
struct ElementaryFunctions {
  static Real square_root(Real a) { return std::sqrt(a); }
  static Real reciprocal_root(Real a) { return static_cast<Real>(1 / std::sqrt(double{a})); }
  static Real sine(Real a) { return std::sin(a); }
  static Real cosine(Real a) { return std::cos(a); }
  static Real hyperbolic_tangent(Real a) { return std::tanh(a); }
  static Real power_of_two(Real a) { return std::exp2(a); }
  static Real binary_logarithm(Real a) { return std::log2(a); }
};

template <class Real>
struct Floats {
  using Comparisons = FloatComparisons<Real>;
  using Functions = ElementaryFunctions<Real>;

  static Real add(Real a, Real b) { return a + b; }
  static Real subtract(Real a, Real b) { return a - b; }
  static Real multiply(Real a, Real b) { return a * b; }
  static Real multiply_add(Real a, Real b, Real c) { return std::fma(a, b, c); }
  static Real divide(Real a, Real b) { return a / b; }
  static Real absolute(Real a) { return std::fabs(a); }
  static Real negate(Real a) { return -a; }
  /// A number wins over a NaN, and -0 is less than +0.
  static Real minimum(Real a, Real b) {
    return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
  }
  static Real maximum(Real a, Real b) {
    return std::isnan(b) || a > b || (a == b && !std::signbit(a)) ? a : b;
  }
  static Real copy_sign(Real sign, Real magnitude) { return std::copysign(magnitude, sign); }

  static Real round_to_nearest(Real a) { return std::nearbyint(a); }
  static Real round_to_zero(Real a) { return std::trunc(a); }
  static Real round_down(Real a) { return std::floor(a); }
  static Real round_up(Real a) { return std::ceil(a); }
  static Real flush_subnormal(Real a) {
    return std::fabs(a) < std::numeric_limits<Real>::min() ? std::copysign(Real{0}, a) : a;
  }
  static Real clamp_to_unit(Real a) { return a > 0 ? std::min(a, Real{1}) : 0; }

  static ptx::FloatClass class_of(Real a) {
    if (std::isnan(a)) return ptx::nan_class;
    if (std::isinf(a)) return ptx::infinite_class;
    if (a == 0) return ptx::zero_class;
    return std::isnormal(a) ? ptx::normal_class : ptx::subnormal_class;
  }
  static void classify(Core& core, const ptx::Instruction& instruction, Mask lanes) {
    const Lanes& values = core.value(instruction.operands[1]);
    core.set_predicate(instruction.operands[0], lanes, lanes_where(lanes, [&](auto lane) {
                         return (class_of(from_bits<Real>(values[lane])) & instruction.immediate) !=
                                0;
                       }));
  }

  static Handler handler(const ptx::Instruction& instruction) {
    using ptx::Opcode;
    constexpr std::array<Handler, 4> roundings{lanewise<round_to_nearest>, lanewise<round_to_zero>,
                                               lanewise<round_down>, lanewise<round_up>};
    switch (instruction.opcode) {
      case Opcode::add:
        return vectorised<lanewise<add>>();
      case Opcode::subtract:
        return vectorised<lanewise<subtract>>();
      case Opcode::multiply:
        return vectorised<lanewise<multiply>>();
      case Opcode::multiply_add:
        return vectorised<lanewise<multiply_add>>();
      case Opcode::divide:
        return vectorised<lanewise<divide>>();
      case Opcode::absolute:
        return lanewise<absolute>;
      case Opcode::negate:
        return lanewise<negate>;
      case Opcode::minimum:
        return lanewise<minimum>;
      case Opcode::maximum:
        return lanewise<maximum>;
      case Opcode::copy_sign:
        return lanewise<copy_sign>;
      case Opcode::less:
        return vectorised<lanewise<Comparisons::less>>();
      case Opcode::less_or_equal:
        return vectorised<lanewise<Comparisons::less_or_equal>>();
      case Opcode::equal:
        return vectorised<lanewise<Comparisons::equal>>();
      case Opcode::less_or_greater:
        return lanewise<Comparisons::less_or_greater>;
      case Opcode::ordered:
        return lanewise<Comparisons::ordered>;
      case Opcode::square_root:
        return lanewise<Functions::square_root>;
      case Opcode::reciprocal_root:
        return lanewise<Functions::reciprocal_root>;
      case Opcode::sine:
        return lanewise<Functions::sine>;
      case Opcode::cosine:
        return lanewise<Functions::cosine>;
      case Opcode::hyperbolic_tangent:
        return lanewise<Functions::hyperbolic_tangent>;
      case Opcode::power_of_two:
        return lanewise<Functions::power_of_two>;
      case Opcode::binary_logarithm:
        return lanewise<Functions::binary_logarithm>;
      case Opcode::round_to_integral:
        return roundings.at(instruction.variant);
      case Opcode::flush_subnormal:
        return lanewise<flush_subnormal>;
      case Opcode::clamp_to_unit:
        return lanewise<clamp_to_unit>;
      case Opcode::classify:
        return classify;
      default:
        return nullptr;
    }
  }
};

}  // namespace

Handler float_handler(const ptx::Instruction& instruction) {
  return for_float(instruction.type,
                   [&]<class Real>(Real) { return Floats<Real>::handler(instruction); });
}

}  // namespace virtual_gpu::machine
