// Compares a lambda on a device with the same lambda on the host.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

#include <kiln/kiln.hpp>

#include "tests/support/executors.hpp"
#include "tests/support/random.hpp"

namespace kiln::test {

/// Whether two elements have the same bits in every scalar, or NaN in the same places.
template <Element T>
bool same_bits(const T& a, const T& b) {
  const auto x = detail::terms<T>(a);
  const auto y = detail::terms<T>(b);
  const auto is_nan = [](const detail::Term& t) {
    return std::isnan(detail::from_bits<double>(detail::host_bits(t, detail::Kind::f64)));
  };
  for (std::size_t k = 0; k < x.size(); ++k) {
    if (x[k].bits != y[k].bits && !(is_nan(x[k]) && is_nan(y[k]))) return false;
  }
  return true;
}

/// Checks that `f` gives the same bits for each input on `executor` as on the host.
template <class T, class F>
void check_against_host(const Executor& executor, const std::vector<T>& inputs, const F& f) {
  const auto results = kiln::transform(Buffer<T>(executor, inputs), f).to_vector();
  std::size_t k = 0;
  using R = typename decltype(results)::value_type;
  while (k < inputs.size() && same_bits<R>(results[k], host_value(f(inputs[k])))) ++k;
  INFO("the first element that differs");
  CHECK(k == inputs.size());
}

/// The same in the CPU's widened form, and in the GPU's.
template <class T, class F>
void check_against_host(const std::vector<T>& inputs, const F& f) {
  for_each_form({Form::cpu_widened, Form::gpu},
                [&](const Executor& executor) { check_against_host(executor, inputs, f); });
}

/// `f(x)`, computed on the default device for several packs and a tail.
template <class T, class F>
auto on_device(const T& x, const F& f) {
  const auto results = kiln::transform(Buffer<T>(std::vector<T>(35, x)), f).to_vector();
  using R = typename decltype(results)::value_type;
  CHECK(same_bits<R>(results.front(), results.back()));
  return R(results.front());
}

inline std::size_t occurrences(const std::string& text, const std::string& word) {
  std::size_t n = 0;
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++n;
  return n;
}

/// Whether a number is too small for a float's full precision.
inline bool is_subnormal(long double x) { return x != 0 && std::abs(x) < FLT_MIN; }

}  // namespace kiln::test
