// exact_sum, against rational arithmetic.
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>

#include "tests/algorithms/tables/support.hpp"

namespace tables {
namespace {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

// In units of 2^-1126, of which every finite float and double is a multiple.
template <class T>
boost::multiprecision::cpp_int units_of(T x) {
  int exponent = 0;
  const auto whole = static_cast<std::int64_t>(std::ldexp(std::frexp(double{x}, &exponent), 53));
  return whole * (boost::multiprecision::cpp_int(1) << (exponent + 1073));
}

// Whether neither neighbour of `sum` is nearer to the true one, nor as near and even.
template <class T>
bool is_nearest(T sum, const std::vector<T>& values) {
  boost::multiprecision::cpp_int truth = 0;
  for (const T x : values) truth += units_of(x);
  return std::isfinite(sum) && std::ranges::all_of(std::array{-INFINITY, INFINITY}, [&](T side) {
           const boost::multiprecision::cpp_int own = abs(units_of(sum) - truth);
           const boost::multiprecision::cpp_int other =
               abs(units_of(std::nextafter(sum, side)) - truth);
           return own < other || (own == other && std::bit_cast<BitsOf<T>>(sum) % 2 == 0);
         });
}

}  // namespace

TEMPLATE_TEST_CASE("exact_sum is the nearest number to the true sum", "[races][exact]", float,
                   double) {
  using T = TestType;
  using Limits = std::numeric_limits<T>;
  if (!kiln::test::computes<T>()) return;
  on_cpu_and_gpu([&](Executor& e) {
    const auto sum = [&](const std::vector<T>& values) {
      return kiln::exact_sum(Buffer<T>(e, values));
    };
    const int lowest = Limits::min_exponent - Limits::digits;
    std::uint64_t seed = 0;
    for (const std::size_t n :
         {std::size_t{0}, std::size_t{1}, std::size_t{77}, sized(70'001, 2500)}) {
      for (const auto& [low, high] :
           {std::pair{0, 0}, {lowest, lowest + 30}, {lowest, Limits::max_exponent - 20}}) {
        CAPTURE(n, low, high);
        auto values = random_vector<T>(n, ++seed);
        const auto exponents = random_vector<int>(n, ++seed, low, high);
        for (std::size_t i = 0; i < n; ++i) values[i] = std::ldexp(values[i], exponents[i]);
        CHECK(is_nearest(sum(values), values));
        // All but a few cancel.
        for (std::size_t i = 3; i < n; ++i) values.push_back(-values[i]);
        CHECK(is_nearest(sum(values), values));
      }
    }

    const T most = Limits::max(), least = Limits::denorm_min(), half = Limits::epsilon() / 2;
    const T infinity = Limits::infinity();
    CHECK(sum({1, half}) == 1);
    CHECK(sum({1, half, least}) == 1 + 2 * half);
    CHECK(sum({-1 - 2 * half, -half}) == -1 - 4 * half);
    CHECK(sum({most, most, -most, least, -most}) == least);
    CHECK(sum({most, std::ldexp(half, Limits::max_exponent - 1), -least}) == most);
    CHECK(sum({most, std::ldexp(half, Limits::max_exponent - 1)}) == infinity);
    CHECK(sum(std::vector<T>(5000, -most)) == -infinity);
    CHECK(sum({most, -infinity, most}) == -infinity);
    CHECK(sum({infinity, infinity}) == infinity);
    CHECK(std::isnan(sum({infinity, 1, -infinity})));
    CHECK(std::isnan(sum({infinity, -Limits::quiet_NaN()})));
    // The largest addend of one digit, more often than it takes between carries.
    const std::vector<T> full(sized(300'000, 3000), std::nextafter(T{4}, T{0}));
    CHECK(is_nearest(sum(full), full));
  });
}

TEST_CASE("exact_sum adds filtered tuples member by member", "[exact]") {
  const Buffer<float> x{1e30F, 1, 5, -1e30F};
  const auto rows = views::zip(x, kiln::cast<kiln::half>(views::iota(1, 5))) |
                    views::filter([](auto v, auto) { return v != 5; });
  CHECK(kiln::exact_sum(rows) == std::tuple{1.0F, 7.0F});
}

}  // namespace tables
