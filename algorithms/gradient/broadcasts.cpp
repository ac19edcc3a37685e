// The adjoint of a broadcast: a sum along the axes on which a load's index stays the same.
#include <algorithm>

#include <kiln/algorithms/axis.hpp>

#include "algorithms/gradient/pullback.hpp"

namespace kiln::detail::gradient {
namespace {

constexpr auto same_leaves = [](Leaves from, std::span<Term> to) { copy_terms(from, to); };

// Sums `in` along each axis that is not `kept`, the longest first.
Span sum_along(const Executor& executor, AnyRange in, Shape extents, const std::vector<bool>& kept,
               CallSite site) {
  const Type& type = in.type();
  const std::array operands = {&type, &type};
  const auto add = [](Leaves both, std::span<Term> sum) { add_leaves(both, sum); };
  const AnyFunction combine = AnyFunction::on_leaves(&type, operands, add);
  if (std::ranges::count(kept, true) == 0) return total_of(in, combine, true, site);
  for (Span totals;;) {
    std::size_t axis = 0, length = 1;
    for (std::size_t d = 0; d < extents.size(); ++d) {
      if (!kept[d] && extents[d] > length) length = extents[axis = d];
    }
    if (length == 1) return totals;
    const Lines lines(extents, Axis(axis));
    Span next = allocate_span(executor, type, lines.count());
    run_axis_reduce(executor, lines, {in, AnyRange(next), combine, FoldOrder::any, nullptr, site});
    totals = std::move(next);
    in = AnyRange(totals);
    extents[axis] = 1;
  }
}

}  // namespace

Span total_of(const AnyRange& in, const AnyFunction& combine, bool commutative, CallSite site) {
  const std::array total = {&in.type()};
  return run_reduce(in, combine, AnyFunction::on_leaves(&in.type(), total, same_leaves), commutative, site);
}

// The shape of the sum has an axis for each loop, and then those of the call.
void Pullback::run_reduction(const Pass& pass) {
  const Tap& first = pass.taps[0];
  Shape extents;
  for (const Id loop : first.loops) extents.push_back(plan_.forms.passes(loop));
  std::vector<bool> kept(extents.size(), true);
  extents.insert(extents.end(), plan_.extents().begin(), plan_.extents().end());
  for (const std::int64_t factor : first.form.axes) kept.push_back(factor != 0);
  std::vector<Kind> kinds;
  for (const Tap& tap : pass.taps) kinds.push_back(tap.kind);

  const auto load = [&](const IndexValue& at, std::span<Term> parts) {
    IndexValue i = at;
    Counters counters;
    if (!first.loops.empty()) {
      std::vector<Term> coordinates(extents.size());
      coordinates_of(term(at), extents, coordinates);
      for (const Id loop : first.loops) {
        counters.push_back(from_term<IndexValue>(coordinates[counters.size()]) +
                           plan_.forms.counter(loop).low);
      }
      i = from_term<IndexValue>(
          flat_index(std::span(coordinates).subspan(counters.size()), plan_.extents()));
    }
    Replay replay(call_, adjoint_.code);
    copy_terms(gradients_at(replay, pass, pass.taps, i, counters), parts);
  };
  const Span totals =
      sum_along(targets_[first.buffer]->executor(),
                AnyRange::source(record_of(kinds), volume_of(extents), load), extents, kept, site_);

  std::vector<bool> done(pass.taps.size());
  for (std::size_t t = 0; t < pass.taps.size(); ++t) {
    if (done[t]) continue;
    const Tap& tap = pass.taps[t];
    Lattice lattice = {{}, {}, tap.form.offset};
    const auto add_axis = [&](std::size_t extent, std::int64_t factor) {
      lattice.extents.push_back(extent);
      lattice.factors.push_back(factor);
    };
    for (const auto& [loop, factor] : tap.form.counters) {
      add_axis(plan_.forms.passes(loop), factor);
      lattice.offset += factor * plan_.forms.counter(loop).low;
    }
    for (const auto& [extent, factor] : plan_.forms.progressions(tap.form, false)) {
      if (factor != 0) add_axis(extent, factor);
    }
    if (lattice.extents.empty()) add_axis(1, 0);
    const auto element = [&](const IndexValue& i, std::span<Term> leaves) {
      std::ranges::fill(leaves, zero_term);
      for (std::size_t k = t; k < pass.taps.size(); ++k) {
        if (pass.taps[k].buffer != tap.buffer || pass.taps[k].form != tap.form) continue;
        leaves[pass.taps[k].leaf] = load_scalar(place_in(totals, term(i), k));
        done[k] = true;
      }
    };
    targets_[tap.buffer]->add(lattice, element, false, site_);
  }
}

}  // namespace kiln::detail::gradient
