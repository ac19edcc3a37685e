// Weighs operations, and multiplies them by the lengths of their loops.
#include "dsl/optimise/cost.hpp"

#include <algorithm>
#include <bit>

#include "dsl/optimise/ranges.hpp"
#include "dsl/passes.hpp"

namespace kiln::detail {
namespace {

// For a loop whose length depends on data.
constexpr double guessed_passes = 16;
constexpr double most_known_passes = 1 << 24;

double division_time(const Code& code, const Node& node) {
  const Node& divisor = code[node.in[1]];
  const bool known = divisor.op == Op::constant;
  if (is_integer(node.kind)) return !known ? 24 : std::has_single_bit(divisor.imm) ? 1 : 5;
  const std::uint64_t fraction = divisor.imm << (node.kind == Kind::f32 ? 41 : 12);
  return known && fraction == 0 ? 1 : 8;
}

double time_of(const Code& code, const Node& node) {
  if (node.op == Op::atomic || node.op == Op::call) return 40;
  if (touches_memory(node.op) || node.op == Op::table) return 4;
  if (!is_pure(node.op)) return opens_region(node.op) ? 2 : 0;
  const Kind kind = is_comparison(node.op) ? code[node.in[0]].kind : node.kind;
  const double width = size_of(kind) == 8 ? 2 : 1;
  if (node.op == Op::divide || node.op == Op::remainder) return width * division_time(code, node);
  if (node.op == Op::builtin) return width * (is_slow_math(node) ? 30 : 2);
  return node.op == Op::cast && is_integer(kind) ? 0.5 : width;
}

}  // namespace

Cost& Cost::operator+=(const Cost& other) {
  size += other.size;
  time += other.time;
  has_loops = has_loops || other.has_loops;
  return *this;
}

Cost cost_of(const Code& code, const Facts& facts) {
  const Ranges ranges(code, facts);
  Cost cost;
  std::vector<double> repeats = {1};
  for (const Id id : code.order) {
    const Node& node = code[id];
    cost.size += size_of(node);
    cost.time += repeats.back() * time_of(code, node);
    if (node.op == Op::end) repeats.pop_back();
    if (node.op == Op::begin_if) repeats.push_back(repeats.back());
    if (!opens_loop(node.op)) continue;
    const Interval counter = node.op == Op::begin_for ? ranges[id] : Interval{};
    const double passes = static_cast<double>(counter.high) - static_cast<double>(counter.low) + 1;
    const bool known = passes <= most_known_passes;
    cost.has_loops = true;
    repeats.push_back(repeats.back() * (known ? passes : guessed_passes));
  }
  return cost;
}

bool is_slow_math(const Node& node) {
  using enum Builtin;
  static constexpr Builtin quick[] = {ceil,    floor,    rint, trunc,  fabs,     copysign, fmin,
                                      fmax,    fma,      sqrt, rsqrt,  isfinite, isinf,    isnan,
                                      signbit, popcount, clz,  mul_hi, rotate};
  return node.op == Op::builtin && std::ranges::count(quick, builtin_of(node)) == 0;
}

}  // namespace kiln::detail
