// Computes pure operations on the host.
#include "dsl/evaluate.hpp"
#include "dsl/wide.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include <kiln/core/error.hpp>
#include <kiln/core/scalar.hpp>

namespace kiln::detail {
namespace {

// Calls `f` with a zero of the type that `kind` names.
template <class F>
std::uint64_t with_type(Kind kind, const F& f) {
  switch (kind) {
    case Kind::boolean: return f(bool{});
    case Kind::i8: return f(std::int8_t{});
    case Kind::u8: return f(std::uint8_t{});
    case Kind::i16: return f(std::int16_t{});
    case Kind::u16: return f(std::uint16_t{});
    case Kind::i32: return f(std::int32_t{});
    case Kind::u32: return f(std::uint32_t{});
    case Kind::i64: return f(std::int64_t{});
    case Kind::u64: return f(std::uint64_t{});
    case Kind::f16: return f(half{});
    case Kind::f32: return f(float{});
    default: return f(double{});
  }
}

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

[[noreturn]] void unexpected() { throw Error("Kiln's fault: an operation of the wrong type."); }

template <Integer To, class From>
To saturate(From x) {
  using Limits = std::numeric_limits<To>;
  if constexpr (Integer<From>) {
    if (std::in_range<To>(x)) return static_cast<To>(x);
  } else {
    if (std::isnan(x)) return 0;
    if (x > static_cast<From>(Limits::min()) && x < static_cast<From>(Limits::max())) {
      return static_cast<To>(x);
    }
  }
  return x > 0 ? Limits::max() : Limits::min();
}

template <Integer T>
std::uint64_t compute(const Node& node, T a, T b, const Bits&) {
  using U = std::make_unsigned_t<T>;
  const std::uint64_t x = static_cast<U>(a);
  const std::uint64_t y = static_cast<U>(b);
  const auto shift = static_cast<int>(y % (8 * sizeof(T)));
  const auto wrap = [](auto wide) { return to_bits(static_cast<T>(wide)); };
  if (can_fault(node) && b == 0) throw UsageError("An integer was divided by zero.");
  const bool negates = std::is_signed_v<T> && b == static_cast<T>(-1);
  switch (node.op) {
    case Op::negate: return wrap(0 - x);
    case Op::complement: return wrap(~x);
    case Op::add: return wrap(x + y);
    case Op::subtract: return wrap(x - y);
    case Op::multiply: return wrap(x * y);
    case Op::divide: return negates ? wrap(0 - x) : wrap(a / b);
    case Op::remainder: return negates ? 0 : wrap(a % b);
    case Op::bit_and: return x & y;
    case Op::bit_or: return x | y;
    case Op::bit_xor: return x ^ y;
    case Op::shift_left: return wrap(x << shift);
    case Op::shift_right: return wrap(a >> shift);
    default: break;
  }
  switch (builtin_of(node)) {
    case Builtin::popcount: return std::popcount(x);
    case Builtin::clz: return std::countl_zero(static_cast<U>(x));
    case Builtin::mul_hi: return to_bits(high_product(a, b));
    case Builtin::rotate: return std::rotl(static_cast<U>(x), shift);
    default: unexpected();
  }
}

template <std::floating_point T>
std::uint64_t compute(const Node& node, T a, T b, const Bits& bits) {
  switch (node.op) {
    case Op::negate: return to_bits(-a);
    case Op::add: return to_bits(a + b);
    case Op::subtract: return to_bits(a - b);
    case Op::multiply: return to_bits(a * b);
    case Op::divide: return to_bits(a / b);
    default: break;
  }
    // clang-format off
#define KILN_UNARY(name) case Builtin::name: return to_bits(std::name(a));
#define KILN_BINARY(name) case Builtin::name: return to_bits(std::name(a, b));
  // clang-format on
  switch (builtin_of(node)) {
    KILN_DETAIL_UNARY_MATH(KILN_UNARY)
    KILN_DETAIL_MATH_TESTS(KILN_UNARY)
    KILN_DETAIL_BINARY_MATH(KILN_BINARY)
    KILN_UNARY(ilogb)
    case Builtin::rsqrt: return to_bits(1 / std::sqrt(a));
    case Builtin::fma: return to_bits(std::fma(a, b, from_bits<T>(bits[2])));
    case Builtin::ldexp: return to_bits(std::ldexp(a, from_bits<int>(bits[1])));
    default: unexpected();
  }
#undef KILN_UNARY
#undef KILN_BINARY
}

template <class T>
bool compare(Op op, T a, T b) {
  switch (op) {
    case Op::equal: return a == b;
    case Op::not_equal: return a != b;
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::greater: return a > b;
    default: return a >= b;
  }
}

}  // namespace

std::uint64_t convert_between(std::uint64_t bits, Kind from, Kind to) {
  return with_type(from, [&]<class From>(From) {
    return with_type(to,
                     [&]<class To>(To) { return to_bits(static_cast<To>(from_bits<From>(bits))); });
  });
}

std::uint64_t evaluate(const Node& node, Kind type, const Bits& operands) {
  const auto [x, y, z] = operands;
  if (node.op == Op::select) return x != 0 ? y : z;
  if (node.op == Op::cast) return convert_bits(x, type, node.kind);
  if (node.op == Op::bit_cast) return x;
  if (type == Kind::boolean) {
    return node.op == Op::complement ? x ^ 1 : node.op == Op::bit_and ? x & y : x | y;
  }
  return with_type(type, [&]<class T>(T) -> std::uint64_t {
    if constexpr (Integer<T> || std::floating_point<T>) {
      const T a = from_bits<T>(operands[0]);
      const T b = from_bits<T>(operands[1]);
      if (is_comparison(node.op)) return compare(node.op, a, b);
      if (node.op != Op::saturate) return compute(node, a, b, operands);
      return with_type(node.kind, [&]<class To>(To) -> std::uint64_t {
        if constexpr (Integer<To>) return to_bits(saturate<To>(a));
        unexpected();
      });
    }
    unexpected();
  });
}

}  // namespace kiln::detail
