// Arithmetic on traced std::complex. A product is the textbook's, without the standard library's
// recovery of infinities from NaN results.
#pragma once

#include <complex>
#include <limits>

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

/// A power of two that brings a complex number away from both ends of its type's range.
template <class X>
struct Rescaling {
  using T = ElementOf<X>;

  Rescaling(const X& re, const X& im) {
    const auto size = kiln::max(kiln::abs(re), kiln::abs(im));
    huge_ = size > literal<X>(std::numeric_limits<T>::max() / 4);
    tiny_ = size < literal<X>(std::numeric_limits<T>::min() * T{0x1p24});
  }

  /// Chooses by the factor, which is 2^-2, 2^60 or 1.
  [[nodiscard]] Result<T, X> choose(T if_huge, T if_tiny, T otherwise) const {
    return kiln::select(huge_, literal<X>(if_huge),
                        kiln::select(tiny_, literal<X>(if_tiny), literal<X>(otherwise)));
  }
  [[nodiscard]] Result<T, X> factor() const { return choose(0.25, 0x1p60, 1); }

 private:
  std::remove_const_t<Result<bool, X>> huge_;
  std::remove_const_t<Result<bool, X>> tiny_;
};

/// `(a + b i) / (c + d i)`.
template <class X>
decltype(auto) complex_quotient(const X& a, const X& b, const X& c, const X& d) {
  using T = ElementOf<X>;
  const auto zero = literal<X>(T{0});
  const auto one = literal<X>(T{1});
  const auto size = kiln::max(kiln::abs(c), kiln::abs(d));
  const auto unit = [&](const X& part, const auto& if_zero) {
    return kiln::select(size == zero, if_zero,
                        kiln::select(kiln::isinf(part), kiln::copysign(one, part), part / size));
  };
  const auto p = unit(c, kiln::copysign(one, c));
  const auto q = unit(d, zero);
  const auto norm = p * p + q * q;
  const Rescaling scale(a, b);
  const auto factor = scale.factor();
  const auto x = a * factor;
  const auto y = b * factor;
  const auto back = scale.choose(4, 0x1p-60, 1);
  return make_complex((x * p + y * q) / norm / size * back, (y * p - x * q) / norm / size * back);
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
  } else if constexpr (detail::ScalarOperand<A>) {
    using X = std::remove_const_t<detail::Result<detail::Floating<A, decltype(b.real())>, A, B>>;
    return detail::complex_quotient(X(a), X(), X(b.real()), X(b.imag()));
  } else {
    using T = detail::Floating<decltype(a.real()), decltype(b.real())>;
    using X = std::remove_const_t<detail::Result<T, A, B>>;
    return detail::complex_quotient(X(a.real()), X(a.imag()), X(b.real()), X(b.imag()));
  }
}

}  // namespace kiln

// Last, since it builds on the above.
#include <kiln/dsl/complex_math.hpp>
