// Derivatives at corners, beside infinite slopes, and in the tails.
#include <numbers>

#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {
namespace corners {

struct Row {
  const char* text;
  float at;
  double slope;
  std::function<Value<float>(Value<float>)> function;
};

// All the rows share one kernel.
void check_slopes(const std::vector<Row>& rows) {
  std::vector<float> points;
  for (const Row& row : rows) points.insert(points.end(), 19, row.at);
  const Buffer<float> in(points);
  Buffer<float> out(points.size());
  for_each(views::iota(0, 19), [&](auto i) {
    for (std::size_t k = 0; k < rows.size(); ++k) {
      out[i + 19 * k] = grad(rows[k].function)(in[i + 19 * k]);
    }
  });
  const std::vector<float> found = out.to_vector();
  for (std::size_t k = 0; k < rows.size(); ++k) {
    INFO(rows[k].text << " at " << rows[k].at);
    const auto expected = Approx(rows[k].slope).epsilon(2e-5).margin(1e-37);
    CHECK(found[19 * k] == expected);
    CHECK(found[19 * k + 18] == expected);
    CHECK(grad(rows[k].function)(rows[k].at) == expected);
  }
}

Value<float> rooted_twice(const Value<float>& x) {
  Var<float> s = 0.0F;
  loop(0, 2, [&] { s = kiln::sqrt(s) + x; });
  return s;
}

}  // namespace corners
}  // namespace

#define KILN_ROW(at, slope, ...)                                                                  \
  {                                                                                               \
#__VA_ARGS__, at, slope, [](const Value <float>& x) -> Value < float> { return __VA_ARGS__; } \
  }

TEST_CASE("at a corner, a derivative is that of the right side") {
  corners::check_slopes({
      KILN_ROW(0, 0.5, min(x, 0.0F) - log1p(exp(-abs(x)))),
      KILN_ROW(0, 0.5, max(x, 0.0F) + log1p(exp(-abs(x)))),
      KILN_ROW(0, 0.5, fmax(0.0F, x) + log1p(exp(-abs(-x)))),
      KILN_ROW(-0.0F, 1, abs(x)),
      KILN_ROW(0, 1, max(0.0F, x) - max(-x, 0.0F)),
      KILN_ROW(0, 1, fmin(x, 0.0F) + fmax(x, 0.0F)),
      KILN_ROW(1, 1, fdim(x, 1.0F) - fdim(1.0F, x)),
      KILN_ROW(1, 0, clamp(x, 0.0F, 1.0F)),
      KILN_ROW(0, 1, clamp(x, 0.0F, 1.0F)),
      KILN_ROW(0, 5, hypot(3 * x, -4 * x)),
      KILN_ROW(0, -1, copysign(-x, -2.0F)),
      KILN_ROW(0, 0, (x > 0 ? x : 0.0F) - max(x, 0.0F)),
      KILN_ROW(0, 0, (x > 0 ? exp(x) - 1 : 0.0F) - max(x, 0.0F)),
      KILN_ROW(0, 1, x > 0 && x < 1 ? sin(x) : 0.0F),
      // A jump has no corner, and an infinite slope is not taken in place of a finite one.
      KILN_ROW(0, 2, x > 0 ? x + 1 : 2 * x),
      KILN_ROW(0, 0, x > 0 ? sqrt(x) : 0.0F),
  });
}

TEST_CASE("the first parameter that leaves a corner chooses the side for all") {
  const auto sum = [](auto a, auto b) { return min(a, b) + fmax(b, a); };
  CHECK(grad(sum)(1.0F, 1.0F) == std::tuple{1.0F, 1.0F});
  const auto spread = [](auto a, auto b, auto c) { return a + abs(c - b) - max(b, c); };
  CHECK(grad(spread)(0.0, 2.0, 2.0) == std::tuple{1.0, 0.0, -1.0});
  CHECK(grad(grad([](auto x) { return max(0.0, x) * max(0.0, x); }))(0.0) == 2);
}

TEST_CASE("a derivative is finite and accurate wherever the slope is") {
  corners::check_slopes({
      KILN_ROW(-1, 0, sqrt(max(x, 0.0F))),
      KILN_ROW(-100, 0, 1 / (1 + exp(-x))),
      KILN_ROW(-44.1F, 0, 1 / (1 + exp(-2 * x))),
      KILN_ROW(4, 1.25, corners::rooted_twice(x)),
      KILN_ROW(0, 0, x * sqrt(x)),
      KILN_ROW(-1, 0, pow(max(x, 0.0F), 0.3F) + cbrt(max(x, 0.0F)) + asin(max(x, 1.0F))),
      KILN_ROW(100, 0, tanh(exp(x)) + atan(exp(x)) + erf(exp(x))),
      KILN_ROW(45, 1, asinh(exp(x))),
      KILN_ROW(45, 1, acosh(exp(x))),
      KILN_ROW(45, std::exp(-45.0), atan(exp(x))),
      KILN_ROW(45, -std::exp(-45.0), atan2(1.0F, exp(x))),
      KILN_ROW(10, 8.2446145e-9, tanh(x)),
      KILN_ROW(1 - 0x1p-13F, 1 / std::sqrt(0x1p-12 - 0x1p-26), asin(x)),
      KILN_ROW(1 - 0x1p-13F, 1 / (0x1p-12 - 0x1p-26), atanh(x)),
      KILN_ROW(88.5F, std::numbers::log10e, log10(exp(x))),
      KILN_ROW(80, -0.5 * std::exp(-40.0), rsqrt(exp(x))),
      KILN_ROW(80, -0.5 * std::exp(-40.0), pow(exp(x), -0.5F)),
      KILN_ROW(-1000.25F, 10.0500976, lgamma(x)),
  });
  // A zero factor still has a slope of its own.
  CHECK(grad(grad([](auto x) { return sin(x) * exp(x) * sqrt(1 + x); }))(0.0) == Approx(3));
}
#undef KILN_ROW

TEST_CASE("a derivative at a plain point works in a kernel, or names its cure") {
  const float k = 3;
  CHECK(on_device(2.0F,
                  [&](auto c) { return c * grad([&](auto t) { return k * t * t; })(1.0F); }) == 12);
  const auto plain = [](auto c) { return c + grad([&](auto t) { return c * t * t; })(1.0F); };
  CHECK_ERROR(on_device(2.0F, plain), UsageError, says("kiln::constant(1.0f)"));
  const auto cured = [](auto c) {
    return c + grad([&](auto t) { return c * t * t; })(constant(1.0F));
  };
  CHECK(on_device(2.0F, cured) == 6);
}
