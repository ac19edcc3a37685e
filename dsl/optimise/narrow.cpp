// Moves 8-byte integer arithmetic into four bytes, where the ranges prove that it fits.
#include <algorithm>

#include "dsl/optimise/optimise.hpp"
#include "dsl/optimise/ranges.hpp"

namespace kiln::detail {
namespace {

bool is_wide(Kind kind) { return is_integer(kind) && size_of(kind) == 8; }

class Narrower {
 public:
  Narrower(Code& code, const Facts& facts)
      : code_(code),
        ranges_(code, facts),
        narrow_(code.nodes.size()),
        is_index_(code.nodes.size()),
        too_wide_(code.nodes.size()) {
    for (const Id id : code.order) {
      const Node& node = code[id];
      if (touches_memory(node.op)) is_index_[node.in[0]] = true;
      if (node.op == Op::assign && !fits(node.in[1])) too_wide_[node.in[0]] = true;
    }
  }

  void run() {
    const Sequence old = std::move(code_.order);
    code_.order.clear();
    for (const Id id : old) {
      visit(id);
      code_.order.push_back(id);
    }
  }

 private:
  [[nodiscard]] bool fits(Id id) const {
    return id == 0 || ranges_[id].within(limits_of(Kind::i32));
  }
  [[nodiscard]] bool is_natural(Id id) const { return ranges_[id].low >= 0; }
  [[nodiscard]] bool all_fit(const Node& node) const {
    return std::ranges::all_of(node.in, [&](Id x) { return fits(x); });
  }

  static Node exact_cast(Id x, Kind to) {
    return {.op = Op::cast, .kind = to, .leaf = never_wraps, .in = {x}};
  }
  Id append(const Node& node) { return code_.append(code_.order, node); }

  // The value of a node that fits, as an int.
  Id as_int(Id id) {
    if (id == 0 || narrow_[id] != 0) return narrow_[id];
    return is_integer(code_[id].kind) ? append(exact_cast(id, Kind::i32)) : id;
  }

  Node on_ints(Node node) {
    for (Id& operand : node.in) operand = as_int(operand);
    if (is_wide(node.kind)) node.kind = Kind::i32;
    return node;
  }

  void replace(Id id, Id narrow) {
    narrow_[id] = narrow;
    code_[id] = exact_cast(narrow, code_[id].kind);
  }

  // Whether `node` gives the same on ints, if they hold its operands and its result.
  [[nodiscard]] bool works_on_ints(const Node& node) const {
    const bool ordered = code_[node.in[0]].kind != Kind::u64 ||
                         (is_natural(node.in[0]) && (node.in[1] == 0 || is_natural(node.in[1])));
    if (node.op == Op::shift_left || node.op == Op::shift_right) {
      return is_natural(node.in[0]) && ranges_[node.in[1]].within({0, 31});
    }
    if (node.op == Op::divide || node.op == Op::remainder) return ordered && is_natural(node.in[1]);
    if (is_comparison(node.op) || node.op == Op::begin_for || node.op == Op::cast) return ordered;
    return (node.op >= Op::negate && node.op <= Op::bit_xor) || node.op == Op::select;
  }

  void visit(Id id) {
    const Node node = code_[id];
    const auto [a, b, c] = node.in;
    if (node.op == Op::variable || node.op == Op::assign || node.op == Op::read) {
      return visit_variable(id);
    }
    const bool divides = can_fault(node) && node.op != Op::load;
    if (divides && all_fit(node) && is_natural(a) && is_natural(b)) {
      const Id x = append(exact_cast(as_int(a), Kind::u32));
      const Id y = append(exact_cast(as_int(b), Kind::u32));
      const Id result = append({.op = node.op, .kind = Kind::u32, .in = {x, y}});
      return replace(id, append(exact_cast(result, Kind::i32)));
    }
    if (node.op == Op::cast && is_wide(node.kind)) {
      if (is_integer(code_[a].kind) && fits(a)) replace(id, as_int(a));
      return;
    }
    if (node.op == Op::cast && is_integer(node.kind) && !fits(a)) return visit_truncation(id);
    const bool from_wide = is_wide(code_[node.op == Op::select ? b : a].kind);
    if (!from_wide || !all_fit(node) || !works_on_ints(node)) return;
    if (!is_wide(node.kind)) {
      const Node narrow = on_ints(node);
      code_[id] = narrow;
    } else if (fits(id)) {
      visit_arithmetic(id);
    }
  }

  void visit_arithmetic(Id id) {
    const Node node = code_[id];
    Node narrow = on_ints(node);
    const bool is_ring = node.op == Op::negate || node.op == Op::shift_left ||
                         (node.op >= Op::add && node.op <= Op::multiply);
    narrow.leaf = is_ring ? never_wraps : 0;
    // An address adds a constant for free, and the hook's index has eight bytes as it is.
    const bool sums = node.op == Op::add || node.op == Op::subtract;
    const bool on_index =
        std::ranges::any_of(node.in, [&](Id x) { return code_[x].op == Op::index; });
    if (sums && (on_index || (is_index_[id] && code_[node.in[1]].op == Op::constant))) {
      if (!on_index) narrow_[id] = append(narrow);
      return;
    }
    replace(id, append(narrow));
  }

  // Truncates before a constant is added, not after. NVIDIA's driver 580 can otherwise lose the
  // wrap of `(long)(int)((long)x + -3)`.
  void visit_truncation(Id id) {
    Node sum = code_[code_[id].in[0]];
    while (sum.op == Op::cast && is_wide(sum.kind)) sum = code_[sum.in[0]];
    const auto is_constant = [&](Id x) { return code_[x].op == Op::constant; };
    if (!is_wide(sum.kind) || (sum.op != Op::add && sum.op != Op::subtract) ||
        (!is_constant(sum.in[0]) && !is_constant(sum.in[1]))) {
      return;
    }
    const Id x = append({.op = Op::cast, .kind = Kind::u32, .in = {sum.in[0]}});
    const Id y = append({.op = Op::cast, .kind = Kind::u32, .in = {sum.in[1]}});
    const Id wrapped = append({.op = sum.op, .kind = Kind::u32, .in = {x, y}});
    code_[id] = {.op = Op::cast, .kind = code_[id].kind, .in = {wrapped}};
  }

  // The wide variable stays in place, with nothing left that uses it.
  void visit_variable(Id id) {
    const Node node = code_[id];
    if (node.op == Op::variable) {
      if (is_wide(node.kind) && !too_wide_[id] && fits(node.in[0]))
        narrow_[id] = append(on_ints(node));
    } else if (narrow_[node.in[0]] != 0) {
      const Node narrow = on_ints(node);
      if (node.op == Op::read) return replace(id, append(narrow));
      code_[id] = narrow;
    }
  }

  Code& code_;
  const Ranges ranges_;
  Sequence narrow_;  // By node: one with the same value as an int.
  std::vector<bool> is_index_;
  std::vector<bool> too_wide_;  // By variable.
};

}  // namespace

void narrow_integers(Code& code, const Facts& facts) { Narrower(code, facts).run(); }

}  // namespace kiln::detail
