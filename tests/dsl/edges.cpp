// Complex functions, conversions and random bounds at the ends of their ranges.
#include <complex>
#include <random>

#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {
namespace edges {

using Exact = std::complex<long double>;

// The least number that the device tells from zero.
template <class T>
T least() {
  const bool flushes =
      std::is_same_v<T, float> && detail::traits_of(default_executor()).flushes_subnormals;
  return flushes ? std::numeric_limits<T>::min() : std::numeric_limits<T>::denorm_min();
}

// A part that overflows must be infinite, and the others near, by the size of the whole.
template <class T>
bool is_near(std::complex<T> found, Exact exact) {
  using Limits = std::numeric_limits<T>;
  const long double size = std::min<long double>(std::abs(exact), Limits::max());
  const long double slack = 16 * Limits::epsilon() * size + 4 * least<T>();
  const auto part = [&](T x, long double y) {
    if (std::abs(y) + slack > Limits::max()) return std::abs(x) > Limits::max() / 2 && x * y > 0;
    return std::abs(x - y) <= slack;
  };
  return part(found.real(), exact.real()) && part(found.imag(), exact.imag());
}

}  // namespace edges
}  // namespace

TEMPLATE_TEST_CASE("complex functions overflow only where their results do", "", float, double) {
  if (!kiln::test::computes<TestType>()) return;
  using T = TestType;
  using Z = std::complex<T>;
  using Limits = std::numeric_limits<T>;
  const T top = std::log(Limits::max());
  // clang-format off
  std::vector<T> parts = {0, edges::least<T>(), Limits::min(), T(1e-20), T(0.6), T(0.8), 1, T(1.5),
                          501, top + T(0.25), top + 1, top + 30, 2 * top, 2000,
                          std::sqrt(Limits::max()) * 2, Limits::max() * T(0.6), Limits::max()};
  // clang-format on
#ifdef __MINGW32__
  report_skip("MinGW's sine and cosine, the reference, are wrong for large angles");
  std::erase_if(parts, [](T part) { return part > T(1e9); });
#endif
  for (std::size_t k = 1, n = parts.size(); k < n; ++k) parts.push_back(-parts[k]);
  std::vector<Z> z;
  for (const T re : parts) {
    for (const T im : parts) z.emplace_back(re, im);
  }
  std::vector<Z> w = z;
  std::shuffle(w.begin(), w.end(), std::mt19937(1));
  const auto all = [](auto a, auto b) {
    return make<std::array<Z, 7>>(exp(a), log(a), sqrt(a), sin(a), cos(a), a / a, a / b);
  };
  Buffer<std::array<Z, 7>> results(z.size());
  kiln::transform(Buffer(z), Buffer(w), results, all);
  const auto found = results.to_vector();
  std::size_t faults = 0;
  for (std::size_t i = 0; i < z.size() && faults < 9; ++i) {
    const edges::Exact a = z[i];
    const edges::Exact exact[] = {std::exp(a), std::log(a), std::sqrt(a),          std::sin(a),
                                  std::cos(a), 1,           a / edges::Exact(w[i])};
    for (std::size_t k = 0; k < 7; ++k) {
      const bool divides = k == 1 || k == 5 || k == 6;
      if (divides && (k == 6 ? w[i] : z[i]) == Z()) continue;
      if (edges::is_near(found[i][k], exact[k])) continue;
      // Beside an overflow, a quotient's smaller part may be lost, but it is a number.
      if (k == 6 && std::abs(exact[k]) > Limits::max() && !std::isnan(std::norm(found[i][k]))) {
        continue;
      }
      ++faults;
      UNSCOPED_INFO("function " << k << " of " << z[i] << " and " << w[i] << " gives "
                                << found[i][k] << ", not " << exact[k]);
    }
  }
  CHECK(faults == 0);

  const T inf = Limits::infinity();
  kiln::transform(Buffer<Z>{{inf, 0}, {1, inf}, {1, 2}}, Buffer<Z>{{1, 1}, {1, 1}, {inf, 1}},
                  results.slice(0, 3), all);
  CHECK(results.get(0)[0] == Z(inf, 0));
  CHECK(results.get(1)[2] == Z(inf, inf));
  CHECK(results.get(2)[6] == Z(0, 0));
  CHECK(kiln::exp(Z(2000, 0)) == Z(inf, 0));
  CHECK(kiln::log(Z(1, T(1e-10))).real() == Approx(0.5e-20).epsilon(1e-5));
}

TEST_CASE("a double becomes a half in one rounding") {
  if (!kiln::test::has_doubles()) return;
  // Just either side of each midpoint between two halves.
  std::vector<double> inputs = {63343.99805, 1e300, 1e-300};
  std::vector<float> expected = {63328, INFINITY, 0};
  for (std::uint16_t bits = 0; bits < 0x7bff; bits += 7) {
    const float below = std::bit_cast<half>(bits);
    const float above = std::bit_cast<half>(static_cast<std::uint16_t>(bits + 1));
    const double middle = (double{below} + above) / 2;
    inputs.insert(inputs.end(), {std::nextafter(middle, 0), -std::nextafter(middle, 1e9), middle});
    expected.insert(expected.end(), {below, -above, bits % 2 == 0 ? below : above});
  }
  const auto rounded = [](auto x) { return cast<float>(cast<half>(x)); };
  CHECK(std::ranges::equal(transform(Buffer(inputs), rounded).to_vector(), expected));
  CHECK(std::ranges::equal(inputs, expected, {}, rounded));
}

TEST_CASE("a uniform float stays short of its second bound") {
  const float most = std::numeric_limits<float>::max();
  for (const auto& bounds : {std::pair{100.0F, 101.0F}, std::pair{1e7F, 1e7F + 2},
                             std::pair{-1e7F, -1e7F - 2}, std::pair{-most, most}}) {
    const float low = bounds.first;
    const float high = bounds.second;
    const auto draw = [=](auto i) { return Rng(5, i).uniform(low, high); };
    const std::vector<float> drawn = transform(views::iota(0, 1 << 20), draw).to_vector();
    INFO(low << " to " << high);
    const auto [least, greatest] = std::ranges::minmax(drawn);
    CHECK((low < high ? least >= low && greatest < high : least > high && greatest <= low));
    CHECK(double{greatest} - least >= std::abs(double{high} - low) / 2);
    CHECK(drawn[77] == draw(77));
  }
  CHECK(Rng(5, 0).uniform(2.0, 2.0) == 2);
}

TEST_CASE("traced values, halves and vectors have their numeric limits") {
  const auto limits = [](auto v) {
    using Limits = std::numeric_limits<decltype(v)>;
    static_assert(Limits::is_specialized && !Limits::is_integer && Limits::digits == 24);
    decltype(v) best = Limits::max();
    auto worst = std::numeric_limits<Var<int>>::lowest();
    when(v < 0, [&] { worst = 0; });
    return kiln::make_tuple(best, Limits::epsilon(), Limits::infinity(), worst);
  };
  CHECK(on_device(1.0F, limits) == std::tuple{0x1.fffffep127F, 0x1p-23F, INFINITY, INT32_MIN});
  CHECK(std::numeric_limits<half>::lowest() == -65504);
  CHECK(std::numeric_limits<half>::epsilon() == 0x1p-10F);
  CHECK(std::numeric_limits<Vec<short, 3>>::max().z == 32767);
}
