// Places real samples in bins of equal width. An estimate decides, except next to an edge.
#include "algorithms/histogram/even_bins.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <kiln/dsl/control.hpp>

#include "runtime/exec/device_traits.hpp"

namespace kiln::detail {
namespace {

// Beyond these, a float estimate may miss by half a bin, and a float may not hold a sample.
constexpr double most_float_bins = 0x1p20;
constexpr double least_inexact_integer = 0x1p24;

// Whether the exact sum of the products is negative. The sum is kept in parts that do not overlap,
// from the least to the greatest, so the last that is not zero has its sign.
template <class Real>
Value<bool> sum_is_negative(const std::array<std::array<Value<Real>, 2>, 3>& products) {
  const auto zero = constant(Real{0});
  std::array<Value<Real>, 6> parts;
  std::size_t count = 0;
  const auto add = [&](Value<Real> carry) {
    for (std::size_t k = 0; k < count; ++k) {
      const Value<Real> sum = carry + parts[k];
      const Value<Real> taken = sum - carry;
      parts[k] = (carry - (sum - taken)) + (parts[k] - taken);
      carry = sum;
    }
    parts[count++] = carry;
  };
  for (const auto& [a, b] : products) {
    // Unlike a plain product, this cannot be fused with the sums.
    const Value<Real> rounded = kiln::fma(a, b, zero);
    add(kiln::fma(a, b, -rounded));
    add(rounded);
  }
  Value<Real> leading = parts[0];
  for (const Value<Real>& part : parts) leading = kiln::select(part != zero, part, leading);
  return leading < zero;
}

}  // namespace

EvenBins::EvenBins(Kind type, bool integer_samples, double low, double high, std::size_t bins,
                   FunctionRef<Executor()> executor)
    : type_(type), low_(low), high_(high), bins_(static_cast<double>(bins)) {
  const auto rounded = [&](double x) { return type_ == Kind::f32 ? static_cast<float>(x) : x; };
  const double width = rounded(high - low);
  if (!(low < high) || !std::isfinite(width) || !std::isfinite(rounded(bins_ / width))) {
    refuse_bounds(low, high);
  }
  const double largest = std::max(std::abs(low), std::abs(high));
  if (type == Kind::f32 &&
      (bins_ > most_float_bins || (integer_samples && largest >= least_inexact_integer)) &&
      traits_of(executor()).fp64) {
    type_ = Kind::f64;
  }
  const bool single = type_ == Kind::f32;
  scale_ = rounded(bins_ / (high - low));
  // The estimate takes at most four roundings, and none if it only scales by a power of two.
  const bool exact =
      low == 0 && scale_ == std::ldexp(1.0, std::ilogb(scale_)) && scale_ * high == bins_;
  slack_ = exact ? 0 : bins_ * (single ? 0x1.2p-22 : 0x1.2p-51);
  const int room = (single ? 124 : 1020) - std::ilogb(largest) - std::ilogb(bins_ + 1);
  weight_ = std::ldexp(1.0, std::min(room, 0));
}

Value<std::int64_t> EvenBins::bin_of(const Term& sample) const {
  return type_ == Kind::f32 ? bin_as(from_term<Value<float>>(sample))
                            : bin_as(from_term<Value<double>>(sample));
}

template <class Real>
Value<std::int64_t> EvenBins::bin_as(const Value<Real>& x) const {
  const auto number = [](const double& host) { return from_term<Value<Real>>(term(host)); };
  const Value<Real> low = number(low_);
  const Value<Real> high = number(high_);
  const Value<Real> bins = number(bins_);
  const Value<bool> inside = both(x >= low, x < high);
  const Value<Real> estimate = kiln::select(inside, (x - low) * number(scale_), constant(Real{-1}));
  Var<Real> place = estimate;
  if (slack_ != 0) {
    const Value<Real> edge = kiln::rint(estimate);
    when(both(inside, kiln::abs(estimate - edge) < number(slack_)), [&] {
      // The edge lies at (low * (bins - edge) + high * edge) / bins.
      const Value<Real> weight = number(weight_);
      const Value<bool> below = sum_is_negative<Real>(
          {{{x, bins * weight}, {low, (edge - bins) * weight}, {high, -edge * weight}}});
      place = kiln::select(below, edge - constant(Real{1}), edge);
    });
  }
  // Without doubles, very many bins can round a sample past the last.
  const auto last = static_cast<std::int64_t>(bins_) - 1;
  return kiln::min(kiln::cast<std::int64_t>(place), last);
}

}  // namespace kiln::detail
