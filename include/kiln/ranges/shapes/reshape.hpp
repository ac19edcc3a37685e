// Views that give a range a shape, or cut and turn one: reshape, indices, block and transpose.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>

#include <kiln/ranges/views/select.hpp>

namespace kiln {
namespace detail {

/// The number of elements. Throws if an index could not count them.
std::size_t volume_of(AnyExtents extents);
void require_volume(AnyExtents extents, std::size_t size);
void require_block(AnyExtents first, AnyExtents extents, AnyExtents whole);
void require_axes(std::span<const int> axes);

/// Splits a flat index. That divides only if the trace did not make the index from coordinates.
void coordinates_of(const Term& index, AnyExtents extents, std::span<Term> coordinates);

/// Stands for an axis of a view's base on which the coordinate is always zero.
inline constexpr int no_axis = -1;

/// The index in a base of the shape `base`, whose coordinate on each axis is that of `index` on the
/// axis that `sources` names, plus the offset if there are any.
Term remap(const Term& index, AnyExtents extents, AnyExtents base, std::span<const int> sources,
           AnyExtents offsets = {});

template <class Core, std::size_t N>
struct WithShape : Core {
  [[nodiscard]] const Extents<N>& detail_extents() const { return detail_shape; }

  Extents<N> detail_shape;
};

template <std::size_t N, class Core>
auto with_shape(Core core, const Extents<N>& extents) {
  return Lazy(WithShape<Core, N>{std::move(core), extents});
}

/// The elements of `range` at the positions that `map` gives, in a shape.
template <class R, std::size_t N, class Map>
auto remapped(R&& range, const Extents<N>& extents, const Map& map) {
  check_sized<R>();
  using Core = Selected<Held<R>, Tabulated<Map>>;
  return with_shape(Core{hold(std::forward<R>(range)), {volume_of(extents), map}}, extents);
}

/// The shape of any range: a flat one has a single axis.
template <class R>
auto extents_or_size(const R& range) {
  if constexpr (ShapedRange<R>) {
    return range.detail_extents();
  } else {
    return Extents<1>{extent_of(range)};
  }
}

template <std::integral... I>
Extents<sizeof...(I)> extents_from(I... extents) {
  static_assert(sizeof...(I) != 0, "A shape has at least one extent.");
  return {Count(extents).value...};
}

template <std::size_t N>
Extents<N> extents_from(const Count (&counts)[N]) {
  Extents<N> extents;
  for (std::size_t d = 0; d < N; ++d) extents[d] = counts[d].value;
  return extents;
}

template <std::size_t N>
struct InBlock {
  IndexValue operator()(const IndexValue& i) const {
    std::array<int, N> same;
    for (std::size_t d = 0; d < N; ++d) same[d] = static_cast<int>(d);
    return from_term<IndexValue>(remap(term(i), extents, whole, same, first));
  }

  Extents<N> extents, whole, first;
};

template <std::size_t N>
struct Turned {
  IndexValue operator()(const IndexValue& i) const {
    return from_term<IndexValue>(remap(term(i), extents, base, sources));
  }

  Extents<N> extents, base;
  std::array<int, N> sources;
};

template <class R, std::size_t N>
auto turned(R&& range, const std::array<int, N>& axes) {
  static_assert(std::tuple_size_v<decltype(extents_or_size(range))> == N,
                "views::permute takes one number for each axis. Give a flat range its shape with "
                "views::reshape first.");
  require_axes(axes);
  Turned<N> map = {{}, extents_or_size(range), {}};
  for (std::size_t d = 0; d < N; ++d) {
    map.extents[d] = map.base[axes[d]];
    map.sources[axes[d]] = static_cast<int>(d);
  }
  return remapped(std::forward<R>(range), map.extents, map);
}

template <class... I>
struct Coordinates {
  auto operator()(const IndexValue& i) const {
    std::array<Term, sizeof...(I)> coordinates;
    coordinates_of(term(i), extents, coordinates);
    return from_terms<Value<std::tuple<I...>>>(coordinates.data());
  }

  Extents<sizeof...(I)> extents;
};

}  // namespace detail

// Each of these is an output if its range is one.
namespace views {

/// The same elements as an array of these extents, whose product must be the range's size.
template <std::integral... I>
[[nodiscard]] auto reshape(I... extents) {
  return detail::adaptor([shape = detail::extents_from(extents...)]<class R>(R&& range) {
    detail::require_volume(shape, detail::extent_of(range));
    return detail::remapped(std::forward<R>(range), shape, detail::FromStart{});
  });
}

/// The coordinates of each element of a shape, as a tuple of `int64_t`.
template <std::integral... I>
[[nodiscard]] auto indices(I... extents) {
  const auto shape = detail::extents_from(extents...);
  const detail::Coordinates<decltype(static_cast<std::int64_t>(extents))...> coordinates = {shape};
  return detail::with_shape(detail::tabulated(detail::volume_of(shape), coordinates), shape);
}

/// The part that has the corner `first` and these extents: `block({1, 1}, {h - 2, w - 2})`.
template <std::size_t N>
[[nodiscard]] auto block(const detail::Count (&first)[N], const detail::Count (&extents)[N]) {
  return detail::adaptor([corner = detail::extents_from(first),
                          shape = detail::extents_from(extents)]<class R>(R&& range) {
    const auto whole = detail::extents_or_size(range);
    static_assert(whole.size() == N,
                  "views::block takes one number for each axis. Give a flat range its shape with "
                  "views::reshape first.");
    detail::require_block(corner, shape, whole);
    return detail::remapped(std::forward<R>(range), shape,
                            detail::InBlock<N>{shape, whole, corner});
  });
}

/// The view whose axis `d` is the axis `axes[d]` of the range: `permute(2, 0, 1)`.
template <std::integral... I>
[[nodiscard]] auto permute(I... axes) {
  return detail::adaptor([order = std::array{static_cast<int>(axes)...}]<class R>(R&& range) {
    return detail::turned(std::forward<R>(range), order);
  });
}

/// The axes in reverse order.
inline constexpr auto transpose = detail::adaptor([]<class R>(R&& range) {
  static_assert(ShapedRange<R>, "views::transpose needs a shape. Give one with views::reshape.");
  constexpr int rank = detail::rank_of<R>;
  std::array<int, rank> order;
  for (int d = 0; d < rank; ++d) order[d] = rank - 1 - d;
  return detail::turned(std::forward<R>(range), order);
});

}  // namespace views
}  // namespace kiln
