// The derivative of each operation, in forms that neither overflow nor cancel on the way.
#include "dsl/slopes.hpp"

#include <numbers>

#include "dsl/formula.hpp"
#include "dsl/marks.hpp"

namespace kiln::detail {
namespace {

Formula sign(Formula x) { return x.number(1).call(Builtin::copysign, x.id); }

// How an operand changes.
//
// A zero beats an infinity or a NaN: what does not move, or moves nothing, adds no slope. Only a
// NaN is replaced, so that a further derivative still sees the product.
struct Shift : Formula {
  bool tame = false;

  // For a factor that is finite wherever the operation's result is.
  [[nodiscard]] Shift times(Formula factor) const {
    const Formula product = factor * *this;
    return {tame ? product : (product.is_nan() & factor.is_zero()).choose(number(0), product)};
  }

  // For the slope of an operation that may be infinitely steep where it is finite.
  [[nodiscard]] Shift if_moving(Formula slope) const {
    return {(slope.is_nan() & is_zero()).choose(number(0), slope)};
  }
  [[nodiscard]] Shift over_steep(Formula divisor) const { return if_moving(*this / divisor); }
};

// Whether the square of `x` would drown a one.
Formula is_vast(Formula x) { return x.call(Builtin::fabs) > 1e9; }

// Reflects to the right half-plane, steps up by ten, and sums the asymptotic series there.
Formula digamma(Formula x) {
  using std::numbers::pi;
  const Formula left = x < 0.5;
  const Formula z = left.choose(1 - x, x);
  const Formula far = z + 10;
  const Formula r = 1 / (far * far);
  const Formula series =
      r * (1.0 / 12 - r * (1.0 / 120 - r * (1.0 / 252 - r * (1.0 / 240 - r * (1.0 / 132)))));
  Id sum = (far.call(Builtin::log) - 0.5 / far - series).id;
  for (int k = 0; k < 10; ++k) sum = (x.of(sum) - 1 / (z + k)).id;
  const Formula turn = pi * (x - x.call(Builtin::rint));
  return x.of(sum) - left.choose(pi / turn.call(Builtin::tan), x.number(0));
}

// The square of the hyperbolic secant of `x`, whose tangent is `y`.
Formula tanh_slope(Formula x, Formula y, bool alone) {
  const Formula e = (-2 * x.call(Builtin::fabs)).call(Builtin::exp);
  const Formula tail = 4 * e / ((1 + e) * (1 + e));
  return alone ? +tail : (y * y < 0.25).choose(1 - y * y, tail);
}

// `y` is the function of `x`, which changes by `tangent`.
Formula unary_rule(Builtin function, Formula x, Formula y, const Tangent& tangent) {
  using enum Builtin;
  using namespace std::numbers;
  const Shift d = {y.of(tangent.change), tangent.tame};
  const Formula way = y.of(tangent.way_out[0]);
  switch (function) {
    case acos: return -d.over_steep(((1 - x) * (1 + x)).call(sqrt));
    case acosh: return d.over_steep((x - 1).call(sqrt) * (x + 1).call(sqrt));
    case asin: return d.over_steep(((1 - x) * (1 + x)).call(sqrt));
    case asinh: return d / is_vast(x).choose(x.call(fabs), (x * x + 1).call(sqrt));
    case atan: {
      const Formula r = 1 / x;
      return is_vast(x).choose(Shift{r * d}.times(r), d / (1 + x * x));
    }
    case atanh: return d / ((1 - x) * (1 + x));
    case cbrt: return d.over_steep(3 * y * y);
    case cos: return d.times(-x.call(sin));
    case cosh: return d.times(x.call(sinh));
    case erf: return d.times(2 * inv_sqrtpi * (-x * x).call(exp));
    case erfc: return d.times(-2 * inv_sqrtpi * (-x * x).call(exp));
    case exp: return d.times(y);
    case exp2: return d.times(ln2 * y);
    case expm1: return d.times(x.call(exp));
    case fabs: return sign(x.is_zero().choose(way, x)) * d;
    case lgamma: return d.times(digamma(x));
    case log: return d / x;
    case log10: return d / x * log10e;
    case log1p: return d / (1 + x);
    case log2: return d / x * log2e;
    case rsqrt: return Shift{d / x}.times(-0.5 * y);
    case sin: return d.times(x.call(cos));
    case sinh: return x.call(cosh) * d;
    case sqrt: return d.over_steep(2 * y);
    case tan: return (1 + y * y) * d;
    case tanh: return d.times(tanh_slope(x, y, tangent.alone));
    default: return d.times(digamma(x)).times(y);  // tgamma
  }
}

// The lower power may leave the range in which `y` and the slope both lie.
Formula power_slope(Formula a, Formula b, Formula y, Shift d) {
  const Formula lower = a.call(Builtin::pow, (b - 1).id);
  const Formula usual = d.if_moving(d.times(Shift{lower}.times(b)));
  const Formula from_power = d.over_steep(a).times(b * y);
  return lower.call(Builtin::isnormal)
      .choose(usual, y.call(Builtin::isnormal).choose(from_power, usual));
}

// `y` is the function of `a` and `b`, of which one changes by `tangent`.
Formula binary_rule(Builtin function, Formula a, Formula b, Formula y, const Tangent& tangent) {
  using enum Builtin;
  const bool first = tangent.operand == 0;
  const Shift d = {y.of(tangent.change), tangent.tame};
  const Formula way_a = y.of(tangent.way_out[0]);
  const Formula way_b = y.of(tangent.way_out[1]);
  const Formula zero = d.number(0);
  switch (function) {
    case atan2: {
      const Formula radius = a.call(hypot, b.id);
      return d.if_moving(Shift{d / radius}.times((first ? b : -a) / radius));
    }
    case copysign: return sign(a.is_zero().choose(way_a, a)) * sign(b) * d;
    case fdim: return a.equals(b).choose(way_a > way_b, a > b).choose(first ? +d : -d, zero);
    case fmax:
    case fmin: {
      const Op leads = function == fmax ? Op::greater_equal : Op::less_equal;
      const Formula takes_a = a.equals(b).choose(way_a.apply(leads, way_b), y.equals(a));
      return first ? takes_a.choose(d, zero) : takes_a.choose(zero, d);
    }
    case fmod:
    case remainder: return first ? +d : d.times(-((a - y) / b).call(rint));
    case hypot: {
      const Formula way = (first ? way_a : way_b) / (way_a * way_a + way_b * way_b).call(sqrt);
      return d.if_moving(d.times(y.is_zero().choose(way, (first ? a : b) / y)));
    }
    case ldexp: return d.call(ldexp, b.id);
    case nextafter: return +d;
    default: break;
  }
  return first ? power_slope(a, b, y, d) : +d.if_moving(d.times(a.call(log)).times(y));
}

// A divisor's slope may overflow where the quotient has all but vanished.
Formula divisor_slope(Formula b, Formula y, Shift d) {
  const Formula slope = Shift{d / b}.times(-y);
  return d.tame ? slope : (d.call(Builtin::isinf) & (y * y).is_zero()).choose(d.number(0), slope);
}

}  // namespace

bool has_slope(const Node& node, std::size_t operand) {
  if (!is_float(node.kind) || node.op == Op::bit_cast) return false;
  if (node.op == Op::opaque) return operand < 2 && mark_of(node) != Mark::detached;
  if (node.op != Op::builtin) return true;
  using enum Builtin;
  const Builtin f = builtin_of(node);
  if (f == copysign || f == nextafter) return operand == 0;
  return f != ceil && f != floor && f != logb && f != rint && f != round && f != trunc;
}

Corner corner_of(const Node& node) {
  using enum Builtin;
  if (node.op != Op::builtin) return Corner::none;
  const Builtin f = builtin_of(node);
  if (f == fabs || f == copysign) return Corner::first_is_zero;
  if (f == fdim || f == fmax || f == fmin) return Corner::both_are_equal;
  return f == hypot ? Corner::both_are_zero : Corner::none;
}

Id chain(Code& code, Sequence& out, Id id, const Tangent& tangent) {
  const Node node = code[id];
  const Formula y = {code, out, id};
  const Formula a = y.of(node.in[0]);
  const Formula b = y.of(node.in[1]);
  const Shift d = {y.of(tangent.change), tangent.tame};
  const bool first = tangent.operand == 0;
  const auto product = [&] { return d.times(first ? b : a).id; };
  switch (node.op) {
    case Op::negate: return (-d).id;
    case Op::add: return d.id;
    case Op::subtract: return first ? d.id : (-d).id;
    case Op::multiply: return product();
    case Op::divide: return (first ? d / b : divisor_slope(b, y, d)).id;
    case Op::cast: return y.make({.op = Op::cast, .kind = node.kind, .in = {d.id}}).id;
    case Op::opaque: return first ? d.id : d.if_moving(d.times(y.of(node.in[2]))).id;
    default: break;
  }
  const Builtin function = builtin_of(node);
  if (function == Builtin::fma) return tangent.operand == 2 ? d.id : product();
  if (b.id == 0) return unary_rule(function, a, y, tangent).id;
  return binary_rule(function, a, b, y, tangent).id;
}

}  // namespace kiln::detail
