// Tries the three ways in which a reduction along an axis may become a contraction's work.
#include "algorithms/contraction/reductions.hpp"

#include "algorithms/contraction/all_pairs.hpp"
#include "algorithms/contraction/held_table.hpp"
#include "engine/tuning.hpp"

namespace kiln::detail::contraction {
namespace {

bool try_to_join_product(const Executor& executor, const Lines& lines, const Fold& fold) {
  const auto* const product = dynamic_cast<const Product*>(find_whole(fold.in));
  if (product == nullptr || !product->has_tiles()) return false;
  const auto candidate = [&](const IndexValue& i, Leaves total, std::span<Term> result) {
    copy_terms(leaves_given(fold.in, i, *product, total), result);
  };
  bool joined = false;
  product->as_contraction(executor, [&](const Contraction& job) {
    joined = joins(executor, job, lines, fold);
    if (joined) run(executor, job, FusedReduction{lines, candidate, fold});
  });
  return joined;
}

bool try_all_pairs(const Executor& executor, const Lines& lines, const Fold& fold) {
  // Code that is traced again has lost the lines of its indices.
  if (executor.checked() || fold.in.span() != nullptr ||
      fold.in.size() < tuning_for(traits_of(executor)).contractions.least_pairs) {
    return false;
  }
  std::optional<AllPairs> pairs = AllPairs::find(lines, fold);
  if (!pairs) return false;
  if (!try_to_hold_table(executor, *pairs, fold.out))
    pairs->as_contraction([&](const Contraction& job) { run(executor, job, fold.out); });
  return true;
}

}  // namespace

bool try_to_reduce(const Executor& executor, const Lines& lines, const Fold& fold) {
  return try_to_join_product(executor, lines, fold) ||
         try_to_join_held_table(executor, lines, fold) || try_all_pairs(executor, lines, fold);
}

}  // namespace kiln::detail::contraction
