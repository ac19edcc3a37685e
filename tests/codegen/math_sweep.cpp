// Every math function keeps OpenCL's error bound, whatever the neighbouring elements hold.
#include <algorithm>
#include <numbers>
#include <random>

#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {
namespace sweep {

using detail::Builtin;
using Exact = long double;

struct Function {
  Builtin builtin;
  const char* name;
  int operands;
  Exact (*exact)(Exact, Exact, Exact);
  double most_units;  // Of the last place. Half a unit is correct rounding.
};

// The exponent that `ldexp` is given for the operand `b`.
auto exponent_for(const auto& b) { return kiln::clamp(kiln::saturate_cast<int>(b), -5000, 5000); }

template <class T>
std::vector<Function> functions() {
#define KILN_F(name, operands, units, ...)                                         \
  Function {                                                                       \
    Builtin::name, #name, operands,                                                \
        [](Exact a, [[maybe_unused]] Exact b, [[maybe_unused]] Exact c) -> Exact { \
          return __VA_ARGS__;                                                      \
        },                                                                         \
        units                                                                      \
  }
#define KILN_1(name, units) KILN_F(name, 1, units, std::name(a))
#define KILN_2(name, units) KILN_F(name, 2, units, std::name(a, b))
#define KILN_0(name) KILN_F(name, 1, 0, std::name(static_cast<T>(a)))
  // clang-format off
  return {
      KILN_1(acos, 4), KILN_1(acosh, 4), KILN_1(asin, 4), KILN_1(asinh, 4), KILN_1(atan, 5),
      KILN_1(atanh, 5), KILN_1(cbrt, 2), KILN_1(ceil, 0), KILN_1(cos, 4), KILN_1(cosh, 4),
      KILN_1(erf, 16), KILN_1(erfc, 16), KILN_1(exp, 3), KILN_1(exp2, 3), KILN_1(expm1, 3),
      KILN_1(fabs, 0), KILN_1(floor, 0), KILN_1(lgamma, 16), KILN_1(log, 3), KILN_1(log10, 3),
      KILN_1(log1p, 2), KILN_1(log2, 3), KILN_1(logb, 0), KILN_1(rint, 0), KILN_1(round, 0),
      KILN_1(sin, 4), KILN_1(sinh, 4), KILN_1(sqrt, 3), KILN_1(tan, 5), KILN_1(tanh, 5),
      KILN_1(tgamma, 16), KILN_1(trunc, 0), KILN_2(atan2, 6), KILN_2(copysign, 0),
      KILN_2(fdim, 0.501), KILN_2(fmax, 0), KILN_2(fmin, 0), KILN_2(fmod, 0), KILN_2(hypot, 4),
      KILN_2(pow, 16), KILN_2(remainder, 0),
      KILN_0(isfinite), KILN_0(isinf), KILN_0(isnan), KILN_0(isnormal), KILN_0(signbit),
      KILN_0(ilogb), KILN_F(rsqrt, 1, 2, 1 / std::sqrt(a)),
      KILN_F(nextafter, 2, 0, std::nextafter(static_cast<T>(a), static_cast<T>(b))),
      KILN_F(fma, 3, 0, std::fma(static_cast<T>(a), static_cast<T>(b), static_cast<T>(c))),
      KILN_F(ldexp, 2, 0.5, std::ldexp(a, exponent_for(static_cast<T>(b))))};
  // clang-format on
#undef KILN_0
#undef KILN_1
#undef KILN_2
#undef KILN_F
}

template <class T>
std::vector<T> edge_values() {
  using Limits = std::numeric_limits<T>;
  constexpr T pi = std::numbers::pi_v<T>;
  const T most = Limits::max();
  const T least = Limits::min();
  const T step = Limits::epsilon();
  // clang-format off
  const double plain[] = {0, 1e-20, 1e-9, 0.001, 0.1, 0.5, 0.75, 1, 1.5, 2, 2.5, 3, 7, 10.1, 27, 35.1,
                          39.5, 88.7, 89.3, 103.9, 126, 128, 150, 171.5, 709.7, 710.4, 745, 1024,
                          1074, 6001, 1e5, 1e7, 0x1p31, 1e15, 1e20};
  std::vector<T> values = {
      Limits::denorm_min(), least / 222, least, least * 3, std::sqrt(least) / 1000, step,
      T{0.5} - step / 4, 1 - step / 2, 1 + step, pi / 2, pi, 1000 * pi, 1 / step / 2 + T{0.5},
      1 / step + 1, std::sqrt(most) * 2, most / 3, most, Limits::infinity(), Limits::quiet_NaN()};
  // clang-format on
  for (const double x : plain) values.push_back(static_cast<T>(x));
  for (std::size_t k = 0, n = values.size(); k < n; ++k) values.push_back(-values[k]);
  return values;
}

// Operands in runs of 16: all alike, one odd among ordinary ones, and mixed at random.
template <class T>
std::vector<std::array<T, 3>> mixed_operands(std::size_t random_runs) {
  using Limits = std::numeric_limits<T>;
  const std::vector<T> edges = edge_values<T>();
  std::mt19937_64 random(7);
  const auto number = [&](int least_exponent, int most_exponent) {
    const auto exponents = static_cast<std::uint64_t>(most_exponent - least_exponent);
    const auto exponent = least_exponent + static_cast<int>(random() % exponents);
    const auto fraction = static_cast<T>(static_cast<double>(random() >> 11) * 0x1p-53);
    return std::ldexp(random() % 4 == 0 ? -1 - fraction : 1 + fraction, exponent);
  };
  const auto draw = [&](std::uint64_t kind) {
    if (kind == 0) return edges[random() % edges.size()];
    if (kind == 1) return number(Limits::min_exponent - Limits::digits, Limits::max_exponent);
    return kind == 2 ? number(-30, 30) : kind == 3 ? number(-3, 10) : number(-4, 2);
  };
  std::vector<std::array<T, 3>> all;
  for (const T a : edges) {
    all.insert(all.end(), 16, {a, 3, 1});
    all.insert(all.end(), 16, {T{0.001F}, a, 1});
    for (const T usual : {T{0}, T{0.001F}, T{7}}) {
      all.insert(all.end(), 16, {usual, 2, 1});
      all.end()[-1 - static_cast<int>(random() % 16)][0] = a;
    }
  }
  const auto first_pair = static_cast<std::ptrdiff_t>(all.size());
  for (const T a : edges) {
    for (const T b : edges) all.push_back({a, b, draw(random() % 5)});
  }
  std::shuffle(all.begin() + first_pair, all.end(), random);
  for (std::size_t run = 0; run < random_runs; ++run) {
    const auto kind = [&] { return run % 8 < 5 ? run % 8 : random() % 5; };
    for (int k = 0; k < 16; ++k) all.push_back({draw(kind()), draw(kind()), draw(kind())});
  }
  all.resize(all.size() + 7, {T{1e7}, 3, 1});
  return all;
}

// In units of the last place of the exact result, where infinity counts as the next power of two.
template <class T>
double units_off(T found, Exact exact) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(found) || std::isnan(exact)) {
    return std::isnan(found) == std::isnan(exact) ? 0 : INFINITY;
  }
  if (std::isinf(exact)) return found == exact ? 0 : INFINITY;
  const Exact top = std::ldexp(Exact{1}, Limits::max_exponent);
  exact = std::clamp(exact, -top, top);
  const int exponent =
      std::clamp(std::ilogb(exact), Limits::min_exponent - 1, Limits::max_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(std::clamp<Exact>(found, -top, top) - exact),
                                        Limits::digits - 1 - exponent));
}

template <class T>
double error_of(const Function& f, const std::array<T, 3>& x, T found) {
  const Exact exact = f.exact(x[0], x[1], x[2]);
  // What OpenCL leaves to the device.
  static const bool flushes = detail::traits_of(default_executor()).flushes_subnormals;
  if (flushes && std::is_same_v<T, float> &&
      (is_subnormal(exact) || std::ranges::any_of(x, is_subnormal)))
    return 0;
  if (f.builtin == Builtin::ilogb && (x[0] == 0 || std::isnan(x[0]))) return 0;
  if (f.builtin == Builtin::lgamma && exact > std::numeric_limits<T>::max() / 2) return 0;
  if (f.builtin == Builtin::lgamma && std::isfinite(exact) && std::isfinite(found) &&
      (x[0] < 0 || std::abs(exact) < 1)) {
    // Around its zeros, and between its poles, only the absolute error is small.
    const Exact scale =
        std::max({Exact{1}, std::abs(exact), std::abs(std::lgamma(1 - Exact{x[0]}))});
    return static_cast<double>(std::abs(found - exact) / scale / std::numeric_limits<T>::epsilon());
  }
  const bool either_zero =
      f.builtin == Builtin::fmin || f.builtin == Builtin::fmax || f.builtin == Builtin::tgamma;
  if (exact == 0 && found == 0 && !either_zero && std::signbit(found) != std::signbit(exact)) {
    return INFINITY;
  }
  return units_off(found, f.builtin == Builtin::ilogb ? static_cast<T>(exact) : exact);
}

template <class T>
void check_functions(const Executor& e, const std::vector<Function>& chosen, std::size_t runs) {
  const auto operands = mixed_operands<T>(runs);
  const std::size_t n = operands.size();
  const Buffer<std::array<T, 3>> in(e, operands);
  Buffer<T> out(e, chosen.size() * n);
  for_each(e, views::iota(std::size_t{0}, n), [&](auto i) {
    const auto x = detail::terms<std::array<T, 3>>(in[i]);
    const auto exponent = exponent_for(detail::from_term<Value<T>>(x[1]));
    for (std::size_t k = 0; k < chosen.size(); ++k) {
      const Function& f = chosen[k];
      const detail::Term b = f.builtin == Builtin::ldexp ? detail::term(exponent) : x[1];
      constexpr detail::Kind kind = detail::kind_of<T>;
      out[i + k * n] = detail::from_term<Value<T>>(
          f.operands == 1   ? detail::operate(f.builtin, kind, {x[0]})
          : f.operands == 2 ? detail::operate(f.builtin, kind, {x[0], b})
                            : detail::operate(f.builtin, kind, {x[0], b, x[2]}));
    }
  });
  const std::vector<T> found = out.to_vector();
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    const Builtin builtin = chosen[k].builtin;
    if (is_mesa(e.device()) && (builtin == Builtin::lgamma || builtin == Builtin::tgamma ||
                                builtin == Builtin::nextafter)) {
      report_skip("Mesa's own lgamma, tgamma and nextafter miss their bounds");
      continue;
    }
    std::ostringstream faults;
    faults.precision(std::numeric_limits<T>::max_digits10);
    std::size_t count = 0;
    for (std::size_t i = 0; i < n; ++i) {
      const double error = error_of(chosen[k], operands[i], found[k * n + i]);
      if (error <= chosen[k].most_units || ++count > 4) continue;
      faults << "\nof " << operands[i][0] << ", " << operands[i][1] << " gives " << found[k * n + i]
             << ", off by " << error;
    }
    INFO(chosen[k].name << faults.str());
    CHECK(count == 0);
  }
}

template <class T>
void check_all(std::size_t runs) {
  if (!computes<T>()) return;
  if (std::numeric_limits<Exact>::digits < std::numeric_limits<T>::digits + 10) {
    SKIP("long double is too short to be the reference");
  }
  const auto check = [&](const Executor& e) { check_functions<T>(e, functions<T>(), runs); };
  for_each_form({Form::native}, check);
  if (detail::traits_of(default_executor()).lanes > 1) for_each_form({Form::cpu_scalar}, check);
}

}  // namespace sweep
}  // namespace

TEMPLATE_TEST_CASE("each math function keeps its bound beside any neighbours", "[sweep]", float,
                   double) {
  sweep::check_all<TestType>(512);
}

TEMPLATE_TEST_CASE("each math function keeps its bound on a million operands", "[.large]", float,
                   double) {
  sweep::check_all<TestType>(1 << 16);
}
