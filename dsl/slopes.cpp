// The derivative of each operation, in forms that neither overflow nor cancel on the way.
#include "dsl/slopes.hpp"

#include <numbers>

#include "dsl/formula.hpp"

namespace kiln::detail {
namespace {

Formula sign(Formula x) { return x.number(1).call(Builtin::copysign, x.id); }

// A zero beats an infinity or a NaN: what does not move, or moves nothing, adds no slope. Only a
// NaN is replaced, so that a further derivative still sees the product.
Formula times(Formula factor, Formula d) {
  const Formula product = factor * d;
  return (product.is_nan() & (factor.is_zero() | d.is_zero())).choose(d.number(0), product);
}

Formula over(Formula d, Formula divisor) {
  const Formula quotient = d / divisor;
  return (quotient.is_nan() & d.is_zero()).choose(d.number(0), quotient);
}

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
Formula tanh_slope(Formula x, Formula y) {
  const Formula e = (-2 * x.call(Builtin::fabs)).call(Builtin::exp);
  return (y * y < 0.25).choose(1 - y * y, 4 * e / ((1 + e) * (1 + e)));
}

// `y` is the function of `x`, which changes by `d`, and leaves a corner along `way`.
Formula unary_rule(Builtin function, Formula x, Formula y, Formula d, Formula way) {
  using enum Builtin;
  using namespace std::numbers;
  switch (function) {
    case acos: return over(-d, ((1 - x) * (1 + x)).call(sqrt));
    case acosh: return over(d, (x - 1).call(sqrt) * (x + 1).call(sqrt));
    case asin: return over(d, ((1 - x) * (1 + x)).call(sqrt));
    case asinh: return over(d, is_vast(x).choose(x.call(fabs), (x * x + 1).call(sqrt)));
    case atan: {
      const Formula r = 1 / x;
      return is_vast(x).choose(times(r, r * d), over(d, 1 + x * x));
    }
    case atanh: return over(d, (1 - x) * (1 + x));
    case cbrt: return over(d, 3 * y * y);
    case cos: return times(-x.call(sin), d);
    case cosh: return times(x.call(sinh), d);
    case erf: return times(2 * inv_sqrtpi * (-x * x).call(exp), d);
    case erfc: return times(-2 * inv_sqrtpi * (-x * x).call(exp), d);
    case exp: return times(y, d);
    case exp2: return times(ln2 * y, d);
    case expm1: return times(x.call(exp), d);
    case fabs: return sign(x.is_zero().choose(way, x)) * d;
    case lgamma: return times(digamma(x), d);
    case log: return over(d, x);
    case log10: return over(d, x) * log10e;
    case log1p: return over(d, 1 + x);
    case log2: return over(d, x) * log2e;
    case rsqrt: return times(-0.5 * y, over(d, x));
    case sin: return times(x.call(cos), d);
    case sinh: return times(x.call(cosh), d);
    case sqrt: return over(d, 2 * y);
    case tan: return times(1 + y * y, d);
    case tanh: return times(tanh_slope(x, y), d);
    default: return times(y, times(digamma(x), d));  // tgamma
  }
}

// The lower power may leave the range in which `y` and the slope both lie.
Formula power_slope(Formula a, Formula b, Formula y, Formula d) {
  const Formula lower = a.call(Builtin::pow, (b - 1).id);
  const Formula usual = times(times(b, lower), d);
  const Formula from_power = times(times(b, y), over(d, a));
  return lower.call(Builtin::isnormal)
      .choose(usual, y.call(Builtin::isnormal).choose(from_power, usual));
}

// `y` is the function of `a` and `b`, of which one changes by `tangent`.
Formula binary_rule(Builtin function, Formula a, Formula b, Formula y, const Tangent& tangent) {
  using enum Builtin;
  const bool first = tangent.operand == 0;
  const Formula d = y.of(tangent.change);
  const Formula way_a = y.of(tangent.way_out[0]);
  const Formula way_b = y.of(tangent.way_out[1]);
  const Formula zero = d.number(0);
  switch (function) {
    case atan2: {
      const Formula radius = a.call(hypot, b.id);
      return times((first ? b : -a) / radius, over(d, radius));
    }
    case copysign: return sign(a.is_zero().choose(way_a, a)) * sign(b) * d;
    case fdim: return a.equals(b).choose(way_a > way_b, a > b).choose(first ? d : -d, zero);
    case fmax:
    case fmin: {
      const Op leads = function == fmax ? Op::greater_equal : Op::less_equal;
      const Formula takes_a = a.equals(b).choose(way_a.apply(leads, way_b), y.equals(a));
      return takes_a.choose(first ? d : zero, first ? zero : d);
    }
    case fmod:
    case remainder: return first ? d : times(-((a - y) / b).call(rint), d);
    case hypot: {
      const Formula way = (first ? way_a : way_b) / (way_a * way_a + way_b * way_b).call(sqrt);
      return times(y.is_zero().choose(way, (first ? a : b) / y), d);
    }
    case ldexp: return d.call(ldexp, b.id);
    case nextafter: return d;
    default: return first ? power_slope(a, b, y, d) : times(y, times(a.call(log), d));
  }
}

// A divisor's slope may overflow where the quotient has all but vanished.
Formula divisor_slope(Formula b, Formula y, Formula d) {
  const Formula vanished = d.call(Builtin::isinf) & (y * y).is_zero();
  return vanished.choose(d.number(0), times(-y, over(d, b)));
}

}  // namespace

bool has_slope(const Node& node, std::size_t operand) {
  if (!is_float(node.kind) || node.op == Op::bit_cast) return false;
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
  const Formula d = y.of(tangent.change);
  const bool first = tangent.operand == 0;
  const auto product = [&] {
    const Formula other = first ? b : a;
    return (tangent.tame ? d * other : times(other, d)).id;
  };
  switch (node.op) {
    case Op::negate: return (-d).id;
    case Op::add: return d.id;
    case Op::subtract: return (first ? d : -d).id;
    case Op::multiply: return product();
    case Op::divide: return (first ? over(d, b) : divisor_slope(b, y, d)).id;
    case Op::cast: return y.make({.op = Op::cast, .kind = node.kind, .in = {d.id}}).id;
    default: break;
  }
  const Builtin function = builtin_of(node);
  if (function == Builtin::fma) return tangent.operand == 2 ? d.id : product();
  if (b.id == 0) return unary_rule(function, a, y, d, y.of(tangent.way_out[0])).id;
  return binary_rule(function, a, b, y, tangent).id;
}

}  // namespace kiln::detail
