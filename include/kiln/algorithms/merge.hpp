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

/// Merges the hooks `load_first` and `load_second` under `less`, and hands each result to `emit`.
void run_merge(Trace& trace, const Type& key, std::size_t first_count, std::size_t second_count,
               bool tracks_sources, CallSite site);

/// Throws if `position` lies past the end of a range of `size` elements.
void require_position(const char* algorithm, std::size_t position, std::size_t size);

/// The type in which the elements of two ranges are compared.
template <class A, class B>
using MergedValue = std::common_type_t<RangeValue<A>, RangeValue<B>>;

/// An element of a merge.
template <class T>
struct Merged {
  IndexValue position;
  Value<bool> from_second;
  IndexValue source;  ///< Its index in its own input.
  Value<T> key;
};

/// Calls `emit(Merged)` for each element of the merge of `a` and `b`, at least once. It may use
/// `from_second` and `source` only if `tracks_sources`.
template <class A, class B, class Ordering, class Emit>
void for_each_merged(const A& a, const B& b, const Ordering& order, bool tracks_sources,
                     const Emit& emit, CallSite site) {
  using T = MergedValue<A, B>;
  Trace trace;
  trace_load<T>(trace, "load_first", a);
  trace_load<T>(trace, "load_second", b);
  trace_hook<bool(T, T)>(trace, "less", order);
  trace_hook<void(Index, bool, std::int64_t, T)>(
      trace, "emit",
      [&](const IndexValue& position, const Value<bool>& from_second, const IndexValue& source,
          const Value<T>& key) {
        emit(Merged<T>{position, from_second, source, key});
      });
  run_merge(trace, type_of<T>(), a.size(), b.size(), tracks_sources, site);
}

/// The element at `i` of `b` if `from_second`, else that of `a`.
template <class T, class A, class B>
Value<T> load_either(const A& a, const B& b, const Value<bool>& from_second, const IndexValue& i) {
  const auto load = [&](const Value<bool>& second) {
    return second ? Value<T>(kiln::cast<T>(load_element(b, i)))
                  : Value<T>(kiln::cast<T>(load_element(a, i)));
  };
  return call(load, from_second);
}

}  // namespace detail

/// Writes the elements of `a` and `b` to `out`, sorted. Of those that tie, `a`'s come first.
template <DeviceRange A, DeviceRange B, OutputRange Out, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
void merge(const A& a, const B& b, Out&& out, const Less& less = {},
           const Projection& projection = {}, detail::CallSite site = {}) {
  using T = detail::MergedValue<A, B>;
  detail::require_same_size("merge", a.size() + b.size(), out.size());
  const auto emit = [&](const detail::Merged<T>& m) {
    detail::store_element(out, m.position, m.key);
  };
  detail::for_each_merged(a, b, detail::order_of<T>(less, projection), false, emit, site);
}

/// Merges the keys as `merge` does, and moves each value with its key.
template <DeviceRange KeysA, DeviceRange KeysB, DeviceRange ValuesA, DeviceRange ValuesB,
          OutputRange KeysOut, OutputRange ValuesOut, detail::Callback Less = std::less<>>
void merge_by_key(const KeysA& keys_a, const KeysB& keys_b, const ValuesA& values_a,
                  const ValuesB& values_b, KeysOut&& keys_out, ValuesOut&& values_out,
                  const Less& less = {}, detail::CallSite site = {}) {
  using T = detail::MergedValue<KeysA, KeysB>;
  detail::require_same_size("merge_by_key", keys_a.size(), values_a.size());
  detail::require_same_size("merge_by_key", keys_b.size(), values_b.size());
  detail::require_same_size("merge_by_key", keys_a.size() + keys_b.size(), keys_out.size());
  detail::require_same_size("merge_by_key", keys_out.size(), values_out.size());
  detail::require_apart("merge_by_key", keys_out, keys_out.size(), values_out, keys_out.size());
  const auto emit = [&](const detail::Merged<T>& m) {
    const auto value = detail::load_either<detail::RangeValue<ValuesOut>>(values_a, values_b,
                                                                          m.from_second, m.source);
    detail::store_element(keys_out, m.position, m.key);
    detail::store_element(values_out, m.position, value);
  };
  detail::for_each_merged(keys_a, keys_b, detail::order_of<T>(less), true, emit, site);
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
