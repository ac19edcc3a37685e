// The adjoint of a stencil, or of any other shifted load: each element of the gradient finds the
// items that read it, and sums what they hand back.
#include <algorithm>
#include <numeric>

#include <kiln/dsl/control.hpp>

#include "algorithms/gradient/pullback.hpp"
#include "dsl/literals.hpp"

namespace kiln::detail::gradient {
namespace {

Term both_hold(const Term& a, const Term& b) {
  return a.node == 0 ? b : b.node == 0 ? a : operate(Op::bit_and, Kind::boolean, {a, b});
}

// `scale` times a form without axes. It stays on the host if it can.
Term value_of(const Form& form, std::int64_t scale, const std::vector<Id>& loops,
              const std::vector<IndexValue>& counters) {
  Term value = {.bits = static_cast<std::uint64_t>(scale * form.offset), .kind = Kind::i64};
  for (const auto& [loop, factor] : form.counters) {
    const IndexValue& counter = counters[std::ranges::find(loops, loop) - loops.begin()];
    value = operate(Op::add, Kind::i64, {value, term(counter * (scale * factor))});
  }
  return value;
}

}  // namespace

// Adds a counter for each further loop of the tap.
void Pullback::each_pass(const Tap& tap, Counters& counters, FunctionRef<void()> body) const {
  if (counters.size() == tap.loops.size()) return body();
  const Interval all = plan_.forms.counter(tap.loops[counters.size()]);
  run_for(term(all.low), term(all.high + 1), Kind::i64, [&](const Term& counter) {
    counters.push_back(from_term<IndexValue>(counter));
    each_pass(tap, counters, body);
    counters.pop_back();
  });
}

// Finds the items from which the steps up to `point` lead to `at`.
void Pullback::step_back(const Tap& tap, Id point, const IndexValue& at, const Term& valid,
                         const Counters& counters, Found found) const {
  if (point == 0) return found(at, valid, counters);
  const StencilStep& step = plan_.forms.step(point);
  const Shape& extents = plan_.extents();
  const auto moved = [&](std::int64_t scale) {
    std::vector<Term> offsets(extents.size(), zero_term);
    offsets[step.axis] = value_of(step.offset, scale, tap.loops, counters);
    const bool wraps = step.rule == EdgeRule::wrap;
    return neighbour_of(term(at), extents, offsets, wraps ? step.rule : EdgeRule::constant);
  };
  const Neighbour back = moved(-1);
  if (step.rule != EdgeRule::clamp || (back.inside.node == 0 && moved(1).inside.node == 0)) {
    const Term inside = step.rule == EdgeRule::wrap ? true_term : back.inside;
    return step_back(tap, step.from, from_term<IndexValue>(back.index), both_hold(valid, inside),
                     counters, found);
  }
  // An element on the edge also stands for all those beyond it.
  std::vector<Term> coordinates(extents.size());
  coordinates_of(term(at), extents, coordinates);
  const auto own = from_term<IndexValue>(coordinates[step.axis]);
  const IndexValue extent = index_value(extents[step.axis]), zero = kiln::constant(0);
  const IndexValue from =
      own - from_term<IndexValue>(value_of(step.offset, 1, tap.loops, counters));
  const IndexValue first = kiln::select(own == zero, zero, kiln::max(from, zero));
  const IndexValue last = kiln::select(own + kiln::constant(1) == extent, extent,
                                       kiln::min(from + kiln::constant(1), extent));
  run_for(term(first), term(last), Kind::i64, [&](const Term& coordinate) {
    coordinates[step.axis] = coordinate;
    step_back(tap, step.from, from_term<IndexValue>(flat_index(coordinates, extents)), valid,
              counters, found);
  });
}

// Finds the items, and the passes of their loops, at which the tap's index is `element`.
void Pullback::solve(const Tap& tap, const IndexValue& element, Found found) const {
  const Forms& forms = plan_.forms;
  const Shape& extents = plan_.extents();
  const IndexValue zero = kiln::constant(0);
  const bool all_known = never_meet(forms.progressions(tap.form, true));
  const std::vector<Progression> parts = forms.progressions(tap.form, all_known);
  Form rest = {tap.form.offset, tap.form.axes};
  if (all_known) rest.counters = tap.form.counters;
  Counters counters;
  const auto invert = [&] {
    IndexValue left = element - forms.bounds(rest).low;
    if (!all_known)
      left -=
          from_term<IndexValue>(value_of({0, {}, 0, tap.form.counters}, 1, tap.loops, counters));
    Value<bool> valid = left >= zero;
    if (parts.size() == extents.size() && tap.form.axes == row_major(extents)) {
      valid = both(valid, left < index_value(plan_.volume()));
      return found(kiln::select(valid, left, zero), term(valid), counters);
    }
    std::vector<std::size_t> order(parts.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater<>(),
                      [&](std::size_t k) { return std::abs(parts[k].factor); });
    std::vector<Term> values(parts.size(), term(zero));
    for (const std::size_t k : order) {
      if (parts[k].extent == 1) continue;
      const std::int64_t step = std::abs(parts[k].factor);
      const IndexValue times = step == 1 ? left : left / step;
      const IndexValue most = index_value(parts[k].extent - 1);
      left -= times * step;
      valid = both(valid, times <= most);
      const IndexValue inside = kiln::select(valid, times, zero);
      values[k] = term(parts[k].factor < 0 ? most - inside : inside);
    }
    Counters solved = counters;
    for (std::size_t k = extents.size(); k < parts.size(); ++k)
      solved.push_back(from_term<IndexValue>(values[k]) +
                       forms.counter(tap.loops[solved.size()]).low);
    const Term i = flat_index(std::span(values).first(extents.size()), extents);
    found(from_term<IndexValue>(i), term(both(valid, left == zero)), solved);
  };
  all_known ? invert() : each_pass(tap, counters, invert);
}

void Pullback::run_gather(const Pass& pass) {
  GradientBuffer& target = *targets_[pass.taps[0].buffer];
  const bool is_stencil = pass.is == Pass::Is::stencil;
  Lattice lattice = lattice_of(pass.taps[0].form);
  if (!is_stencil) {
    Interval reach = plan_.forms.bounds(pass.taps[0].form);
    for (const Tap& tap : pass.taps) reach = reach.joined(plan_.forms.bounds(tap.form));
    reach.low = std::max<std::int64_t>(reach.low, 0);
    reach.high = std::min(reach.high, static_cast<std::int64_t>(target.sum.count) - 1);
    if (reach.low > reach.high) return;
    const Shape flat = {static_cast<std::size_t>(reach.high - reach.low) + 1};
    lattice = {flat, row_major(flat), reach.low};
  }
  const auto gather = [&](const IndexValue& j, std::span<Term> leaves) {
    Replay replay(call_, adjoint_.code);
    std::map<std::size_t, Total> totals;
    for (const Tap& tap : pass.taps) {
      const Total& total = totals.try_emplace(tap.leaf, tap.kind).first->second;
      const auto add = [&](const IndexValue& i, const Term& valid, const Counters& counters) {
        const Term part = gradients_at(replay, pass, {&tap, 1}, i, counters)[0];
        total.add(valid.node == 0 ? part : operate(Op::select, tap.kind, {valid, part, zero_term}));
      };
      Counters counters;
      if (is_stencil) {
        each_pass(tap, counters,
                  [&] { step_back(tap, tap.form.point, j, true_term, counters, add); });
      } else {
        solve(tap, j + lattice.offset, add);
      }
    }
    std::ranges::fill(leaves, zero_term);
    for (const auto& [leaf, total] : totals) leaves[leaf] = total.value();
  };
  target.add(lattice, gather, is_stencil, site_);
}

}  // namespace kiln::detail::gradient
