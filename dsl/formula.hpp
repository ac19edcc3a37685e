// A node with arithmetic operators, so that rules read as formulas.
#pragma once

#include <kiln/core/scalar.hpp>

#include "dsl/evaluate.hpp"
#include "dsl/ir.hpp"

namespace kiln::detail {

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
  [[nodiscard]] Formula equals(Formula b) const { return apply(Op::equal, b); }
  [[nodiscard]] Formula is_zero() const { return equals(number(0)); }
  [[nodiscard]] Formula is_nan() const { return apply(Op::not_equal, *this); }
  Formula operator+() const { return *this; }
  Formula operator-() const { return make({.op = Op::negate, .kind = kind(), .in = {id}}); }
};

#define KILN_OPERATOR(symbol, op)                                                      \
  inline Formula operator symbol(Formula a, Formula b) { return a.apply(Op::op, b); }  \
  inline Formula operator symbol(Formula a, double b) { return a symbol a.number(b); } \
  inline Formula operator symbol(double a, Formula b) { return b.number(a) symbol b; }
KILN_OPERATOR(+, add)
KILN_OPERATOR(-, subtract)
KILN_OPERATOR(*, multiply)
KILN_OPERATOR(/, divide)
KILN_OPERATOR(&, bit_and)
KILN_OPERATOR(|, bit_or)
KILN_OPERATOR(<, less)
KILN_OPERATOR(>, greater)
#undef KILN_OPERATOR

}  // namespace kiln::detail
