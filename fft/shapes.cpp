// Works out the shape of a flat side from the other, and checks that they agree.
#include "fft/shapes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <kiln/core/error.hpp>

namespace kiln::detail::fourier {

const char* name_of(Fourier kind) {
  return std::array{"fft", "ifft", "rfft", "irfft"}[static_cast<std::size_t>(kind)];
}

Shapes::Shapes(Fourier kind, const AnyRange& in, const AnyRange& out, std::optional<Axis> axis) {
  const bool real = kind == Fourier::from_real || kind == Fourier::to_real;
  const bool forward = kind == Fourier::forward || kind == Fourier::from_real;
  const AnyRange& samples = forward ? in : out;
  const AnyRange& frequencies = forward ? out : in;
  const bool by_spectrum = samples.rank() == 0 && frequencies.rank() > 1;
  signal_ = extents_of(by_spectrum ? frequencies : samples);
  last = axis_of(axis ? axis->number : -1, signal());
  first = axis ? last : 0;
  if (by_spectrum && real) {
    signal_[last] = 1;
    const std::size_t lines = volume_of(signal());
    signal_[last] = lines != 0 ? samples.size() / lines : 0;
  }
  spectrum_ = signal_;
  if (real && signal_[last] != 0) spectrum_[last] = signal_[last] / 2 + 1;
  const bool empty = in.size() == 0 && out.size() == 0;
  if (volume_of(signal()) == samples.size() && volume_of(spectrum()) == frequencies.size() &&
      (frequencies.rank() == 0 || empty || extents_of(frequencies) == spectrum_)) {
    return;
  }
  throw UsageError(fmt::format(
      "{} cannot transform the shape ({}) into ({}). {}", name_of(kind),
      fmt::join(extents_of(in), ", "), fmt::join(extents_of(out), ", "),
      real ? fmt::format("Along the axis {}, n real numbers go with n / 2 + 1 complex ones.", last)
           : "Both must have one shape, or one must be flat and of the other's size."));
}

}  // namespace kiln::detail::fourier
