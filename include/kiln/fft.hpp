// Fourier transforms, by NumPy's conventions. They need the library kiln::fft.
#pragma once

#include <complex>
#include <concepts>
#include <optional>

#include <kiln/algorithms/axis.hpp>

namespace kiln {
namespace detail {

enum class Fourier { forward, inverse, from_real, to_real };

template <class T>
concept FourierReal = std::same_as<T, float> || std::same_as<T, double>;
template <class T>
concept FourierComplex =
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

/// `complex` is the type that it computes in.
void run_fourier(Fourier kind, const Type& complex, const AnyRange& in, const AnyRange& out,
                 std::optional<Axis> axis, CallSite site);

template <Fourier Kind>
struct FourierTransform {
  template <DeviceRange In, OutputRange Out>
  void operator()(const In& in, Out&& out, CallSite site = {}) const {
    run(in, out, std::nullopt, site);
  }
  template <DeviceRange In, OutputRange Out>
  void operator()(const In& in, Out&& out, Axis axis, CallSite site = {}) const {
    run(in, out, axis, site);
  }

 private:
  template <class In, class Out>
  static void run(const In& in, Out& out, std::optional<Axis> axis, CallSite site) {
    using Result = RangeValue<Out>;
    if constexpr (Kind == Fourier::to_real) {
      static_assert(FourierReal<Result>, "irfft writes float or double.");
      using Complex = std::complex<Result>;
      run_fourier(Kind, type_of<Complex>(), AnyRange::input<Complex>(in), AnyRange::output(out),
                  axis, site);
    } else {
      static_assert(FourierComplex<Result>,
                    "fft, ifft and rfft write std::complex<float> or std::complex<double>.");
      static_assert(Kind != Fourier::from_real || ScalarElement<RangeValue<In>>,
                    "rfft takes real numbers. For complex ones, use fft.");
      using Taken =
          std::conditional_t<Kind == Fourier::from_real, typename Result::value_type, Result>;
      run_fourier(Kind, type_of<Result>(), AnyRange::input<Taken>(in), AnyRange::output(out), axis,
                  site);
    }
  }
};

}  // namespace detail

// Each is called as `(in, out)`, for all axes, or as `(in, out, axis)`. It computes in the
// precision of `out`, which may overlap `in`. A flat range takes its shape from the other.

/// The sums of `in[j] * exp(-2 pi i j k / n)`.
inline constexpr detail::FourierTransform<detail::Fourier::forward> fft;
/// Its inverse, which divides by `n`.
inline constexpr detail::FourierTransform<detail::Fourier::inverse> ifft;
/// `fft` of real numbers. Of `n` results along the last or given axis, it writes `n / 2 + 1`.
inline constexpr detail::FourierTransform<detail::Fourier::from_real> rfft;
/// Its inverse. The size of `out` says whether `n` is even or odd.
inline constexpr detail::FourierTransform<detail::Fourier::to_real> irfft;

}  // namespace kiln
