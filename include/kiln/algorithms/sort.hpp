// Sorting: sort, stable_sort, sort_by_key and argsort. All of them are stable.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>

#include <kiln/algorithms/order.hpp>
#include <kiln/algorithms/transform.hpp>
#include <kiln/ranges/places.hpp>

namespace kiln {
namespace detail {

/// Sorts contiguous keys, and moves each value with its key. `values` has no type if there are
/// none.
void sort_spans(const Span& keys, const Span& values, const AnyOrder& order, CallSite site);

void run_sort(const AnyRange& range, const AnyOrder& order, CallSite site);
void run_sort_by_key(const AnyRange& keys, const AnyRange& values, const AnyOrder& order,
                     CallSite site);

/// Throws unless every index of `count` elements is at most `largest`.
void require_index_room(std::size_t count, std::uint64_t largest);

}  // namespace detail

/// Sorts by `less(projection(a), projection(b))`, keeping the order of elements that tie.
/// Under `std::less` and `std::greater`, NaNs come last and the two zeros tie. If `less` is no
/// strict order, the result is some permutation of the input.
template <OutputRange R, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
void sort(R&& range, const Less& less = {}, const Projection& projection = {},
          detail::CallSite site = {}) {
  const auto order = detail::order_of<detail::RangeValue<R>>(less, projection);
  detail::run_sort(detail::AnyRange::input_output(range), order, site);
}

/// The same as `sort`.
template <OutputRange R, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
void stable_sort(R&& range, const Less& less = {}, const Projection& projection = {},
                 detail::CallSite site = {}) {
  kiln::sort(range, less, projection, site);
}

/// Sorts `keys` as `sort` does, and moves each value with its key.
template <OutputRange Keys, OutputRange Values, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
void sort_by_key(Keys&& keys, Values&& values, const Less& less = {},
                 const Projection& projection = {}, detail::CallSite site = {}) {
  const auto order = detail::order_of<detail::RangeValue<Keys>>(less, projection);
  detail::run_sort_by_key(detail::AnyRange::input_output(keys),
                          detail::AnyRange::input_output(values), order, site);
}

namespace detail {

struct StableSortByKey {
  template <class Keys, class Values, Callback Less = std::less<>,
            Callback Projection = std::identity>
  requires OutputRange<Keys> || InParts<Keys>
  void operator()(Keys&& keys, Values&& values, const Less& less = {},
                  const Projection& projection = {}, CallSite site = {}) const {
    sort_by_key(keys, values, less, projection, site);  // Unqualified, to find a team's form too.
  }
};

}  // namespace detail

/// The same as `sort_by_key`.
inline constexpr detail::StableSortByKey stable_sort_by_key;

/// The indices of the elements in the order that `sort` would give them. `argsort<uint32_t>` moves
/// less data; an index type that is too small throws.
template <std::integral I = std::int64_t, DeviceRange R, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
[[nodiscard]] Buffer<I> argsort(const R& in, const Less& less = {},
                                const Projection& projection = {}, detail::CallSite site = {}) {
  detail::require_index_room(in.size(), std::numeric_limits<I>::max());
  auto keys = kiln::transform(in, projection, site);
  const auto position = [](const detail::IndexValue& i) { return kiln::cast<I>(i); };
  Buffer<I> indices(keys.executor(), detail::tabulated(in.size(), position), site);
  kiln::sort_by_key(keys, indices, less, {}, site);
  return indices;
}

}  // namespace kiln
