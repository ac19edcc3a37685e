// Kiln's own math functions keep OpenCL's bounds, and its division is exact.
#include <algorithm>
#include <numbers>

#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

// In units of the last place of the exact result.
double error_of(float found, double exact) {
  const auto rounded = static_cast<float>(exact);
  if (same_bits(found, rounded)) return 0;
  if (!std::isfinite(found) || !std::isfinite(rounded) || exact == 0) return INFINITY;
  return std::ldexp(std::abs(found - exact), 23 - std::max(std::ilogb(exact), -126));
}

// Checks the floats whose bits are multiples of `step`, and `more`.
void check_bounds(const Executor& e, unsigned step, std::vector<float> more) {
  std::vector<float> inputs = std::move(more);
  for (std::uint64_t bits = 0; bits <= UINT32_MAX; bits += step) {
    inputs.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  }
  const auto all = [](auto x) {
    using T = detail::ElementOf<decltype(x)>;
    return make<std::array<T, 5>>(kiln::exp(x), kiln::log(x), kiln::sin(x), kiln::cos(x),
                                  kiln::erfc(x));
  };
  const auto results = transform(Buffer(e, inputs), all).to_vector();
  const bool flushes = detail::traits_of(e).flushes_subnormals;
  std::array<std::pair<double, float>, 5> worst = {};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto exact = all(double{inputs[i]});
    for (std::size_t k = 0; k < worst.size(); ++k) {
      if (flushes && (is_subnormal(inputs[i]) || is_subnormal(exact[k]))) continue;
      const double error = error_of(results[i][k], exact[k]);
      if (error > worst[k].first) worst[k] = {error, inputs[i]};
    }
  }
  for (std::size_t k = 0; k < worst.size(); ++k) {
    INFO("function " << k << " of " << std::hexfloat << worst[k].second);
    CHECK(worst[k].first <= (k < 2 ? 3 : k < 4 ? 4 : 16));
  }
}

}  // namespace

TEST_CASE("the vector math keeps its bounds on a sample of floats, and at the hard ones") {
  std::vector<float> hard = {0.0F, -0.0F,  INFINITY, -INFINITY, NAN,
                             1,    88.72F, 88.73F,   -103.9F,   1e-45F};
  for (int k = 1; k < 4000; ++k) hard.push_back(static_cast<float>(k * std::numbers::pi / 2));
  for_each_form({Form::cpu_widened, Form::native},
                [&](const Executor& e) { check_bounds(e, 32'771, hard); });
}

TEST_CASE("the vector math keeps its bounds on 16 million floats", "[.large]") {
  check_bounds(default_executor(), 257, {});
}

TEMPLATE_TEST_CASE("lanes divide exactly by any scalar", "", int, unsigned, std::int64_t,
                   std::uint64_t) {
  using Limits = std::numeric_limits<TestType>;
  // Numbers of every length, so that some packs of long ones fit in four bytes.
  std::vector<TestType> numbers = random_vector<TestType>(128 * sizeof(TestType), 1);
  for (std::size_t k = 0; k < numbers.size(); ++k) numbers[k] >>= k / 16;
  numbers.insert(numbers.begin(),
                 {Limits::max(), Limits::min() + 1, 0, 1, 2, 3, 7, 1 << 16, TestType(1U << 31 | 1),
                  TestType(~0U), TestType(-1), TestType(-2), TestType(-641), 641, Limits::max() - 1,
                  Limits::max() / 2 + 1});
  const Buffer<TestType> x(executor(Form::cpu_widened), numbers);
  for (std::size_t k = 0; k < numbers.size(); k += k < 16 ? 1 : 7) {
    const TestType d = numbers[k] != 0 ? numbers[k] : Limits::min() + TestType{!Limits::is_signed};
    const auto f = [d](auto v) { return kiln::make_pair(v / d, v % d); };
    INFO("by " << d);
    CHECK(std::ranges::equal(transform(x, f).to_vector(), numbers, {}, {}, f));
  }
}
