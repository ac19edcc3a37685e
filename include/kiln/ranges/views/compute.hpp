// Views whose elements are computed: iota, repeat and transform.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <kiln/ranges/views/lazy.hpp>

namespace kiln {
namespace detail {

[[noreturn]] void refuse_iota(std::int64_t first, std::int64_t last);

template <std::integral T>
struct Counting {
  Value<T> operator()(const IndexValue& i) const {
    // Only a sum of longs is known to make neighbouring indices. The others must not overflow.
    using U = std::conditional_t<kind_of<T> == Kind::i64, T, std::make_unsigned_t<Promoted<T>>>;
    return kiln::cast<T>(kiln::cast<U>(i) + static_cast<U>(first));
  }

  T first;
};

template <Broadcast X>
struct Repeating {
  auto operator()(const IndexValue&) const { return broadcast_value(value); }

  X value;
};

}  // namespace detail

namespace views {

/// The integers from `first` to just before `last`, in their common type.
template <std::integral A, std::integral B>
[[nodiscard]] auto iota(A first, B last) {
  using T = detail::Common<A, B>;
  const auto from = static_cast<T>(first);
  const auto to = static_cast<T>(last);
  const std::size_t size = static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
  if (to < from || size > INT64_MAX) detail::refuse_iota(first, last);
  return detail::Lazy(detail::tabulated(size, detail::Counting<T>{from}));
}

/// `value`, `count` times.
template <detail::Broadcast X>
[[nodiscard]] auto repeat(const X& value, detail::Count count) {
  return detail::Lazy(detail::tabulated(count.value, detail::Repeating<X>{value}));
}

/// `f` of each element, computed each time that it is read. After a filter, `f` sees only the
/// elements that were kept.
template <ReducibleRange R, std::copy_constructible F>
[[nodiscard]] auto transform(R&& range, F f) {
  return detail::Lazy(
      detail::Mapped<detail::Held<R>, F>{detail::hold(std::forward<R>(range)), std::move(f)});
}

template <std::copy_constructible F>
[[nodiscard]] auto transform(F f) {
  return detail::adaptor([f = std::move(f)]<class R>(R&& range) {
    return views::transform(std::forward<R>(range), f);
  });
}

}  // namespace views
}  // namespace kiln
