// What all lazy views share: the members that users call, and the adaptors that `|` applies.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include <kiln/engine/grid.hpp>
#include <kiln/ranges/containers/buffer.hpp>
#include <kiln/ranges/expressions/operators.hpp>
#include <kiln/ranges/views/mapped.hpp>

namespace kiln {

/// Not public. As a base, it lets argument-dependent look-up find the operators of expressions.
struct KilnDetailOperators {};

namespace detail {

/// A view as users hold it. `Core` is a device range or a filtered one, which owns what it reads.
template <class Core>
class Lazy : public Core, public KilnDetailOperators {
  using T = RangeValue<Core>;

 public:
  explicit Lazy(Core core) : Core(std::move(core)) {}
  KILN_DETAIL_HANDLE(Lazy)

  [[nodiscard]] bool empty() const requires DeviceRange<Core> { return this->size() == 0; }

  /// Computes the elements and brings them to the host.
  [[nodiscard]] std::vector<T> to_vector(CallSite site = {}) const requires DeviceRange<Core> {
    return Buffer<T>(*this, site).to_vector(site);
  }

  /// Inside a lambda, the element at `i`. It can be assigned if it is one element of one buffer.
  decltype(auto) operator[](const Subscript<true>& i) const { return subscript(i); }
  decltype(auto) operator[](const Subscript<false>& i) const { return subscript(i); }

  /// The number of axes, which is zero without a shape.
  static constexpr std::size_t rank = rank_of<Core>;

  [[nodiscard]] Extents<rank> extents() const requires ShapedRange<Core> {
    return this->detail_extents();
  }
  [[nodiscard]] std::size_t extent(std::integral auto axis) const requires ShapedRange<Core> {
    return extents()[axis_of(axis, extents())];
  }

  /// Inside a lambda, the element at these coordinates, as `[]` gives it.
  template <IntegerOperand... I>
  decltype(auto) operator()(const I&... coordinates) const {
    static_assert(sizeof...(I) == rank,
                  "A view takes one coordinate for each axis. Give a flat range its shape with "
                  "views::reshape first, or index it with [].");
    const Term index = flat_index(std::array{term(coordinates)...}, extents());
    return (*this)[from_term<Result<std::int64_t, Hybrid<int>, I...>>(index)];
  }

  /// Writes a range of the same size, or one value to every element.
  const Lazy& operator=(const Assigned<Lazy>& source) const {
    detail_state.check_assignable();
    source.write(*this);
    return *this;
  }
  template <StoredOrBroadcast R>
  const Lazy& operator=(const R& other) const {
    detail_state.check_assignable();
    assign(*this, other, "An assignment", CallSite::unknown());
    return *this;
  }
  const Lazy& operator=(const Lazy& other) const {
    detail_state.check_assignable();
    assign_operand(*this, other, CallSite::unknown());
    return *this;
  }

  HandleState detail_state;

 private:
  template <bool IsStrict>
  decltype(auto) subscript(const Subscript<IsStrict>& i) const {
    static_assert(DeviceRange<Core>, "A filtered view has no positions, so it cannot be indexed.");
    if constexpr (requires { this->detail_subscript(i); }) {
      return this->detail_subscript(i);
    } else {
      const Value<T> element = load_element(*this, from_term<IndexValue>(i.index));
      return from_terms<Loaded<T, IsStrict>>(terms<T>(element).data());
    }
  }
};

/// Makes a view of a range: `adaptor(range)` or `range | adaptor`. Two compose with `|` too.
template <class F>
struct Adaptor {
  template <class R>
  auto operator()(R&& range) const {
    static_assert(ReducibleRange<R>,
                  "Kiln's views apply to buffers, views and expressions. Put host data in a "
                  "kiln::Buffer first.");
    return make(std::forward<R>(range));
  }

  F make;
};

template <class F>
constexpr Adaptor<F> adaptor(F make) {
  return {std::move(make)};
}

template <class R, class F>
auto operator|(R&& range, const Adaptor<F>& next) {
  if constexpr (requires { range.make; }) {
    return adaptor([first = std::forward<R>(range), next]<class In>(In&& in) {
      return next(first(std::forward<In>(in)));
    });
  } else {
    return next(std::forward<R>(range));
  }
}

template <class R>
constexpr void check_sized() {
  static_assert(
      !Filtered<R>,
      "A filtered view has no size, so only transform, filter, a reduction, a group, "
      "a join, copy or for_each can follow it. Filter last, or copy it to a buffer first.");
}

}  // namespace detail
}  // namespace kiln

/// \cond
template <class Core>
KILN_DETAIL_VECTOR_OF(kiln::detail::Lazy<Core>);
/// \endcond
