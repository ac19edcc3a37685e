// The shapes on both sides of a transform.
#pragma once

#include <kiln/fft.hpp>

#include "ranges/hooks.hpp"

namespace kiln::detail::fourier {

const char* name_of(Fourier kind);

struct Shapes {
  /// Throws a `UsageError` that shows both ranges' shapes if they do not agree.
  Shapes(Fourier kind, const AnyRange& in, const AnyRange& out, std::optional<Axis> axis);

  [[nodiscard]] AnyExtents signal() const { return {signal_.data(), signal_.size()}; }
  /// That of a real signal has about half its extent on the `last` axis.
  [[nodiscard]] AnyExtents spectrum() const { return {spectrum_.data(), spectrum_.size()}; }

  /// The axes that are transformed, both included.
  std::size_t first = 0, last = 0;

 private:
  ExtentList signal_, spectrum_;
};

}  // namespace kiln::detail::fourier
