// Device ranges: anything with a size whose elements a kernel can compute from an index.
#pragma once

#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <kiln/core/access.hpp>
#include <kiln/dsl/reference.hpp>
#include <kiln/dsl/trace.hpp>
#include <kiln/engine/span.hpp>

namespace kiln {

template <Element T, Access A = read_write>
class View;

namespace detail {

/// A range whose elements lie side by side in device memory.
template <class R>
concept Spanned = requires(const std::remove_cvref_t<R>& r) {
  { r.detail_span() } -> std::convertible_to<const Span&>;
};

template <class R>
concept Computed = requires(const std::remove_cvref_t<R>& r, const IndexValue& i) {
  r.detail_load(i);
  { r.size() } -> std::convertible_to<std::size_t>;
};

/// What `views::filter` makes. It has no size, only candidates, some of which are kept.
template <class R>
concept Filtered = requires(const std::remove_cvref_t<R>& r, const IndexValue& i) {
  r.detail_candidate(i);
  { r.detail_candidates() } -> std::convertible_to<std::size_t>;
};

template <class R>
using RangeValue = typename std::remove_cvref_t<R>::value_type;

template <class R>
concept Stores = Computed<R> &&
    requires(const std::remove_cvref_t<R>& r, const IndexValue& i, const Value<RangeValue<R>>& v) {
  r.detail_store(i, v);
};

}  // namespace detail

// Compilers quote the line of a constraint that fails, so the cure stands on that line.

/// A buffer, a view or an expression.
template <class R>
concept DeviceRange = detail::Spanned<R> || detail::Computed<R>;  // Pass a Buffer or a view of one.

/// A device range or a filtered view: what a reduction and `for_each` take.
template <class R>
concept ReducibleRange = DeviceRange<R> || detail::Filtered<R>;  // Pass a Buffer or a view of one.

/// A device range whose elements lie in buffers, and so can be written.
template <class R>
concept OutputRange = detail::Spanned<R> || detail::Stores<R>;  // Only Buffers can be written.

/// A device range with extents, whose elements lie in row-major order.
template <class R>
concept ShapedRange = DeviceRange<R> && requires(const std::remove_cvref_t<R>& r) {
  r.detail_extents();
};

namespace detail {

/// The number of axes, which is zero for anything without a shape.
template <class R>
inline constexpr std::size_t rank_of = 0;
template <ShapedRange R>
inline constexpr std::size_t rank_of<R> = std::tuple_size_v<
    std::remove_cvref_t<decltype(std::declval<const std::remove_cvref_t<R>&>().detail_extents())>>;

template <class R>
inline constexpr bool is_view = false;
template <class T, Access A>
inline constexpr bool is_view<View<T, A>> = true;

constexpr Access without_writing(Access a) {
  const unsigned device = (a & device_write_only) | device_read_only;
  return static_cast<Access>(device | (host_reads(a) ? host_read_only : host_no_access));
}

/// Whether `have` allows all that `want` does.
constexpr bool permits(Access have, Access want) {
  return host_reads(have) >= host_reads(want) && host_writes(have) >= host_writes(want) &&
         device_reads(have) >= device_reads(want) && device_writes(have) >= device_writes(want);
}

/// What may be done through `R`. A const container is read-only; a view is not, like a `std::span`.
template <Spanned R>
inline constexpr Access access_of =
    std::is_const_v<std::remove_reference_t<R>> && !is_view<std::remove_cvref_t<R>>
        ? without_writing(std::remove_cvref_t<R>::access)
        : std::remove_cvref_t<R>::access;

template <class R>
concept Writable = OutputRange<R> &&(!Spanned<R> || device_writes(access_of<R>));

template <class R>
constexpr void check_readable() {
  if constexpr (Spanned<R>) {
    static_assert(device_reads(access_of<R>),
                  "This buffer is device_write_only, so a kernel cannot read it.");
  }
}

template <class R>
constexpr void check_writable() {
  static_assert(
      Writable<R>,
      "A kernel cannot write this range: it is const, device_read_only, or an expression.");
}

/// `range` in a form that can be kept: a container becomes a view of its storage.
template <class R>
auto hold(R&& range) {
  if constexpr (Spanned<R>) {
    return View<RangeValue<R>, access_of<R>>(range.detail_span());
  } else {
    return std::remove_cvref_t<R>(std::forward<R>(range));
  }
}

template <class R>
using Held = decltype(hold(std::declval<R>()));

}  // namespace detail
}  // namespace kiln
