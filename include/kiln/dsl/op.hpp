// The operations of the IR. <dsl/ir.hpp> gives their operands.
#pragma once

#include <cstdint>

// The functions that C++ and OpenCL C share by name, as tables for a macro X.
// clang-format off
#define KILN_DETAIL_UNARY_MATH(X) \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos) X(cosh) X(erf) X(erfc) \
  X(exp) X(exp2) X(expm1) X(fabs) X(floor) X(lgamma) X(log) X(log10) X(log1p) X(log2) X(logb) \
  X(rint) X(round) X(sin) X(sinh) X(sqrt) X(tan) X(tanh) X(tgamma) X(trunc)
#define KILN_DETAIL_BINARY_MATH(X) \
  X(atan2) X(copysign) X(fdim) X(fmax) X(fmin) X(fmod) X(hypot) X(nextafter) X(pow) X(remainder)
#define KILN_DETAIL_MATH_TESTS(X) X(isfinite) X(isinf) X(isnan) X(isnormal) X(signbit)
#define KILN_DETAIL_BUILTINS(X) \
  KILN_DETAIL_UNARY_MATH(X) KILN_DETAIL_BINARY_MATH(X) KILN_DETAIL_MATH_TESTS(X) \
  X(rsqrt) X(fma) X(ldexp) X(ilogb) X(popcount) X(clz) X(mul_hi) X(rotate)
// clang-format on

namespace kiln::detail {

enum class Op : std::uint8_t {
  none,
  // Leaves: values that exist before a function starts.
  constant,
  slot,
  parameter,
  index,
  count,
  item,
  // Pure operations.
  negate,
  complement,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  select,
  cast,
  saturate,
  bit_cast,
  builtin,
  opaque,
  table,
  list,
  member,
  // Reads of state.
  read,
  load,
  // Statements.
  variable,
  assign,
  store,
  atomic,
  call,
  barrier,
  report,
  break_loop,
  output,
  // Regions.
  begin_if,
  begin_for,
  begin_loop,
  begin_else,
  end,
  // On the tape only: lowering removes them.
  branch,
  scope,
  pass,
  leave,
  result,
  seed,
  bound,
  declare,
};

constexpr bool is_comparison(Op op) { return op >= Op::equal && op <= Op::greater_equal; }

enum class Builtin : std::uint8_t {
#define KILN_DETAIL_X(name) name,
  KILN_DETAIL_BUILTINS(KILN_DETAIL_X)
#undef KILN_DETAIL_X
};

enum class Atomic : std::uint8_t {
  add,
  sub,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor,
  exchange,
  compare
};

enum class ItemQuery : std::uint8_t {
  global_id,
  local_id,
  group_id,
  global_size,
  local_size,
  group_count
};

}  // namespace kiln::detail
