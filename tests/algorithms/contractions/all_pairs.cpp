// Reductions along an axis whose operands are broadcast, against loops on the host.
#include <algorithm>
#include <thread>

#include "tests/algorithms/contractions/support.hpp"

namespace {

using namespace kiln;
using namespace kiln::test;

const auto is_tiled = says("void contract(");

// Points and centres, with the squared distance of each pair.
struct Clusters {
  Clusters(const Executor& executor, Sizes s)
      : sizes(s),
        p(small_numbers<float>(s.rows * s.depth, 1)),
        c(small_numbers<float>(s.columns * s.depth, 2)),
        points(executor, p),
        centres(executor, c),
        table(s.rows * s.columns) {
    for (std::size_t i = 0; i < table.size(); ++i) {
      for (std::size_t k = 0; k < s.depth; ++k) {
        const float d = p[i / s.columns * s.depth + k] - c[i % s.columns * s.depth + k];
        table[i] += d * d;
      }
    }
    for (const float* row = table.data(); nearest.size() < s.rows; row += s.columns)
      nearest.push_back(std::min_element(row, row + s.columns) - row);
  }

  [[nodiscard]] Buffer<float> distances() const {
    const auto d = (points | views::reshape(sizes.rows, 1, sizes.depth)) -
                   (centres | views::reshape(1, sizes.columns, sizes.depth));
    return sum(d * d, Axis{2});
  }
  [[nodiscard]] auto shape() const { return views::reshape(sizes.rows, sizes.columns); }

  Sizes sizes;
  std::vector<float> p, c;
  Buffer<float> points, centres;
  std::vector<float> table;
  std::vector<std::int64_t> nearest;
};

void check_distances(Executor& executor, Sizes sizes) {
  INFO(sizes.rows << " x " << sizes.columns << " x " << sizes.depth);
  const Clusters data(executor, sizes);
  CHECK_THAT(source_of([&] { CHECK(differences(data.distances().to_vector(), data.table) == 0); }),
             is_tiled);
  const auto fused = [&] {
    const auto nearest =
        fuse([&] { return min_element(data.distances() | data.shape(), Axis{1}); });
    CHECK(differences(nearest.to_vector(), data.nearest) == 0);
  };
  const std::string source = source_of(fused);
  if (sizes.depth <= sizes.rows) CHECK_THAT(source, says("#define FOLDS 1"));
}

// x -> a x + b, composed. It associates, but does not commute.
using Affine = Vec<std::uint32_t, 2>;
constexpr auto then = [](auto f, auto g) { return make<Affine>(g[0] * f[0], g[0] * f[1] + g[1]); };

void check_order(Executor& executor, Sizes s) {
  const auto a = random_vector<std::uint32_t>(s.rows * s.depth, 1);
  const auto b = random_vector<std::uint32_t>(s.depth * s.columns, 2);
  const Buffer<std::uint32_t> left(executor, a), right(executor, b);
  const auto maps = views::zip(left | views::reshape(s.rows, s.depth, 1),
                               right | views::reshape(1, s.depth, s.columns)) |
                    views::transform([](auto x, auto y) { return make<Affine>(x | 1U, y); });
  std::vector<Affine> found;
  CHECK_THAT(source_of([&] {
               found = reduce(maps, Axis{1}, Affine{3, 5}, then).to_vector();
             }),
             is_tiled);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    std::uint32_t factor = 3, term = 5;
    for (std::size_t k = 0; k < s.depth; ++k) {
      factor *= a[i / s.columns * s.depth + k] | 1U;
      term = (a[i / s.columns * s.depth + k] | 1U) * term + b[k * s.columns + i % s.columns];
    }
    wrong += found[i][0] == factor && found[i][1] == term ? 0 : 1;
  }
  CHECK(wrong == 0);
}

// Its pair has a branch, a coordinate and a division that only the branch keeps from faulting.
void check_forces(Executor& executor, std::size_t n) {
  const std::vector<int> at = random_vector<int>(n, 1, -50, 50);
  const Buffer<int> places(executor, at);
  const auto forces = views::zip(places | views::reshape(n, 1), places | views::reshape(1, n),
                                 views::iota(0, n) | views::reshape(1, n)) |
                      views::transform([](auto own, auto other, auto j) {
                        return own == other ? 0 : (1000 + cast<int>(j)) / (other - own);
                      });
  std::vector<std::int64_t> wanted(n);
  for (std::size_t i = 0; i < n * n; ++i) {
    if (const int d = at[i % n] - at[i / n]; d != 0)
      wanted[i / n] += (1000 + static_cast<int>(i % n)) / d;
  }
  CHECK_THAT(source_of([&] { CHECK(differences(sum(forces, Axis{1}).to_vector(), wanted) == 0); }),
             is_tiled);
}

}  // namespace

TEST_CASE("a table of distances is tiled, and its arg-minimum joins it in fuse", "[races]") {
  for_each_form({Form::native, Form::gpu}, [](Executor& executor) {
    check_distances(executor, {sized(301, 37), sized(70, 21), sized(19, 11)});
  });
}

TEST_CASE("a tiled reduction keeps the order of its operands", "[races]") {
  check_order(default_executor(), {9, 7, sized(5003, 300)});
}

TEST_CASE("all-pairs forces are tiled", "[races]") {
  check_forces(default_executor(), sized(777, 41));
}

TEST_CASE("a held table is stored only if it is seen") {
  const Executor executor(default_executor().device());
  Clusters data(executor, {3001, 70, 19});
  const std::size_t before = executor.stats().peak_bytes;
  Buffer<std::int64_t> nearest(executor);
  fuse([&] {
    const Buffer<float> table = data.distances();
    nearest = min_element(table | data.shape(), Axis{1});
  });
  CHECK(nearest.to_vector() == data.nearest);
  CHECK(executor.stats().peak_bytes - before < data.table.size() * sizeof(float) / 4);

  const Buffer<float> table = fuse([&] {
    Buffer<float> kept = data.distances();
    nearest = min_element(kept | data.shape(), Axis{1});
    data.centres = 0.0f;
    return kept;
  });
  CHECK(nearest.to_vector() == data.nearest);
  CHECK(table.to_vector() == data.table);
}

TEST_CASE("a held table is computed before another thread changes its operands") {
  Clusters data(default_executor(), {3001, 70, 19});
  const Buffer<float> table = fuse([&] {
    Buffer<float> held = data.distances();
    std::thread([&] { data.centres.set(0, 99); }).join();
    return held;
  });
  CHECK(differences(table.to_vector(), data.table) == 0);
}

TEST_CASE("a tiled sum fuses no product under exact math") {
  constexpr std::size_t n = 400;
  const std::vector<float> a = random_vector<float>(2 * n, 1), b = random_vector<float>(2 * n, 2);
  const Buffer<float> x(a), y(b);
  const auto found = sum((x | views::reshape(n, 1, 2)) * (y | views::reshape(n, 2)), Axis{2});
  std::vector<float> wanted;
  for (std::size_t i = 0; i < n * n; ++i) {
    const volatile float first = a[i / n * 2] * b[i % n * 2];
    const volatile float second = a[i / n * 2 + 1] * b[i % n * 2 + 1];
    wanted.push_back(first + second);
  }
  CHECK(differences(found.to_vector(), wanted) == 0);
}

TEST_CASE("all-pairs reductions are right in every form", "[slow]") {
  std::mt19937_64 engine(1);
  for_each_form([&](Executor& executor) {
    const auto from = [&](std::size_t least, std::size_t more) { return least + engine() % more; };
    check_distances(executor, {from(1200, 900), from(130, 400), from(2, 40)});
    check_distances(executor, {from(600, 300), from(4, 12), from(129, 300)});
    check_distances(executor, {from(5, 20), from(5, 20), from(20000, 9000)});
    check_distances(executor, {from(9000, 999), from(2, 2), from(16, 9)});
    check_order(executor, {9, 7, 5003});
    check_order(executor, {from(60, 90), from(60, 90), from(80, 200)});
    check_forces(executor, from(520, 999));
  });
}

TEST_CASE("batches, min-plus products and sums along either axis of a table are right", "[slow]") {
  constexpr std::size_t batches = 3, n = 90, m = 75, depth = 33;
  const auto a = small_numbers<int>(batches * n * depth, 1);
  const auto b = small_numbers<int>(batches * depth * m, 2);
  std::vector<std::int64_t> down(batches * m), across(batches * n);
  for (std::size_t i = 0; i < batches * n * m; ++i) {
    int least = 99;
    for (std::size_t k = 0; k < depth; ++k)
      least = std::min(least, a[i / m * depth + k] + b[(i / (n * m) * depth + k) * m + i % m]);
    down[i / (n * m) * m + i % m] += least * a[i % m];
    across[i / m] += least * a[i % m];
  }
  for_each_form({Form::native, Form::gpu}, [&](Executor& executor) {
    const Buffer<int> x(executor, a), y(executor, b);
    for (const int axis : {1, 2}) {
      const auto sums = [&] {
        const Buffer<int> table = min_value(
            (x | views::reshape(batches, n, depth, 1)) + (y | views::reshape(batches, 1, depth, m)),
            Axis{2});
        return sum((table | views::reshape(batches, n, m)) * x.slice(0, m), Axis{axis});
      };
      CHECK_THAT(source_of([&] { CHECK(fuse(sums).to_vector() == (axis == 1 ? down : across)); }),
                 says("#define FOLDS 1"));
    }
  });
}

TEST_CASE("a tiled sum of floats is as accurate as any other", "[slow]") {
  for_each_form({Form::native, Form::gpu}, [](Executor& executor) {
    for (const Sizes s : {Sizes{300, 300, 20000}, Sizes{8, 8, 1 << 22}}) {
      const Buffer<float> x(executor, s.rows * s.depth, 0.1f), y(executor, s.rows * s.depth, 1.0f);
      const auto sums =
          sum((x | views::reshape(s.rows, 1, s.depth)) * (y | views::reshape(s.rows, s.depth)),
              Axis{2});
      CHECK(min_value(sums) == Approx(0.1 * static_cast<double>(s.depth)).epsilon(1e-5));
      CHECK(max_value(sums) == Approx(0.1 * static_cast<double>(s.depth)).epsilon(1e-5));
    }
  });
}
