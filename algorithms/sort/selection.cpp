// Selection. A sorted sample says which elements can matter, and only those are sorted.
#include "algorithms/sort/selection.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "algorithms/sort/scramble.hpp"
#include "algorithms/sort/sorts.hpp"
#include "ranges/hooks.hpp"

namespace kiln::detail {
namespace {

Span sorted_sample(const AnyRange& in, std::size_t samples, const AnyOrder& order,
                   const Executor& executor, CallSite site) {
  const auto draw = [&](const IndexValue& i, std::span<Term> element) {
    in.load(sampled_index(i, samples, in.size()), element);
  };
  Span sample = copy_of(AnyRange::source(in.type(), samples, draw), executor, site);
  sort_spans(sample, {}, order, site);
  return sample;
}

// The test whether an element sorts before one of a sample or, if `inclusive`, not after it.
class Pivot {
 public:
  Pivot(const Span& sample, std::size_t rank, bool inclusive, const AnyOrder& order, CallSite site)
      : type_(sample.type), bytes_(type_->size), inclusive_(inclusive), order_(order) {
    read_span(subspan(sample, rank, 1), bytes_.data(), site);
  }

  [[nodiscard]] AnyFunction test() const {
    return AnyFunction::on_leaves(&type_of<bool>(), {&type_, 1}, *this);
  }

  [[nodiscard]] Value<bool> admits(Leaves element) const {
    const LeafList pivot = host_leaves(*type_, bytes_.data());
    if (inclusive_) return !passes(order_.less, pivot, element);
    return passes(order_.less, element, pivot);
  }

  void operator()(Leaves element, std::span<Term> result) const {
    result[0] = term(admits(element));
  }

 private:
  const Type* type_;
  std::vector<std::byte> bytes_;
  bool inclusive_;
  const AnyOrder& order_;
};

// Sorted elements that start with the first `k` of `in` in sorted order.
Span sorted_front(const AnyRange& in, std::size_t k, const AnyOrder& order,
                  const Executor& executor, CallSite site) {
  Span front = allocate_span(executor, in.type(), 0);
  const Bracket bracket = bracket_of(k, in.size());
  if (bracket.samples != 0 && k < in.size() / 2) {
    const Pivot bound(sorted_sample(in, bracket.samples, order, executor, site), bracket.high, true,
                      order, site);
    const auto within = [&](const IndexValue& i) { return bound.admits(leaves_at(in, i)); };
    const std::size_t count =
        kiln::count_if(executor, tabulated(in.size(), within), std::identity{}, site);
    front = allocate_span(executor, in.type(), count);
    run_compaction({"copy_if", in, AnyRange(front), bound.test()}, site);
  }
  if (front.count < k) front = copy_of(in, executor, site);
  sort_spans(front, {}, order, site);
  return front;
}

void select_nth(const Span& all, std::size_t nth, const AnyOrder& order, CallSite site) {
  Span part = all;  // The elements among which `nth` lies.
  if (const Bracket bracket = bracket_of(nth, all.count); bracket.samples != 0) {
    const Span sample =
        sorted_sample(AnyRange(all), bracket.samples, order, executor_of(all), site);
    for (const Pivot& pivot : {Pivot(sample, bracket.low, false, order, site),
                               Pivot(sample, bracket.high, true, order, site)}) {
      const std::size_t point = run_partition(AnyRange(part), pivot.test(), site);
      part = all.first + nth < part.first + point ? subspan(part, 0, point)
                                                  : subspan(part, point, part.count - point);
    }
  }
  sort_spans(part, {}, order, site);
}

}  // namespace

Bracket bracket_of(std::size_t rank, std::size_t size) {
  constexpr TuningTable::Selection tuning = TuningTable::selection;
  if (size < tuning.sampled_from) return {};
  const std::size_t samples =
      std::clamp(size / tuning.elements_per_sample, tuning.least_samples, tuning.most_samples);
  const double share = static_cast<double>(rank) / static_cast<double>(size);
  const double middle = share * static_cast<double>(samples);
  // Four standard deviations, and room for the skew near either end.
  const double margin = 4 * std::sqrt(middle * (1 - share)) + 4;
  return {samples, static_cast<std::size_t>(std::max(middle - margin, 0.0)),
          std::min(static_cast<std::size_t>(middle + margin), samples - 1)};
}

IndexValue sampled_index(const IndexValue& i, std::size_t samples, std::size_t size) {
  const std::uint64_t stretch = size / samples;
  const Value<std::uint64_t> jitter =
      cast<std::uint64_t>(scrambled(cast<std::uint32_t>(i))) % stretch;
  return cast<std::int64_t>(cast<std::uint64_t>(i) * stretch + jitter);
}

void run_nth_element(const AnyRange& range, std::size_t nth, const AnyOrder& order, CallSite site) {
  require_position("nth_element", nth, range.size());
  if (nth == range.size()) return;
  const auto select = [&](const Span& all) { select_nth(all, nth, order, site); };
  change_side_by_side(range, site, [&](const Span& all) {
    // Each step would change what an order that captures the range says in the next.
    Trace trace;
    trace_hook(trace, "less", order.less);
    reads_from(trace, all) ? change_copy(AnyRange(all), site, select) : select(all);
  });
}

std::size_t run_partial_sort_copy(const AnyRange& in, const AnyRange& out, const AnyOrder& order,
                                  CallSite site) {
  const std::size_t k = std::min(in.size(), out.size());
  const Span front = sorted_front(in, k, order, executor_of(in, out), site);
  for_each_index(
      k, [&](const IndexValue& i) { out.store(i, leaves_at(AnyRange(front), i)); }, site);
  return k;
}

}  // namespace kiln::detail
