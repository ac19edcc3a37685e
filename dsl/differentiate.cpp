// Forward-mode differentiation: beside each value that depends on a seed goes its derivative, and
// beside each such variable a shadow, so branches and loops need no rules of their own.
#include <unordered_map>
#include <unordered_set>

#include <kiln/core/error.hpp>

#include "dsl/passes.hpp"
#include "dsl/slopes.hpp"

namespace kiln::detail {
namespace {

// The derivative by one seed.
class Direction {
 public:
  Direction(Code& code, const Sequence& body, std::size_t seed) : code_(code) {
    // A loop can carry a dependence backwards, so repeat until nothing is added.
    for (std::size_t before = 1; before != active_.size();) {
      before = active_.size();
      for (const Id id : body) mark(id, seed);
    }
  }

  // Appends what goes with the node `id`, which was just appended.
  void follow(Id id, Sequence& out) {
    const Node node = code_[id];
    if (node.op == Op::assign && active_.contains(node.in[0])) {
      if (!slopes_.contains(node.in[0])) cannot("a kiln::Var declared outside the function");
      code_.append(out, with_slopes(node));
    } else if (writes_memory(node.op) && active_.contains(node.in[1])) {
      cannot("a store to a buffer or an array");
    } else if (node.op == Op::list && active_.contains(node.in[0])) {
      cannot("a call of OpenCL C");
    } else if (active_.contains(id)) {
      const Id slope = derive(id, out);
      slopes_[id] = slope;
    }
  }

  Id slope_of(Id id) {
    const auto found = slopes_.find(id);
    if (found != slopes_.end()) return found->second;
    return code_.add({.op = Op::constant, .kind = code_[id].kind});
  }

 private:
  [[noreturn]] static void cannot(const std::string& what) {
    throw UsageError("kiln::grad cannot follow a derivative through " + what +
                     ". Keep such values in a kiln::Var inside the function, and compute them with "
                     "Kiln's own math.");
  }

  void mark(Id id, std::size_t seed) {
    const Node& node = code_[id];
    if (node.op == Op::seed && node.leaf == seed) active_.insert(id);
    if (node.op == Op::assign && active_.contains(node.in[1])) active_.insert(node.in[0]);
    const bool carries = node.op == Op::variable || node.op == Op::read ||
                         (is_pure(node.op) && node.op <= Op::builtin);
    for (std::size_t k = 0; carries && k < node.in.size(); ++k) {
      if (active_.contains(node.in[k]) && has_slope(node, k)) active_.insert(id);
    }
  }

  // The same node, on the slopes of its floating-point operands.
  Node with_slopes(Node node) {
    for (Id& operand : node.in) {
      if (operand != 0 && is_float(code_[operand].kind)) operand = slope_of(operand);
    }
    return node;
  }

  Id derive(Id id, Sequence& out) {
    const Node node = code_[id];
    if (node.op == Op::seed) {
      const Id one = code_.add({.op = Op::constant, .kind = Kind::i32, .imm = 1});
      return code_.append(out, {.op = Op::cast, .kind = node.kind, .in = {one}});
    }
    if (node.op == Op::variable || node.op == Op::read || node.op == Op::select) {
      return code_.append(out, with_slopes(node));
    }
    Id sum = 0;
    for (std::size_t k = 0; k < node.in.size(); ++k) {
      if (!active_.contains(node.in[k]) || !has_slope(node, k)) continue;
      const Id part = chain(code_, out, id, k, slope_of(node.in[k]));
      sum = sum == 0 ? part
                     : code_.append(out, {.op = Op::add, .kind = node.kind, .in = {sum, part}});
    }
    return sum;
  }

  Code& code_;
  std::unordered_set<Id> active_;
  std::unordered_map<Id, Id> slopes_;
};

}  // namespace

Sequence differentiate(Code& code, const Sequence& body, std::size_t seeds) {
  std::vector<Direction> directions;
  directions.reserve(seeds);
  for (std::size_t seed = 0; seed < seeds; ++seed) directions.emplace_back(code, body, seed);

  Sequence out;
  for (const Id id : std::span(body).first(body.size() - 1)) {
    out.push_back(id);
    for (Direction& direction : directions) direction.follow(id, out);
    // An enclosing derivative must see through this one's seeds.
    if (code[id].op == Op::seed)
      code[id] = {.op = Op::cast, .kind = code[id].kind, .in = code[id].in};
  }
  Node output = code[body.back()];
  const Id value = output.in[0];
  for (Direction& direction : directions) {
    output.in[0] = direction.slope_of(value);
    code.append(out, output);
    ++output.leaf;
  }
  return out;
}

}  // namespace kiln::detail
