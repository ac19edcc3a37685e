// Matrix products. Sizes are batches x rows x columns x depth.
#include <fmt/core.h>

#include "bench/products/cases.hpp"

namespace bench {
namespace {

namespace views = kiln::views;

struct Sizes {
  std::size_t batches, rows, columns, depth;
};

template <class T>
std::string name_for(const char* what, Sizes s) {
  return fmt::format("{} f{} {}x{}x{}x{}", what, 8 * sizeof(T), s.batches, s.rows, s.columns,
                     s.depth);
}

template <class T>
Case product(Sizes s, bool turned = false) {
  const auto run = [=](const Measure& measure) {
    const auto a = noise<T>(s.batches * s.rows * s.depth, 1);
    const auto b = noise<T>(s.batches * s.depth * s.columns, 2);
    kiln::Buffer<T> c(s.batches * s.rows * s.columns);
    const auto left = a | views::reshape(s.batches, s.rows, s.depth);
    const auto multiply = [&] {
      if (turned) {
        c = kiln::matmul(left, b | views::reshape(s.columns, s.depth) | views::transpose);
      } else {
        c = kiln::matmul(left, b | views::reshape(s.batches, s.depth, s.columns));
      }
    };
    std::vector<Form> forms = {{"Kiln", multiply, [&] { return checksum_of(c); }}};
    if constexpr (std::is_floating_point_v<T>) {
      for (const Peer<T> add : peers<T>())
        add({s.batches, s.rows, s.columns, s.depth, turned, a, b}, forms);
    }
    measure(forms);
  };
  return {name_for<T>(turned ? "turned" : "product", s), run};
}

// A layer of a neural network.
template <class T>
Case layer(Sizes s) {
  const auto run = [=](const Measure& measure) {
    const auto inputs = noise<T>(s.rows * s.depth, 1), weights = noise<T>(s.columns * s.depth, 2);
    const auto bias = noise<T>(s.columns, 3);
    kiln::Buffer<T> h(s.rows * s.columns);
    const auto x = inputs | views::reshape(s.rows, s.depth);
    const auto w = weights | views::reshape(s.columns, s.depth);
    measure({{"Kiln", [&] { h = kiln::tanh(kiln::matmul(x, w | views::transpose) + bias); },
              [&] { return checksum_of(h); }}});
  };
  return {name_for<T>("layer", s), run};
}

std::vector<Case> matrix_cases(bool small) {
  using kiln::half;
  const std::size_t n = small ? 1024 : 4096;
  const Sizes cube = {1, n, n, n}, odd = {1, n - 95, n + 3, n - 7};
  const Sizes uneven = {1, n - 96, n + 104, n - 88}, medium = {1, n / 4, n / 4, n / 4};
  const Sizes batched = {n / 16, 256, 256, 64}, network = {1, 4 * n, n / 4, n / 4};
  std::vector<Case> cases = {product<float>(cube),
                             product<float>(cube, true),
                             product<float>(odd),
                             product<float>(medium),
                             product<float>({1, n * n / 16, 64, 64}),
                             product<float>({1, n * n / 16, 8, 32}),
                             product<float>({1, 32, 32, n * n / 16}),
                             product<float>({1, 64, n / 4, 4 * n}),
                             product<float>({1, 4 * n, 16, n / 4}),
                             product<float>(batched),
                             product<float>({4 * n, 16, 16, 16}),
                             product<float>({1, 4 * n, 1, n}),
                             product<float>({1, 1, 4 * n, n}),
                             layer<float>(network),
                             product<double>(cube),
                             product<double>(odd),
                             product<double>(medium)};
  if (small) return cases;
  cases.insert(cases.end(), {product<half>(cube), product<half>(cube, true), product<half>(uneven),
                             product<half>(odd), product<half>(medium), product<half>(batched),
                             layer<half>(network)});
  return cases;
}

[[maybe_unused]] const auto& matrices_added = case_makers().emplace_back(matrix_cases);

}  // namespace
}  // namespace bench
