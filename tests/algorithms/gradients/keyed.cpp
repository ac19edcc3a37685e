// Gradients of folds by segment, index and key, of compactions, and of extremes among all pairs.
#include "tests/algorithms/gradients/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

using Numbers = std::vector<float>;

void check_keyed(const std::string& name, const LossOfTwo& loss, Atomics atomics = Atomics::none) {
  INFO(name);
  if (!has_doubles()) return;
  check_gradient(default_executor(), 40, 6, loss, atomics);
}

// The keys 0 to 5, in runs of uneven lengths.
auto rising_keys() {
  return views::iota(0, 40) | views::transform([](auto i) { return i * i / 300; });
}

// From -1 to 8, in no order.
auto mixed_keys() {
  return views::iota(0, 40) | views::transform([](auto i) { return i * i % 11 - 1; });
}

// The gradient by `x` of the totals that `fold` leaves, weighted by 1, 10, 100 and so on.
Numbers slopes_of(const Buffer<float>& x, Buffer<float>& totals,
                  const std::function<void()>& fold) {
  const Buffer<float> weights{1, 10, 100, 1000, 10000};
  const auto loss = [&] {
    fold();
    return async::inner_product(totals, weights.slice(0, totals.size()));
  };
  return std::get<1>(value_and_grad(loss, x)).to_vector();
}

}  // namespace

TEST_CASE("each element of a segment has the gradient of its total", "[races]") {
  const Buffer<float> x{9, 1, 2, 7, 7, -3, -4, 9};
  const Buffer<int> offsets{1, 1, 3, 5, 7};
  Buffer<float> totals(4);
  CHECK(slopes_of(x, totals, [&] { segmented_reduce(x, offsets, totals, 0.5F); }) ==
        Numbers{0, 10, 10, 100, 100, 1000, 1000, 0});
  CHECK(totals.to_vector() == Numbers{0.5, 3.5, 14.5, -6.5});
  // The first of equal extremes has it, and the initial value comes before all.
  CHECK(slopes_of(x, totals, [&] {
          async::segmented_reduce(x, offsets, totals, -3.0F, maximum{});
        }) == Numbers{0, 0, 10, 100, 0, 0, 0, 0});
  CHECK(totals.to_vector() == Numbers{-3, 2, 7, -3});
  CHECK_ERROR(slopes_of(x, totals, [&] { segmented_reduce(x, offsets | views::reverse, totals); }),
              UsageError, says("never descend"));
}

TEST_CASE("folds by index and by key have gradients", "[.sweep][races]") {
  check_keyed("sums by index, onto what the output held", [](Doubles& x, Doubles& y) {
    reduce_by_index(mixed_keys(), x * x, y);
    return weigh(y);
  });
  check_keyed("extremes by index, of some rows", [](Doubles& x, Doubles& y) {
    reduce_by_index(mixed_keys(), x | views::filter([](auto v) { return v < 0.3; }), y, maximum{});
    return weigh(y);
  });
  check_keyed("the means of groups", [](Doubles& x, Doubles&) {
    const auto [keys, totals] =
        group_by(views::zip(mixed_keys(), x * x, views::repeat(1, 40)) |
                 views::filter([](auto key, auto, auto) { return key != 3; }));
    return async::sum(views::zip(keys, totals) | views::transform([](auto key, auto total) {
                        const auto [sum, count] = total;
                        return kiln::sin(key + sum / count);
                      }));
  });
  check_keyed("a sum and an extreme of each run", [](Doubles& x, Doubles& y) {
    Doubles least(6);
    const auto both = [](auto a, auto b) {
      return kiln::make_tuple(get<0>(a) + get<0>(b), kiln::min(get<1>(a), get<1>(b)));
    };
    CHECK(reduce_by_key(rising_keys(), views::zip(x, x * x), views::discard<int>(6),
                        views::zip(y, least), both) == 6);
    return weigh(Doubles(y * least));
  });
  check_keyed("runs in place", [](Doubles& x, Doubles&) {
    Buffer<int> keys(rising_keys());
    reduce_by_key(keys, x, keys, x);
    return weigh(Doubles(x * keys));
  });
  check_keyed("scans of runs", [](Doubles& x, Doubles&) {
    Doubles before(x.size());
    exclusive_scan_by_key(rising_keys(), x, before, 0.5);
    inclusive_scan_by_key(mixed_keys() / 4, x, x);
    return weigh(Doubles(x * before));
  });
}

TEST_CASE("counts and joins of keys that were made from floats are constants", "[.sweep][races]") {
  const auto cells = [](const Doubles& x) { return cast<int>(abs(x) * 50.0) % 6; };
  check_keyed("means", [&](Doubles& x, Doubles& y) {
    Buffer<int> counts(6);
    histogram(cells(x), counts);
    reduce_by_index(cells(x), views::repeat(1, 40), counts);
    reduce_by_index(cells(x), x, y);
    return weigh(Doubles(y / (counts + 1)));
  });
  check_keyed(
      "neighbours",
      [&](Doubles& x, Doubles&) {
        const auto [left, right] =
            join(cells(x), (cells(x) + 1) | views::filter([](auto cell) { return cell != 2; }));
        return weigh(Doubles((x | views::gather(left)) * (x | views::gather(right))));
      },
      Atomics::some);
}

TEST_CASE("a compaction hands gradients back to the elements that it kept", "[.sweep][races]") {
  const auto positive = [](auto v) { return v > 0; };
  const auto check_kept = [](const std::string& name, const LossOfTwo& loss) {
    check_keyed(name, loss, Atomics::some);
  };
  check_kept("a buffer that grows", [&](Doubles& x, Doubles& y) {
    y.append(x | views::filter(positive) | views::transform([](auto v) { return kiln::sqrt(v); }));
    y.append(y | views::filter(positive));
    return weigh(y);
  });
  check_kept("transform_if", [&](Doubles& x, Doubles& y) {
    const auto scaled = [&](auto v) { return kiln::log(v) * y[0]; };
    transform_if(x, x, scaled, positive);
    return weigh(x);
  });
  check_kept("partition and unique", [&](Doubles& x, Doubles&) {
    stable_partition(x, positive);
    unique(x, [](auto a, auto b) { return a < b; });
    return weigh(x);
  });
}

TEST_CASE("a fold by key may lie between checkpoints", "[.sweep]") {
  if (!has_doubles()) return;
  check_gradient(default_executor(), 64 * 128, 64, [](Doubles& x, Doubles& y) {
    for (int step = 0; step < 40; ++step) {
      segmented_reduce(kiln::sin(x) / 128, views::iota(0, 65) * 128, y);
      x += 0.05 * kiln::cos(x | views::reshape(64, 128)) * (y | views::reshape(64, 1));
    }
    return weigh(x);
  });
}

TEST_CASE("keys and other operators have no gradient", "[.sweep][races]") {
  const Buffer<float> x{1, 2, 2};
  Buffer<float> totals(2);
  CHECK_ERROR(slopes_of(x, totals, [&] { totals = group_by(x, x).first; }), UsageError,
              says("the keys of a fold by key"));
  CHECK_ERROR(
      slopes_of(x, totals,
                [&] {
                  segmented_reduce(x, Buffer<int>{0, 1, 3}, totals, 1.0F, std::multiplies<>());
                }),
      UsageError, says("the call 'segmented_reduce'"));
}

TEST_CASE("going back from the nearest of all pairs takes only those", "[races]") {
  constexpr int n = 70, k = 40;
  const Numbers points = random_vector<float>(n, 1);
  Numbers centres = random_vector<float>(k, 2);
  std::copy_n(centres.begin(), k / 2, centres.begin() + k / 2);  // The first of each two wins.
  Numbers by_point(n), by_centre(k);
  double total = 0;
  for (int i = 0; i < n; ++i) {
    const auto gap_to = [&](float centre) { return std::abs(points[i] - centre); };
    const auto nearest = std::ranges::min_element(centres, {}, gap_to);
    by_point[i] = points[i] < *nearest ? -1 : 1;
    by_centre[nearest - centres.begin()] -= by_point[i];
    total += gap_to(*nearest);
  }
  const Buffer<float> x(points), c(centres);
  const auto check = [&](const auto& loss) {
    const auto [value, by_x, by_c] = value_and_grad(loss, x, c);
    CHECK(value.get() == Approx(total));
    CHECK(by_x.to_vector() == by_point);
    CHECK(by_c.to_vector() == by_centre);
  };
  const std::string source = source_of([&] {
    check([&] {
      const auto gaps = abs((x | views::reshape(n, 1)) - (c | views::reshape(1, k)));
      return async::sum(min_value(gaps, Axis{1}));
    });
  });
  // A sum over all pairs would take none.
  CHECK_THAT(source, says("\nKILN_FLOAT_ATOMICS(global"));
  check([&] {
    const auto gaps = abs((x | views::reshape(7, 1, 10)) - (c | views::reshape(1, k, 1)));
    return -async::sum(reduce(-gaps, Axis{1}, -9.0F, maximum{}));
  });
}
