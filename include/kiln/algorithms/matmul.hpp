// The matrix product, as a shaped range.
#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include <kiln/ranges/shapes/reshape.hpp>
#include <kiln/ranges/whole.hpp>

namespace kiln {
namespace detail {

template <class T>
concept Factor = (ScalarElement<T> && !std::is_enum_v<T>) || OfFamily<T, Family::complex>;

/// A device range of real or complex numbers. A flat one is a vector.
template <class R>
concept Matrix = DeviceRange<R> && Factor<RangeValue<R>>;  // matmul multiplies ranges of numbers.

/// As in NumPy, a vector gives the product no axis. That of two vectors has the shape (1).
constexpr std::size_t rank_of_product(std::size_t left, std::size_t right) {
  const std::size_t higher = left > right ? left : right;
  return higher <= 1 ? 1 : left > 1 && right > 1 ? higher : higher - 1;
}

/// `owner` keeps what the operands refer to. Writes the extents, or throws if there are none.
std::shared_ptr<const Whole> make_product(std::shared_ptr<const void> owner, const AnyRange& left,
                                          const AnyRange& right, const Type& type,
                                          std::span<std::size_t> extents, CallSite site);

struct Matmul {
  template <Matrix A, Matrix B>
  [[nodiscard]] auto operator()(A&& a, B&& b, CallSite site = {}) const {
    using T = ElementOf<decltype(std::declval<Value<RangeValue<A>>>() *
                                 std::declval<Value<RangeValue<B>>>())>;
    constexpr std::size_t rank = rank_of_product(rank_of<A>, rank_of<B>);
    const auto both = std::make_shared<const std::pair<Held<A>, Held<B>>>(hold(std::forward<A>(a)),
                                                                          hold(std::forward<B>(b)));
    Extents<rank> extents;
    auto product = make_product(both, AnyRange::input(both->first), AnyRange::input(both->second),
                                type_of<T>(), extents, site);
    return Lazy(WholeRange<T, rank>{std::move(product), extents, volume_of(extents)});
  }
};

}  // namespace detail

/// `matmul(a, b)` is the product of matrices, of batches of them, or of a matrix and a vector, by
/// NumPy's rules. It is a view, whose elements have the type of a product of two elements: so
/// `half`s are summed as floats. What is done to it runs in the same kernel.
inline constexpr detail::Matmul matmul;

}  // namespace kiln
