// Expressions and views of distributed ranges. Each is the same expression or view of every part.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <kiln/distributed/stencil.hpp>
#include <kiln/ranges/views/compute.hpp>
#include <kiln/ranges/views/zip.hpp>

namespace kiln {
namespace detail {

/// Where the operators and functions of expressions lead if an operand is distributed.
template <class... X>
requires(InParts<X> || ...) struct PartsExpression<X...> {
  template <class F>
  static auto make(F f, X&&... operands) {
    const auto of_parts = [f = std::move(f)](const auto&... parts) {
      return expression(f, parts...);
    };
    return partwise("An expression", of_parts, std::forward<X>(operands)...);
  }
};

/// Whether the view `V` of `Part` is made of transforms alone, which do not look at positions.
template <class V, class Part>
inline constexpr bool only_transforms = false;
template <class R, class F, class Part>
inline constexpr bool only_transforms<Lazy<Mapped<R, F>>, Part> =
    std::same_as<R, Held<Part>> || only_transforms<R, Part>;

}  // namespace detail

namespace views {

/// `f` of each element.
template <DistributedRange R, std::copy_constructible F>
[[nodiscard]] auto transform(R&& range, F f) {
  const auto of_part = [f = std::move(f)](const auto& part) { return views::transform(part, f); };
  return detail::partwise("transform", of_part, std::forward<R>(range));
}

/// Tuples of the elements of ranges of one partition, and of device ranges of their size.
template <detail::GlobalRange... R>
requires(DistributedRange<R> || ...) [[nodiscard]] auto zip(R&&... ranges) {
  const auto of_parts = [](const auto&... parts) { return views::zip(parts...); };
  return detail::partwise("zip", of_parts, std::forward<R>(ranges)...);
}

}  // namespace views

namespace detail {

template <DistributedRange R, class F>
auto operator|(R&& range, const Adaptor<F>& next) {
  if constexpr (std::same_as<const Adaptor<F>, decltype(views::enumerate)>) {
    const auto size = static_cast<std::int64_t>(range.size());
    return views::zip(views::iota(std::int64_t{0}, size), std::forward<R>(range));
  } else if constexpr (requires { follow(hold_global(range), next(stand_in_for(range))); }) {
    return follow(hold_global(range), next(stand_in_for(range)));
  } else {
    using Part = const PartOf<R>&;
    static_assert(only_transforms<std::invoke_result_t<const Adaptor<F>&, Part>, Part>,
                  "This view does not apply to a distributed range. Those that do are transform, "
                  "zip, enumerate, reshape and stencil, one at a time; slice() takes a part.");
    return partwise("A view", next, std::forward<R>(range));
  }
}

}  // namespace detail

#define KILN_DETAIL_X(symbol)                                                          \
  template <DistributedOutput A, detail::GlobalSource B>                               \
  A&& operator symbol##=(A&& a, const B& b) {                                          \
    detail::assign_parts(a, a symbol b, "An assignment", detail::CallSite::unknown()); \
    return std::forward<A>(a);                                                         \
  }
// clang-format off
KILN_DETAIL_X(+) KILN_DETAIL_X(-) KILN_DETAIL_X(*) KILN_DETAIL_X(/) KILN_DETAIL_X(%)
KILN_DETAIL_X(&) KILN_DETAIL_X(|) KILN_DETAIL_X(^) KILN_DETAIL_X(<<) KILN_DETAIL_X(>>)
// clang-format on
#undef KILN_DETAIL_X

}  // namespace kiln
