// Copies blocks of a function, and passes on the values of variables wherever they are known.
#include "dsl/reverse/primal.hpp"

namespace kiln::detail {

Primal::Primal(const Code& function, Code& adjoint)
    : code_(function), blocks_(nest(code_)), adjoint_(adjoint), copies_(code_.nodes.size()) {
  adjoint.tables = function.tables;
}

Id Primal::copy_of(Id id) {
  if (copies_[id] == 0 && is_leaf(code_[id].op)) copies_[id] = adjoint_.add(code_[id]);
  return copies_[id];
}

Id Primal::append_copy(Id id, Sequence& out) {
  Node node = code_[id];
  for (Id& operand : node.in) operand = copy_of(operand);
  if (node.op == Op::variable && node.in[0] == 0) node.in[0] = adjoint_.constant(node.kind, 0);
  return copies_[id] = adjoint_.append(out, node);
}

Id Primal::value_of(Id variable, Variables& known, Sequence& out) {
  Id& value = known[variable];
  if (value != 0) return value;
  return value = adjoint_.append(
             out, {.op = Op::read, .kind = code_[variable].kind, .in = {copies_[variable]}});
}

void Primal::copy(const Nesting& block, Variables& known, Sequence& out, bool to_reverse) {
  for (const Nested& item : block) {
    const Node& node = code_[item.id];
    if (opens_region(node.op)) {
      copy_region(item, known, out, to_reverse);
    } else if (node.op == Op::read) {
      copies_[item.id] = value_of(node.in[0], known, out);
    } else if (!writes_memory(node.op) && node.op != Op::output) {
      const Id copied = append_copy(item.id, out);
      if (node.op == Op::variable) known[item.id] = adjoint_[copied].in[0];
      if (node.op == Op::assign) known[node.in[0]] = adjoint_[copied].in[1];
    }
  }
}

void Primal::copy_region(const Nested& region, Variables& known, Sequence& out, bool to_reverse) {
  const Node& node = code_[region.id];
  const Formula zero = {adjoint_, out, adjoint_.constant(Kind::i64, 0)};
  const auto add = [&](Op op, Kind kind = Kind::boolean, Id a = 0, Id b = 0) {
    return zero.make({.op = op, .kind = kind, .in = {a, b}});
  };
  const auto forget = [&] {
    for (const Id variable : region.assigned) known.erase(variable);
  };
  Entry entry;
  for (const Id variable : region.used) {
    if (to_reverse) entry.values[variable] = value_of(variable, known, out);
  }
  const Id count = to_reverse && region.done != 0 ? add(Op::variable, Kind::i64, zero.id).id : 0;
  if (opens_loop(node.op)) forget();

  append_copy(region.id, out);
  if (count != 0) add(Op::assign, Kind::i64, count, (add(Op::read, Kind::i64, count) + 1).id);
  Variables inner = known;
  copy(region.body, inner, out);
  if (region.done != 0) {
    add(Op::begin_if, Kind::boolean, value_of(region.done, inner, out));
    add(Op::break_loop);
    add(Op::end);
  }
  if (!region.other.empty()) {
    add(Op::begin_else);
    inner = known;
    copy(region.other, inner, out);
  }
  add(Op::end);
  forget();

  if (!to_reverse) return;
  if (count != 0) {
    entry.passes = add(Op::read, Kind::i64, count).id;
  } else if (node.op == Op::begin_for) {
    const Formula first = zero.of(copy_of(node.in[0])), last = zero.of(copy_of(node.in[1]));
    const Formula span = converted_to(Kind::i64, last) - converted_to(Kind::i64, first);
    entry.passes = (first < last).choose(span, zero).id;
  } else {
    entry.passes = zero.id;  // A loop with no way out can lie only where it never runs.
  }
  entries_[region.id] = std::move(entry);
}

void Primal::restart(const Nested& region, const Variables& values, Sequence& out) {
  for (const Id variable : region.assigned) {
    copies_[variable] = adjoint_.append(
        out, {.op = Op::variable, .kind = code_[variable].kind, .in = {values.at(variable)}});
  }
}

Formula Primal::first_of(const Nested& loop, Sequence& out) {
  const Id first = code_[loop.id].in[0];
  return converted_to(
      Kind::i64, {adjoint_, out, first != 0 ? copy_of(first) : adjoint_.constant(Kind::i64, 0)});
}

void Primal::set_counter(const Nested& loop, Formula counter) {
  const Node& opener = code_[loop.id];
  if (opener.op == Op::begin_for) copies_[loop.id] = converted_to(opener.kind, counter).id;
}

}  // namespace kiln::detail
