// Forward-mode differentiation: beside each value that depends on a seed goes its derivative, and
// beside each such variable a shadow, so branches and loops need no rules of their own.
//
// At a corner, all operations take the side that the first seed leads to as it grows. Where that
// seed decides nothing, the next one does.
#include <range/v3/view/enumerate.hpp>
#include <range/v3/view/reverse.hpp>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include <kiln/core/error.hpp>

#include "dsl/formula.hpp"
#include "dsl/marks.hpp"
#include "dsl/passes.hpp"
#include "dsl/slopes.hpp"

namespace kiln::detail {
namespace {

// What the derivatives by all seeds share at one node.
struct Sides {
  std::array<Id, 2> way_out = {};
  Id turns = 0;  // For a select: whether its arms meet here, and the other one holds ahead.
};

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
  void follow(Id id, const Sides& sides, Sequence& out) {
    const Node node = code_[id];
    if (node.op == Op::assign && active_.contains(node.in[0])) {
      if (!slopes_.contains(node.in[0])) cannot("a kiln::Var declared outside the function");
      code_.append(out, with_slopes(node));
    } else if (writes_memory(node.op) && active_.contains(node.in[1])) {
      cannot("a store to a buffer or an array");
    } else if (node.op == Op::list && active_.contains(node.in[0])) {
      cannot("a call of OpenCL C");
    } else if (active_.contains(id)) {
      const Id slope = derive(id, sides, out);
      slopes_[id] = slope;
    }
  }

  [[nodiscard]] bool moves(Id id) const { return active_.contains(id); }

  Id slope_of(Id id) {
    const auto found = slopes_.find(id);
    if (found != slopes_.end()) return found->second;
    return code_.add({.op = Op::constant, .kind = code_[id].kind});
  }

 private:
  [[noreturn]] static void cannot(const std::string& what) {
    throw UsageError("kiln::grad cannot follow a derivative through " + what +
                     ". Keep such values in a kiln::Var inside the function, and compute them with "
                     "Kiln's own math, or give the function its slopes with kiln::with_gradient.");
  }

  void mark(Id id, std::size_t seed) {
    const Node& node = code_[id];
    if (node.op == Op::seed && node.leaf == seed) active_.insert(id);
    if (node.op == Op::assign && active_.contains(node.in[1])) active_.insert(node.in[0]);
    const bool carries = node.op == Op::variable || node.op == Op::read ||
                         (is_pure(node.op) && node.op <= Op::builtin) ||
                         mark_of(node) == Mark::sloped;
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

  // Sums, products and waves of the seeds have finite slopes wherever they are finite.
  [[nodiscard]] bool is_tame(const Node& node) const {
    const auto is = [&](auto... f) {
      return node.op == Op::builtin && ((builtin_of(node) == f) || ...);
    };
    using enum Builtin;
    const bool mild = (node.op >= Op::negate && node.op <= Op::multiply) || node.op == Op::select ||
                      is(fma, fabs, fmin, fmax, sin, cos);
    return node.op == Op::seed || (mild && std::ranges::all_of(node.in, [&](Id x) {
                                     return !moves(x) || tame_.contains(x);
                                   }));
  }

  // An arm with no finite slope has none to offer.
  Id derive_select(const Node& node, Id turns, Sequence& out) {
    const Node slopes = with_slopes(node);
    const Formula taken = {code_, out, code_.append(out, slopes)};
    if (turns == 0) return taken.id;
    const Formula other =
        taken.of(node.in[0]).choose(taken.of(slopes.in[2]), taken.of(slopes.in[1]));
    return (taken.of(turns) & other.call(Builtin::isfinite)).choose(other, taken).id;
  }

  Id derive(Id id, const Sides& sides, Sequence& out) {
    const Node node = code_[id];
    if (is_tame(node)) tame_.insert(id);
    if (node.op == Op::seed) {
      const Id one = code_.add({.op = Op::constant, .kind = Kind::i32, .imm = 1});
      return code_.append(out, {.op = Op::cast, .kind = node.kind, .in = {one}});
    }
    if (node.op == Op::select) return derive_select(node, sides.turns, out);
    if (node.op == Op::variable || node.op == Op::read) return code_.append(out, with_slopes(node));
    Id sum = 0;
    for (const auto& [k, x] : ranges::views::enumerate(node.in)) {
      if (!moves(x) || !has_slope(node, k)) continue;
      const Id part = chain(code_, out, id, {k, slope_of(x), tame_.contains(x), sides.way_out});
      sum = sum == 0 ? part
                     : code_.append(out, {.op = Op::add, .kind = node.kind, .in = {sum, part}});
    }
    return sum;
  }

  Code& code_;
  std::unordered_set<Id> active_;
  std::unordered_set<Id> tame_;
  std::unordered_map<Id, Id> slopes_;
};

// Finds which way each corner is left.
class Corners {
 public:
  Corners(Code& code, std::vector<Direction>& directions, Sequence& out)
      : code_(code), directions_(directions), out_(out) {}

  // Appends what goes with the node `id`, which was just appended.
  Sides follow(Id id) {
    const Node node = code_[id];
    if (node.kind == Kind::boolean) look_ahead(id);
    if (!moves(id)) return {};
    if (const Corner corner = corner_of(node); corner != Corner::none) {
      return {.way_out = way_out(node, corner)};
    }
    if (node.op != Op::select || node.kind == Kind::f16 || !ahead_.contains(node.in[0])) return {};
    const Formula now = of(node.in[0]);
    const Formula later = of(ahead(now.id));
    const Formula changes = now.choose(negation(later), later);
    return {.turns = (changes & of(node.in[1]).equals(of(node.in[2]))).id};
  }

 private:
  [[nodiscard]] Formula of(Id id) const { return {code_, out_, id}; }
  static Formula negation(Formula x) { return x.make({.op = Op::complement, .in = {x.id}}); }

  [[nodiscard]] bool moves(Id id) const {
    return std::ranges::any_of(directions_, [&](const Direction& d) { return d.moves(id); });
  }

  [[nodiscard]] Id ahead(Id condition) const {
    return ahead_.contains(condition) ? ahead_.at(condition) : condition;
  }

  // The slopes of the first two operands, by the first seed that leads out of the corner.
  std::array<Id, 2> way_out(const Node& node, Corner corner) {
    const Id second = corner == Corner::first_is_zero ? node.in[0] : node.in[1];
    std::array<Id, 2> way = {};
    for (auto& direction : ranges::views::reverse(directions_)) {
      if (!direction.moves(node.in[0]) && !direction.moves(second)) continue;
      const Formula a = of(direction.slope_of(node.in[0]));
      const Formula b = of(direction.slope_of(second));
      if (way[0] == 0) {
        way = {a.id, b.id};
        continue;
      }
      const Formula stays =
          corner == Corner::both_are_equal ? a.equals(b) : a.is_zero() & b.is_zero();
      way = {stays.choose(of(way[0]), a).id, stays.choose(of(way[1]), b).id};
    }
    return way;
  }

  // Notes what the condition `id` is just past this point, if that may differ.
  void look_ahead(Id id) {
    Node node = code_[id];
    if (orders_floats(code_, node) && (moves(node.in[0]) || moves(node.in[1]))) {
      const auto [a, b] = way_out(node, Corner::both_are_equal);
      const Formula meet = of(node.in[0]).equals(of(node.in[1]));
      ahead_[id] = meet.choose(of(a).apply(node.op, of(b)), of(id)).id;
      return;
    }
    const bool logic = node.op == Op::complement || node.op == Op::bit_and ||
                       node.op == Op::bit_or || node.op == Op::select;
    if (!logic || std::ranges::none_of(node.in, [&](Id x) { return ahead_.contains(x); })) return;
    for (Id& operand : node.in) operand = ahead(operand);
    ahead_[id] = code_.append(out_, node);
  }

  Code& code_;
  std::vector<Direction>& directions_;
  Sequence& out_;
  std::unordered_map<Id, Id> ahead_;
};

}  // namespace

Sequence differentiate(Code& code, const Sequence& body, std::size_t seeds) {
  std::vector<Direction> directions;
  directions.reserve(seeds);
  for (std::size_t seed = 0; seed < seeds; ++seed) directions.emplace_back(code, body, seed);

  Sequence out;
  Corners corners(code, directions, out);
  for (const Id id : std::span(body).first(body.size() - 1)) {
    out.push_back(id);
    const Sides sides = corners.follow(id);
    for (Direction& direction : directions) direction.follow(id, sides, out);
    // An enclosing derivative must see through this one's seeds, and through given slopes.
    if (code[id].op == Op::seed || mark_of(code[id]) == Mark::detached_once) unmark(code[id]);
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
