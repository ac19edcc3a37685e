// Turns the elements of a histogram into samples, and counts them.
#include <kiln/algorithms/histogram.hpp>

#include <fmt/core.h>

#include <limits>
#include <tuple>

#include <kiln/core/error.hpp>

#include "algorithms/gradient/watched.hpp"
#include "algorithms/histogram/even_bins.hpp"
#include "algorithms/histogram/plan.hpp"
#include "engine/submit.hpp"
#include "ranges/hooks.hpp"

namespace kiln::detail {
namespace {

using Sample = Value<std::uint64_t>;

// A sample that no bin takes.
constexpr std::uint64_t no_sample = ~std::uint64_t{0};

// Spreads the values of `sample(element)` that are below `range` over the bins.
void count_samples(const AnyRange& in, const AnyRange& counts,
                   FunctionRef<Sample(const Term&)> sample, std::uint64_t range, CallSite site) {
  if (gradient::is_followed()) {
    const auto count = [&](const AnyRange& samples, const AnyRange& own) {
      count_samples(samples, own, sample, range, site);
    };
    return gradient::watch_counts(in, counts, count, site);
  }
  const Type* const element[] = {&in.type()};
  const auto body = [&](Leaves x, std::span<Term> result) { result[0] = term(sample(x[0])); };
  Trace trace;
  trace_load(trace, "load", in);
  trace_hook(trace, "sample", AnyFunction::on_leaves(&type_of<std::uint64_t>(), element, body));
  trace_store(trace, "store", counts);
  const Executor executor = executor_of(trace);
  if (counts.size() == 0) return;
  submit_fitted(executor, [&](const DeviceTraits& device) {
    return plan_histogram(trace, {in.type(), in.size(), counts.size(), range, site}, device);
  });
}

Sample as_sample(const Term& x) { return from_term<Sample>(convert(x, Kind::u64)); }

bool is_below(IntegerBound a, IntegerBound b) {
  return std::tie(a.natural, a.bits) < std::tie(b.natural, b.bits);
}

long double value_of(IntegerBound bound) {
  if (bound.natural) return static_cast<long double>(bound.bits);
  return static_cast<long double>(static_cast<std::int64_t>(bound.bits));
}

// `T` is the type that the samples are promoted to.
template <class T>
void count_as(const AnyRange& in, const AnyRange& counts, IntegerBound low, IntegerBound high,
              CallSite site) {
  const IntegerBound min(std::numeric_limits<T>::min());
  const IntegerBound max(std::numeric_limits<T>::max());
  // The bounds need not fit the samples' type, and then a difference could wrap into the range.
  const bool apart = is_below(max, low) || is_below(high, min);
  const auto least = static_cast<T>((is_below(low, min) ? min : low).bits);
  const auto most = static_cast<T>((is_below(max, high) ? max : high).bits);
  const auto sample = [&](const Term& element) -> Sample {
    Sample offset = as_sample(element) - low.bits;
    if (min.narrow && low.narrow && high.narrow) return offset;
    const auto x = from_term<Value<T>>(convert(element, kind_of<T>));
    return kiln::select((x >= least) & (x <= most), offset, constant(no_sample));
  };
  count_samples(in, counts, sample, apart ? 0 : high.bits - low.bits, site);
}

}  // namespace

void count_indices(const AnyRange& indices, const AnyRange& counts, CallSite site) {
  count_samples(
      indices, counts, [](const Term& index) { return as_sample(index); }, counts.size(), site);
}

void count_integers(const AnyRange& samples, const AnyRange& counts, IntegerBound low,
                    IntegerBound high, CallSite site) {
  const bool too_wide = !low.natural && high.natural && high.bits > high.bits - low.bits;
  if (!is_below(low, high) || too_wide) refuse_bounds(value_of(low), value_of(high));
  switch (samples.type().leaves.front().kind) {
    case Kind::u32: return count_as<std::uint32_t>(samples, counts, low, high, site);
    case Kind::i64: return count_as<std::int64_t>(samples, counts, low, high, site);
    case Kind::u64: return count_as<std::uint64_t>(samples, counts, low, high, site);
    default: return count_as<std::int32_t>(samples, counts, low, high, site);
  }
}

void count_reals(const AnyRange& samples, const AnyRange& counts, Kind real, double low,
                 double high, CallSite site) {
  const bool integers = !is_float(samples.type().leaves.front().kind);
  const EvenBins bins(real, integers, low, high, counts.size(),
                      [&] { return executor_of(counts); });
  const auto sample = [&](const Term& element) { return as_sample(term(bins.bin_of(element))); };
  count_samples(samples, counts, sample, counts.size(), site);
}

void refuse_bounds(long double low, long double high) {
  throw UsageError(fmt::format(
      "histogram_even cannot cut [{}, {}) into bins. It needs low < high, with a width "
      "and a number of bins per unit that are finite in the samples' type. For integers "
      "the width must be below 2^64.",
      low, high));
}

}  // namespace kiln::detail
