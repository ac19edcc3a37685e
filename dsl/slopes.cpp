// The derivative of each operation. At a corner, it is that of the side which the operation takes.
#include "dsl/slopes.hpp"

#include <numbers>

#include <kiln/core/scalar.hpp>

#include "dsl/evaluate.hpp"

namespace kiln::detail {
namespace {

// A node with arithmetic operators, so that the rules read as formulas.
struct Formula {
  Code& code;
  Sequence& out;
  Id id;

  [[nodiscard]] Kind kind() const { return code[id].kind; }
  [[nodiscard]] Formula of(Id other) const { return {code, out, other}; }
  [[nodiscard]] Formula make(const Node& node) const { return of(code.append(out, node)); }
  [[nodiscard]] Formula number(double value) const {
    const std::uint64_t bits = convert_bits(to_bits(value), Kind::f64, kind());
    return of(code.add({.op = Op::constant, .kind = kind(), .imm = bits}));
  }
  [[nodiscard]] Formula apply(Op op, Formula b) const {
    return make({.op = op, .kind = is_comparison(op) ? Kind::boolean : kind(), .in = {id, b.id}});
  }
  [[nodiscard]] Formula call(Builtin function, Id second = 0) const {
    return make({.op = Op::builtin,
                 .kind = result_kind(function, kind()),
                 .in = {id, second},
                 .imm = static_cast<std::uint64_t>(function)});
  }
  [[nodiscard]] Formula choose(Formula yes, Formula no) const {
    return make({.op = Op::select, .kind = yes.kind(), .in = {id, yes.id, no.id}});
  }
  Formula operator-() const { return make({.op = Op::negate, .kind = kind(), .in = {id}}); }
};

#define KILN_OPERATOR(symbol, op)                                                                \
  Formula operator symbol(Formula a, Formula b) { return a.apply(Op::op, b); }                   \
  [[maybe_unused]] Formula operator symbol(Formula a, double b) { return a symbol a.number(b); } \
  [[maybe_unused]] Formula operator symbol(double a, Formula b) { return b.number(a) symbol b; }
KILN_OPERATOR(+, add)
KILN_OPERATOR(-, subtract)
KILN_OPERATOR(*, multiply)
KILN_OPERATOR(/, divide)
#undef KILN_OPERATOR

Formula sign(Formula x) { return x.number(1).call(Builtin::copysign, x.id); }

// Reflects to the right half-plane, steps up by ten, and sums the asymptotic series there.
Formula digamma(Formula x) {
  using std::numbers::pi;
  const Formula left = x.apply(Op::less, x.number(0.5));
  const Formula z = left.choose(1 - x, x);
  const Formula far = z + 10;
  const Formula r = 1 / (far * far);
  const Formula series =
      r * (1.0 / 12 - r * (1.0 / 120 - r * (1.0 / 252 - r * (1.0 / 240 - r * (1.0 / 132)))));
  Id sum = (far.call(Builtin::log) - 0.5 / far - series).id;
  for (int k = 0; k < 10; ++k) sum = (x.of(sum) - 1 / (z + k)).id;
  return x.of(sum) - left.choose(pi / (pi * x).call(Builtin::tan), x.number(0));
}

// `y` is the function of `x`, which changes by `d`.
Formula unary_rule(Builtin function, Formula x, Formula y, Formula d) {
  using enum Builtin;
  using namespace std::numbers;
  switch (function) {
    case acos: return -d / (1 - x * x).call(sqrt);
    case acosh: return d / (x * x - 1).call(sqrt);
    case asin: return d / (1 - x * x).call(sqrt);
    case asinh: return d / (x * x + 1).call(sqrt);
    case atan: return d / (1 + x * x);
    case atanh: return d / (1 - x * x);
    case cbrt: return d / (3 * y * y);
    case cos: return -x.call(sin) * d;
    case cosh: return x.call(sinh) * d;
    case erf: return 2 * inv_sqrtpi * (-x * x).call(exp) * d;
    case erfc: return -2 * inv_sqrtpi * (-x * x).call(exp) * d;
    case exp: return y * d;
    case exp2: return ln2 * y * d;
    case expm1: return x.call(exp) * d;
    case fabs: return sign(x) * d;
    case lgamma: return digamma(x) * d;
    case log: return d / x;
    case log10: return d / (ln10 * x);
    case log1p: return d / (1 + x);
    case log2: return d / (ln2 * x);
    case rsqrt: return -0.5 * y * d / x;
    case sin: return x.call(cos) * d;
    case sinh: return x.call(cosh) * d;
    case sqrt: return d / (2 * y);
    case tan: return (1 + y * y) * d;
    case tanh: return (1 - y * y) * d;
    default: return y * digamma(x) * d;  // tgamma
  }
}

// `y` is the function of `a` and `b`, of which the first changes by `d` if `first`.
Formula binary_rule(Builtin function, Formula a, Formula b, Formula y, bool first, Formula d) {
  using enum Builtin;
  const Formula zero = d.number(0);
  switch (function) {
    case atan2: return (first ? b : -a) * d / (a * a + b * b);
    case copysign: return sign(a) * sign(b) * d;
    case fdim: return a.apply(Op::greater, b).choose(first ? d : -d, zero);
    case fmax:
    case fmin: return y.apply(Op::equal, a).choose(first ? d : zero, first ? zero : d);
    case fmod:
    case remainder: return first ? d : -((a - y) / b).call(rint) * d;
    case hypot: return (first ? a : b) * d / y;
    case ldexp: return d.call(ldexp, b.id);
    case nextafter: return d;
    default: break;
  }
  // pow, whose general formulas are 0 times infinity where it is flat.
  return first ? b.apply(Op::equal, zero).choose(zero, b * a.call(pow, (b - 1).id) * d)
               : y.apply(Op::equal, zero).choose(zero, y * a.call(log) * d);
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

Id chain(Code& code, Sequence& out, Id id, std::size_t operand, Id change) {
  const Node node = code[id];
  const Formula y = {code, out, id};
  const Formula a = y.of(node.in[0]);
  const Formula b = y.of(node.in[1]);
  const Formula d = y.of(change);
  const bool first = operand == 0;
  switch (node.op) {
    case Op::negate: return (-d).id;
    case Op::add: return change;
    case Op::subtract: return (first ? d : -d).id;
    case Op::multiply: return (d * (first ? b : a)).id;
    case Op::divide: return (first ? d / b : -y * d / b).id;
    case Op::cast: return y.make({.op = Op::cast, .kind = node.kind, .in = {change}}).id;
    default: break;
  }
  const Builtin function = builtin_of(node);
  if (function == Builtin::fma) return (operand == 2 ? d : d * (first ? b : a)).id;
  return (b.id == 0 ? unary_rule(function, a, y, d) : binary_rule(function, a, b, y, first, d)).id;
}

}  // namespace kiln::detail
