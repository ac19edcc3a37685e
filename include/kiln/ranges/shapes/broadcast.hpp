// NumPy's broadcasting: as a view, and between the operands of an expression or a zip.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <utility>

#include <kiln/ranges/shapes/reshape.hpp>

namespace kiln {
namespace detail {

/// Widens `extents`, which has at least the rank of `operand`, so that `operand` broadcasts to it.
void join_shapes(std::span<std::size_t> extents, AnyExtents operand);
void require_broadcast(AnyExtents from, AnyExtents to);
/// The index in `from` of the element that stands at `index` in `to`.
Term broadcast_index(const Term& index, AnyExtents from, AnyExtents to);

/// Throws if `from` and `to` differ in volume, since many elements then share one place.
void require_unshared(AnyExtents from, AnyExtents to);

template <class R, std::size_t M, std::size_t N>
struct Stretched {
  using value_type = RangeValue<R>;

  [[nodiscard]] std::size_t size() const { return volume_of(to); }
  [[nodiscard]] const Extents<N>& detail_extents() const { return to; }

  [[nodiscard]] Value<value_type> detail_load(const IndexValue& i) const {
    return load_element(base, from_term<IndexValue>(broadcast_index(term(i), from, to)));
  }

  // A zip stretches all its parts, the outputs too.
  void detail_store(const IndexValue& i,
                    const Value<value_type>& element) const requires Writable<R> {
    require_unshared(from, to);
    store_element(base, i, element);
  }

  void detail_update(const IndexValue& i, const Value<value_type>& before,
                     const Value<value_type>& after) const requires Changeable<R> {
    require_unshared(from, to);
    update_element(base, i, before, after);
  }

  void detail_places(const IndexValue& i, PlaceVisitor visit) const {
    require_unshared(from, to);
    visit_places(base, i, visit);
  }

  R base;
  Extents<M> from;
  Extents<N> to;
};

template <class R, std::size_t M, std::size_t N>
auto stretched(R&& range, const Extents<M>& from, const Extents<N>& to) {
  static_assert(M <= N, "A broadcast cannot take axes away.");
  require_broadcast(from, to);
  return Stretched<Held<R>, M, N>{hold(std::forward<R>(range)), from, to};
}

/// An operand in the shape of its expression. A flat range is all of that shape, or one row.
template <class X, std::size_t N>
auto fitted(X&& operand, const Extents<N>& extents) {
  if constexpr (ShapedRange<X>) {
    return stretched(std::forward<X>(operand), extents_or_size(operand), extents);
  } else if constexpr (DeviceRange<X>) {
    Extents<N> from = extents;
    if (operand.size() != volume_of(extents)) {
      require_broadcast(Extents<1>{operand.size()}, extents);
      from.fill(1);
      from.back() = operand.size();
    }
    return stretched(std::forward<X>(operand), from, extents);
  } else {
    return hold(std::forward<X>(operand));
  }
}

/// The shape that the shaped ones among `operands` broadcast to.
template <class... X>
auto joined_extents(const X&... operands) {
  constexpr std::size_t rank = [] {
    std::size_t highest = 0;
    ((highest = highest < rank_of<X> ? rank_of<X> : highest), ...);
    return highest;
  }();
  Extents<rank> extents;
  extents.fill(1);
  const auto join = [&]<class Y>(const Y& operand) {
    if constexpr (ShapedRange<Y>) join_shapes(extents, operand.detail_extents());
  };
  (join(operands), ...);
  return extents;
}

template <class F, class... X>
auto shaped_expression(F f, X&&... operands) {
  const auto extents = joined_extents(operands...);
  return with_shape(Expression(std::move(f), fitted(std::forward<X>(operands), extents)...),
                    extents);
}

}  // namespace detail

namespace views {

/// Repeats a range along new leading axes, and along those of its own whose extent is 1.
template <std::integral... I>
[[nodiscard]] auto broadcast(I... extents) {
  return detail::adaptor([shape = detail::extents_from(extents...)]<class R>(R&& range) {
    detail::check_sized<R>();
    const auto from = detail::extents_or_size(range);
    return detail::Lazy(detail::stretched(std::forward<R>(range), from, shape));
  });
}

}  // namespace views
}  // namespace kiln
