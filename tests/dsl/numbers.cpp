// Scalars mean on a device what they mean in C++.
#include <clocale>
#include <limits>
#include <locale>

#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

TEST_CASE("constants keep their bits") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const auto nan = std::bit_cast<float>(0xffc01234U);
  const std::tuple expected{1.0F / 3, infinity,  -infinity, -0.0F,
                            1e-45F,   INT32_MIN, INT64_MIN, UINT64_MAX};
  CHECK(same_bits(on_device(0, [&](auto) { return constant(expected); }), expected));
  CHECK(std::bit_cast<unsigned>(on_device(0, [&](auto) { return constant(nan); })) == 0xffc01234U);
  CHECK(on_device(5, [](auto x) { return x - constant(-1); }) == 6);
  if (!has_doubles()) return;
  const double above_one = std::nextafter(1.0, 2.0);
  CHECK(on_device(0, [&](auto) { return constant(above_one); }) == above_one);
}

TEST_CASE("the locale changes no source") {
  struct Commas : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] char do_thousands_sep() const override { return '.'; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };
  const auto source = [] {
    const Executor fresh(default_device());
    return source_of([&] {
      const auto f = [](auto v) { return v * constant(1234.5F) + constant(1000000); };
      CHECK(transform(Buffer<float>(fresh, {2.0F}), f).get(0) == 1002469.0F);
    });
  };
  const std::string plain = source();
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Commas));
  if (std::setlocale(LC_ALL, "de_DE.UTF-8") == nullptr) {
    report_skip("the C library has no de_DE.UTF-8, so only the C++ locale writes commas");
  }
  const std::string with_commas = source();
  std::locale::global(before);
  CHECK(with_commas == plain);
}

TEST_CASE("promotions are those of C++") {
  const std::tuple inputs{3'000'000'000U, std::int64_t{2}, std::uint8_t{200}, -3};
  const auto results = on_device(inputs, [](auto u, auto wide, auto byte, auto x) {
    return kiln::make_tuple(u + std::uint64_t{2'000'000'000}, wide - 1U, byte + std::uint8_t{100},
                            kiln::abs(x) - 5, kiln::min(x, 2.5F), x >> 1, x % 2, ~byte);
  });
  CHECK(results ==
        std::tuple{std::uint64_t{5'000'000'000}, std::int64_t{1}, 300, -2, -3.0F, -2, -1, -201});
}

TEST_CASE("conversions agree with the host", "[races]") {
  std::vector<float> inputs = random_vector<float>(40, 1, -400, 400);
  inputs.insert(inputs.begin(), {NAN, INFINITY, -INFINITY, 3e9F, -0.0F, 255.5F});
  if (!detail::traits_of(default_executor()).flushes_subnormals) inputs.push_back(1e-40F);
  check_against_host(inputs, [](auto v) {
    return kiln::make_tuple(saturate_cast<std::uint8_t>(v), saturate_cast<int>(v), cast<bool>(v),
                            saturate_cast<std::int8_t>(saturate_cast<unsigned>(v)),
                            saturate_cast<std::int64_t>(v), bit_cast<int>(v), kiln::isnan(v));
  });
  if (!has_doubles()) return;
  check_against_host(inputs, [](auto v) {
    return kiln::make_tuple(saturate_cast<int>(cast<double>(v)), kiln::signbit(cast<double>(v)));
  });
}

TEST_CASE("integer built-ins agree with the host") {
  const auto bits = [](auto v) {
    const auto byte = cast<std::uint8_t>(v);
    const auto wide = cast<std::uint64_t>(v);
    return kiln::make_tuple(popcount(v), clz(v), ctz(v), mul_hi(v, v), rotate(v, v), clz(byte),
                            rotate(byte, 3), popcount(wide), mul_hi(wide, wide), rotate(wide, -9));
  };
  CHECK(std::get<0>(bits(-1)) == 32);
  CHECK(std::get<1>(bits(1)) == 31);
  CHECK(std::get<2>(bits(0)) == 32);
  CHECK(std::get<3>(bits(-65536)) == 1);
  CHECK(std::get<6>(bits(0xa1)) == 0x0d);
  std::vector<int> inputs = random_vector<int>(40, 2);
  inputs[0] = 0;
  check_against_host(inputs, bits);
}

TEST_CASE("fma agrees with the host") {
#ifdef __MINGW32__
  report_skip("MinGW's own fma rounds more than once");
#else
  check_against_host(random_vector<float>(50, 3, -20, 20),
                     [](auto v) { return kiln::fma(v, v, -1); });
#endif
}

TEST_CASE("exact math functions agree with the host") {
  check_against_host(random_vector<float>(50, 3, -20, 20), [](auto v) {
    auto exponent = cast<int>(v);
    auto whole = v;
    const auto fraction = kiln::frexp(v, &exponent);
    const auto part = kiln::modf(v, &whole);
    return kiln::make_tuple(kiln::floor(v), kiln::ceil(v), kiln::trunc(v), kiln::round(v),
                            kiln::rint(v), kiln::lround(v), kiln::fmod(v, 3), kiln::remainder(v, 3),
                            kiln::copysign(2, v), kiln::fmax(v, 1), kiln::fdim(v, 1),
                            kiln::ldexp(v, 3), kiln::nextafter(v, 0), fraction, exponent, part,
                            whole, kiln::clamp(v, -1, 2), kiln::logb(v), v * v + v,
                            kiln::sqrt(kiln::fabs(v)) / v);
  });
}

TEST_CASE("other math functions stay within OpenCL's bounds") {
  const auto all = [](auto v) {
    using std::exp;
    return make<std::array<float, 27>>(
        exp(v), kiln::exp2(v), kiln::expm1(v), kiln::log(v), kiln::log2(v), kiln::log10(v),
        kiln::log1p(v), kiln::sin(v), kiln::cos(v), kiln::tan(v), kiln::asin(v), kiln::acos(v),
        kiln::atan(v), kiln::sinh(v), kiln::cosh(v), kiln::tanh(v), kiln::asinh(v),
        kiln::acosh(v + 1), kiln::atanh(v), kiln::cbrt(v), kiln::erf(v), kiln::erfc(v),
        kiln::tgamma(v), kiln::pow(v, 2.5F), kiln::atan2(v, 2), kiln::hypot(v, 2), kiln::rsqrt(v));
  };
  const std::vector<float> inputs = random_vector<float>(35, 4, 0.05F, 0.95F);
  const auto results = transform(Buffer<float>(inputs), all).to_vector();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    for (std::size_t k = 0; k < results[i].size(); ++k) {
      INFO("function " << k << " of " << inputs[i]);
      CHECK(results[i][k] == Approx(all(inputs[i])[k]).epsilon(17 * 0x1p-23));
    }
  }
}

TEST_CASE("float code brings no double in, and a device without one names it") {
  detail::DeviceTraits traits = traits_for(Form::native);
  traits.fp64 = false;
  const Executor e = detail::make_executor(default_device(), traits);
  Buffer<float> x(e, {1.0F, 4.0F});
  const std::string source = source_of([&] {
    transform(x, x, [](auto v) { return kiln::pow(v, 2) + kiln::sqrt(v) * constant(0.5F); });
  });
  CHECK(occurrences(source, "double") == 0);
  CHECK_ERROR(x = x * 0.25, UnsupportedError, says("the double 0.25") && says("cl_khr_fp64"));
  CHECK_ERROR(transform(x, x, [](auto v) { return kiln::sqrt(cast<int>(v)); }), UnsupportedError,
              says("sqrt of a double"));
  CHECK(x.get(1) == Approx(17));
}
