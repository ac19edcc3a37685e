// Views that select elements by position: take, drop, stride, reverse and gather.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <kiln/ranges/views/lazy.hpp>

namespace kiln {
namespace detail {

/// The elements of `base` at the `positions`, a range of integers.
template <class R, class P>
struct Selected {
  using value_type = RangeValue<R>;

  [[nodiscard]] std::size_t size() const { return positions.size(); }

  [[nodiscard]] Value<value_type> detail_load(const IndexValue& i) const {
    return load_element(base, position(i));
  }

  void detail_store(const IndexValue& i,
                    const Value<value_type>& element) const requires Writable<R> {
    store_element(base, target(i), element);
  }

  void detail_update(const IndexValue& i, const Value<value_type>& before,
                     const Value<value_type>& after) const requires Changeable<R> {
    update_element(base, target(i), before, after);
  }

  void detail_places(const IndexValue& i, PlaceVisitor visit) const {
    visit_places(base, position(i), visit);
  }

  template <bool IsStrict>
  [[nodiscard]] decltype(auto) detail_subscript(const Subscript<IsStrict>& i) const requires
      requires(const R& r) {
    r[i];
  }
  {
    const IndexValue chosen = position(from_term<IndexValue>(i.index));
    Subscript<IsStrict> inner = i;
    inner.index = term(chosen);
    return base[inner];
  }

  [[nodiscard]] IndexValue position(const IndexValue& i) const {
    return kiln::cast<std::int64_t>(load_element(positions, i));
  }

  [[nodiscard]] IndexValue target(const IndexValue& i) const {
    return output_position([&] { return position(i); });
  }

  R base;
  P positions;
};

template <class R, class P>
auto selected(R&& range, P&& positions) {
  check_sized<R>();
  return Lazy(
      Selected<Held<R>, Held<P>>{hold(std::forward<R>(range)), hold(std::forward<P>(positions))});
}

// Each map of positions is as plain as it can be, since the printer knows wide accesses by that.
struct FromStart {
  IndexValue operator()(const IndexValue& i) const { return i; }
};

struct FromOffset {
  IndexValue operator()(const IndexValue& i) const { return i + index_value(first); }
  std::size_t first;
};

struct InSteps {
  IndexValue operator()(const IndexValue& i) const { return i * index_value(step); }
  std::size_t step;
};

struct FromEnd {
  IndexValue operator()(const IndexValue& i) const { return index_value(size - 1) - i; }
  std::size_t size;
};

/// `count` elements from `first` on. `Map` is `FromStart` if that is always zero. Buffers are cut
/// into slices, inside a zip too, which keeps their accesses wide.
template <class Map, class R>
auto window(R&& range, std::size_t first, std::size_t count) {
  if constexpr (Spanned<R>) {
    return hold(range).slice(first, count);
  } else if constexpr (requires { std::remove_cvref_t<R>::detail_has_parts; }) {
    return range.detail_each_part(
        [&](const auto& part) { return window<Map>(part, first, count); });
  } else if constexpr (std::same_as<Map, FromStart>) {
    return selected(std::forward<R>(range), tabulated(count, FromStart{}));
  } else {
    return selected(std::forward<R>(range), tabulated(count, FromOffset{first}));
  }
}

[[noreturn]] void refuse_zero_stride();

}  // namespace detail

// Each of these is an output if its range is one.
namespace views {

/// The first `count` elements, or all if there are fewer.
template <ReducibleRange R>
[[nodiscard]] auto take(R&& range, detail::Count count) {
  const std::size_t size = detail::extent_of(range);
  return detail::window<detail::FromStart>(std::forward<R>(range), 0,
                                           count.value < size ? count.value : size);
}

/// All but the first `count` elements, or none if there are fewer.
template <ReducibleRange R>
[[nodiscard]] auto drop(R&& range, detail::Count count) {
  const std::size_t size = detail::extent_of(range);
  const std::size_t first = count.value < size ? count.value : size;
  return detail::window<detail::FromOffset>(std::forward<R>(range), first, size - first);
}

/// The elements at 0, `step`, `2 * step` and so on.
template <ReducibleRange R>
[[nodiscard]] auto stride(R&& range, detail::Count step) {
  if (step.value == 0) detail::refuse_zero_stride();
  const std::size_t size = detail::extent_of(range);
  const std::size_t count = size == 0 ? 0 : (size - 1) / step.value + 1;
  return detail::selected(std::forward<R>(range),
                          detail::tabulated(count, detail::InSteps{step.value}));
}

#define KILN_DETAIL_X(name)                                                          \
  [[nodiscard]] inline auto name(detail::Count n) {                                  \
    return detail::adaptor(                                                          \
        [n]<class R>(R&& range) { return views::name(std::forward<R>(range), n); }); \
  }
KILN_DETAIL_X(take)
KILN_DETAIL_X(drop)
KILN_DETAIL_X(stride)
#undef KILN_DETAIL_X

/// The elements from last to first.
inline constexpr auto reverse = detail::adaptor([]<class R>(R&& range) {
  const std::size_t size = detail::extent_of(range);
  return detail::selected(std::forward<R>(range), detail::tabulated(size, detail::FromEnd{size}));
});

/// `range[indices[i]]` for each `i`. Only checked mode tests the indices. As an output, an
/// element whose index is repeated gets each of its scalars from any one of the values.
template <ReducibleRange R, DeviceRange I>
[[nodiscard]] auto gather(R&& range, I&& indices) {
  static_assert(std::integral<detail::RangeValue<I>>,
                "Indices must be integers. Convert them with kiln::cast<int>(indices).");
  return detail::selected(std::forward<R>(range), std::forward<I>(indices));
}

template <DeviceRange I>
[[nodiscard]] auto gather(I&& indices) {
  return detail::adaptor([held = detail::hold(std::forward<I>(indices))]<class R>(R&& range) {
    return views::gather(std::forward<R>(range), held);
  });
}

}  // namespace views
}  // namespace kiln
