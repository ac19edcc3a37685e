// Interval arithmetic.
#include "dsl/optimise/interval.hpp"

#include <bit>
#include <cmath>
#include <optional>

#include "dsl/evaluate.hpp"

namespace kiln::detail {
namespace {

// Sums of numbers this small cannot overflow.
constexpr Interval tame = {-(std::int64_t{1} << 61), std::int64_t{1} << 61};

std::int64_t width_of(Kind kind) { return static_cast<std::int64_t>(8 * size_of(kind)); }

template <class F>
Interval at_corners(Interval a, Interval b, const F& f) {
  const auto [low, high] =
      std::minmax({f(a.low, b.low), f(a.low, b.high), f(a.high, b.low), f(a.high, b.high)});
  return {low, high};
}

Interval product(Interval a, Interval b) {
  const auto largest = [](Interval x) {
    return std::max(std::fabs(static_cast<double>(x.low)), std::fabs(static_cast<double>(x.high)));
  };
  if (largest(a) * largest(b) > static_cast<double>(tame.high)) return {};
  return at_corners(a, b, std::multiplies{});
}

// The operations that are the same whether their operands have wrapped or not, on whole numbers.
std::optional<Interval> ring_operation(const Node& node, Interval a, Interval b, Interval count) {
  const bool small = a.within(tame) && b.within(tame);
  switch (node.op) {
    case Op::negate: return a.within(tame) ? Interval{-a.high, -a.low} : Interval{};
    case Op::add: return small ? Interval{a.low + b.low, a.high + b.high} : Interval{};
    case Op::subtract: return small ? Interval{a.low - b.high, a.high - b.low} : Interval{};
    case Op::multiply: return product(a, b);
    case Op::shift_left:
      if (!count.within({0, std::min<std::int64_t>(width_of(node.kind) - 1, 61)}))
        return Interval{};
      return product(a, {std::int64_t{1} << count.low, std::int64_t{1} << count.high});
    default: return std::nullopt;
  }
}

// The same numbers modulo the kind's range, as near to zero as they go.
Interval reduced(Interval x, Kind kind) {
  if (size_of(kind) == 8) return x;
  const std::int64_t modulus = std::int64_t{1} << width_of(kind);
  if (!x.within(tame) || x.high - x.low >= modulus) return limits_of(kind);
  const std::int64_t shift = (x.low + modulus / 2) & -modulus;
  return {x.low - shift, x.high - shift};
}

// Whether the bounds tell how values of `kind` are ordered.
bool orders(Interval x, Kind kind) { return kind != Kind::u64 || x.low >= 0; }

Interval comparison(Op op, Interval a, Interval b) {
  const auto truth = [](bool always, bool never) { return Interval{always, !never}; };
  const bool same = a.is_point() && a == b;
  const bool apart = a.high < b.low || b.high < a.low;
  switch (op) {
    case Op::equal: return truth(same, apart);
    case Op::not_equal: return truth(apart, same);
    case Op::less: return truth(a.high < b.low, a.low >= b.high);
    case Op::less_equal: return truth(a.high <= b.low, a.low > b.high);
    case Op::greater: return comparison(Op::less, b, a);
    default: return comparison(Op::less_equal, b, a);
  }
}

Interval bitwise(Op op, Interval a, Interval b, Kind kind) {
  if (op == Op::bit_and && kind == Kind::boolean) return {a.low & b.low, a.high & b.high};
  if (op == Op::bit_or && kind == Kind::boolean) return {a.low | b.low, a.high | b.high};
  if (op == Op::bit_and && (a.low >= 0 || b.low >= 0)) {
    return {0, std::min(a.low >= 0 ? a.high : INT64_MAX, b.low >= 0 ? b.high : INT64_MAX)};
  }
  if (a.low < 0 || b.low < 0) return limits_of(kind);
  const auto bits = std::bit_width(static_cast<std::uint64_t>(a.high | b.high));
  return {0, static_cast<std::int64_t>((std::uint64_t{1} << bits) - 1)};
}

Interval division(Op op, Interval a, Interval b, Kind kind) {
  // A remainder by zero has no value, so only the other divisors matter.
  if (op == Op::remainder && b.low >= 0 && b.high > 0) {
    const std::int64_t most = b.high - 1;
    if (!orders(a, kind)) return {0, most};
    return {std::clamp<std::int64_t>(a.low, -most, 0), std::clamp<std::int64_t>(a.high, 0, most)};
  }
  if (op == Op::remainder || b.low < 0 || b.high <= 0 || !orders(a, kind)) return limits_of(kind);
  return at_corners(a, {std::max<std::int64_t>(b.low, 1), b.high}, std::divides{});
}

Interval shifted_right(Interval a, Interval count, Kind kind) {
  if (!count.within({0, width_of(kind) - 1})) count = {0, width_of(kind) - 1};
  if (orders(a, kind)) {
    return at_corners(a, count, [](std::int64_t x, std::int64_t by) { return x >> by; });
  }
  return count.low == 0 ? Interval{}
                        : Interval{0, static_cast<std::int64_t>(UINT64_MAX >> count.low)};
}

Interval converted(const Bounds& x, Kind to) {
  if (is_float(x.kind)) return limits_of(to);
  if (to == Kind::boolean) return comparison(Op::not_equal, x.actual(), {0, 0});
  return size_of(to) <= size_of(x.kind) ? x.modular : x.actual();
}

Interval modular_bounds(const Node& node, const std::array<Bounds, 3>& operands) {
  const auto& [x, y, z] = operands;
  const Interval a = x.actual();
  const Interval b = y.actual();
  if (const auto whole = ring_operation(node, x.modular, y.modular, b)) return *whole;
  if (is_comparison(node.op)) {
    const bool known = !is_float(x.kind) && orders(a, x.kind) && orders(b, x.kind);
    return known ? comparison(node.op, a, b) : Interval{0, 1};
  }
  switch (node.op) {
    case Op::complement:
      return node.kind == Kind::boolean ? Interval{1 - a.high, 1 - a.low}
                                        : Interval{~a.high, ~a.low};
    case Op::divide:
    case Op::remainder: return division(node.op, a, b, node.kind);
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return bitwise(node.op, a, b, node.kind);
    case Op::shift_right: return shifted_right(a, b, node.kind);
    case Op::select: return a.low == 1 ? b : a.high == 0 ? z.actual() : b.joined(z.actual());
    case Op::cast: return converted(x, node.kind);
    case Op::builtin:
      return builtin_of(node) == Builtin::popcount || builtin_of(node) == Builtin::clz
                 ? Interval{0, 64}
                 : limits_of(node.kind);
    case Op::begin_for:
      if (!orders(a, node.kind) || !orders(b, node.kind)) return {};
      return {a.low, b.high > a.low ? b.high - 1 : a.low};
    default: return limits_of(node.kind);
  }
}

}  // namespace

Interval limits_of(Kind kind) {
  if (kind == Kind::boolean) return {0, 1};
  if (!is_integer(kind) || size_of(kind) == 8) return {};
  const std::int64_t modulus = std::int64_t{1} << width_of(kind);
  return is_signed(kind) ? Interval{-modulus / 2, modulus / 2 - 1} : Interval{0, modulus - 1};
}

Interval point_of(Kind kind, std::uint64_t bits) {
  if (is_float(kind)) return {};
  const auto value = static_cast<std::int64_t>(convert_bits(bits, kind, Kind::i64));
  return {value, value};
}

Interval Bounds::actual() const {
  const Interval limits = limits_of(kind);
  if (modular.within(limits)) return modular;
  const std::int64_t modulus = limits.high - limits.low + 1;
  const Interval x = reduced(modular, kind);
  const Interval wrapped = x.low < limits.low ? Interval{x.low + modulus, x.high + modulus} : x;
  return wrapped.within(limits) ? wrapped : limits;
}

Bounds bounds_of(const Node& node, const std::array<Bounds, 3>& operands) {
  if (is_float(node.kind)) return {{}, node.kind};
  std::array<Bounds, 3> near_zero = operands;
  for (Bounds& x : near_zero) {
    if (is_integer(x.kind)) x.modular = reduced(x.modular, x.kind);
  }
  return {modular_bounds(node, near_zero), node.kind};
}

bool cannot_wrap(const Node& node, const std::array<Bounds, 3>& operands) {
  const Bounds& x = operands[0];
  if (!is_integer(node.kind) || !is_integer(x.kind)) return false;
  const Interval b = operands[1].actual();
  const std::optional<Interval> whole =
      node.op == Op::cast ? x.actual() : ring_operation(node, x.actual(), b, b);
  return whole && whole->within(tame) && whole->within(limits_of(node.kind));
}

}  // namespace kiln::detail
