// Unrolls loops over an element's neighbours.
#include <algorithm>
#include <numeric>
#include <span>

#include "dsl/optimise/interval.hpp"
#include "dsl/optimise/linear.hpp"
#include "dsl/optimise/optimise.hpp"
#include "dsl/passes.hpp"

namespace kiln::detail {
namespace {

// Zero unless both bounds are constants, and close together.
std::uint64_t passes_of(const Code& code, const Node& loop) {
  const Node& first = code[loop.in[0]];
  const Node& last = code[loop.in[1]];
  if (first.op != Op::constant || last.op != Op::constant) return 0;
  const Interval from = point_of(loop.kind, first.imm);
  const Interval to = point_of(loop.kind, last.imm);
  const Interval near = {loop.kind == Kind::u64 ? 0 : INT32_MIN, INT32_MAX};
  return from.within(near) && to.within(near) && to.low > from.low ? to.low - from.low : 0;
}

// Whether the body loads at the hook's index plus an offset that only counters and tables make.
bool visits_neighbours(const Code& code, std::span<const Id> body, const std::vector<Linear>& forms,
                       const std::vector<bool>& counted, Id index) {
  return std::ranges::any_of(body, [&](Id id) {
    if (code[id].op != Op::load) return false;
    const Linear& form = forms[code[id].in[0]];
    const auto is_offset = [&](const Linear::Multiple& m) { return counted[m.node]; };
    const auto is_place = [&](const Linear::Multiple& m) {
      return counted[m.node] || is_leaf(code[m.node].op);
    };
    return form.factor_of(index) == 1 && std::ranges::any_of(form.multiples, is_offset) &&
           std::ranges::all_of(form.multiples, is_place);
  });
}

// By node: whether it is a constant once the loops around it are unrolled.
std::vector<bool> find_counted(const Code& code) {
  std::vector<bool> counted(code.nodes.size());
  for (const Id id : code.order) {
    const Node& node = code[id];
    counted[id] =
        (is_pure(node.op) || node.op == Op::begin_for) && std::ranges::all_of(node.in, [&](Id x) {
          return x == 0 || counted[x] || code[x].op == Op::constant;
        });
  }
  return counted;
}

}  // namespace

bool unroll_over_neighbours(Code& code, std::size_t most_size) {
  const std::vector<Linear> forms = linear_forms(code);
  const std::vector<bool> counted = find_counted(code);
  const std::vector<std::size_t> closers = find_closers(code);
  const Id index = find_index(code);
  const Sequence old = std::move(code.order);
  code.order.clear();
  Sequence copies(code.nodes.size());
  std::iota(copies.begin(), copies.end(), 0);
  // What is computed from counters alone will fold.
  const auto size_in = [&](std::span<const Id> ids) {
    return std::accumulate(ids.begin(), ids.end(), std::size_t{0}, [&](std::size_t sum, Id id) {
      return sum + (counted[id] ? 0 : size_of(code[id]));
    });
  };
  std::size_t size = size_in(old);
  bool any = false;
  for (std::size_t at = 0; at < old.size(); ++at) {
    const Node loop = code[old[at]];
    const std::uint64_t passes = loop.op == Op::begin_for ? passes_of(code, loop) : 0;
    const auto body = std::span(old).subspan(at + 1, passes != 0 ? closers[at] - at - 1 : 0);
    const bool plain = std::ranges::none_of(body, [&](Id id) {
      return opens_loop(code[id].op) || code[id].op == Op::break_loop || code[id].op == Op::barrier;
    });
    if (passes == 0 || !plain || size + (passes - 1) * size_in(body) > most_size ||
        !visits_neighbours(code, body, forms, counted, index)) {
      code.order.push_back(old[at]);
      continue;
    }
    for (std::uint64_t pass = 0; pass < passes; ++pass) {
      copies[old[at]] = code.constant(loop.kind, code[loop.in[0]].imm + pass);
      for (const Id id : body) {
        Node node = code[id];
        for (Id& operand : node.in) operand = copies[operand];
        copies[id] = code.append(code.order, node);
      }
    }
    size += (passes - 1) * size_in(body);
    any = true;
    at = closers[at];
  }
  return any;
}

}  // namespace kiln::detail
