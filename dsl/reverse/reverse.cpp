// Writes an adjoint: each block is computed again, and then swept from its end.
//
// A loop runs backwards. If its passes need what earlier ones left, it keeps that at a few points
// in private arrays and computes the rest again, so any length is right in bounded memory.
#include "dsl/reverse/reverse.hpp"

#include <range/v3/view/reverse.hpp>

#include <algorithm>

#include "dsl/marks.hpp"
#include "dsl/reverse/primal.hpp"
#include "dsl/reverse/sums.hpp"
#include "dsl/slopes.hpp"

namespace kiln::detail {
namespace {

// A loop takes linear time up to `points` to the power of `levels` passes.
struct Checkpointing {
  std::size_t levels;
  std::size_t points;
};

Checkpointing checkpointing_for(std::size_t variables) {
  if (variables > 16) return {3, 8};
  return {2, variables > 4 ? std::size_t{32} : std::size_t{64}};
}

class Reverser {
 public:
  Reverser(const Code& code, const std::vector<Flow>& flows, std::size_t resources)
      : primal_(code, adjoint_.code),
        sums_(primal_.code(), primal_.blocks(), adjoint_.code),
        active_(find_active(code, flows)),
        first_array_(resources) {
    active_.resize(primal_.code().nodes.size());
  }

  Adjoint run() && {
    Sequence order;
    sweep(primal_.blocks(), {}, order);
    adjoint_.code.order = std::move(order);
    return std::move(adjoint_);
  }

 private:
  Formula at(Sequence& out, Id id) { return {adjoint_.code, out, id}; }
  Id add(Sequence& out, Op op, Kind kind = Kind::boolean, Id a = 0, Id b = 0) {
    return adjoint_.code.append(out, {.op = op, .kind = kind, .in = {a, b}});
  }
  Formula count_between(Formula first, Formula last) {
    return first.of(add(first.out, Op::begin_for, Kind::i64, first.id, last.id));
  }

  static bool gives_float(const Node& node) {
    return (writes_memory(node.op) || node.op == Op::output) && is_float(node.kind);
  }

  [[nodiscard]] bool matters(const Nesting& block) const {
    return std::ranges::any_of(block, [&](const Nested& item) {
      const Node& node = primal_.code()[item.id];
      return active_[item.id] || gives_float(node) ||
             (node.op == Op::assign && active_[node.in[0]]) || matters(item.body) ||
             matters(item.other);
    });
  }

  void sweep(const Nesting& block, Variables known, Sequence& out) {
    primal_.copy(block, known, out, true);
    sums_.open(out);
    for (const Nested& item : block | ranges::views::reverse) {
      if (!opens_region(primal_.code()[item.id].op)) {
        reverse_node(item.id, out);
      } else if (matters(item.body) || matters(item.other)) {
        Sequence region;
        opens_loop(primal_.code()[item.id].op) ? reverse_loop(item, region)
                                               : reverse_branch(item, region);
        out.insert(out.end(), region.begin(), region.end());
      }
    }
    sums_.close();
  }

  void sweep_from(const Variables& values, const Nested& region, const Nesting& block,
                  Sequence& out) {
    primal_.restart(region, values, out);
    sweep(block, values, out);
  }

  void reverse_branch(const Nested& branch, Sequence& out) {
    const Variables& values = primal_.entry_of(branch).values;
    add(out, Op::begin_if, Kind::boolean, primal_.copy_of(primal_.code()[branch.id].in[0]));
    sweep_from(values, branch, branch.body, out);
    add(out, Op::begin_else);
    sweep_from(values, branch, branch.other, out);
    add(out, Op::end);
  }

  // It first tries with unknown values for all that the loop assigns.
  void reverse_loop(const Nested& loop, Sequence& out) {
    const Primal::Entry& entry = primal_.entry_of(loop);
    const Formula first = primal_.first_of(loop, out);
    const Formula last = first + first.of(entry.passes);
    const Formula mirror = first + last - 1;
    const std::size_t start = out.size();
    const Formula opener = count_between(first, last);
    const Formula counter = mirror - opener;
    primal_.set_counter(loop, counter);
    adjoint_.loops[loop.id] = {opener.id, counter.id};
    Variables values = entry.values;
    Sequence unknowns;
    for (const Id variable : loop.assigned) {
      const Node unknown = marked(Mark::source, primal_.code()[variable].kind, {});
      values[variable] = unknowns.emplace_back(first.make(unknown).id);
    }
    sweep_from(values, loop, loop.body, out);
    add(out, Op::end);
    if (!needs_any(out, unknowns)) return;
    out.resize(start);
    descend(loop, checkpointing_for(unknowns.size()).levels, entry.values, first, last);
  }

  [[nodiscard]] bool needs_any(const Sequence& region, const Sequence& unknowns) const {
    const Code& code = adjoint_.code;
    std::vector<bool> own(code.nodes.size());
    Sequence effects;
    for (const Id id : region) {
      const Node& node = code[id];
      own[id] = true;
      if (node.op == Op::report) effects.push_back(adjoint_.sinks.at(node.imm).index);
      if (node.op == Op::report || (mark_of(node) == Mark::source && node.imm != 0) ||
          (node.op == Op::assign && !own[node.in[0]])) {
        effects.push_back(id);
      }
    }
    const Sequence needed = slice_of(code, region, effects, first_array_).order;
    return std::ranges::find_first_of(needed, unknowns) != needed.end();
  }

  // Runs the passes from `first` up to `last` on the loop's present variables.
  void advance(const Nested& loop, Variables known, Formula first, Formula last) {
    for (const Id variable : loop.assigned) known.erase(variable);
    primal_.set_counter(loop, count_between(first, last));
    primal_.copy(loop.body, known, first.out);
    add(first.out, Op::end);
  }

  Variables present_values(const Nested& loop, Variables values, Sequence& out) {
    for (const Id variable : loop.assigned) {
      values.erase(variable);
      primal_.value_of(variable, values, out);
    }
    return values;
  }

  // Reverses the passes from `first` up to `last`, which begin with `values`.
  void descend(const Nested& loop, std::size_t levels, const Variables& values, Formula first,
               Formula last) {
    Sequence& out = first.out;
    if (levels == 0) {
      const Formula mirror = first + last - 1;
      const Formula counter = mirror - count_between(first, last);
      primal_.restart(loop, values, out);
      advance(loop, values, first, counter);
      primal_.set_counter(loop, counter);
      adjoint_.loops[loop.id] = {0, counter.id};
      sweep_from(present_values(loop, values, out), loop, loop.body, out);
      add(out, Op::end);
      return;
    }
    const std::size_t points = checkpointing_for(loop.assigned.size()).points;
    const Formula stride = (last - first - 1) / static_cast<double>(points) + 1;
    const Formula pieces = (last - first + stride - 1) / stride;
    const std::size_t arrays = first_array_ + adjoint_.arrays.size();
    const auto each_array = [&](Op op, Formula piece, Variables& state) {
      std::size_t array = arrays;
      for (const Id variable : loop.assigned) {
        const Id stored = op == Op::store ? state[variable] : 0;
        const Kind kind = primal_.code()[variable].kind;
        state[variable] = piece.make({op, kind, 0, {piece.id, stored}, array++}).id;
      }
    };
    for (const Id variable : loop.assigned)
      adjoint_.arrays.push_back({primal_.code()[variable].kind, points});

    primal_.restart(loop, values, out);
    const Formula ahead = count_between(first.number(0), pieces);
    Variables state = present_values(loop, values, out);
    each_array(Op::store, ahead, state);
    const Formula from = first + ahead * stride;
    advance(loop, values, from, (ahead + 1 < pieces).choose(from + stride, from));
    add(out, Op::end);

    const Formula final_piece = pieces - 1;
    const Formula piece = final_piece - count_between(first.number(0), pieces);
    each_array(Op::load, piece, state);
    const Formula begin = first + piece * stride;
    descend(loop, levels - 1, state, begin, (piece < final_piece).choose(begin + stride, last));
    add(out, Op::end);
  }

  void pass_on(Id id, Formula part) {
    if (active_[id]) sums_.add(id, converted_to(gradient_kind(primal_.code()[id].kind), part).id);
  }

  void reverse_node(Id id, Sequence& out) {
    const Node& node = primal_.code()[id];
    if (gives_float(node)) {
      const bool stores = node.op != Op::output;
      const Id index = stores ? primal_.copy_of(node.in[0]) : 0;
      const Formula given =
          at(out, 0).make(marked(Mark::source, gradient_kind(node.kind), {index}, id));
      adjoint_.sources[id] = given.id;
      const bool subtracts = node.op == Op::atomic && atomic_of(node) == Atomic::sub;
      return pass_on(node.in[stores ? 1 : 0], subtracts ? -given : +given);
    }
    const Id owner = node.op == Op::assign ? node.in[0] : id;
    const Formula sum = at(out, active_[owner] ? sums_.take(owner) : 0);
    if (sum.id == 0) return;
    switch (node.op) {
      case Op::assign: return pass_on(node.in[1], sum);
      case Op::cast:
      case Op::bit_cast:
        if (!is_float(primal_.code()[node.in[0]].kind)) {
          adjoint_.obstacle =
              "an integer that kiln::bit_cast, or a call without a derivative, has made from "
              "floats";
        }
        [[fallthrough]];
      case Op::variable:
      case Op::read: return pass_on(node.in[0], sum);
      case Op::member:
        adjoint_.obstacle = "a function in OpenCL C that kiln::with_gradient has given no slopes";
        return;
      case Op::load: {
        const Id report = sum.make({.op = Op::report, .in = {sum.id}, .imm = id}).id;
        adjoint_.sinks[id] = {report, primal_.copy_of(node.in[0])};
        return;
      }
      case Op::select: {
        const Formula taken = sum.of(primal_.copy_of(node.in[0]));
        pass_on(node.in[1], taken.choose(sum, sum.number(0)));
        return pass_on(node.in[2], taken.choose(sum.number(0), sum));
      }
      default: break;
    }
    for (std::size_t k = 0; k < node.in.size(); ++k) {
      if (active_[node.in[k]] && has_slope(node, k)) pass_on(node.in[k], part_for(id, k, sum));
    }
  }

  // The rules of forward mode serve, since each is linear in the change. At a corner, the first
  // operand is taken to grow. A zero beats an infinity or a NaN, since an arm that a select did not
  // take may have no finite slope.
  Formula part_for(Id id, std::size_t operand, Formula sum) {
    const Code& function = primal_.code();
    const Node& node = function[id];
    if (node.op == Op::multiply) {
      const Id other = node.in[1 - operand];
      const Formula factor = sum.of(primal_.copy_of(other)), product = factor * sum;
      if (is_leaf(function[other].op)) return product;
      const Formula safe = (factor.is_zero() | sum.is_zero()).choose(sum.number(0), product);
      return sum.make(marked(Mark::guarded, node.kind, {safe.id, product.id}));
    }
    const bool is_plain = node.op <= Op::subtract;
    const Tangent tangent = {operand, sum.id, is_plain, {sum.number(1).id, sum.number(0).id}, true};
    const Formula part = sum.of(chain(adjoint_.code, sum.out, primal_.copy_of(id), tangent));
    return is_plain || part.id == sum.id ? +part : sum.is_zero().choose(sum, part);
  }

  Adjoint adjoint_;
  Primal primal_;
  GradientSums sums_;
  std::vector<bool> active_;
  std::size_t first_array_;
};

}  // namespace

Adjoint reverse(const Code& code, const std::vector<Flow>& flows, std::size_t resources) {
  return Reverser(code, flows, resources).run();
}

}  // namespace kiln::detail
