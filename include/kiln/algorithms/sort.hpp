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

struct SortJob {
  Span keys;
  Span values = {};  ///< Without a type if there are none.
  /// What the hook `radix_key(key)` returns. If null, the hook is `less(key, key)`.
  const Type* bits = nullptr;
  /// Whether the keys are scalars without values, and there is a hook `has_twin(key)`.
  bool plain = false;
  CallSite site = CallSite::unknown();
};

void run_sort(Trace& trace, const SortJob& job);

/// Throws unless every index of `count` elements is at most `largest`.
void require_index_room(std::size_t count, std::uint64_t largest);

/// Calls `change` on the elements of `range` as a `View`: of a copy, if they lie apart.
template <OutputRange R, class F>
void change_side_by_side(R&& range, CallSite site, const F& change) {
  check_readable<R>();
  check_writable<R>();
  if constexpr (Spanned<R>) {
    change(View<RangeValue<R>>(range.detail_span()));
  } else {
    require_apart("A sort", range, range.size(), range, range.size(), Sharing::at_one_index);
    change_copy(range, "sort", site, change);
  }
}

template <class T, class Less, class Projection>
void sort_spans(const Span& keys, const Span& values, const Order<T, Less, Projection>& order,
                CallSite site) {
  using O = Order<T, Less, Projection>;
  Trace trace;
  if constexpr (O::by_bits) {
    trace_hook<typename O::Bits(T)>(trace, "radix_key",
                                    [&](const Value<T>& key) { return order.bits(key); });
    if constexpr (O::plain) {
      trace_hook<bool(T)>(trace, "has_twin", [](const Value<T>& key) {
        return from_term<Value<bool>>(has_twin(term(key)));
      });
    }
    const bool plain = O::plain && values.type == nullptr;
    run_sort(trace, {keys, values, &type_of<typename O::Bits>(), plain, site});
  } else {
    trace_hook<bool(T, T)>(trace, "less", order);
    run_sort(trace, {.keys = keys, .values = values, .site = site});
  }
}

/// Sorts copies of both ranges and writes them back in one step, for when one holds the other's
/// indices.
template <class Keys, class Values, class Ordering>
void sort_copies(Keys& keys, Values& values, const Ordering& order, CallSite site) {
  const Buffer<RangeValue<Keys>> own_keys(executor_for(keys), keys, site);
  const Buffer<RangeValue<Values>> own_values(executor_for(values), values, site);
  sort_spans(own_keys.detail_span(), own_values.detail_span(), order, site);
  const auto write_back = [&](const IndexValue& i) {
    store_element(keys, i, load_element(own_keys, i));
    store_element(values, i, load_element(own_values, i));
  };
  for_each_index(keys.size(), write_back, site);
}

}  // namespace detail

/// Sorts by `less(projection(a), projection(b))`, keeping the order of elements that tie.
/// Under `std::less` and `std::greater`, NaNs come last and the two zeros tie. If `less` is no
/// strict order, the result is some permutation of the input.
template <OutputRange R, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
void sort(R&& range, const Less& less = {}, const Projection& projection = {},
          detail::CallSite site = {}) {
  const auto order = detail::order_of<detail::RangeValue<R>>(less, projection);
  detail::change_side_by_side(range, site, [&](const auto& elements) {
    detail::sort_spans(elements.detail_span(), {}, order, site);
  });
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
  detail::require_same_size("sort_by_key", keys.size(), values.size());
  const auto order = detail::order_of<detail::RangeValue<Keys>>(less, projection);
  if constexpr (!detail::Spanned<Keys> || !detail::Spanned<Values>) {
    detail::require_apart("sort_by_key", {detail::places_of(keys), keys.size()},
                          {detail::places_of(values), keys.size()}, detail::Sharing::never, true,
                          site);
    if (detail::moves_when_written(keys, values)) {
      return detail::sort_copies(keys, values, order, site);
    }
  }
  detail::change_side_by_side(keys, site, [&](const auto& own_keys) {
    detail::change_side_by_side(values, site, [&](const auto& own_values) {
      detail::sort_spans(own_keys.detail_span(), own_values.detail_span(), order, site);
    });
  });
}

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
