// The set operations: a merge marks the elements to keep, and a compaction copies them.
#include <algorithm>

#include <kiln/algorithms/set_operations.hpp>
#include <kiln/dsl/control.hpp>

#include "algorithms/sort/merge/merged.hpp"

namespace kiln::detail {
namespace {

using IndexTest = FunctionRef<Value<bool>(const IndexValue&)>;

// The number of elements just before `own` that tie with it, in steps that double and then halve.
IndexValue rank_in_run(const IndexValue& own, IndexTest ties) {
  const auto reaches = [&](const IndexValue& distance) -> Value<bool> {
    return distance <= own ? ties(own - distance) : Value<bool>(constant(false));
  };
  Var<std::int64_t> rank(constant(0));
  Var<std::int64_t> step(constant(1));
  loop_while([&] { return reaches(rank + step); },
             [&] {
               rank += step;
               step += step;
             });
  loop_while([&] { return step > constant(1); },
             [&] {
               step >>= constant(1);
               if (reaches(rank + step)) rank += step;
             });
  return rank;
}

// Whether the element at `own` has a partner. `ties_own` and `ties_other` say whether an element of
// either input ties with it. In the other input, of `count` elements, those that do lie from
// `start` on, in steps of `step`.
Value<bool> has_partner(const IndexValue& own, IndexTest ties_own, const IndexValue& start,
                        int step, std::size_t count, IndexTest ties_other) {
  const auto ties_at = [&](const IndexValue& i) -> Value<bool> {
    const bool inside = cast<std::uint64_t>(i) < std::uint64_t{count};
    return inside ? ties_other(i) : Value<bool>(constant(false));
  };
  Var<bool> paired(call(ties_at, start));
  when(paired, [&] {
    const IndexValue rank = rank_in_run(own, ties_own);
    if (rank != constant(0)) paired = ties_at(start + rank * constant(step));
  });
  return paired;
}

// The merge has put all of `a`'s elements that tie with `m` before all of `b`'s, so its position
// says where to look in the other input.
Value<bool> is_paired(const SortedPair& pair, const Merged& m, bool second) {
  const auto not_before = [&](const AnyRange& range) {
    return [&](const IndexValue& i) { return !passes(pair.less, leaves_at(range, i), m.key); };
  };
  const IndexValue passed = m.position - m.source;
  if (second) {
    return has_partner(m.source, not_before(pair.b), passed - constant(1), -1, pair.a.size(),
                       not_before(pair.a));
  }
  const auto not_after = [&](const IndexValue& i) {
    return !passes(pair.less, m.key, leaves_at(pair.b, i));
  };
  return has_partner(m.source, not_before(pair.a), passed, 1, pair.b.size(), not_after);
}

// In merged order: twice an element's source plus one if it is in `b`, or -1 if it is dropped.
Buffer<std::int64_t> mark_origins(const SetOperation& operation, const SortedPair& pair,
                                  CallSite site) {
  Buffer<std::int64_t> origins(executor_of(pair.a, pair.b), pair.a.size() + pair.b.size());
  const auto mark = [&](const Merged& m) {
    Var<bool> kept(constant(false));
    when(m.from_second, [&] {
      if (operation.lone_of_second) kept = !is_paired(pair, m, true);
    }).otherwise([&] {
      if (operation.paired_of_first == operation.lone_of_first) {
        kept = constant(true);
      } else {
        kept = is_paired(pair, m, false) == constant(operation.paired_of_first);
      }
    });
    const IndexValue origin = m.source + m.source + m.from_second;
    store_element(origins, m.position, select(kept, origin, constant(-1)));
  };
  for_each_merged(pair, true, mark, site);
  return origins;
}

}  // namespace

std::size_t run_set_operation(const SetOperation& operation, const SortedPair& pair,
                              const SetResults& results, CallSite site) {
  const PairedValues& keys = results.keys;
  const PairedValues* const values = results.values;
  if (values != nullptr) require_same_size(operation.name, pair.a.size(), values->a.size());
  const Buffer<std::int64_t> origins = mark_origins(operation, pair, site);
  const auto copy = [&](const IndexValue& i, Leaves marked) {
    const auto origin = from_term<IndexValue>(marked[0]);
    const Value<bool> second = (origin & constant(1)) != constant(0);
    const IndexValue source = origin >> constant(1);
    const LeafList key = load_either(keys.a, keys.b, second, source);
    if (values == nullptr) return keys.out.store(i, key);
    const LeafList value = load_either(values->a, values->b, second, source);
    keys.out.store(i, key);
    values->out.store(i, value);
  };
  const auto is_kept = [](const IndexValue& origin) { return origin >= constant(0); };
  const std::size_t room =
      std::min(keys.out.size(), (values != nullptr ? *values : keys).out.size());
  const std::size_t kept = run_compaction({operation.name, AnyRange::input(origins),
                                           AnyRange::sink(type_of<std::int64_t>(), room, copy),
                                           AnyFunction::of<bool(std::int64_t)>(is_kept)},
                                          site);
  if (values != nullptr) require_apart(operation.name, {keys.out, kept}, {values->out, kept});
  return kept;
}

bool run_includes(const SortedPair& pair, CallSite site) {
  Buffer<int> missing(executor_of(pair.a, pair.b), {0}, site);
  const auto check = [&](const Merged& m) {
    if (m.from_second && !is_paired(pair, m, true)) missing[0] = 1;
  };
  for_each_merged(pair, true, check, site);
  return missing.get(0, site) == 0;
}

}  // namespace kiln::detail
