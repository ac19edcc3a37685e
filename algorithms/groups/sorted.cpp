// Folds by key with a sort and a reduction of the runs.
#include <algorithm>

#include <kiln/algorithms/by_key.hpp>
#include <kiln/algorithms/sort.hpp>
#include <kiln/dsl/hash.hpp>

#include "algorithms/groups/groups.hpp"
#include "dsl/literals.hpp"

namespace kiln::detail {
namespace {

LeafList bits_of(Leaves key) {
  LeafList bits(key);
  std::ranges::transform(key, bits.begin(), key_bits);
  return bits;
}

// Any order will do in which equal keys tie.
void sort_rows(const Rows::Stored& rows, CallSite site) {
  const Type& key = *rows.keys.type;
  const std::size_t leaves = key.leaves.size();
  const Type* const keys[] = {&key, &key};
  const auto less = [&](Leaves both, std::span<Term> result) {
    result[0] = precedes(both.first(leaves), both.last(leaves), false);
  };
  const Type& word = key.size <= 4 ? type_of<std::uint32_t>() : type_of<std::uint64_t>();
  const auto bits = [&](Leaves one, std::span<Term> result) {
    result[0] = radix_bits(one, word.leaves[0].kind, false);
  };
  AnyOrder order = {AnyFunction::on_leaves(&type_of<bool>(), keys, less)};
  if (key.size <= word.size) order.radix_key = AnyFunction::on_leaves(&word, {keys, 1}, bits);
  sort_spans(rows.keys, rows.values, order, site);
}

}  // namespace

std::size_t fold_groups_by_sorting(const GroupJob& job) {
  const Rows::Stored rows = job.rows.stored(job.executor, true, job.site);
  sort_rows(rows, job.site);

  const Type& key = *rows.keys.type;
  const std::size_t leaves = key.leaves.size();
  const Type* const keys[] = {&key, &key};
  const auto same = [&](Leaves both, std::span<Term> result) {
    result[0] = same_scalars(bits_of(both.first(leaves)), bits_of(both.last(leaves)));
  };
  const Span found = allocate_span(job.executor, key, rows.keys.count);
  const Span totals = allocate_span(job.executor, *rows.values.type, rows.keys.count);
  const AnyRange first_keys(found);
  const std::size_t groups = run_by_key(
      {job.rows.algorithm(),
       AnyRange(rows.keys),
       AnyFunction::on_leaves(&type_of<bool>(), keys, same),
       {AnyRange(rows.values), AnyRange(totals), job.combine, FoldOrder::any, nullptr, job.site},
       &first_keys});

  job.sink.make_room(groups);
  const auto emit = [&](const IndexValue& position) {
    // The tables give the same one of the zeros, and of the NaNs.
    LeafList plain = leaves_at(first_keys, position);
    for (Term& leaf : plain) leaf = from_raw_bits(key_bits(leaf), leaf.kind);
    job.sink.emit(position, plain, leaves_at(AnyRange(totals), position));
  };
  for_each_index(groups, emit, job.site, Overlap::allowed);
  return groups;
}

}  // namespace kiln::detail
