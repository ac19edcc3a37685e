// Keeps a specialised function from rounding differently from the general one.
#include <range/v3/view/reverse.hpp>

#include <algorithm>

#include "dsl/optimise/optimise.hpp"

namespace kiln::detail {
namespace {

// Repeats `step` over the code, for as long as it reports a change.
template <class F>
void until_stable(const Code& code, const F& step) {
  for (bool changed = true; changed;) {
    changed = false;
    for (const Id id : code.order) changed = step(id) || changed;
  }
}

bool raise(std::vector<bool>& flags, Id id) {
  const bool was = flags[id];
  flags[id] = true;
  return !was;
}

// By node: whether a compiler that inlines and unrolls might find its value.
std::vector<bool> find_foldable(const Code& code, const Recording& recording) {
  std::vector<bool> foldable(code.nodes.size());
  for (Id id = 1; id < foldable.size(); ++id) {
    const Node& node = code[id];
    foldable[id] = is_leaf(node.op) && node.op != Op::slot &&
                   (node.op != Op::parameter || node.leaf == uniform_parameter);
  }
  until_stable(code, [&](Id id) {
    const Node& node = code[id];
    const auto [a, b, c] = node.in;
    bool now = true;
    if (node.op == Op::assign) return foldable[b] && raise(foldable, a);
    if (node.op == Op::load) {
      now = is_private_access(node, recording) || recording.resources[resource_of(node)].changes;
    } else if (node.op == Op::variable || node.op == Op::read || node.op == Op::cast) {
      now = foldable[a];
    } else if (node.op == Op::select) {
      now = foldable[b] || foldable[c];
    } else if (is_float(node.kind) && node.op != Op::table && node.op != Op::member) {
      // No float operation is exact enough to drop an unknown operand, as a product by zero would.
      now = std::ranges::all_of(node.in, [&](Id x) { return x == 0 || foldable[x]; });
    }
    return now && raise(foldable, id);
  });
  return foldable;
}

}  // namespace

bool is_inexact_math(const Node& node, const Code& code) {
  using enum Builtin;
  static constexpr Builtin exact[] = {ceil, floor,    rint,  round, trunc,    fabs,    copysign,
                                      fma,  isfinite, isinf, isnan, isnormal, signbit, sqrt};
  return node.op == Op::builtin && is_float(code[node.in[0]].kind) &&
         std::ranges::count(exact, builtin_of(node)) == 0;
}

void mark_unknown_operands(Code& code, const Recording& recording) {
  std::vector<bool> unknown(code.nodes.size());
  for (Id id = 1; id < unknown.size(); ++id) {
    unknown[id] = is_leaf(code[id].op) && code[id].op != Op::constant;
  }
  Sequence open;
  until_stable(code, [&](Id id) {
    const Node& node = code[id];
    const auto is_unknown = [&](Id x) { return unknown[x]; };
    const bool fed = std::ranges::any_of(node.in, is_unknown) || node.op == Op::table ||
                     node.op == Op::member || is_private_access(node, recording);
    if (opens_region(node.op)) open.push_back(id);
    if (node.op == Op::end) open.pop_back();
    const bool steered = std::ranges::any_of(open, is_unknown);
    if (node.op == Op::assign) return (fed || steered) && raise(unknown, node.in[0]);
    if (node.op == Op::break_loop && steered) {
      return raise(unknown, *std::find_if(open.rbegin(), open.rend(),
                                          [&](Id x) { return opens_loop(code[x].op); }));
    }
    return fed && raise(unknown, id);
  });
  for (const Id id : code.order) {
    Node& node = code[id];
    if (!is_inexact_math(node, code)) continue;
    for (std::size_t k = 0; k < node.in.size(); ++k) {
      if (unknown[node.in[k]]) node.leaf |= MathFlags::unknown_operand << k;
    }
  }
}

void hide_constants(Code& code, const Recording& recording) {
  const std::vector<bool> foldable = find_foldable(code, recording);
  Sequence order;
  for (const Id id : code.order) {
    const Node node = code[id];
    for (std::size_t k = 0; k < node.in.size(); ++k) {
      const Node operand = code[node.in[k]];
      const bool rounds = node.op == Op::builtin && foldable[node.in[k]] &&
                          (node.leaf & MathFlags::unknown_operand << k) != 0;
      // Its result may go unused, but a compiler would take the whole path to be dead.
      const bool by_zero =
          k == 1 && can_fault(node) && operand.op == Op::constant && operand.imm == 0;
      if (!rounds && !by_zero) continue;
      const Id hidden =
          code.append(order, {.op = Op::opaque, .kind = operand.kind, .in = {node.in[k]}});
      code[id].in[k] = hidden;
    }
    order.push_back(id);
  }
  code.order = std::move(order);
}

void mark_slots_behind_floats(const Code& code, Liberty liberty, std::vector<bool>& slots) {
  std::vector<bool> needed(code.nodes.size());
  for (Id id = 1; id < needed.size(); ++id) {
    const Node& node = code[id];
    const bool divides =
        node.op == Op::divide || (node.op == Op::builtin && builtin_of(node) == Builtin::sqrt);
    needed[id] = (is_float(node.kind) && (divides || liberty >= Liberty::flush)) ||
                 (node.op == Op::begin_if && liberty >= Liberty::fuse) ||
                 (node.op == Op::begin_for && liberty >= Liberty::reorder);
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const Id id : ranges::views::reverse(code.order)) {
      const Node& node = code[id];
      if (!needed[node.op == Op::assign ? node.in[0] : id]) continue;
      for (std::size_t k = touches_memory(node.op) ? 1 : 0; k < node.in.size(); ++k) {
        changed = raise(needed, node.in[k]) || changed;
      }
    }
  }
  for (Id id = 1; id < needed.size(); ++id) {
    if (!needed[id]) continue;
    if (code[id].op == Op::slot) slots[code[id].imm] = true;
    if (code[id].op != Op::table) continue;
    for (const Node& entry : code.tables[code[id].imm]) {
      if (entry.op == Op::slot) slots[entry.imm] = true;
    }
  }
}

}  // namespace kiln::detail
