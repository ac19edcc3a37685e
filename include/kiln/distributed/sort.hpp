// Stable sorts of distributed ranges. Every part keeps its size, whatever the keys are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>

#include <kiln/algorithms/bounds.hpp>
#include <kiln/algorithms/sort.hpp>
#include <kiln/distributed/views.hpp>

namespace kiln {
namespace detail {

/// What a distributed sort asks of one member.
struct SortSteps {
  using Indices = Buffer<std::int64_t>;

  const Type& key;  ///< What the projection gives.
  /// Sorts the part, stably.
  MemberStep sort;
  /// The keys at some indices of the sorted part.
  FunctionRef<Span(std::size_t member, const Indices&)> keys_at;
  /// The lower and the upper bound of each of some keys in the sorted part.
  FunctionRef<void(std::size_t member, const Span& keys, Indices& lower, Indices& upper)> bounds;
};

/// Collective. `columns` give the keys, and the values if there are any.
void sort_across(const Partition& partition, const SortSteps& steps,
                 std::initializer_list<PartSpans> columns, CallSite site);

template <class Keys, class Less, class Projection>
void sort_parts(Keys& keys, const Less& less, const Projection& projection, MemberStep sort,
                std::initializer_list<PartSpans> columns, CallSite site) {
  using Key = CallResult<Projection, RangeValue<Keys>>;
  using Indices = SortSteps::Indices;
  const auto projected = [&](std::size_t member) {
    return views::transform(keys.detail_part(member), projection);
  };
  const auto keys_at = [&](std::size_t member, const Indices& indices) {
    return stored_as<Key>(views::gather(projected(member), indices), site);
  };
  const auto bounds = [&](std::size_t member, const Span& wanted, Indices& lower, Indices& upper) {
    kiln::equal_range(projected(member), View<Key>(wanted), lower, upper, less, site);
  };
  expect_same_function<Key(RangeValue<Keys>)>(keys.team(), projection);
  expect_same_function<bool(Key, Key)>(
      keys.team(), [&](const auto& a, const auto& b) { return sorts_before(less, a, b); });
  sort_across(keys.detail_partition(), {type_of<Key>(), sort, keys_at, bounds}, columns, site);
}

}  // namespace detail

// All of these are collective, and mean what they do for a buffer.

template <DistributedOutput R, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
void sort(R&& range, const Less& less = {}, const Projection& projection = {},
          detail::CallSite site = {}) {
  detail::collective_call(range, "sort", [&] {
    const auto sort_part = [&](std::size_t member) {
      kiln::sort(range.detail_part(member), less, projection, site);
    };
    detail::sort_parts(range, less, projection, sort_part, {detail::spans_of(range)}, site);
  });
}

template <DistributedOutput R, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
void stable_sort(R&& range, const Less& less = {}, const Projection& projection = {},
                 detail::CallSite site = {}) {
  kiln::sort(range, less, projection, site);
}

template <DistributedOutput Keys, DistributedOutput Values, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
void sort_by_key(Keys&& keys, Values&& values, const Less& less = {},
                 const Projection& projection = {}, detail::CallSite site = {}) {
  detail::collective_call(keys, "sort_by_key", [&] {
    detail::common_partition("sort_by_key", keys, values);
    detail::expect_same_layout(values);
    const auto sort_part = [&](std::size_t member) {
      kiln::sort_by_key(keys.detail_part(member), values.detail_part(member), less, projection,
                        site);
    };
    detail::sort_parts(keys, less, projection, sort_part,
                       {detail::spans_of(keys), detail::spans_of(values)}, site);
  });
}

}  // namespace kiln
