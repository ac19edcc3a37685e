// The range of a function of each element.
#pragma once

#include <cstddef>
#include <type_traits>

#include <kiln/ranges/shape.hpp>

namespace kiln::detail {

/// `function` of each element of a range, or of each that a filter keeps. `R` and `F` may be
/// references.
template <class R, class F>
struct Mapped {
  using value_type = CallResult<std::remove_cvref_t<F>, RangeValue<R>>;
  static_assert(!std::is_void_v<value_type>,
                "This lambda must return a value. For side effects alone, use kiln::for_each.");

  [[nodiscard]] std::size_t size() const requires DeviceRange<R> { return range.size(); }
  [[nodiscard]] Value<value_type> detail_load(const IndexValue& i) const requires DeviceRange<R> {
    return call(function, load_element(range, i));
  }

  [[nodiscard]] auto detail_extents() const requires ShapedRange<R> {
    return range.detail_extents();
  }

  [[nodiscard]] std::size_t detail_candidates() const { return extent_of(range); }
  [[nodiscard]] Candidate<value_type> detail_candidate(
      const IndexValue& i) const requires Filtered<R> {
    const auto candidate = range.detail_candidate(i);
    return {candidate.kept, if_kept<value_type>(candidate, function)};
  }

  R range;
  F function;
};

/// For the length of one call: it holds references.
template <class R, class F>
Mapped<const R&, const F&> mapped(const R& range, const F& function) {
  return {range, function};
}

}  // namespace kiln::detail
