// Matrices of small whole numbers, whose products are exact in any order, and their host product.
#pragma once

#include <complex>
#include <vector>

#include <kiln/kiln.hpp>

#include "tests/support/executors.hpp"
#include "tests/support/random.hpp"

namespace kiln::test {

template <class T>
std::vector<T> small_numbers(std::size_t n, std::uint64_t seed) {
  const std::vector<int> drawn = random_vector<int>(2 * n, seed, -4, 4);
  std::vector<T> numbers;
  for (std::size_t i = 0; i < n; ++i) {
    if constexpr (requires { T().imag(); }) {
      numbers.emplace_back(drawn[2 * i], drawn[2 * i + 1]);
    } else {
      numbers.push_back(static_cast<T>(static_cast<float>(drawn[2 * i])));
    }
  }
  return numbers;
}

struct Sizes {
  std::size_t rows, columns, depth, batches = 1;
};

template <class Sum, class A, class B>
std::vector<Sum> host_product(const std::vector<A>& a, const std::vector<B>& b, Sizes s) {
  std::vector<Sum> c(s.batches * s.rows * s.columns);
  const std::vector<Sum> right(b.begin(), b.end());
  for (std::size_t row = 0; row < s.batches * s.rows; ++row) {
    for (std::size_t k = 0; k < s.depth; ++k) {
      const Sum x(a[row * s.depth + k]);
      const Sum* const line = right.data() + (row / s.rows * s.depth + k) * s.columns;
      for (std::size_t j = 0; j < s.columns; ++j) c[row * s.columns + j] += x * line[j];
    }
  }
  return c;
}

/// The number of places at which two results differ, which prints better than they do.
template <class T>
std::size_t differences(const std::vector<T>& found, const std::vector<T>& wanted) {
  if (found.size() != wanted.size()) return std::max(found.size(), wanted.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < found.size(); ++i) count += found[i] == wanted[i] ? 0 : 1;
  return count;
}

/// Multiplies on the matrix units of single warps, which other devices emulate.
inline Executor& on_warps() {
  static Executor made = [] {
    detail::DeviceTraits traits = traits_for(Form::gpu);
    traits.matrix_units = detail::DeviceTraits::MatrixUnits::warps;
    if (detail::traits_of(default_executor()).matrix_units == decltype(traits.matrix_units)::none)
      traits.group_form = detail::DeviceTraits::GroupForm::local_memory;
    return detail::make_executor(default_executor().device(), traits);
  }();
  return made;
}

template <class F>
std::size_t launches_of(const Executor& executor, const F& work) {
  const std::size_t before = executor.stats().launches;
  work();
  return executor.stats().launches - before;
}

}  // namespace kiln::test
