// Reads the tape as structured code.
#include <unordered_map>

#include "dsl/exits.hpp"
#include "dsl/marks.hpp"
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
      } else if (op == Op::leave) {
        return read_exit(out);
      } else if (opens_loop(op) && tape_[next_].op == Op::pass) {
        if (read_native_loop(at, out)) return;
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
    merge_branch(code_, ids_[tape_[at].in[0]], std::move(yes), std::move(no), gradients_ != 0, out);
  }

  // Returns whether the loop has exits, and so has read all that follows it at this depth.
  bool read_native_loop(Id at, Sequence& out) {
    ids_[at] = code_.add(translated(at));
    loops_.emplace_back(code_, ids_[at]);
    Sequence body;
    ++next_;
    read_until_closed(body);
    ++next_;
    LoopExits exits = std::move(loops_.back());
    loops_.pop_back();
    Sequence rest;
    const bool any = exits.any();
    if (any) read_until_closed(rest);
    std::move(exits).assemble(body, std::move(rest), out);
    return any;
  }

  void read_exit(Sequence& out) {
    LoopExits exits = std::move(loops_.back());
    loops_.pop_back();
    Sequence rest;
    read_until_closed(rest);
    exits.add(std::move(rest), loops_, out);
    loops_.push_back(std::move(exits));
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
    if (node.op == Op::variable) node.leaf = 0;
    if (node.op == Op::table && node.in[1] != 0) return read_table(node, out);
    if (node.op == Op::result) return code_[outputs_[tape_[at].in[0]][node.leaf]].in[0];
    if (node.op == Op::bound) {
      if (checked_) {
        const Id count = leaf({.op = Op::count, .kind = Kind::i64, .imm = node.imm});
        in_range_[at] = test_bound(node.in[0], count, node.leaf, out);
      }
      return node.in[0];
    }
    const auto guard = touches_memory(node.op) ? in_range_.find(tape_[at].in[0]) : in_range_.end();
    return guard == in_range_.end() ? code_.append(out, node) : guarded(node, guard->second, out);
  }

  // An index that is out of range gives the last entry.
  Id read_table(const Node& table, Sequence& out) {
    const auto add = [&](Op op, Kind kind, Id a, Id b = 0, Id c = 0) {
      return code_.append(out, {.op = op, .kind = kind, .in = {a, b, c}});
    };
    const auto number = [&](Kind kind, std::uint64_t bits) {
      return leaf({.op = Op::constant, .kind = kind, .imm = bits});
    };
    const std::uint64_t first = code_[table.in[1]].imm;
    const auto [entry, added] = tables_.try_emplace(first, code_.tables.size());
    if (added) {
      std::vector<Node>& entries = code_.tables.emplace_back();
      for (std::uint64_t k = 0; k < table.imm; ++k)
        entries.push_back({.op = Op::slot, .kind = table.kind, .imm = first + k});
    }
    const Id index = table.in[0];
    const Id count = number(Kind::i64, table.imm);
    const Id inside =
        checked_ ? test_bound(index, count, table.leaf, out) : is_below(index, count, out);
    const Id position = add(Op::select, Kind::i32, inside, add(Op::cast, Kind::i32, index),
                            number(Kind::i32, table.imm - 1));
    return code_.append(
        out, {.op = Op::table, .kind = table.kind, .in = {position}, .imm = entry->second});
  }

  Id is_below(Id index, Id count, Sequence& out) {
    const auto as_unsigned = [&](Id x) {
      return code_.append(out, {.op = Op::cast, .kind = Kind::u64, .in = {x}});
    };
    return code_.append(out, {.op = Op::less, .in = {as_unsigned(index), as_unsigned(count)}});
  }

  Id test_bound(Id index, Id count, std::uint16_t site, Sequence& out) {
    const Id inside = is_below(index, count, out);
    const Id outside = code_.append(out, {.op = Op::complement, .in = {inside}});
    code_.append(out, {.op = Op::begin_if, .in = {outside}});
    code_.append(out, {.op = Op::report, .leaf = site, .in = {index, count}});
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
  std::unordered_map<std::uint64_t, std::size_t> tables_;  // By their first slots.
  std::vector<LoopExits> loops_;                           // The native ones being read.
};

}  // namespace

Code structure(const Recording& recording, const Hook& hook, bool checked) {
  return Reader(recording, hook, checked).read();
}

Code lower(const Recording& recording, const Hook& hook, const Lowering& options) {
  Code code = structure(recording, hook, options.checked);
  for (Node& node : code.nodes) {
    if (mark_of(node) != Mark::none) unmark(node);
  }
  simplify(code, recording);
  if (options.least_rolled != 0) roll_loops(code, options.least_rolled);
  code = schedule(code, recording);
  verify(code, recording);
  return code;
}

}  // namespace kiln::detail
