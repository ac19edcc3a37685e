// Overloads that only refuse a likely mistake, with its cure in place of a list of candidates.
#pragma once

#include <concepts>

#include <kiln/algorithms/order.hpp>
#include <kiln/ranges/assign.hpp>
#include <kiln/ranges/containers/host_range.hpp>
#include <kiln/ranges/shape.hpp>

namespace kiln {
namespace detail {

/// Among the arguments is a host range that cannot be meant as one value.
template <class... X>
concept AnyOnHost = ((HostRange<X> && !Operand<X>) || ...);

}  // namespace detail

/// \cond
#define KILN_DETAIL_X(algorithm)                                                                   \
  template <class... X>                                                                            \
  requires detail::AnyOnHost<X...>                                                                 \
  auto algorithm(const X&...) {                                                                    \
    static_assert(detail::never<X...>,                                                             \
                  "Kiln's algorithms work on device memory, not on a host range. Copy it in with " \
                  "kiln::Buffer x(host), and back with x.to_vector().");                           \
  }
KILN_DETAIL_X(transform)
KILN_DETAIL_X(for_each)
KILN_DETAIL_X(fill)
KILN_DETAIL_X(reduce)
KILN_DETAIL_X(transform_reduce)
KILN_DETAIL_X(sum)
KILN_DETAIL_X(min_value)
KILN_DETAIL_X(max_value)
KILN_DETAIL_X(count_if)
KILN_DETAIL_X(copy_if)
KILN_DETAIL_X(inclusive_scan)
KILN_DETAIL_X(exclusive_scan)
KILN_DETAIL_X(sort)
KILN_DETAIL_X(sort_by_key)
#undef KILN_DETAIL_X

template <ReducibleRange R, detail::Callback F>
auto reduce(const R&, const F&) {
  static_assert(detail::never<F>, "The start comes before the operator: reduce(in, init, op).");
}

template <detail::Computed R, class... X>
requires(!OutputRange<R>) auto sort(const R&, const X&...) {
  static_assert(detail::never<R>,
                "A sort moves elements, and these are computed. Store them first, as in "
                "kiln::Buffer keys(expression).");
}

// A literal 0 would otherwise become the call site, a null pointer.
#define KILN_DETAIL_X(algorithm, cure)                                  \
  template <ShapedRange R, std::integral I>                             \
  requires(detail::rank_of<R> > 1) auto algorithm(R&&, I) {             \
    static_assert(detail::never<R>, "A number is no axis here. " cure); \
  }
#define KILN_DETAIL_FOLDS                                                   \
  KILN_DETAIL_X(sum, "Write kiln::sum(matrix, kiln::Axis{0}).")             \
  KILN_DETAIL_X(min_value, "Write kiln::min_value(matrix, kiln::Axis{0}).") \
  KILN_DETAIL_X(max_value, "Write kiln::max_value(matrix, kiln::Axis{0}).")
KILN_DETAIL_FOLDS
namespace async {
KILN_DETAIL_FOLDS
}
KILN_DETAIL_X(reverse, "kiln::reverse takes all the elements as one row.")
#undef KILN_DETAIL_FOLDS
#undef KILN_DETAIL_X

template <std::integral N, class F>
auto launch(N, const F&) {
  static_assert(detail::never<F>, "A launch takes a grid: kiln::launch(kiln::Grid{n}, f).");
}
/// \endcond

}  // namespace kiln
