// Folds by segment, by index and by key on a tape. They differ only in how an element finds its
// total, so each lists those places. Going back, an element gathers the gradient from its place.
#include <algorithm>

#include <kiln/algorithms/by_key.hpp>
#include <kiln/algorithms/group_by.hpp>
#include <kiln/algorithms/join.hpp>
#include <kiln/algorithms/segmented_reduce.hpp>

#include "algorithms/gradient/joins.hpp"
#include "algorithms/gradient/linear.hpp"
#include "algorithms/gradient/recorder.hpp"
#include "algorithms/gradient/stored.hpp"
#include "algorithms/gradient/watched.hpp"

namespace kiln::detail::gradient {
namespace {

using Indices = Buffer<std::int64_t>;

constexpr std::int64_t no_place = -1;
// In place of the element that has a total's extreme:
constexpr std::int64_t won_by_start = -1, won_by_none = INT64_MAX;

IndexValue index_at(const Span& indices, const IndexValue& i) {
  return from_term<IndexValue>(leaves_at(AnyRange(indices), i)[0]);
}

Value<bool> lies_below(const IndexValue& i, std::size_t count) {
  return kiln::cast<std::uint64_t>(i) < std::uint64_t{count};
}

// Empty unless the fold is followed, and its operator has a derivative. One of integers counts too:
// the tape then knows that they encode no float, so that a sum may be divided by a count.
std::vector<ScalarFold> joins_to_follow(const AnyFunction& combine) {
  return is_followed() ? joins_of(combine) : std::vector<ScalarFold>();
}

// A fold of `values` that has run.
struct FoldedByPlace {
  std::vector<ScalarFold> joins;
  Span values;
  Span totals;
  Span starts = {};  // What each total was before its first value, if there is such a thing.
};

// For each total, the first element whose scalar `leaf` it took.
Span first_winners(const FoldedByPlace& fold, const Span& places, std::size_t leaf, CallSite site) {
  const std::size_t count = fold.totals.count;
  const Kind kind = gradient_kind(fold.totals.type->leaves[leaf].kind);
  const auto has_won = [&](const Span& span, const IndexValue& i, const IndexValue& place) {
    const Term own = leaves_at(AnyRange(span), i)[leaf];
    return is_same_number(kind, own, leaves_at(AnyRange(fold.totals), place)[leaf]);
  };
  const auto at_first = [&](const IndexValue& place) {
    if (!fold.starts.storage) return IndexValue(won_by_none);
    return IndexValue(kiln::select(has_won(fold.starts, place, place), won_by_start, won_by_none));
  };
  const auto place_if_won = [&](const IndexValue& i) {
    const IndexValue place = index_at(places, i);
    const IndexValue near = kiln::clamp(place, IndexValue(), index_value(count - 1));
    return IndexValue(kiln::select(has_won(fold.values, i, near), place, no_place));
  };
  Indices winners(executor_of(places), tabulated(count, at_first), site);
  kiln::reduce_by_index(tabulated(places.count, place_if_won),
                        tabulated(places.count, std::identity{}), winners, minimum{}, site);
  return winners.detail_span();
}

// `find_places` gives each value the index of its total, or a number that is no such index.
void note_fold_by_place(const FoldedByPlace& fold, FunctionRef<Span()> find_places, CallSite site) {
  const std::size_t count = fold.totals.count;
  if (count == 0) return;
  const auto rule = [&]() -> LinearRule {
    const Span places = find_places();
    std::vector<Span> winners(fold.joins.size());
    for (std::size_t k = 0; k < winners.size(); ++k) {
      if (fold.joins[k] != ScalarFold::sum && is_float(fold.totals.type->leaves[k].kind))
        winners[k] = first_winners(fold, places, k, site);
    }
    return {[=](const Span& given, std::size_t operand, AddGradient add) {
      add([&](const IndexValue& i, std::span<Term> leaves) {
        const IndexValue own = operand == 0 ? index_at(places, i) : i;
        const Value<bool> placed = lies_below(own, count);
        const IndexValue place = kiln::select(placed, own, IndexValue());
        const IndexValue candidate = operand == 0 ? i : IndexValue(won_by_start);
        AnyRange(given).load(place, leaves);
        for (std::size_t k = 0; k < leaves.size(); ++k) {
          const Term counts = winners[k].storage
                                  ? term(both(placed, index_at(winners[k], place) == candidate))
                                  : term(placed);
          leaves[k] = operate(Op::select, leaves[k].kind, {counts, leaves[k], zero_term});
        }
      });
    }};
  };
  const std::array operands = {fold.values, fold.starts};
  note_linear(std::span(operands).first(fold.starts.storage ? 2 : 1), fold.totals, rule, site);
}

// Keys have no derivative, so one that is a float with slopes must not reach the result.
void note_keys(const Span& keys, const Span& distinct, CallSite site) {
  if (distinct.count == 0) return;
  const Watcher::Use uses[] = {{keys.storage.get(), false, keys.type},
                               {distinct.storage.get(), true, distinct.type}};
  Recorder::present().add_unknown("the keys of a fold by key", site, uses, false);
}

// Each segment that has elements marks its first, and the last offset marks the rest.
Span places_in_segments(const Executor& executor, const AnyRange& offsets, std::size_t n,
                        CallSite site) {
  const std::size_t segments = offsets.size() - 1;
  Indices places(executor, n, no_place, site);
  const auto mark = [&](const IndexValue& s) {
    const auto offset = [&](const IndexValue& k) {
      return from_term<IndexValue>(leaves_at(offsets, kiln::min(k, index_value(segments)))[0]);
    };
    const IndexValue first = offset(s), next = offset(s + constant(1));
    run_when(term(both(lies_below(first, n), either(first < next, s == index_value(segments)))),
             [&] { store_element(places, first, s); });
  };
  for_each_index(segments + 1, mark, site);
  run_scan(fold_of<std::int64_t>(places, places, maximum{}, nullptr, site), ScanForm::inclusive);
  return places.detail_span();
}

Span places_in_runs(const Span& keys, const AnyFunction& same, CallSite site) {
  const auto starts_run = [&](const IndexValue& i) {
    const LeafList before = leaves_at(AnyRange(keys), kiln::max(i - constant(1), IndexValue()));
    const Value<bool> goes_on = passes(same, before, leaves_at(AnyRange(keys), i));
    return IndexValue(kiln::select(either(goes_on, i == IndexValue()), IndexValue(), constant(1)));
  };
  Indices places(executor_of(keys), keys.count);
  run_scan(fold_of<std::int64_t>(tabulated(keys.count, starts_run), places, std::plus<>{}, nullptr,
                                 site),
           ScanForm::inclusive);
  return places.detail_span();
}

// The transpose of a scan of each run is a scan of each run from its end.
LinearRule rule_of_run_scan(const Span& runs, bool exclusive, CallSite site) {
  return {[=](const Span& given, std::size_t, AddGradient add) {
    const auto from_end = [](const Span& span) {
      return [&span](const IndexValue& i, std::span<Term> leaves) {
        AnyRange(span).load(index_value(span.count - 1) - i, leaves);
      };
    };
    const Type& type = *given.type;
    const Span sums = allocate_span(executor_of(given), type, given.count);
    const auto run_of = from_end(runs), gradient_of = from_end(given);
    const auto plus = [](Leaves both, std::span<Term> sum) { add_leaves(both, sum); };
    const std::array operands = {&type, &type};
    const std::vector<std::byte> zero(type.size);
    const std::equal_to<> same;
    run_by_key({"scan_by_key",
                AnyRange::source(*runs.type, runs.count, run_of),
                AnyFunction::of<bool(std::int64_t, std::int64_t)>(same),
                {AnyRange::source(type, given.count, gradient_of), AnyRange(sums),
                 AnyFunction::on_leaves(&type, operands, plus), FoldOrder::any,
                 exclusive ? zero.data() : nullptr, site}});
    add(from_end(sums));
  }};
}

}  // namespace

std::optional<std::size_t> watch_by_key(const ByKey& job) {
  const Fold& fold = job.fold;
  const CallSite site = fold.site;
  const bool reduces = job.keys_out != nullptr;
  const std::vector<ScalarFold> joins = joins_to_follow(fold.combine);
  if (joins.empty() ||
      (!reduces && std::ranges::count(joins, ScalarFold::sum) != std::ssize(joins)))
    return std::nullopt;
  const Executor executor = executor_of(fold.in, fold.out);
  const Span keys = copy_of(job.keys, executor, site), values = copy_of(fold.in, executor, site);
  const std::size_t n = keys.count;
  const std::size_t room = reduces ? std::min({n, job.keys_out->size(), fold.out.size()}) : n;
  const Span firsts = allocate_span(executor, *keys.type, reduces ? room : 0);
  const Span totals = allocate_span(executor, fold.accumulator(), room);
  const AnyRange firsts_out(firsts);
  std::size_t runs = 0;
  {
    const Unrecorded unrecorded;
    const Fold own = {AnyRange(values), AnyRange(totals), fold.combine,
                      fold.order,       fold.initial,     site};
    runs =
        run_by_key({job.algorithm, AnyRange(keys), job.same, own, reduces ? &firsts_out : nullptr});
  }
  const auto places = [&] { return places_in_runs(keys, job.same, site); };
  if (!reduces) {
    const auto rule = [&] { return rule_of_run_scan(places(), fold.initial != nullptr, site); };
    note_linear({&values, 1}, totals, rule, site);
    copy_range(AnyRange(totals), fold.out, site);
    return 0;
  }
  note_fold_by_place({joins, values, subspan(totals, 0, runs)}, places, site);
  note_keys(keys, firsts, site);
  const auto write = [&](const IndexValue& i) {
    job.keys_out->store(i, leaves_at(firsts_out, i));
    fold.out.store(i, leaves_at(AnyRange(totals), i));
  };
  require_apart(job.algorithm, {*job.keys_out, runs}, {fold.out, runs});
  for_each_index(runs, write, site);
  return runs;
}

}  // namespace kiln::detail::gradient

namespace kiln::detail {

void follow_segmented_reduce(const AnyRange& offsets, const Fold& fold, bool check) {
  const std::vector<ScalarFold> joins = gradient::joins_to_follow(fold.combine);
  if (joins.empty() || fold.in.size() == 0) return run_segmented_reduce(offsets, fold, check);
  const CallSite site = fold.site;
  const Executor executor = executor_of(fold.in, fold.out);
  const Type& type = fold.accumulator();
  const Span values = copy_of(fold.in, executor, site);
  const Span totals = allocate_span(executor, type, fold.out.size());
  const auto initial = [&](const IndexValue&, std::span<Term> leaves) {
    copy_terms(host_leaves(type, fold.initial), leaves);
  };
  const Span starts = copy_of(AnyRange::source(type, totals.count, initial), executor, site);
  {
    const gradient::Unrecorded unrecorded;
    run_segmented_reduce(
        offsets, {AnyRange(values), AnyRange(totals), fold.combine, fold.order, fold.initial, site},
        check);
  }
  const auto places = [&] {
    return gradient::places_in_segments(executor, offsets, values.count, site);
  };
  gradient::note_fold_by_place({joins, values, totals, starts}, places, site);
  copy_range(AnyRange(totals), fold.out, site);
}

void follow_reduce_by_index(const AnyRange& indices, const AnyRange& values, const AnyRange& out,
                            const AnyFunction& combine, CallSite site) {
  const std::vector<ScalarFold> joins = gradient::joins_to_follow(combine);
  if (joins.empty() || values.size() == 0)
    return run_reduce_by_index(indices, values, out, combine, site);
  const Executor executor = executor_of(values, out);
  const gradient::StoredRows rows("reduce_by_index", indices, &values, executor, site);
  const Span starts = copy_of(out, executor, site);
  Span totals;
  {
    const gradient::Unrecorded unrecorded;
    totals = copy_of(AnyRange(starts), executor, site);
    run_reduce_by_index(rows.kept_keys(), AnyRange(rows.values), AnyRange(totals), combine, site);
  }
  const auto place = [&](const IndexValue& i, std::span<Term> index) {
    const Term kept = rows(i, index);
    index[0] = operate(Op::select, Kind::i64, {kept, index[0], term(constant(gradient::no_place))});
  };
  const auto places = [&] {
    return copy_of(AnyRange::source(type_of<std::int64_t>(), values.size(), place), executor, site);
  };
  gradient::note_fold_by_place({joins, rows.values, totals, starts}, places, site);
  copy_range(AnyRange(totals), out, site);
}

std::pair<Span, Span> follow_group_by(const AnyRange& keys, const AnyRange& values,
                                      const AnyFunction& combine, CallSite site) {
  const std::vector<ScalarFold> joins = gradient::joins_to_follow(combine);
  if (joins.empty() || values.size() == 0) return run_group_by(keys, values, combine, site);
  const Executor executor = executor_of(keys, values);
  const gradient::StoredRows rows("group_by", keys, &values, executor, site);
  std::pair<Span, Span> groups;
  {
    const gradient::Unrecorded unrecorded;
    groups = run_group_by(rows.kept_keys(), AnyRange(rows.values), combine, site);
  }
  const auto places = [&] {
    const std::pair<Span, Span> pairs = run_join(rows.kept_keys(), AnyRange(groups.first), site);
    gradient::Indices all(executor, values.size(), gradient::no_place, site);
    const auto enter = [&](const IndexValue& k) {
      store_element(all, gradient::index_at(pairs.first, k), gradient::index_at(pairs.second, k));
    };
    for_each_index(pairs.first.count, enter, site);
    return Span(all.detail_span());
  };
  gradient::note_fold_by_place({joins, rows.values, groups.second}, places, site);
  gradient::note_keys(rows.keys, groups.first, site);
  return groups;
}

}  // namespace kiln::detail
