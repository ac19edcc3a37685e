// The gradient of each kind of call, against differences.
//
// Each program takes the driver a few seconds to build. So all but the largest run under Oclgrind,
// which builds at once, and on other devices most wait for the hidden tag [sweep].
#include "tests/algorithms/gradients/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

using Point = Vec<double, 2>;

void check_rule(const std::string& name, std::size_t x_size, std::size_t y_size,
                const LossOfTwo& loss, Atomics atomics = Atomics::none) {
  INFO(name);
  if (!has_doubles()) return;
  for_each_form({Form::native, Form::gpu_group_64},
                [&](const Executor& on) { check_gradient(on, x_size, y_size, loss, atomics); });
}

// `f(i)` for each index below `n`.
template <class F>
Scalar<double> weigh_each(const Doubles& beside, int n, const F& f) {
  Doubles out(beside.executor(), n);
  transform(views::iota(0, n), out, f);
  return weigh(out);
}

}  // namespace

TEST_CASE("the adjoint of a stencil is a stencil, under each edge", "[races]") {
  const auto check_edge = [](const char* name, const auto& edge) {
    check_rule(name, 7 * 19, 7 * 19, [&](Doubles& x, Doubles& y) {
      const auto around = [](auto at) { return at(0, 0) * at(-1, 2) - at(2, 0) + at(0, -25); };
      return weigh(Doubles((x | views::reshape(7, 19) | views::stencil(edge, around)) * y));
    });
  };
  check_edge("clamp", edge::clamp);
  check_edge("wrap", edge::wrap);
  check_edge("constant", edge::constant(0.5));
  check_rule("a filter in a loop, and its weights", 40, 5, [](Doubles& x, Doubles& y) {
    return weigh(Doubles(x | views::stencil(edge::clamp, [&](auto at) {
                           Value<double> total = 0;
                           for (auto k : range(-2, 3)) total += y[k + 2] * at(k);
                           return total;
                         })));
  });
  check_rule("a slow stencil of a stencil of a block", 8 * 9, 1, [](Doubles& x, Doubles& y) {
    const auto inner = views::stencil(edge::wrap, [](auto at) { return at(1, 0) - at(0, -1); });
    const auto outer = views::stencil(edge::constant(0), [&](auto at) {
      return kiln::exp(y[0] * at(0, 1)) * kiln::sin(at(-1, 0));
    });
    return weigh(Doubles(x | views::reshape(8, 9) | views::block({1, 2}, {6, 5}) | inner | outer));
  });
}

TEST_CASE("a lambda's own neighbours and windows take no atomics", "[.sweep][races]") {
  check_rule("neighbours behind tests", 30, 30, [](Doubles& x, Doubles& y) {
    return weigh_each(
        x, 30, [&](auto i) { return i > 0 && i < 29 ? x[i - 1] * x[i + 1] : y[29 - i] * x[i]; });
  });
  check_rule("a convolution", 7 * 9, 3 * 2, [](Doubles& x, Doubles& y) {
    const auto image = x | views::reshape(7, 9);
    return weigh(Doubles(views::indices(5, 8) | views::transform([&](auto r, auto c) {
                           Value<double> total = 0;
                           for (auto a : range(3)) {
                             for (auto b : range(2)) total += image(r + a, c + b) * y[2 * a + b];
                           }
                           return kiln::tanh(total);
                         })));
  });
  check_rule("a launch on a grid", 5 * 6, 6, [](Doubles& x, Doubles& y) {
    Doubles out(x.executor(), 4 * 6);
    launch(Grid{6, 4}, [&](auto item) {
      const auto column = item.global_id(0), i = item.global_id(1) * item.global_size(0) + column;
      out[i] = x[i] * x[i + 6] * y[column];
    });
    return weigh(out);
  });
  check_rule("rows that overlap", 7 * 5, 6, [](Doubles& x, Doubles& y) {
    return weigh_each(x, 6, [&](auto i) {
      Value<double> product = y[i];
      for (auto k : range(5)) product *= x[5 * i + k] + x[5 * i + 9 - k];
      return product;
    });
  });
}

TEST_CASE("the adjoint of a broadcast is a reduction", "[.sweep][races]") {
  check_rule("along two axes that are apart", 3 * 4 * 5, 4, [](Doubles& x, Doubles& y) {
    return weigh(Doubles(kiln::tanh((x | views::reshape(3, 4, 5)) + (y | views::reshape(4, 1)))));
  });
  check_rule("all pairs", 12 * 3, 5 * 3, [](Doubles& x, Doubles& y) {
    const auto gap = (x | views::reshape(12, 1, 3)) - (y | views::reshape(1, 5, 3));
    return weigh(min_value(sum(gap * gap, Axis{2}) | views::reshape(12, 5), Axis{1}));
  });
  check_rule("all pairs in a loop", 11, 2, [](Doubles& x, Doubles& y) {
    return weigh_each(x, 11, [&](auto i) {
      Value<double> energy = 0;
      for (auto j : range(i)) energy += y[0] / (1 + y[1] * y[1] + (x[i] - x[j]) * (x[i] - x[j]));
      return energy;
    });
  });
}

TEST_CASE("gathers and scatters hand gradients back by their indices", "[races]") {
  check_rule(
      "a gather", 10, 25,
      [](Doubles& x, Doubles& y) {
        const Buffer<int> picks(x.executor(), random_vector<int>(25, 1, 0, 9));
        return weigh(Doubles((x | views::gather(picks)) * y));
      },
      Atomics::some);
  check_rule(
      "a scatter over the listed buffer", 10, 4,
      [](Doubles& x, Doubles& y) {
        const Buffer<int> places(x.executor(), {7, 0, 3, 4});
        copy(y * y, x | views::gather(places));
        return weigh(x);
      },
      Atomics::some);
  check_rule(
      "atomic sums", 20, 4,
      [](Doubles& x, Doubles& y) {
        for_each(views::iota(0, 20), [&](auto i) { atomic_add(y[i % 4], x[i] * x[i]); });
        return weigh(Doubles(y * y));
      },
      Atomics::some);
}

TEST_CASE("a lambda may overwrite elements, also many times", "[.sweep][races]") {
  check_rule("one element, in a loop of traced length", 9, 9, [](Doubles& x, Doubles& y) {
    for_each(views::iota(0, 9), [&](auto i) {
      for (auto k : range(20 * i)) {
        x[8 - i] = 0.9 * x[8 - i] + 0.1 * kiln::sin(x[8 - i] * y[i] + cast<double>(k));
        if (k == 100) break;
      }
    });
    return weigh(x);
  });
  check_rule("a flag that a loop turns", 9, 9, [](Doubles& x, Doubles& y) {
    transform(x, y, x, [](auto a, auto b) {
      Value<bool> odd = b > 2;
      for (auto k : range(cast<int>(70 + 60 * b))) {
        a = odd ? a * (1 + 0.01 * b) : a + 0.01 * kiln::cos(a + cast<double>(k));
        odd = !odd;
      }
      return a;
    });
    return weigh(x);
  });
  check_rule("some elements, twice", 12, 12, [](Doubles& x, Doubles& y) {
    for_each(views::iota(0, 6), [&](auto i) {
      x[2 * i] = y[i];
      when(y[i] > 0, [&] { x[2 * i] = y[i] * y[i]; });
    });
    return weigh(x);
  });
  check_rule("rows in place", 4 * 3, 4, [](Doubles& x, Doubles& y) {
    for_each(views::iota(0, 4), [&](auto i) {
      for (auto k : range(3)) x[3 * i + k] *= y[i];
    });
    x.set(5, 2.0);
    reverse(x);
    swap_ranges(x.slice(2, 4), y);
    x.slice(1, 6) = x.slice(0, 6);
    return weigh(x.clone());
  });
}

TEST_CASE("folds have gradients, flat and along an axis", "[.sweep][races]") {
  check_rule("extremes and Scalars", 30, 30, [](Doubles& x, Doubles& y) {
    const auto range = async::max_value(kiln::exp(x)) - async::min_value(x * y);
    return range * async::reduce(y, -5.0, maximum{}) /
           async::sum(y | views::filter([](auto v) { return v > 0; }));
  });
  check_rule("scans", 4 * 5, 4 * 5, [](Doubles& x, Doubles& y) {
    exclusive_scan(x * y, x, 0.5);
    inclusive_scan(x | views::reshape(4, 5), y, Axis{0});
    exclusive_scan(kiln::sin(y) | views::reshape(4, 5), x, Axis{1}, 1.0);
    return weigh(x);
  });
  check_rule("vectors, a table and a private array", 12, 12, [](Doubles& x, Doubles& y) {
    const std::vector<double> scales = {2, -1, 0.5};
    const Buffer<Point> points = transform(views::zip(x, y), [&](auto a, auto b) {
      const PrivateArray<double> kept(3, a);
      const auto k = cast<int>(1.4 * b + 1.5);
      kept[k] = a * b;
      return make<Point>(kept[1] * table(scales)[k], b);
    });
    const Scalar<Point> centre = async::sum(points);
    return weigh(transform(points, [&](auto p) { return length(p - *centre); }));
  });
}

TEST_CASE("products have gradients in each of NumPy's shapes", "[.sweep][races]") {
  check_rule("batches that share the right side", 2 * 9 * 3, 3 * 8, [](Doubles& x, Doubles& y) {
    return weigh(Doubles(kiln::tanh(
        matmul(x | views::reshape(2, 9, 3), y | views::reshape(8, 3) | views::transpose))));
  });
  check_rule(
      "batches that share a computed left side", 4 * 3, 2 * 3 * 5, [](Doubles& x, Doubles& y) {
        return weigh(
            sum(matmul((x * x) | views::reshape(4, 3), y | views::reshape(2, 3, 5)), Axis{1}));
      });
  check_rule("vectors, and a product of a product", 4 * 4, 4, [](Doubles& x, Doubles& y) {
    const auto matrix = x | views::reshape(4, 4);
    return async::sum(matmul(matmul(y, matrix), matmul(matrix, y)));
  });
  check_rule("complex numbers", 6, 6, [](Doubles& x, Doubles& y) {
    using Complex = std::complex<double>;
    const Buffer<Complex> z =
        transform(views::zip(x, y), [](auto a, auto b) { return make<Complex>(a, b); });
    return weigh(transform(matmul(z | views::reshape(2, 3),
                                  matmul(z | views::reshape(3, 2), x | views::reshape(2, 3))),
                           [](auto v) { return v.real() + 2 * v.imag(); }));
  });
}

TEST_CASE("stencils and sums are right on grids with many tiles", "[.sweep]") {
  check_rule("two edges and a bias", 150 * 203, 203, [](Doubles& x, Doubles& y) {
    const auto grid = views::reshape(150, 203);
    const auto around = [](auto at) { return at(0, 0) * at(-2, 1) + kiln::sin(at(1, -3)); };
    x = (x | grid | views::stencil(edge::clamp, around)) + y;
    return weigh(Doubles(x | grid | views::stencil(edge::wrap, around)));
  });
  check_rule("a long filter", 9001, 33, [](Doubles& x, Doubles& y) {
    const auto filter = [&](auto at) {
      Value<double> total = 0;
      for (auto k : range(33)) total += y[k] * at(-k);
      return total;
    };
    x = x | views::stencil(edge::clamp, filter);
    return weigh(Doubles(kiln::tanh(x | views::stencil(edge::wrap, filter))));
  });
}
