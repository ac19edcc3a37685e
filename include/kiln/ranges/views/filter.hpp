// The filter view.
#pragma once

#include <concepts>
#include <cstddef>
#include <utility>

#include <kiln/ranges/views/lazy.hpp>

namespace kiln {
namespace detail {

template <class R, class P>
struct Filter {
  using value_type = RangeValue<R>;

  [[nodiscard]] std::size_t detail_candidates() const { return extent_of(base); }

  [[nodiscard]] Candidate<value_type> detail_candidate(const IndexValue& i) const {
    if constexpr (Filtered<R>) {
      const auto candidate = base.detail_candidate(i);
      return {if_kept<bool>(candidate, predicate), candidate.value};
    } else {
      const auto element = load_element(base, i);
      return {holds_for(predicate, element), element};
    }
  }

  void detail_update(const IndexValue& i, const Value<value_type>& before,
                     const Value<value_type>& after) const requires Changeable<R> {
    update_element(base, i, before, after);
  }

  R base;
  P predicate;
};

}  // namespace detail

namespace views {

/// The elements for which `predicate` holds. The view has no size, so it feeds only reductions,
/// groups, joins, hash tables, `copy`, `for_each`, and a buffer's constructor and `append`, through
/// any further `transform` and `filter`.
template <ReducibleRange R, std::copy_constructible P>
[[nodiscard]] auto filter(R&& range, P predicate) {
  return detail::Lazy(detail::Filter<detail::Held<R>, P>{detail::hold(std::forward<R>(range)),
                                                         std::move(predicate)});
}

template <std::copy_constructible P>
[[nodiscard]] auto filter(P predicate) {
  return detail::adaptor([predicate = std::move(predicate)]<class R>(R&& range) {
    return views::filter(std::forward<R>(range), predicate);
  });
}

}  // namespace views

}  // namespace kiln
