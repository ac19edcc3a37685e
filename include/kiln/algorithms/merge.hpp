// Joining sorted ranges: merge, merge_by_key and inplace_merge.
//
// Inputs must be sorted as `sort` sorts them. If they are not, or `less` is no strict order, the
// result is some permutation of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>

#include <kiln/algorithms/sort.hpp>

namespace kiln {
namespace detail {

/// Two sorted ranges, loaded in one type, and their order.
struct SortedPair {
  AnyRange a;
  AnyRange b;
  AnyFunction less;
};

/// The values that go with the keys of a `SortedPair`, loaded in the type of their output.
struct PairedValues {
  AnyRange a;
  AnyRange b;
  AnyRange out;
};

/// `values` may be null.
void run_merge(const SortedPair& keys, const AnyRange& out, const PairedValues* values,
               CallSite site);

/// Throws if `position` lies past the end of a range of `size` elements.
void require_position(const char* algorithm, std::size_t position, std::size_t size);

/// The type in which the elements of two ranges are compared.
template <class A, class B>
using MergedValue = std::common_type_t<RangeValue<A>, RangeValue<B>>;

/// It refers to its arguments, as `paired_values` does.
template <class A, class B, class T, class Less, class Projection>
SortedPair sorted_pair(const A& a, const B& b, const Order<T, Less, Projection>& order) {
  return {AnyRange::input<T>(a), AnyRange::input<T>(b), AnyFunction::of<bool(T, T)>(order)};
}

template <class A, class B, class Out>
PairedValues paired_values(const A& a, const B& b, Out& out) {
  using T = RangeValue<Out>;
  return {AnyRange::input<T>(a), AnyRange::input<T>(b), AnyRange::output(out)};
}

}  // namespace detail

/// Writes the elements of `a` and `b` to `out`, sorted. Of those that tie, `a`'s come first.
template <DeviceRange A, DeviceRange B, OutputRange Out, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
void merge(const A& a, const B& b, Out&& out, const Less& less = {},
           const Projection& projection = {}, detail::CallSite site = {}) {
  using T = detail::MergedValue<A, B>;
  detail::run_merge(detail::sorted_pair(a, b, detail::order_of<T>(less, projection)),
                    detail::AnyRange::output<T>(out), nullptr, site);
}

/// Merges the keys as `merge` does, and moves each value with its key.
template <DeviceRange KeysA, DeviceRange KeysB, DeviceRange ValuesA, DeviceRange ValuesB,
          OutputRange KeysOut, OutputRange ValuesOut, detail::Callback Less = std::less<>>
void merge_by_key(const KeysA& keys_a, const KeysB& keys_b, const ValuesA& values_a,
                  const ValuesB& values_b, KeysOut&& keys_out, ValuesOut&& values_out,
                  const Less& less = {}, detail::CallSite site = {}) {
  using T = detail::MergedValue<KeysA, KeysB>;
  const auto values = detail::paired_values(values_a, values_b, values_out);
  detail::run_merge(detail::sorted_pair(keys_a, keys_b, detail::order_of<T>(less)),
                    detail::AnyRange::output<T>(keys_out), &values, site);
}

/// Merges the elements before `middle` with the rest. It takes memory for a copy of them.
template <OutputRange R, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
void inplace_merge(R&& range, std::size_t middle, const Less& less = {},
                   const Projection& projection = {}, detail::CallSite site = {}) {
  detail::require_position("inplace_merge", middle, range.size());
  const Buffer<detail::RangeValue<R>> copy(detail::executor_for(range), range, site);
  kiln::merge(copy.slice(0, middle), copy.slice(middle, copy.size() - middle), range, less,
              projection, site);
}

}  // namespace kiln
