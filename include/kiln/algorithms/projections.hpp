// The forms of the searches and the selections that take a projection, as those of `std::ranges`
// do: it comes last, and the predicate or the comparison sees what it makes of each element. The
// sorts and merges have theirs in their own headers.
#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

#include <kiln/algorithms/bounds.hpp>
#include <kiln/algorithms/compaction.hpp>
#include <kiln/algorithms/extrema.hpp>
#include <kiln/algorithms/generate.hpp>
#include <kiln/algorithms/rearrange.hpp>
#include <kiln/algorithms/set_operations.hpp>
#include <kiln/algorithms/shuffle.hpp>

namespace kiln {
namespace detail {

/// `f` of the projections of its arguments, for the length of one call.
template <class F, class P>
auto through(const F& f, const P& projection) {
  return [&](const auto&... x) { return call(f, call(projection, x)...); };
}

/// Calls `f` on a projection of `element`. It may change that if it is a member or a reference.
template <class X, class F, class P>
void visit_projected(X& element, const F& f, const P& projection) {
  if constexpr (std::is_member_object_pointer_v<P> && !std::is_const_v<X>) {
    using T = ElementOf<X>;
    using M = CallResult<P, T>;
    Value<M> part = kiln::field(element, projection);
    const Terms<M> before = terms<M>(part);
    detail::invoke(traceable(f), part);
    if (same_terms(before, terms<M>(part))) return;
    const T object{};
    Terms<T> all = terms<T>(element);
    const std::size_t first = leaf_at(type_of<T>(), &object, &(object.*projection));
    copy_terms(terms<M>(part), std::span(all).subspan(first));
    element = from_terms<Value<T>>(all.data());
  } else if constexpr (requires { &projection(element); }) {
    detail::invoke(traceable(f), projection(element));
  } else {
    const auto part = call(projection, element);
    detail::invoke(traceable(f), part);
  }
}

}  // namespace detail

/// \cond

// name(in, predicate or order, projection)
#define KILN_DETAIL_X(name, Range, Default)                             \
  template <Range R, detail::Callback F = Default, detail::Callback P>  \
  [[nodiscard]] auto name(const R& in, const F& f, const P& projection, \
                          detail::CallSite site = {}) {                 \
    return kiln::name(detail::mapped(in, projection), f, site);         \
  }
KILN_DETAIL_X(all_of, ReducibleRange, std::identity)
KILN_DETAIL_X(any_of, ReducibleRange, std::identity)
KILN_DETAIL_X(none_of, ReducibleRange, std::identity)
KILN_DETAIL_X(count_if, ReducibleRange, std::identity)
KILN_DETAIL_X(find_if, DeviceRange, std::identity)
KILN_DETAIL_X(find_if_not, DeviceRange, std::identity)
KILN_DETAIL_X(is_partitioned, DeviceRange, std::identity)
KILN_DETAIL_X(partition_point, DeviceRange, std::identity)
KILN_DETAIL_X(adjacent_find, DeviceRange, std::equal_to<>)
KILN_DETAIL_X(is_sorted, DeviceRange, std::less<>)
KILN_DETAIL_X(is_sorted_until, DeviceRange, std::less<>)
KILN_DETAIL_X(min_element, DeviceRange, std::less<>)
KILN_DETAIL_X(max_element, DeviceRange, std::less<>)
KILN_DETAIL_X(minmax_element, DeviceRange, std::less<>)
#undef KILN_DETAIL_X

// name(in, value, projection)
#define KILN_DETAIL_X(name, Range)                                                 \
  template <Range R, detail::Broadcast X, detail::Callback P>                      \
  [[nodiscard]] std::size_t name(const R& in, const X& value, const P& projection, \
                                 detail::CallSite site = {}) {                     \
    return kiln::name(detail::mapped(in, projection), value, site);                \
  }
KILN_DETAIL_X(find, DeviceRange)
KILN_DETAIL_X(count, ReducibleRange)
#undef KILN_DETAIL_X

// name(sorted, value, less, projection), on the host or in a lambda
#define KILN_DETAIL_X(name)                                                                       \
  template <DeviceRange R, class X, detail::Callback Less = std::less<>, detail::Callback P>      \
  requires detail::Broadcast<X> || detail::Strict<X>                                              \
  [[nodiscard]] auto name(const R& sorted, const X& value, const Less& less, const P& projection, \
                          [[maybe_unused]] detail::CallSite site = {}) {                          \
    if constexpr (detail::Strict<X>) {                                                            \
      return kiln::name(detail::mapped(sorted, projection), value, less);                         \
    } else {                                                                                      \
      return kiln::name(detail::mapped(sorted, projection), value, less, site);                   \
    }                                                                                             \
  }
KILN_DETAIL_X(lower_bound)
KILN_DETAIL_X(upper_bound)
KILN_DETAIL_X(equal_range)
KILN_DETAIL_X(binary_search)
#undef KILN_DETAIL_X

// name(a, b, predicate or order, projection of a[, projection of b])
#define KILN_DETAIL_X(name, Default)                                                        \
  template <DeviceRange A, DeviceRange B, detail::Callback F = Default,                     \
            detail::Callback P = std::identity, detail::Callback Q = std::identity>         \
  [[nodiscard]] auto name(const A& a, const B& b, const F& f, const P& of_a, const Q& of_b, \
                          detail::CallSite site = {}) {                                     \
    return kiln::name(detail::mapped(a, of_a), detail::mapped(b, of_b), f, site);           \
  }                                                                                         \
  template <DeviceRange A, DeviceRange B, detail::Callback F = Default, detail::Callback P> \
  [[nodiscard]] auto name(const A& a, const B& b, const F& f, const P& of_a,                \
                          detail::CallSite site = {}) {                                     \
    return kiln::name(detail::mapped(a, of_a), b, f, site);                                 \
  }
KILN_DETAIL_X(equal, std::equal_to<>)
KILN_DETAIL_X(mismatch, std::equal_to<>)
KILN_DETAIL_X(search, std::equal_to<>)
KILN_DETAIL_X(find_end, std::equal_to<>)
KILN_DETAIL_X(lexicographical_compare, std::less<>)
#undef KILN_DETAIL_X

// name(range, predicate or order, projection) and name_copy(in, out, predicate, projection)
#define KILN_DETAIL_X(name, Default)                                                  \
  template <OutputRange R, detail::Callback F = Default, detail::Callback P>          \
  auto name(R&& range, const F& f, const P& projection, detail::CallSite site = {}) { \
    return kiln::name(range, detail::through(f, projection), site);                   \
  }
KILN_DETAIL_X(remove_if, std::identity)
KILN_DETAIL_X(partition, std::identity)
KILN_DETAIL_X(stable_partition, std::identity)
KILN_DETAIL_X(unique, std::equal_to<>)
KILN_DETAIL_X(next_permutation, std::less<>)
KILN_DETAIL_X(prev_permutation, std::less<>)
#undef KILN_DETAIL_X
#define KILN_DETAIL_X(name, Default)                                                           \
  template <DeviceRange In, OutputRange Out, detail::Callback F = Default, detail::Callback P> \
  auto name(const In& in, Out&& out, const F& f, const P& projection,                          \
            detail::CallSite site = {}) {                                                      \
    return kiln::name(in, out, detail::through(f, projection), site);                          \
  }
KILN_DETAIL_X(copy_if, std::identity)
KILN_DETAIL_X(remove_copy_if, std::identity)
KILN_DETAIL_X(unique_copy, std::equal_to<>)
KILN_DETAIL_X(transform, std::identity)
#undef KILN_DETAIL_X

/// \endcond

/// `f` may change what it is given if the projection is a member pointer or returns a reference.
template <ReducibleRange R, detail::Callback F, detail::Callback P>
void for_each(R&& range, const F& f, const P& projection, detail::CallSite site = {}) {
  const auto visit = [&](auto& element) { detail::visit_projected(element, f, projection); };
  kiln::for_each(range, visit, site);
}

template <DeviceRange A, DeviceRange B, OutputRange Out, detail::Callback F,
          detail::Callback P = std::identity, detail::Callback Q = std::identity>
void transform(const A& a, const B& b, Out&& out, const F& f, const P& of_a, const Q& of_b,
               detail::CallSite site = {}) {
  kiln::transform(detail::mapped(a, of_a), detail::mapped(b, of_b), out, f, site);
}

template <DeviceRange R, detail::Broadcast X, detail::Callback Same = std::equal_to<>,
          detail::Callback P>
[[nodiscard]] std::size_t search_n(const R& in, detail::Count count, const X& value,
                                   const Same& same, const P& projection,
                                   detail::CallSite site = {}) {
  return kiln::search_n(detail::mapped(in, projection), count, value, same, site);
}

template <DeviceRange A, DeviceRange B, detail::Callback P = std::identity,
          detail::Callback Q = std::identity>
[[nodiscard]] bool is_permutation(const A& a, const B& b, std::equal_to<>, const P& of_a,
                                  const Q& of_b, detail::CallSite site = {}) {
  return kiln::is_permutation(detail::mapped(a, of_a), detail::mapped(b, of_b), site);
}

template <DeviceRange A, DeviceRange B, detail::Callback Less = std::less<>,
          detail::Callback P = std::identity, detail::Callback Q>
[[nodiscard]] bool includes(const A& a, const B& b, const Less& less, const P& of_a, const Q& of_b,
                            detail::CallSite site = {}) {
  return kiln::includes(detail::mapped(a, of_a), detail::mapped(b, of_b), less, std::identity{},
                        site);
}

template <DeviceRange In, OutputRange Yes, OutputRange No, detail::Callback F, detail::Callback P>
std::size_t partition_copy(const In& in, Yes&& yes, No&& no, const F& predicate,
                           const P& projection, detail::CallSite site = {}) {
  return kiln::partition_copy(in, yes, no, detail::through(predicate, projection), site);
}

template <DeviceRange In, OutputRange Out, detail::Broadcast X, detail::Callback P>
std::size_t remove_copy(const In& in, Out&& out, const X& value, const P& projection,
                        detail::CallSite site = {}) {
  return kiln::remove_copy_if(in, out, detail::equals(value), projection, site);
}

template <OutputRange R, detail::Broadcast X, detail::Callback P>
std::size_t remove(R&& range, const X& value, const P& projection, detail::CallSite site = {}) {
  return kiln::remove_copy(range, range, value, projection, site);
}

template <DeviceRange In, OutputRange Out, detail::Callback F,
          detail::Broadcast X = detail::RangeValue<Out>, detail::Callback P>
void replace_copy_if(const In& in, Out&& out, const F& predicate, const X& value,
                     const P& projection, detail::CallSite site = {}) {
  kiln::replace_copy_if(in, out, detail::through(predicate, projection), value, site);
}

template <DeviceRange In, OutputRange Out, detail::Broadcast Old,
          detail::Broadcast X = detail::RangeValue<Out>, detail::Callback P>
void replace_copy(const In& in, Out&& out, const Old& old, const X& value, const P& projection,
                  detail::CallSite site = {}) {
  kiln::replace_copy_if(in, out, detail::equals(old), value, projection, site);
}

template <OutputRange R, detail::Callback F, detail::Broadcast X = detail::RangeValue<R>,
          detail::Callback P>
void replace_if(R&& range, const F& predicate, const X& value, const P& projection,
                detail::CallSite site = {}) {
  kiln::replace_copy_if(range, range, predicate, value, projection, site);
}

template <OutputRange R, detail::Broadcast Old, detail::Broadcast X = detail::RangeValue<R>,
          detail::Callback P>
void replace(R&& range, const Old& old, const X& value, const P& projection,
             detail::CallSite site = {}) {
  kiln::replace_copy(range, range, old, value, projection, site);
}

}  // namespace kiln
