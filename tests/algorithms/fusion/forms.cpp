// Each form of a fused kernel gives what the statements do one by one, in few launches.
#include <cmath>
#include <numeric>

#include "tests/algorithms/fusion/support.hpp"

namespace kiln::test {
namespace {

struct Particle {
  float place;
  std::uint8_t bounces;
  std::int64_t energy;
};
KILN_STRUCT(Particle, place, bounces, energy);

Floats random_floats(const Executor& e, std::size_t n, std::uint64_t seed) {
  return {e, random_vector<float>(n, seed)};
}

double greatest_difference(const Floats& a, const Floats& b) {
  const std::vector<float> x = a.to_vector(), y = b.to_vector();
  return std::inner_product(
      x.begin(), x.end(), y.begin(), 0.0,
      [](double p, double q) { return std::isnan(p) || p > q ? p : q; },
      [](double p, double q) { return std::abs(p - q); });
}

auto five_points(std::size_t rows, std::size_t width, float centre) {
  return views::reshape(rows, width) | views::stencil(edge::constant(0), [=](auto at) {
           return centre * at(0, 0) - 0.25f * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1));
         });
}

TEST_CASE("a chain is one kernel, keeps its bits and stores no temporary", "[races]") {
  in_both_forms([](Executor& e) {
    const std::size_t n = sized(1003, 131);
    const Floats slope = random_floats(e, n, 1);
    const auto update = [&](Floats& mean, Floats& weights) {
      mean = 0.9f * mean + 0.1f * slope;
      const Buffer<half> rounded(e, cast<half>(mean * mean));
      const Floats step = mean / (kiln::sqrt(cast<float>(rounded)) + 1e-3f);
      weights -= step;
    };
    Floats mean = random_floats(e, n, 2), weights = random_floats(e, n, 3);
    Floats plain_mean = mean.clone(), plain_weights = weights.clone();
    e.trim();
    CHECK(fused_launches(e, [&] { update(mean, weights); }) == 1);
    CHECK(e.stats().pooled_bytes == 0);
    update(plain_mean, plain_weights);
    CHECK(mean.to_vector() == plain_mean.to_vector());
    CHECK(weights.to_vector() == plain_weights.to_vector());
  });
}

TEST_CASE("nothing contracts across statements") {
  Executor e(default_device());
  e.set_math(Executor::Math::contract);
  const float a = 1 + 0x1p-12f;
  const Floats x(e, 64, a), square(e, 64, a * a);
  Floats rest(e, 64, 1.0f);
  const auto program = [&] {
    const Floats product = x * x;
    rest = product - square;
  };
  CHECK(fused_launches(e, program) == 1);
  CHECK(rest.to_vector() == std::vector(64, 0.0f));
}

TEST_CASE("members, branches, loops and arrays pass from one statement to the next", "[races]") {
  in_both_forms([](Executor& e) {
    const Floats x = random_floats(e, sized(1001, 35), 4);
    const auto program = [&] {
      Buffer<Particle> all(e, x.size());
      transform(x, all, [](auto v) { return make<Particle>(v, 0, 1); });
      for_each(all, [](auto& p) {
        if (p.place < 0) p.bounces = 1;
      });
      for_each(all, [](auto& p) { p.energy += p.bounces + cast<int>(1000 * p.place); });
      Buffer<std::int64_t> out(e, x.size());
      transform(all, out, [](auto p) {
        PrivateArray<std::int64_t> powers(3);
        loop(0, 3, [&](auto k) { powers[k] = p.energy * k; });
        return powers[1 + p.bounces];
      });
      return out;
    };
    Buffer<std::int64_t> fused;
    CHECK(fused_launches(e, [&] { fused = program(); }) <= 2);
    CHECK(fused.to_vector() == program().to_vector());
  });
}

TEST_CASE("folds share a pass with each other and with their producer", "[races]") {
  in_both_forms([](Executor& e) {
    for (const std::size_t n : {std::size_t{1}, std::size_t{7}, sized(300'001, 700)}) {
      CAPTURE(n);
      const Buffer<int> x(e, random_vector<int>(n, n, -1000, 1000));
      Buffer<int> y(e, n);
      std::tuple<std::int64_t, std::int64_t, int, std::size_t, std::int64_t> seen;
      const auto program = [&] {
        y = 3 * x + 1;
        const auto total = async::sum(y);
        const auto squares = async::sum(cast<std::int64_t>(y) * y);
        const auto least = async::min_value(x);
        const auto odd = async::count_if(y, [](auto v) { return v % 2 != 0; });
        const auto spread = squares - total * total / static_cast<std::int64_t>(n);
        seen = {total.get(), squares.get(), least.get(), odd.get(), spread.get()};
      };
      CHECK(fused_launches(e, program) <= (n == 1 ? 2 : launches_of_a_fold(e)));
      const auto fused = seen;
      CHECK(y.to_vector() == Buffer<int>(3 * x + 1).to_vector());
      program();
      CHECK(fused == seen);
    }
  });
}

TEST_CASE("a fold that keeps its order still does so after its producer") {
  in_both_forms([](Executor& e) {
    const Words x(e, random_vector<Word>(70'001, 5));
    const auto last_even = [](auto a, auto b) { return select(b % 2 == 0, b, a); };
    const auto program = [&] { return reduce(Words(x / 3), Word{0}, last_even); };
    Word fused = 1;
    CHECK(fused_launches(e, [&] { fused = program(); }) <= launches_of_a_fold(e));
    CHECK(fused == program());
  });
}

TEST_CASE("a softmax is one launch, for rows of any length", "[races]") {
  in_both_forms([](Executor& e) {
    const std::size_t units = detail::traits_of(e).compute_units;
    using Shape = std::pair<std::size_t, std::size_t>;
    const std::vector<Shape> shapes =
        simulated() ? std::vector<Shape>{{9, 5}, {2, 132}, {2, 1101}}
                    : std::vector<Shape>{
                          {1001, 3}, {70, 64}, {5, 1001}, {units + 1, 4100}, {2 * units, 70'000}};
    for (const auto& [rows, width] : shapes) {
      CAPTURE(rows, width);
      const Floats x = random_floats(e, rows * width, 6);
      const auto softmax = [&, rows = rows, width = width] {
        const auto scores = x | views::reshape(rows, width);
        const auto column = views::reshape(rows, 1);
        const auto weights = kiln::exp(scores - (max_value(scores, Axis{1}) | column));
        return Floats(weights / (sum(weights, Axis{1}) | column));
      };
      Floats fused;
      CHECK(fused_launches(e, [&] { fused = softmax(); }) == 1);
      CHECK(greatest_difference(fused, softmax()) * static_cast<double>(width) < 3e-5);
    }
  });
}

TEST_CASE("values of each row are worked on, kept and used between its passes", "[races]") {
  in_both_forms([](Executor& e) {
    const std::size_t batch = 3, rows = sized(11, 2), width = sized(200, 20);
    const Buffer<int> x(e, random_vector<int>(batch * rows * width, 7, 0, 99));
    const Buffer<int> gain(e, random_vector<int>(width, 8, 1, 3));
    const auto program = [&] {
      const auto cube = views::reshape(batch, rows, width);
      const auto lines = views::reshape(batch, rows, 1);
      Buffer<int> y = x + 1;
      auto mean = reduce(y | cube, Axis{2}, 0);
      mean /= static_cast<int>(width);
      const Buffer<int> centred = (y | cube) - (mean | lines);
      auto best = max_element(centred * centred | cube, Axis{-1});
      y = (centred | cube) * gain + cast<int>(best | lines);
      return std::tuple(std::move(y), std::move(mean), std::move(best));
    };
    decltype(program()) fused;
    CHECK(fused_launches(e, [&] { fused = program(); }) == 1);
    const auto [y, mean, best] = program();
    CHECK(std::get<0>(fused).to_vector() == y.to_vector());
    CHECK(std::get<1>(fused).to_vector() == mean.to_vector());
    CHECK(std::get<2>(fused).to_vector() == best.to_vector());
  });
}

TEST_CASE("fused float sums keep their accuracy, and repeat", "[slow]") {
  in_both_forms([](Executor& e) {
    const std::size_t rows = detail::traits_of(e).compute_units, width = 1 << 19;
    const Floats x(e, rows * width, 0.1f);
    const auto errors = [&] {
      const Floats y =
          x | five_points(rows, width, 1) | views::transform([](auto v) { return 0.1f + 0 * v; });
      const auto whole = async::sum(y);
      const Floats z = x + 0;
      const Floats each = sum(z | views::reshape(rows, width), Axis{1});
      return std::pair(whole.get() / (double{0.1f} * static_cast<double>(x.size())) - 1,
                       each.get(0) / (double{0.1f} * width) - 1);
    };
    const auto first = fuse(errors);
    CHECK(std::abs(first.first) < 1e-5);
    CHECK(std::abs(first.second) < 1e-5);
    CHECK(fuse(errors) == first);
  });
}

// Returns the solution. With `waits`, the host looks at each residual.
Floats conjugate_gradient(const Floats& b, std::size_t rows, int steps, bool waits) {
  Floats x(b.executor(), b.size(), 0.0f), r = b.clone(), p = b.clone();
  auto rr = async::sum(r * r);
  for (int k = 0; k < steps; ++k) {
    const Floats q = p | five_points(rows, b.size() / rows, 1.1f);
    const auto alpha = rr / async::sum(p * q);
    x += alpha * p;
    r -= alpha * q;
    const auto next = async::sum(r * r);
    if (waits && next.get() == 0) break;
    p = r + next / rr * p;
    rr = next;
  }
  return x;
}

TEST_CASE("a step of conjugate gradients takes three launches at most") {
  in_both_forms([](Executor& e) {
    const bool gpu = detail::traits_of(default_executor()).gpu;
    const std::size_t rows = gpu ? 1501 : 403, width = 404;
    const Floats b = random_floats(e, rows * width, 9);
    for (const bool waits : {false, true}) {
      Floats fused;
      const std::size_t launches =
          fused_launches(e, [&] { fused = conjugate_gradient(b, rows, 6, waits); });
      CHECK(launches <= (1 + 2 * launches_of_a_fold(e)) * 6 + 2);
      CHECK(greatest_difference(fused, conjugate_gradient(b, rows, 6, waits)) < 1e-3);
    }
  });
}

TEST_CASE("small steps share a launch", "[races]") {
  in_both_forms([](Executor& e) {
    const std::size_t rows = sized(37, 5), width = sized(53, 9);
    const int steps = static_cast<int>(sized(300, 12));
    const Floats start = random_floats(e, rows * width, 10);
    const auto heat = [&] {
      Floats u = start.clone(), next(e, u.size());
      for (int k = 0; k < steps; ++k) {
        next = u | five_points(rows, width, 0.001f * static_cast<float>(k % 7));
        swap(u, next);
      }
      return u;
    };
    Floats fused;
    CHECK(fused_launches(e, [&] { fused = heat(); }) <= 5);
    CHECK(fused.to_vector() == heat().to_vector());

    const auto solve = [&] { fused = conjugate_gradient(start, rows, 12, false); };
    CHECK(fused_launches(e, solve) <= 8);
    const Floats first = fused.clone();
    CHECK(greatest_difference(first, conjugate_gradient(start, rows, 12, false)) < 1e-3);
    if (simulated()) return;
    fuse(solve);
    CHECK(fused.to_vector() == first.to_vector());
  });
}

TEST_CASE("the forms that a device does not choose are right too", "[slow]") {
  for_each_form({Form::cpu_scalar, Form::gpu_group_64, Form::gpu_group_1}, [](Executor& e) {
    for (const std::size_t rows : {3, 1100}) {
      const Floats b = random_floats(e, rows * 132, 11);
      const auto program = [&] {
        const auto x = conjugate_gradient(b, rows, 8, false) | views::reshape(rows, 132);
        return Floats(x - (max_value(x, Axis{1}) | views::reshape(rows, 1)));
      };
      Floats fused;
      fused_launches(e, [&] { fused = program(); });
      CHECK(greatest_difference(fused, program()) < 1e-3);
    }
  });
}

}  // namespace
}  // namespace kiln::test
