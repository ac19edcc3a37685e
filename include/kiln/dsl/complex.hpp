// Arithmetic on traced std::complex. It uses the textbook formulas, without the standard library's
// recovery of infinities from NaN results.
#pragma once

#include <complex>

#include <kiln/dsl/compound.hpp>
#include <kiln/dsl/math.hpp>

namespace kiln {
namespace detail {

template <class X>
concept ComplexOperand = OperandOf<X, Family::complex>;

/// Complex numbers and scalars, beyond the standard's own operators.
template <class A, class B>
concept TracedComplex = (Traced<A> || Traced<B>)&&((ComplexOperand<A> &&
                                                    (ComplexOperand<B> || ScalarOperand<B>)) ||
                                                   (ScalarOperand<A> && ComplexOperand<B>));

template <class Re, class Im>
decltype(auto) make_complex(const Re& re, const Im& im) {
  return make<std::complex<Floating<Re, Im>>>(re, im);
}

}  // namespace detail

/// The real part.
template <detail::ComplexOperand Z>
decltype(auto) real(const Z& z) {
  return z.real();
}

/// The imaginary part.
template <detail::ComplexOperand Z>
decltype(auto) imag(const Z& z) {
  return z.imag();
}

/// The conjugate.
template <detail::ComplexOperand Z>
decltype(auto) conj(const Z& z) {
  return detail::make_complex(z.real(), -z.imag());
}

/// The squared magnitude.
template <detail::ComplexOperand Z>
decltype(auto) norm(const Z& z) {
  return z.real() * z.real() + z.imag() * z.imag();
}

/// The magnitude.
template <detail::ComplexOperand Z>
decltype(auto) abs(const Z& z) {
  return kiln::hypot(z.real(), z.imag());
}

/// The angle, in [-pi, pi].
template <detail::ComplexOperand Z>
decltype(auto) arg(const Z& z) {
  return kiln::atan2(z.imag(), z.real());
}

/// The complex number of this magnitude and angle.
template <detail::ScalarOperand R, detail::ScalarOperand A>
decltype(auto) polar(const R& radius, const A& angle) {
  return detail::make_complex(radius * kiln::cos(angle), radius * kiln::sin(angle));
}

/// The exponential.
template <detail::ComplexOperand Z>
decltype(auto) exp(const Z& z) {
  return kiln::polar(kiln::exp(z.real()), z.imag());
}

/// The natural logarithm, cut along the negative real axis.
template <detail::ComplexOperand Z>
decltype(auto) log(const Z& z) {
  return detail::make_complex(kiln::log(kiln::abs(z)), kiln::arg(z));
}

/// The root in the right half-plane. Its smaller part comes from the larger, without cancellation.
template <detail::ComplexOperand Z>
decltype(auto) sqrt(const Z& z) {
  const auto two = detail::literal<Z>(2);
  const auto large = kiln::sqrt(kiln::abs(z) / two + kiln::abs(z.real()) / two);
  const auto small =
      kiln::select(large == detail::literal<Z>(0), large, kiln::abs(z.imag()) / (two * large));
  const auto right = z.real() >= detail::literal<Z>(0);
  return detail::make_complex(kiln::select(right, large, small),
                              kiln::copysign(kiln::select(right, small, large), z.imag()));
}

/// The sine.
template <detail::ComplexOperand Z>
decltype(auto) sin(const Z& z) {
  return detail::make_complex(kiln::sin(z.real()) * kiln::cosh(z.imag()),
                              kiln::cos(z.real()) * kiln::sinh(z.imag()));
}

/// The cosine.
template <detail::ComplexOperand Z>
decltype(auto) cos(const Z& z) {
  return detail::make_complex(kiln::cos(z.real()) * kiln::cosh(z.imag()),
                              -kiln::sin(z.real()) * kiln::sinh(z.imag()));
}

template <detail::TracedComplex<int> Z>
decltype(auto) operator-(const Z& z) {
  return detail::make_complex(-z.real(), -z.imag());
}

template <class A, class B>
requires detail::TracedComplex<A, B>
decltype(auto) operator+(const A& a, const B& b) {
  if constexpr (detail::ScalarOperand<A>) {
    return detail::make_complex(a + b.real(), b.imag());
  } else if constexpr (detail::ScalarOperand<B>) {
    return detail::make_complex(a.real() + b, a.imag());
  } else {
    return detail::make_complex(a.real() + b.real(), a.imag() + b.imag());
  }
}

template <class A, class B>
requires detail::TracedComplex<A, B>
decltype(auto) operator-(const A& a, const B& b) {
  if constexpr (detail::ScalarOperand<B>) {
    return detail::make_complex(a.real() - b, a.imag());
  } else {
    return a + -b;
  }
}

template <class A, class B>
requires detail::TracedComplex<A, B>
decltype(auto) operator*(const A& a, const B& b) {
  if constexpr (detail::ScalarOperand<A>) {
    return detail::make_complex(a * b.real(), a * b.imag());
  } else if constexpr (detail::ScalarOperand<B>) {
    return detail::make_complex(a.real() * b, a.imag() * b);
  } else {
    return detail::make_complex(a.real() * b.real() - a.imag() * b.imag(),
                                a.real() * b.imag() + a.imag() * b.real());
  }
}

/// The divisor is scaled first, so that its squared magnitude neither overflows nor vanishes.
template <class A, class B>
requires detail::TracedComplex<A, B>
decltype(auto) operator/(const A& a, const B& b) {
  if constexpr (detail::ScalarOperand<B>) {
    return detail::make_complex(a.real() / b, a.imag() / b);
  } else {
    const auto scale = kiln::max(kiln::abs(b.real()), kiln::abs(b.imag()));
    const auto unit = b / scale;
    return a * kiln::conj(unit) / kiln::norm(unit) / scale;
  }
}

}  // namespace kiln
