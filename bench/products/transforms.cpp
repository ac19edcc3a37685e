// Fourier transforms of rows x columns floats: of both axes, or of each row.
#include <kiln/fft.hpp>

#include <fmt/core.h>

#include "bench/products/cases.hpp"

namespace bench {
namespace {

using Complex = std::complex<float>;

template <class T>
Case transform(std::size_t rows, std::size_t columns, bool by_rows) {
  constexpr bool real = std::is_same_v<T, float>;
  const auto run = [=](const Measure& measure) {
    const kiln::Buffer<T> signal(noise<float>(rows * columns, 1));
    const auto in = signal | kiln::views::reshape(rows, columns);
    kiln::Buffer<Complex> out(rows * (real ? columns / 2 + 1 : columns));
    const auto with = [&](const auto& f) { by_rows ? f(in, out, kiln::Axis{1}) : f(in, out); };
    const auto run_once = [&] {
      if constexpr (real) {
        with(kiln::rfft);
      } else {
        with(kiln::fft);
      }
    };
    measure({{"Kiln", run_once, [&] { return checksum_of(kiln::abs(out)); }}});
  };
  return {
      fmt::format("{} {} {}x{}", real ? "rfft" : "fft", by_rows ? "rows" : "all", rows, columns),
      run};
}

std::vector<Case> transform_cases(bool small) {
  const std::size_t n = small ? 1024 : 4096;
  return {transform<Complex>(1, n * n, false), transform<Complex>(n, n, false),
          transform<Complex>(4 * n, 1000, true), transform<Complex>(n, 1009, true),
          transform<float>(n, n, false)};
}

[[maybe_unused]] const auto& transforms_added = case_makers().emplace_back(transform_cases);

}  // namespace
}  // namespace bench
