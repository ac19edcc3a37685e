// Float sums stay accurate in every fold, on the inputs that make a long chain lose most.
#include <cmath>
#include <complex>
#include <limits>

#include "support.hpp"

namespace scans {
namespace {

using kiln::Axis;
namespace views = kiln::views;

/// `head`, and then `rest` again and again.
struct Series {
  float head, rest;

  /// Lines of `length`, of which `width` lie side by side.
  [[nodiscard]] auto view(std::size_t length, std::size_t width = 1) const {
    const auto element = [*this, width](auto i) { return kiln::select(i < width, head, rest); };
    return views::iota(std::size_t{0}, length * width) | views::transform(element);
  }

  [[nodiscard]] double error_of(float total, std::size_t count) const {
    return std::abs(total / (head + static_cast<double>(count - 1) * rest) - 1);
  }

  /// The worst of the inclusive sums along axis 0.
  [[nodiscard]] float error_of(const Buffer<float>& sums, std::size_t width = 1) const {
    const auto error = [&, bits = std::countr_zero(width)](auto i, auto total) {
      return kiln::abs(total / (head + kiln::cast<float>(i >> bits) * rest) - 1);
    };
    return kiln::max_value(sums | views::enumerate | views::transform(error));
  }
};

constexpr Series tenths = {0.1F, 0.1F};
constexpr Series ones = {1, 1};
constexpr float bound = 1e-5F;

/// Calls `body(Executor&, Series, n)`. Past the tenths, each series loses all that a chain adds to
/// its head, element by element or in blocks of some size.
template <class Body>
void for_each_series(std::initializer_list<Executor*> executors, const Body& body) {
  for (Executor* e : executors) {
    const auto& traits = kiln::detail::traits_of(*e);
    const bool full = e == &kiln::default_executor() && traits.gpu;
    const std::size_t n = std::size_t{1} << (full ? 28 : traits.gpu ? 20 : 22);
    for (const Series s : {tenths, {1, 5e-8F}, {1, 5e-8F / 64}, {1, 5e-8F / 8192}}) {
      CAPTURE(traits.gpu, traits.group_progress, n, s.head, s.rest);
      body(*e, s, n);
    }
  }
}

/// A GPU so small that a million elements make long chains in each of its forms.
Executor* tiny_gpu(bool single_pass) {
  const auto make = [](bool progress) {
    auto traits = kiln::detail::traits_of(small_gpu(progress));
    traits.compute_units = 1;
    traits.max_group_size = 4;
    traits.local_memory_bytes = 1000;
    traits.group_form = kiln::detail::DeviceTraits::GroupForm::local_memory;
    return kiln::detail::make_executor(kiln::default_device(), traits);
  };
  static Executor executors[] = {make(false), make(true)};
  return &executors[single_pass ? 1 : 0];
}

Executor* native() { return &kiln::default_executor(); }

/// A float sum beside a map, so that a fold must both cut its chains and keep its order.
struct Weighed {
  float weight;
  Affine map;
  friend bool operator==(const Weighed&, const Weighed&) = default;
};
KILN_STRUCT(Weighed, weight, map);

constexpr auto weigh = [](auto a, auto b) {
  return kiln::make<Weighed>(a.weight + b.weight, compose(a.map, b.map));
};
constexpr Weighed start = {2, {3, 5}};

/// Whole weights, whose sums are exact.
std::vector<Weighed> random_weighed(std::size_t n) {
  std::vector<Weighed> all;
  for (const Affine map : random_maps(n, 5))
    all.push_back({static_cast<float>(map.shift % 4), map});
  return all;
}

}  // namespace

TEST_CASE("Reductions keep a float sum accurate", "[folds]") {
  for_each_series({native(), tiny_gpu(false)}, [](Executor& e, Series s, std::size_t n) {
    CHECK(s.error_of(kiln::sum(e, s.view(n)), n) < bound);
    const auto add = [](auto a, auto b) { return a + b; };
    CHECK(s.error_of(kiln::reduce(e, s.view(n), 0.0F, add), n) < bound);
  });
  const std::size_t n = std::size_t{1} << 28;
  CHECK(tenths.error_of(kiln::sum(tenths.view(n)), n) < bound);
  const auto both = kiln::sum(views::repeat(std::complex(0.1F, 1.0F), n / 16));
  CHECK(tenths.error_of(both.real(), n / 16) < bound);
  CHECK(ones.error_of(both.imag(), n / 16) < bound);
}

TEST_CASE("Scans keep a float sum accurate", "[folds]") {
  const auto check = [](Executor& e, Series s, std::size_t n) {
    Buffer<float> sums(e, n);
    kiln::inclusive_scan(s.view(n), sums);
    CHECK(s.error_of(sums) < bound);
  };
  for_each_series({native(), tiny_gpu(false), tiny_gpu(true)}, check);
  check(*native(), tenths, std::size_t{1} << 26);
}

TEST_CASE("Folds by key keep a float sum accurate", "[folds]") {
  const auto reduce = [](Executor& e, Series s, std::size_t n) {
    Buffer<int> key(e, 1);
    Buffer<float> total(e, 1);
    CHECK(kiln::reduce_by_key(views::repeat(7, n), s.view(n), key, total) == 1);
    CHECK(s.error_of(total.get(0), n) < bound);
  };
  for_each_series({native()}, [&](Executor& e, Series s, std::size_t n) {
    reduce(e, s, n);
    Buffer<float> sums(e, n);
    kiln::inclusive_scan_by_key(views::repeat(7, n), s.view(n), sums);
    CHECK(s.error_of(sums) < bound);
  });
  reduce(*native(), ones, 40'000'000);
}

TEST_CASE("Segments keep a float sum accurate", "[folds]") {
  for_each_series({native(), tiny_gpu(false)}, [](Executor& e, Series s, std::size_t n) {
    // Among many empty segments, a GPU leaves one of 256 values to a single item.
    for (const auto& [length, segments] : {std::pair(n, 1), {256, 100}}) {
      Buffer<std::size_t> offsets(e, segments + 1, length);
      offsets.set(0, 0);
      Buffer<float> totals(e, segments);
      kiln::segmented_reduce(s.view(length), offsets, totals);
      CHECK(s.error_of(totals.get(0), length) < bound);
    }
  });
}

TEST_CASE("Folds along an axis keep a float sum accurate", "[folds]") {
  for_each_series({native(), tiny_gpu(false)}, [](Executor& e, Series s, std::size_t n) {
    Buffer<float> x(e, n), sums(e, n);
    for (const std::size_t width : {1, 2, 4096}) {
      CAPTURE(width);
      x = s.view(n / width, width);
      const auto matrix = x | views::reshape(n / width, width);
      CHECK(s.error_of(kiln::sum(matrix, Axis{0}).get(width - 1), n / width) < bound);
      // A GPU scans a row by key.
      if (width == 1 && &e != native()) continue;
      kiln::inclusive_scan(matrix, sums, Axis{0});
      CHECK(s.error_of(sums, width) < bound);
    }
  });
  const std::size_t rows = std::size_t{1} << 27;
  const auto means = kiln::sum(views::repeat(0.1F, 2 * rows) | views::reshape(rows, 2), Axis{0});
  for (const float total : means.to_vector()) CHECK(tenths.error_of(total, rows) < bound);
}

TEST_CASE("Infinities and NaN spread as in a plain sum", "[folds]") {
  constexpr float inf = std::numeric_limits<float>::infinity();
  const std::size_t n = 300'000;
  Buffer<float> sums(n);
  for (const Series s : {Series{inf, 1}, {1, 3e38F}, {inf, -inf}}) {
    CAPTURE(s.head, s.rest);
    const float expected = s.head + s.rest + s.rest;
    kiln::inclusive_scan(s.view(n), sums);
    for (const float total : {kiln::sum(s.view(n)), sums.get(n / 2), sums.get(n - 1)}) {
      CHECK((std::isnan(expected) ? std::isnan(total) : total == expected));
    }
  }
}

TEST_CASE("Sweeps that cut their chains keep their order", "[folds][races]") {
  const std::size_t n = sized(70'003, 1500);
  const auto host = random_weighed(n);
  // Runs of every length, from one element to many blocks.
  std::vector<int> keys;
  for (int run = 0; keys.size() < n; ++run)
    keys.resize(keys.size() + 1 + run * run * run % 977, run);
  keys.resize(n);
  std::vector<Weighed> flat(n), by_key(n), totals;
  std::exclusive_scan(host.begin(), host.end(), flat.begin(), start, weigh);
  for (std::size_t i = 0; i < n; ++i) {
    const bool head = i == 0 || keys[i] != keys[i - 1];
    by_key[i] = head ? start : weigh(by_key[i - 1], host[i - 1]);
    if (head) totals.push_back(host[i]);
    if (!head) totals.back() = weigh(totals.back(), host[i]);
  }
  for (Executor* e : {native(), tiny_gpu(true)}) {
    Buffer<Weighed> in(*e, host), out(*e, n);
    Buffer<int> runs(*e, keys), each_run(*e, n);
    CHECK(kiln::reduce_by_key(runs, in, each_run, out, weigh) == totals.size());
    CHECK_HOLDS(out.slice(0, totals.size()), totals);
    if (e != native()) continue;
    kiln::exclusive_scan(in, out, start, weigh);
    CHECK_HOLDS(out, flat);
    kiln::exclusive_scan_by_key(runs, in, out, start, weigh);
    CHECK_HOLDS(out, by_key);
  }
}

TEST_CASE("Lines and segments that cut their chains keep their order", "[folds][races]") {
  const std::size_t h = sized(1501, 150), w = 19;
  const auto host = random_weighed(h * w);
  const Buffer<Weighed> in(host);
  Buffer<Weighed> out(h * w);
  const Weighed total = std::accumulate(host.begin(), host.end(), start, weigh);
  CHECK((kiln::reduce(in, start, weigh) == total));
  kiln::segmented_reduce(in, Buffer<std::size_t>{0, h * w}, out.slice(0, 1), start, weigh);
  CHECK((out.get(0) == total));

  for (const std::size_t width : {std::size_t{1}, w}) {
    CAPTURE(width);
    std::vector<Weighed> totals(width, start), before;
    for (std::size_t i = 0; i < h * w; ++i) {
      before.push_back(std::exchange(totals[i % width], weigh(totals[i % width], host[i])));
    }
    const auto matrix = in | views::reshape(h * w / width, width);
    CHECK_HOLDS(kiln::reduce(matrix, Axis{0}, start, weigh), totals);
    kiln::exclusive_scan(matrix, out, Axis{0}, start, weigh);
    CHECK_HOLDS(out, before);
  }
}

}  // namespace scans
