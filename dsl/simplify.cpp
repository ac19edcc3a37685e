// Local clean-ups that make the printed source short and plain. None changes a result.
#include <algorithm>
#include <numeric>
#include <optional>
#include <unordered_map>

#include "dsl/evaluate.hpp"
#include "dsl/passes.hpp"

namespace kiln::detail {
namespace {

class Simplifier {
 public:
  Simplifier(Code& code, const Recording& recording)
      : code_(code), recording_(recording), same_(code.nodes.size()), assigned_(code.nodes.size()) {
    std::iota(same_.begin(), same_.end(), 0);
    for (const Id id : code.order) {
      if (code[id].op == Op::assign) assigned_[code[id].in[0]] = true;
    }
    for (Id id = 1; id < same_.size(); ++id) {
      if (is_leaf(code[id].op)) same_[id] = known_.try_emplace(code[id], id).first->second;
    }
  }

  void run() {
    const Sequence order = std::move(code_.order);
    code_.order.clear();
    for (auto at = order.begin(); at != order.end(); ++at) {
      visit(*at);
      if (code_[*at].op == Op::break_loop) at = last_of_block(at);
    }
  }

 private:
  struct Block {
    Id opener;
    std::vector<Node> shared;  // Forgotten when the block ends.
    bool has_else = false;
  };

  [[nodiscard]] Sequence::const_iterator last_of_block(Sequence::const_iterator at) const {
    for (int depth = 0;; ++at) {
      const Op next = code_[at[1]].op;
      if (depth == 0 && (next == Op::end || next == Op::begin_else)) return at;
      depth += depth_change(next);
    }
  }

  void visit(Id id) {
    for (Id& operand : code_[id].in) operand = same_[operand];
    const Node node = code_[id];
    if (node.op == Op::begin_else || node.op == Op::end) {
      close_block(node.op);
    } else if (node.op == Op::begin_if && continues_last_if(node.in[0])) {
      code_[code_.order.back()].op = Op::begin_else;
      blocks_.push_back({id, {}, true});
      return;
    } else if (opens_region(node.op)) {
      blocks_.push_back({id, {}});
    } else if (!is_statement(node.op)) {
      if (const Id other = replacement(id)) {
        same_[id] = other;
        return;
      }
      // An `otherwise` must stay next to its `when`, so the negation goes in front of both.
      if (node.op == Op::complement && continues_last_if(id)) {
        code_.order.insert(std::find(code_.order.rbegin(), code_.order.rend(), last_if_).base() - 1,
                           id);
        return;
      }
    }
    code_.order.push_back(id);
  }

  void close_block(Op closer) {
    Block& block = blocks_.back();
    for (const Node& node : block.shared) known_.erase(node);
    block.shared.clear();
    if (closer == Op::begin_else) {
      block.has_else = true;
      return;
    }
    last_if_ = code_[block.opener].op == Op::begin_if && !block.has_else ? block.opener : 0;
    blocks_.pop_back();
  }

  [[nodiscard]] bool negates(Id a, Id b) const {
    return code_[a].op == Op::complement && code_[a].in[0] == b;
  }

  // Whether an `if` on `condition` is the else arm of the one just closed.
  [[nodiscard]] bool continues_last_if(Id condition) const {
    if (last_if_ == 0 || code_[code_.order.back()].op != Op::end) return false;
    const Id other = code_[last_if_].in[0];
    return negates(condition, other) || negates(other, condition);
  }

  // An earlier node with the value of `id`, or zero.
  Id replacement(Id id) {
    const Node node = code_[id];
    if (node.op == Op::read) return assigned_[node.in[0]] ? 0 : code_[node.in[0]].in[0];
    if (node.op == Op::load && recording_.resources[resource_of(node)].changes) return 0;
    // A list shared by two calls would hide that its values are used twice.
    if (node.op == Op::list) return 0;
    if (const Id simpler = identity(id)) return simpler;
    if (const auto bits = folded(code_[id])) {
      return leaf({.op = Op::constant, .kind = node.kind, .imm = *bits});
    }
    const auto [entry, added] = known_.try_emplace(code_[id], id);
    if (!added) return entry->second;
    if (!blocks_.empty()) blocks_.back().shared.push_back(code_[id]);
    return 0;
  }

  [[nodiscard]] bool is_constant(Id id, std::uint64_t bits) const {
    return code_[id].op == Op::constant && code_[id].imm == bits;
  }

  // May also rewrite the node in place.
  Id identity(Id id) {
    Node& node = code_[id];
    const auto [a, b, c] = node.in;
    if (node.op == Op::cast || node.op == Op::bit_cast || node.op == Op::saturate) {
      if (code_[a].kind == node.kind) return a;
      const Id source = code_[a].in[0];
      const bool undoes = node.op == Op::cast && code_[a].op == Op::cast &&
                          code_[source].kind == node.kind && !is_float(node.kind) &&
                          is_integer(code_[a].kind) && size_of(code_[a].kind) >= size_of(node.kind);
      return undoes ? source : 0;
    }
    if (node.op == Op::table && code_[a].op == Op::constant) {
      return leaf(code_.tables[node.imm][code_[a].imm]);
    }
    if (node.op == Op::complement && code_[a].op == Op::complement) return code_[a].in[0];
    if (node.op == Op::select) return select_identity(node);
    if (is_float(node.kind)) {
      const std::uint64_t one = convert_bits(1, Kind::i32, node.kind);
      if (node.op != Op::multiply) return 0;
      return is_constant(a, one) ? b : is_constant(b, one) ? a : 0;
    }
    const bool sum = node.op == Op::add || node.op == Op::bit_or || node.op == Op::bit_xor;
    const bool product =
        node.op == Op::multiply || (node.op == Op::bit_and && !is_integer(node.kind));
    if (node.op == Op::bit_and && is_constant(b, 0)) return b;
    if ((sum && is_constant(a, 0)) || (product && is_constant(a, 1))) return b;
    if ((sum || node.op == Op::subtract) && is_constant(b, 0)) return a;
    return (product || node.op == Op::divide) && is_constant(b, 1) ? a : 0;
  }

  Id select_identity(Node& node) {
    const auto [condition, yes, no] = node.in;
    if (yes == no || is_constant(condition, 1)) return yes;
    if (is_constant(condition, 0)) return no;
    if (node.kind != Kind::boolean) return 0;
    if (is_constant(yes, 1) && is_constant(no, 0)) return condition;
    if (is_constant(yes, 0) && is_constant(no, 1)) {
      node = {.op = Op::complement, .in = {condition}};
    } else if (is_constant(no, 0)) {
      node = {.op = Op::bit_and, .in = {condition, yes}};
    } else if (is_constant(yes, 1)) {
      node = {.op = Op::bit_or, .in = {condition, no}};
    }
    return 0;
  }

  [[nodiscard]] std::optional<std::uint64_t> folded(const Node& node) const {
    if (!is_pure(node.op) || node.op > Op::bit_cast) return std::nullopt;
    if (can_fault(node) && is_constant(node.in[1], 0)) return std::nullopt;
    Bits bits = {};
    for (std::size_t k = 0; k < bits.size(); ++k) {
      if (node.in[k] != 0 && code_[node.in[k]].op != Op::constant) return std::nullopt;
      bits[k] = code_[node.in[k]].imm;
    }
    return evaluate(node, operand_type(code_, node), bits);
  }

  Id leaf(const Node& node) {
    const auto [entry, added] = known_.try_emplace(node);
    if (added) entry->second = code_.add(entry->first);
    return entry->second;
  }

  Code& code_;
  const Recording& recording_;
  std::vector<Id> same_;
  std::vector<bool> assigned_;
  std::unordered_map<Node, Id, NodeHash> known_;
  std::vector<Block> blocks_;
  Id last_if_ = 0;
};

}  // namespace

void simplify(Code& code, const Recording& recording) { Simplifier(code, recording).run(); }

}  // namespace kiln::detail
