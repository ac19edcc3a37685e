// Derivatives of lambdas.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <kiln/dsl/function.hpp>

namespace kiln {
namespace detail {

template <class T>
constexpr bool is_all_floating() {
  if constexpr (HasMembers<T>) {
    return with_members<T>(
        [](auto... i) { return (is_all_floating<MemberType<T, i()>>() && ...); });
  } else {
    return std::floating_point<T>;
  }
}

/// The derivative of a `T` by a `P`: a `T`, or a `P` of them.
template <class T, class P>
using Slope = std::conditional_t<ScalarElement<P>, T, P>;

template <class F>
struct Gradient {
  template <Operand... X>
  auto operator()(const X&... x) const {
    static_assert((is_all_floating<ElementOf<X>>() && ...),
                  "kiln::grad differentiates by floats and doubles, and by vectors and structs of "
                  "them. Capture any other argument.");
    using T = CallResult<F, ElementOf<X>...>;
    static_assert(std::floating_point<T>, "kiln::grad needs a lambda that returns one float.");
    using All = std::tuple<Slope<T, ElementOf<X>>...>;
    using Slopes = std::conditional_t<sizeof...(X) == 1, std::tuple_element_t<0, All>, All>;

    Terms<Slopes> arguments;
    Term* next = arguments.data();
    (for_each_leaf(x, [&](const auto& leaf) { *next++ = term(leaf); }), ...);
    Terms<Slopes> slopes;
    const auto run = (HoldsTraced<X> || ...) ? run_gradient : run_host_gradient;
    run(arguments, slopes, [&](const Term* seeds) {
      return value_at<T, ElementOf<X>...>(seeds, std::index_sequence_for<X...>{});
    });
    return from_terms<std::remove_const_t<Result<Slopes, X...>>>(slopes.data());
  }

  template <class T, class... P, std::size_t... I>
  Term value_at(const Term* seeds, std::index_sequence<I...>) const {
    return terms<T>(
        invoke_on_copies(function, from_terms<Value<P>>(seeds + leaves_before<P...>(I))...))[0];
  }

  F function;
};

}  // namespace detail

/// The callable that returns the derivative of `f`, or a tuple of them if `f` has several
/// parameters. That by a vector or a struct has its type. It follows branches and loops, and takes
/// what `f` captures as constant.
template <std::copy_constructible F>
detail::Gradient<F> grad(F f) {
  return {std::move(f)};
}

}  // namespace kiln
