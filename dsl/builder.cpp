// Operations on scalars: recorded in a trace, computed otherwise.
#include <kiln/dsl/builder.hpp>

#include <algorithm>
#include <cstring>

#include <kiln/dsl/traits.hpp>

#include "dsl/evaluate.hpp"
#include "dsl/recording.hpp"

namespace kiln::detail {
namespace {

Kind operand_kind(const Node& node, Kind type, std::size_t position) {
  if (node.op == Op::select && position == 0) return Kind::boolean;
  const bool exponent = node.op == Op::builtin && builtin_of(node) == Builtin::ldexp;
  return exponent && position == 1 ? Kind::i32 : type;
}

[[gnu::noinline]] Term on_host(const Node& node, Kind type, std::initializer_list<Term> operands) {
  Bits bits = {};
  std::size_t k = 0;
  for (const Term& x : operands) {
    bits[k] = host_bits(x, operand_kind(node, type, k));
    ++k;
  }
  return {.bits = evaluate(node, type, bits), .kind = node.kind};
}

[[gnu::always_inline]] inline Id operand_id(Recording& r, const Node& node, Kind type,
                                            std::initializer_list<Term> operands, std::size_t k) {
  return k < operands.size() ? r.operand(operands.begin()[k], operand_kind(node, type, k)) : 0;
}

// An operation on host values alone is still recorded in a trace, or paths would differ in shape.
[[gnu::always_inline]] inline Term apply(const Node& node, Kind type,
                                         std::initializer_list<Term> operands) {
  Recording* r = active_recording;
  if (r == nullptr) return on_host({node.op, node.kind, 0, {}, node.imm}, type, operands);
  return r->value(
      {node.op,
       node.kind,
       0,
       {operand_id(*r, node, type, operands, 0), operand_id(*r, node, type, operands, 1),
        operand_id(*r, node, type, operands, 2)},
       node.imm});
}

[[gnu::noinline]] Term converted(const Term& x, Kind to) {
  Recording* r = active_recording;
  if (r != nullptr && (x.node != 0 || !x.baked)) {
    return term_of(r->operand(x, to), to);
  }
  return {.bits = host_bits(x, to), .kind = to, .baked = x.baked};
}

// Most conversions only copy a value of this activation.
bool is_present(const Term& x, Kind kind) {
  return x.node != 0 && x.activation == current_activation() && x.kind == kind && !x.variable;
}

Kind arithmetic_kind(Kind a, Kind b) {
  const Kind wider = std::max({a, b, Kind::i32});
  return wider == Kind::f16 ? Kind::f32 : wider;
}

}  // namespace

std::uint64_t host_bits(const Term& x, Kind to) {
  if (x.node == 0) return convert_bits(x.bits, x.kind, to);
  refuse(tracing()
             ? "A traced value cannot become a plain C++ value, because only the device knows "
               "it. Keep it in auto or in a kiln::Var, and convert it with kiln::cast."
             : "A traced value was used after the lambda that computed it had returned. To "
               "carry a value out of a body use a kiln::Var, and out of a lambda return it.");
}

Term convert(const Term& x, Kind to) {
  return is_present(x, to) ? term_of(x.node, to) : converted(x, to);
}

[[gnu::flatten]] Term operate(Op op, Kind type, std::initializer_list<Term> operands) {
  return apply({.op = op, .kind = is_comparison(op) ? Kind::boolean : type}, type, operands);
}

Term operate(Builtin function, Kind type, std::initializer_list<Term> operands) {
  const Node node = {.op = Op::builtin,
                     .kind = result_kind(function, type),
                     .imm = static_cast<std::uint64_t>(function)};
  if (std::ranges::all_of(operands, [](const Term& x) { return x.node == 0; }) && tracing()) {
    // The caller may have plain operands, and then expects a plain result.
    Term result = on_host(node, type, operands);
    result.baked = std::ranges::all_of(operands, &Term::baked);
    return result;
  }
  return apply(node, type, operands);
}

Term reinterpret(Op op, const Term& x, Kind to) {
  if (op == Op::saturate && !is_integer(to)) refuse("kiln::saturate_cast converts to integers.");
  Kind from = x.kind == Kind::boolean ? Kind::u8 : x.kind;
  if (op == Op::saturate && from == Kind::f16) from = Kind::f32;
  const Node node = {.op = op, .kind = to};
  if (x.node == 0) {
    return {.bits = evaluate(node, from, {host_bits(x, from)}), .kind = to, .baked = x.baked};
  }
  const Term result = apply(node, from, {x});
  if (op != Op::saturate || !is_float(from)) return result;
  // NVIDIA's conversions with eight bytes on either side turn NaN into the lowest value.
  const Term is_number = operate(Op::equal, from, {x, x});
  return operate(Op::select, to, {is_number, result, {.kind = to, .baked = true}});
}

Cell::Cell(AsVariable, const Term& value, Kind kind) {
  if (Recording* r = active_recording) {
    term_ = r->value({.op = Op::variable, .kind = kind, .in = {r->operand(value, kind)}});
    term_.variable = true;
  } else {
    term_ = {.bits = host_bits(value, kind), .kind = kind};
  }
}

void Cell::assign(const Term& value) {
  if (link_ == Link::element) return store(value);
  if (term_.variable) {
    Recording& r = recording_for("A kiln::Var from a traced lambda");
    r.check_alive(term_.activation);
    r.record(
        {.op = Op::assign, .kind = term_.kind, .in = {term_.node, r.operand(value, term_.kind)}});
    return;
  }
  if (home_ == current_activation() || !assign_carried(value)) {
    term_ = convert(value, term_.kind);
    if (link_ == Link::stale) link_ = Link::none;
  }
  if (link_ != Link::copy) return;
  link_ = Link::none;
  place_ = nullptr;
  if (active_recording != nullptr) active_recording->changes_copy = true;
}

void Cell::follow(const Term& before, const Term& after) {
  if (before.node == after.node && before.bits == after.bits) return;
  Recording* r = active_recording;
  if (r == nullptr || r->frames.size() < 2 || term_.variable || link_ == Link::element)
    return assign(after);
  const std::uint32_t caller = r->frames.end()[-2].activation;
  const Stretch* const stretch = r->carrying.find(home_);
  const bool is_callers = stretch == nullptr ? home_ == caller
                                             : stretch->frame + 1 == r->frames.size() &&
                                                   !r->carrying.is_inside_carrier(*stretch);
  if (!is_callers) return assign(after);
  // The function's other paths still start from this value.
  r->outdated.emplace_back(this, caller);
}

void convert_leaves(std::span<Term> terms, const Type& type) {
  for (std::size_t k = 0; k < terms.size(); ++k) {
    const Kind kind = type.leaves[k].kind;
    if (!is_present(terms[k], kind)) terms[k] = converted(terms[k], kind);
  }
}

void write_leaves(std::span<const Term> terms, const Type& type, void* object) {
  for (std::size_t k = 0; k < terms.size(); ++k) {
    const Leaf& leaf = type.leaves[k];
    const std::uint64_t bits = host_bits(terms[k], leaf.kind);
    std::memcpy(static_cast<char*>(object) + leaf.offset, &bits, size_of(leaf.kind));
  }
}

void read_leaves(std::span<Term> terms, const Type& type, const void* object) {
  for (std::size_t k = 0; k < terms.size(); ++k) {
    const Leaf& leaf = type.leaves[k];
    terms[k] = {.origin = static_cast<const char*>(object) + leaf.offset, .kind = leaf.kind};
    std::memcpy(&terms[k].bits, terms[k].origin, size_of(leaf.kind));
  }
}

std::size_t leaf_at(const Type& type, const void* object, const void* member) {
  const std::size_t offset = static_cast<const char*>(member) - static_cast<const char*>(object);
  std::size_t first = 0;
  for (const Field& field : type.fields) {
    if (field.offset == offset) return first;
    first += field.type->leaves.size();
  }
  refuse("This member is not among those that the struct was adapted with.");
}

void select_member(std::span<Term> terms, std::size_t width, const Term& index) {
  const Term position = convert(index, Kind::i64);
  for (std::size_t m = 1; m * width < terms.size(); ++m) {
    const Term here =
        operate(Op::equal, Kind::i64, {position, {.bits = m, .kind = Kind::i64, .baked = true}});
    for (std::size_t k = 0; k < width; ++k) {
      terms[k] = operate(Op::select, terms[k].kind, {here, terms[m * width + k], terms[k]});
    }
  }
}

Term compare_leaves(Op op, std::span<const Term> a, std::span<const Term> b) {
  const auto compare = [&](Op how, std::size_t k) {
    return operate(how, arithmetic_kind(a[k].kind, b[k].kind), {a[k], b[k]});
  };
  // The first pair that is not equal decides, and the last pair if there is none.
  Term result = compare(op, a.size() - 1);
  for (std::size_t k = a.size() - 1; k-- > 0;) {
    const Term first_differs = op == Op::equal || op == Op::not_equal
                                   ? Term{.bits = op == Op::not_equal, .baked = true}
                                   : compare(op, k);
    result = operate(Op::select, Kind::boolean, {compare(Op::equal, k), result, first_differs});
  }
  return result;
}

}  // namespace kiln::detail
