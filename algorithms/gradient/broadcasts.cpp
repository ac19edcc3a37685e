// The adjoint of a broadcast: a sum along the axes on which a load's index stays the same.
#include <algorithm>
#include <numeric>

#include <kiln/algorithms/axis.hpp>

#include "algorithms/gradient/pullback.hpp"
#include "engine/chunks.hpp"

namespace kiln::detail::gradient {
namespace {

// The terms that one item adds in a row, and the fewest items that are worth a kernel.
constexpr std::size_t terms_in_run = 128;
constexpr std::size_t least_runs = 1 << 12;
// A shorter last axis fills no vector.
constexpr std::size_t least_width = 16;

constexpr auto same_leaves = [](Leaves from, std::span<Term> to) { copy_terms(from, to); };
constexpr auto sum_leaves = [](Leaves both, std::span<Term> sum) { add_leaves(both, sum); };

// A shape, some of whose axes are to be summed.
struct Summed {
  // Of those to be summed. The rank if none is left.
  [[nodiscard]] std::size_t longest() const {
    std::size_t axis = extents.size();
    for (std::size_t d = 0, length = 1; d < extents.size(); ++d) {
      if (!kept[d] && extents[d] > length) length = extents[axis = d];
    }
    return axis;
  }

  Shape extents;
  std::vector<bool> kept;
};

// Sums `in` along each axis that is not kept, the longest first.
Span sum_along(const Executor& executor, AnyRange in, Summed shape, CallSite site) {
  const Type& type = in.type();
  const std::array operands = {&type, &type};
  const AnyFunction combine = AnyFunction::on_leaves(&type, operands, sum_leaves);
  if (std::ranges::count(shape.kept, true) == 0) return total_of(in, combine, true, site);
  Span totals;
  for (std::size_t axis = 0; (axis = shape.longest()) != shape.extents.size();) {
    const Lines lines(shape.extents, Axis(axis));
    Span next = allocate_span(executor, type, lines.count());
    run_axis_reduce(executor, lines, {in, AnyRange(next), combine, FoldOrder::any, nullptr, site});
    totals = std::move(next);
    in = AnyRange(totals);
    shape.extents[axis] = 1;
  }
  return totals;
}

// A reduction takes all axes after its own as one, and would divide to get their coordinates.
bool suits_runs(const Summed& shape) {
  const std::size_t axis = shape.longest();
  const auto later = std::span(shape.extents).subspan(axis + 1);
  return std::ranges::count_if(later, [](std::size_t extent) { return extent > 1; }) > 1 &&
         shape.extents[axis] > terms_in_run &&
         volume_of(shape.extents) >= least_runs * terms_in_run;
}

// Has each item sum a run along the longest axis, so that it loads only once what stays the same
// there. `order` gives the axes of the result, whose shape replaces `shape`. A run takes its terms
// from `in` only if those of `quick` give a NaN.
Span sum_in_runs(const Executor& executor, const AnyRange& in, const AnyRange& quick, Summed& shape,
                 const std::vector<std::size_t>& order, CallSite site) {
  const Summed given = std::exchange(shape, {});
  const std::size_t axis = given.longest();
  for (const std::size_t d : order) {
    shape.extents.push_back(d == axis ? divide_up(given.extents[d], terms_in_run)
                                      : given.extents[d]);
    shape.kept.push_back(given.kept[d]);
  }
  const auto run = [&](const IndexValue& i, std::span<Term> sums) {
    std::vector<Term> own(order.size()), at(order.size());
    coordinates_of(term(i), shape.extents, own);
    for (std::size_t d = 0; d < order.size(); ++d) at[order[d]] = own[d];
    std::vector<Total> totals;
    for (const Leaf& leaf : in.type().leaves) totals.emplace_back(leaf.kind);
    const IndexValue length = kiln::constant(static_cast<std::int64_t>(terms_in_run));
    const IndexValue first = from_term<IndexValue>(at[axis]) * length;
    const IndexValue last = kiln::min(first + length, index_value(given.extents[axis]));
    const auto add_all = [&](const AnyRange& terms) {
      run_for(term(first), term(last), Kind::i64, [&](const Term& coordinate) {
        at[axis] = coordinate;
        const LeafList parts =
            leaves_at(terms, from_term<IndexValue>(flat_index(at, given.extents)));
        for (std::size_t k = 0; k < totals.size(); ++k) totals[k].add(parts[k]);
      });
    };
    add_all(quick);
    Term failed = zero_term;
    for (const Total& total : totals) {
      const Term sum = total.value();
      failed = operate(Op::bit_or, Kind::boolean,
                       {failed, operate(Op::not_equal, sum.kind, {sum, sum})});
    }
    run_when(failed, [&] {
      for (const Total& total : totals) total.set(zero_term);
      add_all(in);
    });
    std::ranges::transform(totals, sums.begin(), &Total::value);
  };
  Span sums = allocate_span(executor, in.type(), volume_of(shape.extents));
  run_shaped(shape.extents, AnyRange::source(in.type(), sums.count, run), AnyRange(sums), site);
  return sums;
}

// The totals have the kept axes as `order` lists them, which it may change.
Span sum_kept(const Executor& executor, const AnyRange& in, const AnyRange& quick, Summed shape,
              std::vector<std::size_t>& order, CallSite site) {
  if (!suits_runs(shape)) return sum_along(executor, in, std::move(shape), site);
  if (shape.extents.back() < least_width) {
    const auto later = order.begin() + static_cast<std::ptrdiff_t>(shape.longest()) + 1;
    const auto shorter = [&](std::size_t a, std::size_t b) {
      return shape.extents[a] < shape.extents[b];
    };
    std::iter_swap(std::max_element(later, order.end(), shorter), order.end() - 1);
  }
  const Span sums = sum_in_runs(executor, in, quick, shape, order, site);
  return sum_along(executor, AnyRange(sums), std::move(shape), site);
}

// Where the totals of a tap belong.
Lattice lattice_for(const Tap& tap, const Forms& forms, const std::vector<std::size_t>& order) {
  std::vector<Progression> axes = forms.progressions(tap.form, true);
  std::rotate(axes.begin(), axes.begin() + std::ssize(tap.form.axes), axes.end());
  Lattice lattice = {{}, {}, tap.form.offset};
  for (const auto& [loop, factor] : tap.form.counters)
    lattice.offset += factor * forms.counter(loop).low;
  for (const std::size_t d : order) {
    if (axes[d].factor == 0) continue;
    lattice.extents.push_back(axes[d].extent);
    lattice.factors.push_back(axes[d].factor);
  }
  return lattice.extents.empty() ? Lattice{{1}, {0}, lattice.offset} : lattice;
}

}  // namespace

Span total_of(const AnyRange& in, const AnyFunction& combine, bool commutative, CallSite site) {
  const std::array total = {&in.type()};
  return run_reduce(in, combine, AnyFunction::on_leaves(&in.type(), total, same_leaves),
                    commutative, site);
}

// The shape of the sum has an axis for each loop, and then those of the call.
void Pullback::run_reduction(const Pass& pass) {
  const Tap& first = pass.taps[0];
  Summed shape;
  for (const Id loop : first.loops) shape.extents.push_back(plan_.forms.passes(loop));
  shape.kept.assign(first.loops.size(), true);
  shape.extents.insert(shape.extents.end(), plan_.extents().begin(), plan_.extents().end());
  for (const std::int64_t factor : first.form.axes) shape.kept.push_back(factor != 0);
  std::vector<Kind> kinds;
  for (const Tap& tap : pass.taps) kinds.push_back(tap.kind);

  const auto load = [&](const IndexValue& at, std::span<Term> parts, bool quick) {
    IndexValue i = at;
    Counters counters;
    if (!first.loops.empty()) {
      std::vector<Term> coordinates(shape.extents.size());
      coordinates_of(term(at), shape.extents, coordinates);
      for (const Id loop : first.loops) {
        counters.push_back(from_term<IndexValue>(coordinates[counters.size()]) +
                           plan_.forms.counter(loop).low);
      }
      i = from_term<IndexValue>(
          flat_index(std::span(coordinates).subspan(counters.size()), plan_.extents()));
    }
    Replay replay(call_, adjoint_.code, quick);
    copy_terms(gradients_at(replay, pass, pass.taps, i, counters), parts);
  };
  const auto safely = [&](const IndexValue& at, std::span<Term> parts) { load(at, parts, false); };
  const auto quickly = [&](const IndexValue& at, std::span<Term> parts) { load(at, parts, true); };
  const Type& type = type_of_scalars(kinds);
  const std::size_t terms = volume_of(shape.extents);
  std::vector<std::size_t> order(shape.extents.size());
  std::iota(order.begin(), order.end(), 0);
  const Span totals =
      sum_kept(targets_[first.buffer]->executor(), AnyRange::source(type, terms, safely),
               AnyRange::source(type, terms, quickly), shape, order, site_);

  for (const Tap& tap : pass.taps) {
    const auto is_beside = [&](const Tap& other) {
      return other.buffer == tap.buffer && other.form == tap.form;
    };
    if (&*std::ranges::find_if(pass.taps, is_beside) != &tap) continue;
    const auto element = [&](const IndexValue& i, std::span<Term> leaves) {
      std::ranges::fill(leaves, zero_term);
      for (std::size_t k = 0; k < pass.taps.size(); ++k) {
        if (is_beside(pass.taps[k]))
          leaves[pass.taps[k].leaf] = load_scalar(place_in(totals, term(i), k));
      }
    };
    targets_[tap.buffer]->add(lattice_for(tap, plan_.forms, order), element, false, site_);
  }
}

}  // namespace kiln::detail::gradient
