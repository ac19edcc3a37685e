// join: the pairs of positions at which two ranges have equal keys.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <kiln/ranges/containers/buffer.hpp>

namespace kiln {
namespace detail {

/// Both ranges are loaded in one type, and both results are 64-bit integers.
std::pair<Span, Span> run_join(const AnyRange& a, const AnyRange& b, CallSite site);
/// The same, in a way that `value_and_grad` can follow.
std::pair<Span, Span> follow_join(const AnyRange& a, const AnyRange& b, CallSite site);

struct Join {
  using Positions = Buffer<std::int64_t>;

  template <ReducibleRange A, ReducibleRange B>
  [[nodiscard]] std::pair<Positions, Positions> operator()(const A& a, const B& b,
                                                           CallSite site = {}) const {
    using Key = std::common_type_t<RangeValue<A>, RangeValue<B>>;
    const auto [left, right] = follow_join(AnyRange::input<Key>(a), AnyRange::input<Key>(b), site);
    return {Positions::detail_of(left), Positions::detail_of(right)};
  }
};

}  // namespace detail

/// `auto [left, right] = join(a, b)` lists each pair of positions with `a[left[k]] == b[right[k]]`,
/// where keys are as in a `HashSet`. The pairs rise by the position in the longer range, or in `a`
/// if neither is, and then by the other. A filtered view counts the positions before its filter.
inline constexpr detail::Join join;

}  // namespace kiln
