// Expression templates: operators on device ranges, which cost nothing until an algorithm runs
// them.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/unpack.hpp>

#include <kiln/ranges/containers/scalar.hpp>
#include <kiln/ranges/containers/view.hpp>

namespace kiln {
namespace detail {

/// A range that is made of device ranges.
template <class X>
concept InParts = requires(const std::remove_cvref_t<X>& x) {
  x.detail_partition();
};

/// Makes expressions of such ranges. Their own header specialises it.
template <class... X>
struct PartsExpression;

template <class... X>
concept ExpressionOperands = ((Source<X> || InParts<X>)&&...) &&
                             ((DeviceRange<X> || OnDevice<std::remove_cvref_t<X>> || InParts<X>) ||
                              ...);

/// The one size of the ranges among `operands`.
template <class... X>
std::size_t common_size(const char* what, const X&... operands) {
  std::size_t size = 0;
  bool known = false;
  const auto take = [&]<class Y>(const Y& operand) {
    if constexpr (DeviceRange<Y>) {
      if (std::exchange(known, true)) require_same_size(what, size, operand.size());
      size = operand.size();
    }
  };
  (take(operands), ...);
  return size;
}

}  // namespace detail

/// A device range whose element `i` is `F(i, operands...)`. It holds its operands by value and
/// their storage by shared handle, so it is safe to keep.
template <class F, class... Operands>
class Expression {
 public:
  using value_type = detail::ElementOf<
      std::invoke_result_t<const F&, const detail::IndexValue&, const Operands&...>>;

  /// Not public: operators and functions make expressions.
  explicit Expression(F function, Operands... operands)
      : size_(detail::common_size("An expression", operands...)),
        function_(std::move(function)),
        operands_(std::move(operands)...) {}
  Expression(const Expression&) = default;

  /// Makes this the other expression. No element is written.
  Expression& operator=(const Expression& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    detail::reconstruct(*this, other);
    return *this;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  explicit operator bool() const = delete;  // Reduce it to one answer with all_of() or any_of().

  /// Computes the elements, and brings them to the host.
  [[nodiscard]] std::vector<value_type> to_vector(detail::CallSite site = {}) const {
    return Buffer<value_type>(*this, site).to_vector(site);
  }

  [[nodiscard]] auto detail_load(const detail::IndexValue& i) const {
    return boost::hana::unpack(operands_, [&](const auto&... x) { return function_(i, x...); });
  }

 private:
  std::size_t size_;
  [[no_unique_address]] F function_;
  boost::hana::basic_tuple<Operands...> operands_;
};

namespace detail {

template <class F>
struct Elementwise {
  template <class... X>
  auto operator()(const IndexValue& i, const X&... x) const {
    if constexpr (Unevaluated<decltype(function(operand_at(x, i)...))>) {
      return evaluated(function(operand_at(x, i)...));
    } else {
      return function(operand_at(x, i)...);
    }
  }

  [[no_unique_address]] F function;
};

template <class X, class... Rest>
const Executor& executor_of_scalars(const X& first, const Rest&... rest) {
  if constexpr (OnDevice<X>) {
    return first.executor();
  } else {
    return executor_of_scalars(rest...);
  }
}

/// The range of `f(i, operands...)`. If no operand is a range, the `Scalar` of that.
template <class F, class... X>
auto expression(F f, X&&... operands) {
  if constexpr ((InParts<X> || ...)) {
    return PartsExpression<X...>::make(std::move(f), std::forward<X>(operands)...);
  } else if constexpr (AnyShaped<X...>) {
    return shaped_expression(std::move(f), std::forward<X>(operands)...);
  } else if constexpr ((DeviceRange<X> || ...)) {
    return Expression<F, Held<X>...>(std::move(f), hold(std::forward<X>(operands))...);
  } else {
    return computed_scalar(
        executor_of_scalars(operands...), [&](const IndexValue& i) { return f(i, operands...); },
        CallSite::unknown());
  }
}

/// The expression of `f` applied to the operands' elements.
template <class F, class... X>
auto elementwise(F f, X&&... operands) {
  return expression(Elementwise<F>{std::move(f)}, std::forward<X>(operands)...);
}

}  // namespace detail

#define KILN_DETAIL_UNARY(symbol)                                                           \
  template <detail::ExpressionOperands A>                                                   \
  auto operator symbol(A&& a) {                                                             \
    return detail::elementwise([](const auto& x) { return symbol x; }, std::forward<A>(a)); \
  }
#define KILN_DETAIL_BINARY(symbol)                                                      \
  template <class A, class B>                                                           \
  requires detail::ExpressionOperands<A, B>                                             \
  auto operator symbol(A&& a, B&& b) {                                                  \
    return detail::elementwise([](const auto& x, const auto& y) { return x symbol y; }, \
                               std::forward<A>(a), std::forward<B>(b));                 \
  }
#define KILN_DETAIL_ARITHMETIC(symbol)                                           \
  KILN_DETAIL_BINARY(symbol)                                                     \
  template <OutputRange A, detail::Source B>                                     \
  A&& operator symbol##=(A&& a, const B& b) {                                    \
    detail::assign(a, a symbol b, "An assignment", detail::CallSite::unknown()); \
    return std::forward<A>(a);                                                   \
  }
// As in C++, the right side is computed only for the elements that need it.
#define KILN_DETAIL_LOGICAL(symbol)                                                   \
  template <class A, class B>                                                         \
  requires detail::ExpressionOperands<A, B>                                           \
  auto operator symbol(A&& a, B&& b) {                                                \
    const auto lazy = [](const detail::IndexValue& i, const auto& x, const auto& y) { \
      const auto test = [&](const auto& j) {                                          \
        return detail::operand_at(x, j) symbol detail::operand_at(y, j);              \
      };                                                                              \
      return detail::call(test, i);                                                   \
    };                                                                                \
    return detail::expression(lazy, std::forward<A>(a), std::forward<B>(b));          \
  }
// clang-format off
KILN_DETAIL_UNARY(+) KILN_DETAIL_UNARY(-) KILN_DETAIL_UNARY(~) KILN_DETAIL_UNARY(!)
KILN_DETAIL_ARITHMETIC(+) KILN_DETAIL_ARITHMETIC(-) KILN_DETAIL_ARITHMETIC(*)
KILN_DETAIL_ARITHMETIC(/) KILN_DETAIL_ARITHMETIC(%) KILN_DETAIL_ARITHMETIC(&)
KILN_DETAIL_ARITHMETIC(|) KILN_DETAIL_ARITHMETIC(^) KILN_DETAIL_ARITHMETIC(<<)
KILN_DETAIL_ARITHMETIC(>>)
KILN_DETAIL_BINARY(==) KILN_DETAIL_BINARY(!=) KILN_DETAIL_BINARY(<) KILN_DETAIL_BINARY(<=)
KILN_DETAIL_BINARY(>) KILN_DETAIL_BINARY(>=)
KILN_DETAIL_LOGICAL(&&) KILN_DETAIL_LOGICAL(||)
// clang-format on
#undef KILN_DETAIL_UNARY
#undef KILN_DETAIL_BINARY
#undef KILN_DETAIL_ARITHMETIC
#undef KILN_DETAIL_LOGICAL

}  // namespace kiln
