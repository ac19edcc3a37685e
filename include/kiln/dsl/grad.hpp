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

template <class T, class>
using Repeated = T;

template <class F>
struct Gradient {
  template <ScalarOperand... X>
  auto operator()(const X&... x) const {
    static_assert((std::floating_point<ElementOf<X>> && ...),
                  "kiln::grad differentiates by floats and doubles. Capture any other argument.");
    using T = CallResult<F, ElementOf<X>...>;
    static_assert(std::floating_point<T>, "kiln::grad needs a lambda that returns one float.");
    using Slopes = std::conditional_t<sizeof...(X) == 1, T, std::tuple<Repeated<T, X>...>>;

    const std::array<Term, sizeof...(X)> arguments = {term(x)...};
    Terms<Slopes> slopes;
    const auto run = (Traced<X> || ...) ? run_gradient : run_host_gradient;
    run(arguments, slopes, [&](const Term* seeds) {
      return value_at<T, ElementOf<X>...>(seeds, std::index_sequence_for<X...>{});
    });
    return from_terms<std::remove_const_t<Result<Slopes, X...>>>(slopes.data());
  }

  template <class T, class... P, std::size_t... I>
  Term value_at(const Term* seeds, std::index_sequence<I...>) const {
    return terms<T>(invoke_on_copies(function, from_term<Value<P>>(seeds[I])...))[0];
  }

  F function;
};

}  // namespace detail

/// The callable that returns the derivative of `f`, or a tuple of them if `f` has several
/// parameters. It follows branches and loops, and takes what `f` captures as constant.
template <std::copy_constructible F>
detail::Gradient<F> grad(F f) {
  return {std::move(f)};
}

}  // namespace kiln
