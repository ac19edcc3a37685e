// An output that keeps nothing.
#pragma once

#include <cstddef>

#include <kiln/ranges/views/lazy.hpp>

namespace kiln {
namespace detail {

template <Element T>
struct Discarded {
  using value_type = T;

  [[nodiscard]] std::size_t size() const { return count; }
  [[nodiscard]] Value<T> detail_load(const IndexValue&) const { return {}; }
  void detail_store(const IndexValue&, const Value<T>&) const {}
  void detail_places(const IndexValue&, PlaceVisitor) const {}

  std::size_t count;
};

template <Element T>
struct MakeDiscarded {
  [[nodiscard]] auto operator()(Count count) const { return Lazy(Discarded<T>{count.value}); }
};

}  // namespace detail

namespace views {

/// `discard<T>(n)` takes `n` elements of type `T`, for an output that is not wanted. It holds no
/// memory, and reads as zeros.
template <Element T>
inline constexpr detail::MakeDiscarded<T> discard;

}  // namespace views
}  // namespace kiln
