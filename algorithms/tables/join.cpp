// A hash join. The shorter range is sorted by its keys' slots in a table, and the longer one looks
// its keys up. The pairs are then written as segments, so one popular key is no one item's work.
#include <kiln/algorithms/join.hpp>

#include <fmt/core.h>

#include <kiln/algorithms/scan.hpp>
#include <kiln/algorithms/segments.hpp>
#include <kiln/algorithms/sort.hpp>
#include <kiln/core/error.hpp>

#include "algorithms/compaction/kept.hpp"
#include "algorithms/tables/rows.hpp"
#include "algorithms/tables/slots.hpp"

namespace kiln::detail {
namespace {

// Where the positions of one key start and end.
using Run = Vec<std::uint32_t, 2>;

// The positions of the shorter range, with those of equal keys side by side.
struct JoinIndex {
  JoinIndex(const Executor& executor, const Rows& rows, CallSite site)
      : slots(executor, rows.key_type(), &type_of<Run>(), rows.size(), site),
        positions(executor, rows.size()) {
    const std::size_t n = rows.size();
    // Rows that a filter drops share the place after the last slot.
    Buffer<std::uint32_t> places(executor, n);
    const auto claim = [&](const IndexValue& i) {
      const Rows::Row row = rows.load(i);
      Var<std::int64_t> place = index_value(slots.count());
      Var<bool> is_new(constant(false));
      run_when(term(row.kept), [&] {
        const Slots::Claim taken = slots.claim(row.key);
        place = taken.slot;
        is_new = taken.is_new;
      });
      store_element(places, i, place);
      store_element(positions, i, i);
      return from_term<Value<bool>>(term(is_new));
    };
    const auto key = [&](const IndexValue& i) { return rows.load(i).key; };
    distinct = slots.count_rows(n, key, claim, site) == n;
    if (!distinct) kiln::sort_by_key(places, positions, {}, {}, site);
    const auto mark_ends = [&](const IndexValue& i) {
      const IndexValue next = i + constant(1), last = index_value(n - 1);
      const auto place = load_element(places, i);
      const auto differs = [&](const IndexValue& j) {
        return load_element(places, kiln::clamp(j, constant(0), last)) != place;
      };
      const IndexValue slot = cast<std::int64_t>(place);
      const auto counts = slot < index_value(slots.count());
      run_when(term(both(counts, either(i == constant(0), differs(i - constant(1))))),
               [&] { slots.value_word(slot, 0) = i; });
      run_when(term(both(counts, either(i == last, differs(next)))),
               [&] { slots.value_word(slot, 1) = next; });
    };
    for_each_index(n, mark_ends, site);
  }

  // Calls `store(i, run)` with the run of each row's key, and returns how many rows have any.
  std::size_t look_up(const Rows& rows, FunctionRef<void(const IndexValue&, const Var<Run>&)> store,
                      CallSite site) {
    const auto visit = [&](const IndexValue& i) {
      const Rows::Row row = rows.load(i);
      Var<Run> run;
      run_when(term(row.kept), [&] {
        const IndexValue slot = slots.find(row.key);
        run_when(term(slot >= constant(0)),
                 [&] { run = from_terms<Value<Run>>(slots.value_at(slot).begin()); });
      });
      store(i, run);
      return Value<bool>(run.y != constant(0U));
    };
    const auto key = [&](const IndexValue& i) { return rows.load(i).key; };
    return slots.count_rows(rows.size(), key, visit, site);
  }

  bool distinct = false;  // Whether all rows count and no key repeats, so that none has moved.
  Slots slots;
  Buffer<std::uint32_t> positions;
};

Span room_for_pairs(const Executor& executor, std::int64_t pairs) {
  try {
    if (std::in_range<std::size_t>(pairs)) {
      return allocate_span(executor, type_of<std::int64_t>(), static_cast<std::size_t>(pairs));
    }
    throw OutOfMemoryError("No memory can hold them.");
  } catch (const OutOfMemoryError& error) {
    throw OutOfMemoryError(fmt::format(
        "This join has {} pairs, of 16 bytes each, which do not fit. Filter the keys, or join a "
        "slice at a time. {}",
        pairs, error.what()));
  }
}

// Each row has at most one partner, so the pairs are a compaction.
std::pair<Span, Span> join_distinct(const Executor& executor, const Rows& longer, JoinIndex& index,
                                    CallSite site) {
  Buffer<std::uint32_t> ends(executor, longer.size());
  const auto note = [&](const IndexValue& i, const Var<Run>& run) {
    store_element(ends, i, run.y);
  };
  const auto pairs = static_cast<std::int64_t>(index.look_up(longer, note, site));
  std::pair<Span, Span> result = {room_for_pairs(executor, pairs), room_for_pairs(executor, pairs)};
  const auto load = [&](const IndexValue& i, std::span<Term> pair) {
    const IndexValue end = cast<std::int64_t>(load_element(ends, i));
    pair[0] = term(i);
    pair[1] = term(end - constant(1));
    return term(end != constant(0));
  };
  const auto store = [&](const IndexValue& k, Leaves pair) {
    store_to(result.first, term(k), pair.first(1));
    store_to(result.second, term(k), pair.last(1));
  };
  // The size spares the compaction a count of its own.
  const Type& pair = type_of<std::pair<std::int64_t, std::int64_t>>();
  store_kept(ends.size(), load, AnyRange::sink(pair, ends.size(), store), site);
  return result;
}

std::pair<Span, Span> join_longer(const Executor& executor, const Rows& longer, const Rows& shorter,
                                  CallSite site) {
  if (shorter.size() == 0) return {room_for_pairs(executor, 0), room_for_pairs(executor, 0)};
  JoinIndex index(executor, shorter, site);
  if (index.distinct) return join_distinct(executor, longer, index, site);

  const std::size_t n = longer.size();
  Buffer<std::uint32_t> starts(executor, n);
  Buffer<std::int64_t> offsets(executor, n + 1);
  const auto matches = offsets.slice(1, n);
  const auto note = [&](const IndexValue& i, const Var<Run>& run) {
    store_element(starts, i, run.x);
    store_element(matches, i, run.y - run.x);
  };
  offsets.set(0, 0, site);
  index.look_up(longer, note, site);
  kiln::inclusive_scan(offsets, offsets, {}, site);

  const std::int64_t pairs = offsets.get(n, site);
  std::pair<Span, Span> result = {room_for_pairs(executor, pairs), room_for_pairs(executor, pairs)};
  const Segments segments(offsets.detail_span(), 0, result.first.count, site);
  const auto write = [&](const IndexValue& k) {
    const auto [row, rank] = segments.detail_load(k);
    store_element(View<std::int64_t>(result.first), k, row);
    store_element(View<std::int64_t>(result.second), k,
                  load_element(index.positions, load_element(starts, row) + rank));
  };
  for_each_index(segments.size(), write, site);
  return result;
}

}  // namespace

std::pair<Span, Span> run_join(const AnyRange& a, const AnyRange& b, CallSite site) {
  const Executor executor = executor_of(a, b);
  const Rows left("join", a, nullptr), right("join", b, nullptr);
  if (a.size() >= b.size()) return join_longer(executor, left, right, site);
  auto [of_right, of_left] = join_longer(executor, right, left, site);
  return {std::move(of_left), std::move(of_right)};
}

}  // namespace kiln::detail
