// Which executor an algorithm runs on: that of its buffers, or one that is given first.
#pragma once

#include <cstddef>
#include <utility>

#include <kiln/ranges/any_range.hpp>

namespace kiln::detail {

/// The executor that an algorithm on `range` runs on.
template <ReducibleRange R>
Executor executor_for(const R& range) {
  if constexpr (Spanned<R>) {
    return executor_of(range.detail_span());
  } else {
    return executor_of(AnyRange::input(range));
  }
}

/// A range that runs on a given executor, by holding an empty buffer there.
template <ReducibleRange R>
class Placed {
 public:
  using value_type = RangeValue<R>;

  Placed(const Executor& executor, const R& range)
      : anchor_(allocate_span(executor, type_of<char>(), 0)), range_(range) {}

  [[nodiscard]] std::size_t size() const requires DeviceRange<R> { return range_.size(); }
  [[nodiscard]] Value<value_type> detail_load(const IndexValue& i) const requires DeviceRange<R> {
    use_span(anchor_);
    return load_element(range_, i);
  }

  [[nodiscard]] auto detail_extents() const requires requires(const R& r) { r.detail_extents(); }
  { return range_.detail_extents(); }

  [[nodiscard]] std::size_t detail_candidates() const { return extent_of(range_); }
  [[nodiscard]] Candidate<value_type> detail_candidate(
      const IndexValue& i) const requires Filtered<R> {
    use_span(anchor_);
    return range_.detail_candidate(i);
  }

 private:
  Span anchor_;
  const R& range_;
};

}  // namespace kiln::detail

/// Adds the form of `algorithm` that takes an executor first, for input that holds no buffer. The
/// parentheses keep the standard's algorithm of that name out of the look-up.
#define KILN_DETAIL_ON_EXECUTOR(algorithm)                                                    \
  template <ReducibleRange R, class... Rest>                                                  \
  auto algorithm(const Executor& executor, const R& in, Rest&&... rest) {                     \
    return (algorithm)(::kiln::detail::Placed<R>(executor, in), std::forward<Rest>(rest)...); \
  }
