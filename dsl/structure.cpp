// Reads the tape as structured code.
#include <unordered_map>

#include "dsl/passes.hpp"

namespace kiln::detail {
namespace {

class Reader {
 public:
  Reader(const Recording& recording, const Hook& hook, bool checked)
      : tape_(recording.tape),
        resources_(recording.resources),
        next_(hook.scope + 1),
        checked_(checked),
        ids_(tape_.size()) {}

  Code read() && {
    read_until_closed(code_.order);
    return std::move(code_);
  }

 private:
  // Reads up to and including the next `begin_else` or `end` of this depth.
  void read_until_closed(Sequence& out) {
    while (true) {
      const Id at = next_++;
      const Op op = tape_[at].op;
      if (op == Op::begin_else || op == Op::end) return;
      if (op == Op::branch) {
        read_branch(at, out);
      } else if (op == Op::scope) {
        read_scope(at, out);
      } else if (opens_region(op)) {
        ids_[at] = code_.append(out, translated(at));
        read_until_closed(out);
        if (tape_[next_ - 1].op == Op::begin_else) {
          code_.append(out, {.op = Op::begin_else});
          read_until_closed(out);
        }
        code_.append(out, {.op = Op::end});
      } else {
        ids_[at] = read_node(at, out);
      }
    }
  }

  [[nodiscard]] Node translated(Id at) const {
    Node node = tape_[at];
    for (Id& operand : node.in) operand = ids_[operand];
    return node;
  }

  Id leaf(const Node& node) {
    const auto [entry, added] = leaves_.try_emplace(node);
    if (added) entry->second = code_.add(node);
    return entry->second;
  }

  void read_branch(Id at, Sequence& out) {
    Sequence yes;
    Sequence no;
    read_until_closed(yes);
    read_until_closed(no);
    merge_branch(code_, ids_[tape_[at].in[0]], yes, no, gradients_ != 0, out);
  }

  // Every path ends in the same outputs, so merging leaves one set of them, last.
  void read_scope(Id at, Sequence& out) {
    Sequence body;
    const std::size_t seeds = tape_[at].leaf;
    gradients_ += seeds;
    read_until_closed(body);
    gradients_ -= seeds;
    if (seeds != 0) body = differentiate(code_, body, seeds);
    auto first_output = body.end();
    while (first_output != body.begin() && code_[first_output[-1]].op == Op::output) --first_output;
    out.insert(out.end(), body.begin(), first_output);
    outputs_[at].assign(first_output, body.end());
  }

  Id read_node(Id at, Sequence& out) {
    Node node = translated(at);
    if (is_leaf(node.op)) return leaf(node);
    if (node.op == Op::load && node.in[1] != 0) {
      if (!resources_[resource_of(node)].changes) return node.in[1];
      node.in[1] = 0;
    }
    if (node.op == Op::declare) return 0;
    if (node.op == Op::result) return code_[outputs_[tape_[at].in[0]][node.leaf]].in[0];
    if (node.op == Op::bound) {
      if (checked_) in_range_[at] = test_bound(node, out);
      return node.in[0];
    }
    const auto guard = touches_memory(node.op) ? in_range_.find(tape_[at].in[0]) : in_range_.end();
    return guard == in_range_.end() ? code_.append(out, node) : guarded(node, guard->second, out);
  }

  Id test_bound(const Node& bound, Sequence& out) {
    const auto add = [&](Op op, Kind kind, Id a, Id b = 0) {
      return code_.append(out, {.op = op, .kind = kind, .in = {a, b}});
    };
    const Id count = leaf({.op = Op::count, .kind = Kind::i64, .imm = bound.imm});
    const Id index = add(Op::cast, Kind::u64, bound.in[0]);
    const Id inside = add(Op::less, Kind::boolean, index, add(Op::cast, Kind::u64, count));
    add(Op::begin_if, Kind::boolean, add(Op::complement, Kind::boolean, inside));
    code_.append(out, {.op = Op::report, .leaf = bound.leaf, .in = {bound.in[0], count}});
    code_.append(out, {.op = Op::end});
    return inside;
  }

  // Out of range, an access touches nothing and gives zero.
  Id guarded(const Node& access, Id inside, Sequence& out) {
    const Kind kind = access.kind;
    const Id zero = leaf({.op = Op::constant, .kind = kind});
    const Id result = code_.append(out, {.op = Op::variable, .kind = kind, .in = {zero}});
    code_.append(out, {.op = Op::begin_if, .in = {inside}});
    const Id value = code_.append(out, access);
    if (access.op != Op::store) {
      code_.append(out, {.op = Op::assign, .kind = kind, .in = {result, value}});
    }
    code_.append(out, {.op = Op::end});
    return code_.append(out, {.op = Op::read, .kind = kind, .in = {result}});
  }

  const std::vector<Node>& tape_;
  const std::vector<Resource>& resources_;
  Id next_;
  bool checked_;
  std::size_t gradients_ = 0;  // The seeds of the scopes being read.
  Code code_;
  std::vector<Id> ids_;  // By position on the tape.
  std::unordered_map<Node, Id, NodeHash> leaves_;
  std::unordered_map<Id, Sequence> outputs_;
  std::unordered_map<Id, Id> in_range_;
};

}  // namespace

Code structure(const Recording& recording, const Hook& hook, bool checked) {
  return Reader(recording, hook, checked).read();
}

Code lower(const Recording& recording, const Hook& hook, const Lowering& options) {
  Code code = structure(recording, hook, options.checked);
  simplify(code, recording);
  if (options.least_rolled != 0) roll_loops(code, options.least_rolled);
  code = schedule(code, recording);
  verify(code, recording);
  return code;
}

}  // namespace kiln::detail
