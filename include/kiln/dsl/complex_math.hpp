// Functions of std::complex. They scale their operands, so that nothing overflows on the way to a
// finite result.
#pragma once

#include <concepts>
#include <numbers>

#include <kiln/dsl/complex.hpp>

namespace kiln {
namespace detail {

/// An exponent, less what would make its exponential overflow. `grown` multiplies that back in.
template <class X>
struct Growth {
  using T = ElementOf<X>;
  using Number = std::remove_const_t<Result<T, X>>;

  explicit Growth(const X& x) {
    constexpr bool single = std::same_as<T, float>;
    const auto most = literal<X>(static_cast<T>(single ? 88 : 709));
    const auto step = literal<X>(static_cast<T>(single ? 64 : 512));
    const auto power =
        literal<X>(static_cast<T>(single ? 6.235149080811617e27 : 2.2844135865397565e222));
    const auto one = literal<X>(T{1});
    const auto once = kiln::select(x > most, x - step, x);
    first_ = kiln::select(x > most, power, one);
    second_ = kiln::select(once > most, power, one);
    // Past this, any factor but zero overflows anyway.
    reduced = kiln::min(kiln::select(once > most, once - step, once), most);
  }

  template <class Y>
  [[nodiscard]] Result<T, X> grown(const Y& y) const {
    return y * first_ * second_;
  }

  Number reduced;

 private:
  Number first_;
  Number second_;
};

/// `(a * cosh(y), b * sinh(y))`.
template <class A, class B, class Y>
decltype(auto) times_hyperbolic(const A& a, const B& b, const Y& y) {
  const auto negative = kiln::signbit(y);
  const Growth growth(kiln::select(negative, -y, +y));
  const auto reduced = kiln::select(negative, -growth.reduced, +growth.reduced);
  return make_complex(growth.grown(a * kiln::cosh(reduced)), growth.grown(b * kiln::sinh(reduced)));
}

}  // namespace detail

/// The exponential.
template <detail::ComplexOperand Z>
decltype(auto) exp(const Z& z) {
  const detail::Growth growth(z.real());
  const auto radius = kiln::exp(growth.reduced);
  return detail::make_complex(growth.grown(radius * kiln::cos(z.imag())),
                              growth.grown(radius * kiln::sin(z.imag())));
}

/// The natural logarithm, cut along the negative real axis.
template <detail::ComplexOperand Z>
decltype(auto) log(const Z& z) {
  using T = typename detail::ElementOf<Z>::value_type;
  const auto number = [](double x) -> decltype(auto) {
    return detail::literal<Z>(static_cast<T>(x));
  };
  const detail::Rescaling scale(z.real(), z.imag());
  const auto factor = scale.factor();
  const auto size = kiln::hypot(z.real() * factor, z.imag() * factor);
  const auto far = kiln::log(size) + scale.choose(2, -60, 0) * number(std::numbers::ln2);
  // Near the unit circle, the magnitude would round the logarithm away.
  const auto wide = kiln::abs(z.real()) > kiln::abs(z.imag());
  const auto large = kiln::select(wide, z.real(), z.imag());
  const auto small = kiln::select(wide, z.imag(), z.real());
  const auto near =
      number(0.5) * kiln::log1p((large - number(1)) * (large + number(1)) + small * small);
  const auto is_near = kiln::abs(size - number(1)) < number(0.3);
  return detail::make_complex(kiln::select(is_near, near, far), kiln::arg(z));
}

/// The root in the right half-plane. Its smaller part comes from the larger, without cancellation.
template <detail::ComplexOperand Z>
decltype(auto) sqrt(const Z& z) {
  const auto two = detail::literal<Z>(2);
  const detail::Rescaling scale(z.real(), z.imag());
  const auto factor = scale.factor();
  const auto re = z.real() * factor;
  const auto large = kiln::sqrt(kiln::hypot(re, z.imag() * factor) / two + kiln::abs(re) / two) *
                     scale.choose(2, 0x1p-30, 1);
  const auto small = kiln::select((large == detail::literal<Z>(0)) | kiln::isinf(z.imag()), large,
                                  kiln::abs(z.imag()) / (two * large));
  const auto right = z.real() >= detail::literal<Z>(0);
  return detail::make_complex(kiln::select(right, large, small),
                              kiln::copysign(kiln::select(right, small, large), z.imag()));
}

/// The sine.
template <detail::ComplexOperand Z>
decltype(auto) sin(const Z& z) {
  return detail::times_hyperbolic(kiln::sin(z.real()), kiln::cos(z.real()), z.imag());
}

/// The cosine.
template <detail::ComplexOperand Z>
decltype(auto) cos(const Z& z) {
  return detail::times_hyperbolic(kiln::cos(z.real()), -kiln::sin(z.real()), z.imag());
}

}  // namespace kiln
