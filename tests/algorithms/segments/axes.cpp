// Reductions and scans along an axis against plain host loops.
#include <algorithm>
#include <cmath>

#include "tests/ranges/shapes.hpp"

using namespace kiln::test;
using kiln::Axis;
using kiln::Buffer;
using kiln::UsageError;
namespace views = kiln::views;

namespace {

// Affine maps of 16-bit numbers, packed in a word. Composing them does not commute.
constexpr auto compose = [](auto f, auto g) {
  return ((f >> 16) * (g >> 16) << 16) | (((f & 0xffffu) * (g >> 16) + g) & 0xffffu);
};
constexpr std::uint32_t start = 0x00030005;

std::vector<std::uint32_t> random_maps(std::size_t n) {
  auto maps = random_vector<std::uint32_t>(n, 1);
  for (auto& map : maps) map |= 0x10000;
  return maps;
}

// Folds the middle axis of outer x length x inner.
template <class T>
struct Folds {
  template <class X, class F>
  Folds(const std::vector<X>& x, int outer, int length, int inner, T init, const F& op)
      : totals(outer * inner, init), before(x.size()), after(x.size()) {
    for (int i = 0; i < outer * length * inner; ++i) {
      T& total = totals[i / inner / length * inner + i % inner];
      before[i] = total;
      after[i] = total = op(total, x[i]);
    }
  }

  std::vector<T> totals, before, after;
};

// Calls `check(in, out, axis, folds from start, folds from the identity)` on each axis of some
// shapes.
template <class Check>
void along_each_axis(const Check& check) {
  const int big = static_cast<int>(sized(50'001, 401)), mid = static_cast<int>(sized(152, 20));
  const std::array<int, 3> shapes[] = {{2, big, 3}, {3, 2, big}, {mid, 7, mid}, {4, 0, 2}};
  for_each_form({Form::native, Form::gpu}, [&](kiln::Executor& e) {
    for (const auto& shape : shapes) {
      const int n = shape[0] * shape[1] * shape[2];
      const auto host = random_maps(n);
      const auto cube = views::reshape(shape[0], shape[1], shape[2]);
      for (const int axis : {0, 1, 2}) {
        CAPTURE(shape[0], shape[1], shape[2], axis);
        const int outer = (axis > 0 ? shape[0] : 1) * (axis > 1 ? shape[1] : 1);
        const int inner = (axis < 2 ? shape[2] : 1) * (axis < 1 ? shape[1] : 1);
        const Folds seeded(host, outer, shape[axis], inner, start, compose);
        const Folds plain(host, outer, shape[axis], inner, 0x10000u, compose);
        Buffer<std::uint32_t> x(e, host), y(e, n);
        check(x | cube, y, Axis{axis}, seeded, plain);
      }
    }
  });
}

}  // namespace

TEST_CASE("Row and column sums", "[races]") {
  const auto check = [](kiln::Executor& e, const std::vector<std::array<int, 2>>& shapes) {
    for (const auto& [h, w] : shapes) {
      INFO(h << " x " << w);
      const auto host = random_vector<std::int8_t>(h * w, 1);
      const auto u = Guarded(host, e).view() | views::reshape(h, w);
      CHECK_SAME(kiln::sum(u, Axis{0}).to_vector(),
                 Folds<std::int64_t>(host, 1, h, w, 0, std::plus<>{}).totals);
      CHECK_SAME(kiln::sum(u, Axis{-1}).to_vector(),
                 Folds<std::int64_t>(host, h, w, 1, 0, std::plus<>{}).totals);
    }
  };
  for_each_form({Form::cpu_widened, Form::gpu}, [&](auto& e) { check(e, matrices()); });
  for_each_form({Form::cpu_scalar, Form::gpu_group_64, Form::gpu_group_1}, [&](auto& e) {
    check(e, {{29, 31}});
  });
}

TEST_CASE("A reduction keeps its order along each axis", "[races]") {
  along_each_axis([](auto in, auto&, Axis axis, const auto& seeded, const auto&) {
    CHECK_SAME(kiln::reduce(in, axis, start, compose).to_vector(), seeded.totals);
  });
}

TEST_CASE("An inclusive scan keeps its order along each axis", "[races]") {
  along_each_axis([](auto in, auto& out, Axis axis, const auto&, const auto& plain) {
    kiln::inclusive_scan(in, out, axis, compose);
    CHECK_SAME(out.to_vector(), plain.after);
  });
}

TEST_CASE("An exclusive scan runs in place along each axis", "[races]") {
  along_each_axis([](auto in, auto&, Axis axis, const auto& seeded, const auto&) {
    kiln::exclusive_scan(in, in, axis, start, compose);
    CHECK_SAME(in.to_vector(), seeded.before);
  });
}

TEST_CASE("Sums of vectors along an axis") {
  using Pair = kiln::Vec<float, 2>;
  const Buffer<Pair> x(executor(Form::gpu), {{1, 2}, {3, 4}, {5, 6}, {7, 8}});
  CHECK_SAME(kiln::sum(x | views::reshape(2, 2), Axis{0}).to_vector(),
             std::vector<Pair>{{6, 8}, {10, 12}});
}

TEST_CASE("The first least element of each row and column of an expression", "[races]") {
  const int h = static_cast<int>(sized(20'011, 300)), w = 37;
  const auto host = random_vector<int>(h * w, 1, 0, 999);
  const auto cost = [&](int i, int j) {
    return (host[i * w + j] - 20 * j) * (host[i * w + j] - 20 * j);
  };
  std::vector<std::int64_t> in_row(h), in_column(w);
  table(h, w, [&](int i, int j) {
    if (cost(i, j) < cost(i, in_row[i])) in_row[i] = j;
    if (cost(i, j) < cost(in_column[j], j)) in_column[j] = i;
    return 0;
  });
  for_each_form({Form::native, Form::gpu}, [&](kiln::Executor& e) {
    const auto misses = (Buffer<int>(e, host) | views::reshape(h, w)) - 20 * views::iota(0, w);
    const auto costs = misses * misses;
    CHECK_SAME(kiln::min_element(costs, Axis{1}).to_vector(), in_row);
    CHECK_SAME(kiln::min_element(costs, Axis{0}).to_vector(), in_column);
  });
}

TEST_CASE("Extremes along an axis, with a NaN and with nothing") {
  const auto u = Buffer<float>{1, 5, 2, 7, std::nanf(""), 0} | views::reshape(2, 3);
  const auto greatest = kiln::max_value(u, Axis{0}).to_vector();
  CHECK((greatest[0] == 7 && std::isnan(greatest[1]) && greatest[2] == 2));
  CHECK(kiln::max_element(u | views::transpose, Axis{1}).to_vector() ==
        std::vector<std::int64_t>{1, 1, 0});
  CHECK_ERROR(kiln::max_value(u | views::block({0, 0}, {0, 3}), Axis{0}), UsageError,
              says("empty"));
  CHECK_ERROR(kiln::max_value(u, Axis{-3}), UsageError, says("(2, 3) has no axis -3"));
}
