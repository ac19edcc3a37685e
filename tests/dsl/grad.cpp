// Derivatives, against finite differences.
#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

template <class F>
double difference(const F& f, double x) {
  const double h = 1e-6;
  return (host_value(f(x + h)) - host_value(f(x - h))) / (2 * h);
}

}  // namespace

#define CHECK_SLOPE(expression)                                                 \
  for (const double at : {0.23, 0.61}) {                                        \
    const auto f = [](auto x) { return expression; };                           \
    INFO(#expression << " at " << at);                                          \
    CHECK(grad(f)(at) == Approx(difference(f, at)).epsilon(1e-6).margin(1e-7)); \
  }

TEST_CASE("each math function has its derivative"){
#define KILN_X(name) CHECK_SLOPE(kiln::name(x) + kiln::name(x * x))
    // clang-format off
  KILN_X(acos) KILN_X(asin) KILN_X(asinh) KILN_X(atan) KILN_X(atanh) KILN_X(cbrt) KILN_X(ceil)
  KILN_X(cos) KILN_X(cosh) KILN_X(erf) KILN_X(erfc) KILN_X(exp) KILN_X(exp2) KILN_X(expm1)
  KILN_X(floor) KILN_X(lgamma) KILN_X(log) KILN_X(log10) KILN_X(log1p) KILN_X(log2) KILN_X(round)
  KILN_X(sin) KILN_X(sinh) KILN_X(sqrt) KILN_X(tan) KILN_X(tanh) KILN_X(tgamma) KILN_X(rsqrt)
#undef KILN_X
#define KILN_X(name) CHECK_SLOPE(kiln::name(3 * x, 1 - x * x))
  KILN_X(atan2) KILN_X(copysign) KILN_X(fdim) KILN_X(fmax) KILN_X(fmin) KILN_X(fmod) KILN_X(hypot)
  KILN_X(pow) KILN_X(remainder) KILN_X(min) KILN_X(max)
#undef KILN_X
  CHECK_SLOPE(kiln::acosh(x + 1) / x - kiln::abs(0.5 - x))
  CHECK_SLOPE(kiln::fma(x, x, -x) * kiln::ldexp(x, 3) + kiln::pow(-x, 3) + kiln::tgamma(-x))
    // clang-format on
}

TEST_CASE("a derivative follows branches and loops on a device", "[races]") {
  if (!kiln::test::has_doubles()) return;
  const Buffer<double> weights = {0.5, -1.0, 2.0, 0.25};
  const auto f = [&](auto x) {
    Var<double> total = 0.0;
    loop(0, 4, [&](auto k) {
      total = total * x + weights[k];
      if (total > 0.1) total = kiln::sin(total);
    });
    return x < 0 ? total * total : total * kiln::exp(x);
  };
  const std::vector<double> inputs = random_vector<double>(19, 1);
  const std::vector<double> slopes = transform(Buffer(inputs), grad(f)).to_vector();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    CHECK(slopes[i] == Approx(difference(f, inputs[i])).margin(1e-7));
    CHECK(slopes[i] == Approx(grad(f)(inputs[i])).margin(1e-12));
  }
}

TEST_CASE("several parameters give a tuple, and derivatives nest") {
  const auto f = [](auto x, auto y) { return x * x * y + 3 * y; };
  CHECK(grad(f)(2.0F, 5.0F) == std::tuple{20.0F, 7.0F});
  CHECK(on_device(std::tuple{2.0F, 5.0F}, [&](auto x, auto y) { return grad(f)(x, y); }) ==
        std::tuple{20.0F, 7.0F});
  const auto cube = [](auto x) { return x * x * x; };
  CHECK(on_device(2.0F, grad(grad(cube))) == 12);
  // The inner derivative must take x as a constant.
  CHECK(grad([](auto x) { return x * grad([&](auto y) { return x + y; })(x); })(1.0) == 1);
}

TEST_CASE("a derivative on the host sees each store to a private array") {
  const auto f = [](auto x) {
    const PrivateArray<float> kept(1);
    kept[constant(0)] = 3.0F;
    const auto first = kept[constant(0)].get();
    kept[constant(0)] = 5.0F;
    return x * first * kept[constant(0)];
  };
  CHECK(grad(f)(1.0F) == 15);
}

TEST_CASE("a derivative through memory is refused") {
  const auto f = [](auto x) {
    PrivateArray<float> kept(2);
    kept[0] = x;
    return x * kept[0];
  };
  CHECK_ERROR(on_device(1.0F, grad(f)), UsageError, says("kiln::grad cannot follow"));
}
