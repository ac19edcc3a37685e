// Gradients of whole programs, in reverse mode: value_and_grad, stop_gradient and with_gradient.
#pragma once

#include <array>
#include <concepts>
#include <functional>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include <kiln/ranges/containers/buffer.hpp>
#include <kiln/ranges/containers/scalar.hpp>
#include <kiln/ranges/expressions/operators.hpp>

namespace kiln {
namespace detail {

template <class T>
constexpr bool holds_floats() {
  if constexpr (HasMembers<T>) {
    return with_members<T>([](auto... i) { return (holds_floats<MemberType<T, i()>>() || ...); });
  } else {
    return std::floating_point<T> || std::same_as<T, half>;
  }
}

template <class X>
concept ScalarOnDevice = std::same_as<X, Scalar<typename X::value_type>>;

/// A buffer, a slice of one or a `Scalar`, of floats or of anything that holds some.
template <class X>
concept Parameters =  // kiln::value_and_grad differentiates by Buffers and Scalars of floats.
    (Spanned<X> || ScalarOnDevice<X>)&&holds_floats<typename X::value_type>();

/// A lambda that returns one float on the device.
template <class F>
concept Loss =  // The lambda must return a kiln::Scalar of a float, as kiln::async::sum does.
    std::invocable<F> && ScalarOnDevice<std::remove_cvref_t<std::invoke_result_t<F>>> &&
    std::floating_point<typename std::remove_cvref_t<std::invoke_result_t<F>>::value_type>;

/// Returns what `body` does, and fills each of `gradients` with that by one of `listed`.
Span run_value_and_grad(FunctionRef<Span()> body, std::span<const Span> listed,
                        std::span<const Span> gradients);

class ValueAndGrad {
 public:
  template <Loss F, Parameters... X>
  [[nodiscard]] auto operator()(F&& body, const X&... parameters) const {
    using Result = std::remove_cvref_t<std::invoke_result_t<F>>;
    const auto run = [&]() -> Span { return std::invoke(std::forward<F>(body)).detail_element(); };
    const auto fill = [&](auto... gradients) {
      const std::array<Span, sizeof...(X)> listed = {span_of(parameters)...};
      const std::array<Span, sizeof...(X)> outputs = {span_of(gradients)...};
      return std::tuple<Result, decltype(gradients)...>(
          Result(run_value_and_grad(run, listed, outputs)), std::move(gradients)...);
    };
    return fill(room_like(parameters)...);
  }

 private:
  template <class X>
  static const Span& span_of(const X& x) {
    if constexpr (Spanned<X>) {
      return x.detail_span();
    } else {
      return x.detail_element();
    }
  }

  template <class X>
  static auto room_like(const X& x) {
    using T = typename X::value_type;
    const Span& span = span_of(x);
    if constexpr (Spanned<X>) {
      return Buffer<T>(executor_of(span), span.count);
    } else {
      return Scalar<T>(allocate_span(executor_of(span), *span.type, 1));
    }
  }
};

/// While it lasts, this thread's calls take all that they read as constant.
class GradientStop {
 public:
  GradientStop();
  GradientStop(const GradientStop&) = delete;
  GradientStop& operator=(const GradientStop&) = delete;
  ~GradientStop();

 private:
  bool stops_;
};

struct StopGradient {
  template <std::invocable F>
  std::invoke_result_t<F> operator()(F&& body) const {
    const GradientStop scope;
    return std::invoke(std::forward<F>(body));
  }
};

/// In a trace, hides the floats among `leaves` from derivatives. If they are `for_slopes`, a second
/// derivative still sees them.
void detach_slopes(std::span<Term> leaves, bool for_slopes);
/// In a trace, `value` as one that changes with each float among `arguments`, at its slope.
Term attach_slopes(const Term& value, Leaves arguments, Leaves slopes);

template <class F, class Slopes>
struct Sloped {
  template <Operand... X>
  auto operator()(const X&... x) const {
    if constexpr (!(HoldsTraced<X> || ...)) {
      return function(x...);
    } else {
      using T = CallResult<F, ElementOf<X>...>;
      using All = CallResult<Slopes, ElementOf<X>...>;
      static_assert(std::floating_point<T>,
                    "kiln::with_gradient needs a function that returns one float.");
      static_assert(leaf_count<All> == (leaf_count<ElementOf<X>> + ...),
                    "The second function of kiln::with_gradient returns the slope by its "
                    "parameter, or a tuple with one for each.");
      if (!tracing()) return Value<T>(call(function, x...));
      const Value<T> value = call(function, detached(x, false)...);
      const Terms<All> rates = terms<All>(call(slopes, detached(x, true)...));
      Terms<All> arguments;
      Term* next = arguments.data();
      (for_each_leaf(x, [&](const auto& leaf) { *next++ = term(leaf); }), ...);
      return from_term<Value<T>>(attach_slopes(term(value), arguments, rates));
    }
  }

  /// On device ranges, as an expression.
  template <class... X>
  requires ExpressionOperands<X...>
  auto operator()(X&&... x) const { return elementwise(*this, std::forward<X>(x)...); }

  template <class X>
  static Value<ElementOf<X>> detached(const X& x, bool for_slopes) {
    Terms<ElementOf<X>> leaves = terms<ElementOf<X>>(x);
    detach_slopes(leaves, for_slopes);
    return from_terms<Value<ElementOf<X>>>(leaves.data());
  }

  F function;
  Slopes slopes;
};

struct WithGradient {
  template <std::copy_constructible F, std::copy_constructible Slopes>
  [[nodiscard]] Sloped<F, Slopes> operator()(F f, Slopes df) const {
    return {std::move(f), std::move(df)};
  }
};

}  // namespace detail

/// `value_and_grad(body, w, b)` calls `body` once, as `fuse` does, and returns a tuple: the
/// `Scalar` that `body` returns, and its gradient by what each of `w` and `b` held at the start, in
/// a new `Buffer` or `Scalar`. A call without a derivative on the way to the result throws
/// `UsageError`.
inline constexpr detail::ValueAndGrad value_and_grad;

/// `stop_gradient(body)` calls `body` and returns what it does. To `value_and_grad`, whatever its
/// calls write, or bring to the host, is a constant.
inline constexpr detail::StopGradient stop_gradient;

/// `with_gradient(f, df)` is `f`, with the derivative that `df` returns for the same arguments: one
/// slope, or a tuple with one for each parameter. Both `grad` and `value_and_grad` use it.
inline constexpr detail::WithGradient with_gradient;

}  // namespace kiln
