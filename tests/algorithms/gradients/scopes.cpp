// What value_and_grad takes and returns, what it refuses, and the memory of long loops.
#include "tests/algorithms/gradients/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

using Floats = Buffer<float>;

struct Weighted {
  float weight;
  int label;
};

auto at_line(int line) { return says("scopes.cpp:" + std::to_string(line) + ": "); }

const Module& cube_module() {
  static const Module module = Module::from_source(
      "float cube(float x) { return x * x * x; }\n"
      "kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }");
  return module;
}

// A time loop whose gradient needs every state. Returns the peak memory, counted in states.
std::size_t check_time_loop(Form form, int steps, bool allocates) {
  const Executor own = detail::make_executor(default_executor().device(), traits_for(form));
  const std::size_t n = 1 << 14;
  Floats u(own, std::vector<float>(n, 0.5F)), next(own, n);
  const auto step =
      views::stencil(edge::wrap, [](auto at) { return at(1) - 0.002F * at(1) * at(1); });
  const auto [loss, by_start] = value_and_grad(
      [&] {
        for (int k = 0; k < steps; ++k) {
          if (allocates) next = Floats(own, n);
          next = u | step;
          swap(u, next);
        }
        return async::sum(u);
      },
      u);
  double value = 0.5, slope = 1;
  for (int k = 0; k < steps; ++k, value -= 0.002 * value * value) slope *= 1 - 0.004 * value;
  CHECK(u.get(9) == Approx(value).epsilon(1e-4));
  CHECK(by_start.get(0) == Approx(slope).epsilon(1e-4));
  CHECK(by_start.get(n - 1) == Approx(slope).epsilon(1e-4));
  return own.stats().peak_bytes / (n * sizeof(float));
}

}  // namespace

KILN_STRUCT(Weighted, weight, label);

TEST_CASE("the memory of a time loop grows with the square root of its steps") {
  const std::size_t states = check_time_loop(Form::native, 1600, false);
  CHECK(states < 4 * 40);
  CHECK(check_time_loop(Form::native, 100, false) > states / 5);
}

TEST_CASE("so does that of a loop which allocates, and that in a GPU's form", "[.sweep]") {
  CHECK(check_time_loop(Form::native, 1600, true) < 8 * 40);
  CHECK(check_time_loop(Form::gpu, 400, false) < 4 * 20);
}

TEST_CASE("all kinds of call can be computed again from a checkpoint", "[.sweep]") {
  if (!has_doubles()) return;
  check_gradient(
      default_executor(), 64 * 128, 128,
      [](Doubles& x, Doubles& y) {
        const auto matrix = x | views::reshape(64, 128);
        Doubles sums(x.size());
        for (int k = 0; k < 30; ++k) {
          inclusive_scan(matrix, sums, Axis{1});
          x.slice(k, 4000) += 1e-3 * kiln::sin(sums.slice(9, 4000));
          y = kiln::tanh(y + 1e-2 * max_value(matrix, Axis{0}));
          x = matrix + 1e-3 * (matmul(matrix, y) | views::reshape(64, 1)) / (1 + async::sum(y * y));
          for_each(views::iota(0, 100), [&](auto i) { atomic_add(x[3 * i % 7], 1e-3 * y[i]); });
          x.set(k, 0.25);
          const auto corner = y | views::take(64) | views::reshape(8, 8);
          y.slice(64, 64) = 0.1 * matmul(corner, corner);
        }
        return weigh(x);
      },
      Atomics::some);
}

TEST_CASE("a gradient may be by a slice, a Scalar, halves, structs, or what goes unused",
          "[.sweep][races]") {
  Floats x{1, 2, 3, 4}, unused{5, 6}, empty;
  const Scalar<float> scale(3);
  const Buffer<half> small(std::vector{half(0.5F), half(2.0F)});
  const Buffer<Weighted> items{{0.25F, 7}, {4, 9}};
  const auto [loss, by_part, by_scale, by_small, by_items, by_unused, by_empty] = value_and_grad(
      [&] {
        const auto weights =
            items | views::transform([](auto item) { return item.weight * item.label; });
        return async::sum(x * x * scale) + async::sum(small * weights);
      },
      x.slice(1, 2), scale, small, items, unused, empty);
  CHECK(loss.get() == 90 + 0.875F + 72);
  CHECK(by_part.to_vector() == std::vector<float>{12, 18});
  CHECK(by_scale.get() == 30);
  CHECK(static_cast<float>(by_small.get(1)) == 36);
  CHECK((by_items.get(0).weight == 3.5F && by_items.get(0).label == 0));
  CHECK(by_unused.to_vector() == std::vector<float>{0, 0});
  CHECK(by_empty.empty());
}

TEST_CASE("the first of equal extremes has the gradient, also in checked mode", "[.sweep][races]") {
  Executor checked(default_executor().device());
  checked.set_checked(true);
  const Floats x(checked, {1, 7, 3, 7});
  const auto [top, by_x] = value_and_grad([&] { return async::max_value(x); }, x);
  CHECK(by_x.to_vector() == std::vector<float>{0, 1, 0, 0});

  const float infinity = std::numeric_limits<float>::infinity();
  const Floats rows{-1,    -2,       -2,        0.0F,          5, -0.0F, infinity,
                    1e30F, infinity, -infinity, std::nanf(""), 1};
  const auto least = [&] { return async::sum(min_value(rows | views::reshape(4, 3), Axis{1})); };
  CHECK(std::get<1>(value_and_grad(least, rows)).to_vector() ==
        std::vector<float>{0, 1, 0, 1, 0, 0, 0, 1, 0, 0, 1, 0});
}

TEST_CASE("a fold that passes over NaNs gives them no gradient") {
  const Floats x{NAN, 2, 5, NAN};
  const auto greater = [](auto a, auto b) { return kiln::fmax(a, b); };
  const auto [top, by_x] = value_and_grad([&] { return async::reduce(x, -INFINITY, greater); }, x);
  CHECK(top.get() == 5);
  CHECK(by_x.to_vector() == std::vector<float>{0, 0, 1, 0});
}

TEST_CASE("a large table of distances is summed in runs, and a distance of zero adds no NaN",
          "[.sweep]") {
  constexpr int n = 3001, k = 60, d = 3;
  const std::vector<float> points = random_vector<float>(n * d, 1);
  std::vector<double> expected(k * d);
  for (int pair = 0; pair < n * k; ++pair) {
    const float *p = &points[pair / k * d], *c = &points[pair % k * d];
    const double distance = std::hypot(c[0] - p[0], c[1] - p[1], c[2] - p[2]);
    for (int j = 0; j < d && p != c; ++j) expected[pair % k * d + j] += (c[j] - p[j]) / distance;
  }
  for_each_form({Form::native, Form::gpu}, [&](const Executor& on) {
    const Floats all(on, points), centres(on, std::span(points).first(k * d));
    const auto [loss, by_centres] = value_and_grad(
        [&] {
          const auto gaps = (all | views::reshape(n, 1, d)) - (centres | views::reshape(k, d));
          return async::sum(kiln::sqrt(sum(gaps * gaps, Axis{2})));
        },
        centres);
    const std::vector<float> slopes = by_centres.to_vector();
    for (int j = 0; j < k * d; ++j) CHECK(slopes[j] == Approx(expected[j]).margin(0.01));
  });
}

TEST_CASE("with_gradient gives a function in OpenCL C its slopes, in both modes", "[races]") {
  const auto bare = cube_module().function<float(float)>("cube");
  const auto cube = with_gradient(bare, [](auto v) { return 3 * v * v; });
  Floats x{1, 2, 3}, y(3);
  const auto [loss, by_x] = value_and_grad([&] { return async::sum(cube(2 * x)); }, x);
  CHECK(loss.get() == 288);
  CHECK(by_x.to_vector() == std::vector<float>{24, 96, 216});
  transform(x, y, [&](auto v) { return grad(cube)(v) + 100 * grad(grad(cube))(v); });
  CHECK(y.to_vector() == std::vector<float>{603, 1212, 1827});

  const auto rounded =
      with_gradient([](auto a, auto b) { return kiln::floor(a) * b; },
                    [](auto a, auto b) { return kiln::make_tuple(b, kiln::floor(a)); });
  CHECK(rounded(2.5F, 4.0F) == 8);
  CHECK(grad(rounded)(2.5F, 4.0F) == std::tuple{4.0F, 2.0F});

  const int line = __LINE__ + 2;
  const auto without = [&] {
    y = bare(x);
    return async::sum(y);
  };
  CHECK_ERROR(value_and_grad(without, x), UsageError, at_line(line) && says("kiln::with_gradient"));
}

TEST_CASE("a call without a derivative is refused only on the way to the result", "[races]") {
  Floats x{3, 1, 2}, y(3);
  const auto doubled = [&](const std::function<void()>& between) {
    return value_and_grad(
        [&] {
          y = x;
          between();
          return async::sum(y);
        },
        x);
  };
  CHECK_ERROR(doubled([&] { cube_module().kernel("twice")(Grid{3}, y); }), UsageError,
              says("the call 'twice'"));
  const auto launched = [&] { launch(Grid{3}, [&](auto item) { y[item.local_id(0)] *= 2; }); };
  CHECK_ERROR(doubled(launched), UsageError, at_line(__LINE__ - 1) && says("works with its group"));
  const auto through_host = [&] { y.set(0, y.get(1)); };
  CHECK_ERROR(doubled(through_host), UsageError, at_line(__LINE__ - 1) && says("through the host"));
  const Team team({default_executor(), default_executor()});
  const auto by_team = [&] { y = sum(team, x); };
  CHECK_ERROR(doubled(by_team), UsageError, says("through the host"));
  const auto nested = [&] { static_cast<void>(value_and_grad([&] { return async::sum(y); }, y)); };
  CHECK_ERROR(doubled(nested), UsageError, says("cannot be called inside another"));

  const Scalar<float> before(1);
  CHECK_ERROR(value_and_grad([&] { return before; }, x), UsageError, says("did not compute"));

  const auto [loss, by_x] = doubled([&] {
    Floats aside = y.clone();
    cube_module().kernel("twice")(Grid{3}, aside);
    y.set(0, stop_gradient([&] { return aside.get(1); }));
  });
  CHECK(loss.get() == 5);
  CHECK(by_x.to_vector() == std::vector<float>{0, 1, 1});
}

TEST_CASE("each other call without a derivative is refused by name", "[.sweep][races]") {
  Floats x{3, 1, 2}, y(3);
  Buffer<int> bits(3);
  const auto check_refused = [&](const std::string& name, const std::function<void()>& fill_y) {
    const auto loss = [&] {
      fill_y();
      return async::sum(y);
    };
    CHECK_ERROR(value_and_grad(loss, x), UsageError, says(name) && says("scopes.cpp:"));
  };
  check_refused("sort", [&] { sort(y = x); });
  check_refused("operator is not +, minimum",
                [&] { y = async::reduce(x, 1.0F, std::multiplies<>()); });
  check_refused("scan whose operator", [&] { inclusive_scan(x, y, maximum{}); });
  check_refused("bit_cast", [&] {
    transform(x, bits, [](auto v) { return bit_cast<int>(v); });
    transform(bits, y, [](auto v) { return bit_cast<float>(v); });
  });
  check_refused("has made from floats", [&] { copy(argsort(x), y); });
  check_refused("atomic operation", [&] { for_each(x, [&](auto v) { atomic_max(y[0], v); }); });
  check_refused("load what it has stored", [&] {
    for_each(views::iota(0, 1), [&](auto) {
      for (auto k : range(1, 3)) y[k] = y[k - 1] * x[k];
    });
  });
  check_refused("load what it has stored", [&] {
    for_each(views::iota(0, 1), [&](auto i) {
      y.slice(1, 2)[i] = y[i + 1] + x[i];
      y[i] = y[i + 1];
    });
  });
  check_refused("large private array", [&] {
    transform(x, y, [](auto v) { return PrivateArray<float>(100, v)[cast<int>(v)].get(); });
  });
  check_refused("the call 'native'", [&] { static_cast<void>((y = x).native()); });

  // An order has no slope, so only the gather is on the way.
  const Floats weights{1, 10, 100};
  const auto [loss, by_x] = value_and_grad(
      [&] {
        const auto order = argsort(x);
        return async::sum((x | views::gather(order)) * weights);
      },
      x);
  CHECK(by_x.to_vector() == std::vector<float>{100, 1, 10});
}
