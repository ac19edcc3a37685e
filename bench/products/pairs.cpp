// Reductions over all pairs, written as reductions along an axis.
#include <fmt/core.h>

#include "bench/products/cases.hpp"

namespace bench {
namespace {

namespace views = kiln::views;
using kiln::Axis;

Case nearest(std::size_t n, std::size_t k, std::size_t d, bool fused) {
  const auto run = [=](const Measure& measure) {
    const auto points = noise<float>(n * d, 1), centres = noise<float>(k * d, 2);
    kiln::Buffer<std::int64_t> best;
    const auto find = [&] {
      const auto gap = (points | views::reshape(n, 1, d)) - (centres | views::reshape(1, k, d));
      best = kiln::min_element(kiln::sum(gap * gap, Axis{2}) | views::reshape(n, k), Axis{1});
    };
    measure(
        {{"Kiln", [&] { fused ? kiln::fuse(find) : find(); }, [&] { return checksum_of(best); }}});
  };
  return {fmt::format("nearest {} {}x{}x{}", fused ? "fused" : "plain", n, k, d), run};
}

// A product as a sum, and a step towards shortest paths.
Case square(std::size_t n, bool min_plus) {
  const auto run = [=](const Measure& measure) {
    const auto a = noise<float>(n * n, 1), b = noise<float>(n * n, 2);
    const auto left = a | views::reshape(n, n, 1);
    const auto right = b | views::reshape(1, n, n);
    kiln::Buffer<float> c;
    const auto reduce = [&] {
      c = min_plus ? kiln::min_value(left + right, Axis{1}) : kiln::sum(left * right, Axis{1});
    };
    measure({{"Kiln", reduce, [&] { return checksum_of(c); }}});
  };
  return {fmt::format("{} f32 {}", min_plus ? "min-plus" : "summed", n), run};
}

Case forces(std::size_t n) {
  const auto run = [=](const Measure& measure) {
    const auto x = noise<float>(n, 1);
    kiln::Buffer<float> force;
    const auto pull = [&] {
      const auto gap = (x | views::reshape(1, n)) - (x | views::reshape(n, 1));
      force = kiln::sum(gap * kiln::rsqrt(gap * gap + 0.01f), Axis{1});
    };
    measure({{"Kiln", pull, [&] { return checksum_of(force); }}});
  };
  return {fmt::format("forces f32 {}", n), run};
}

std::vector<Case> pair_cases(bool small) {
  const std::size_t points = small ? 1 << 16 : 1 << 20, side = small ? 1024 : 4096;
  return {nearest(points, 256, 32, true),
          nearest(points, 256, 32, false),
          nearest(4 * points, 16, 3, true),
          nearest(points / 10, 1000, 100, true),
          square(side, false),
          square(side / 2, true),
          forces(16 * side)};
}

[[maybe_unused]] const auto& pairs_added = case_makers().emplace_back(pair_cases);

}  // namespace
}  // namespace bench
