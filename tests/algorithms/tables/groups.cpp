// group_by and reduce_by_index, in each of their methods.
#include <cmath>

#include "tests/algorithms/tables/support.hpp"

namespace tables {
namespace {

template <class Total, class Key, class T, class F>
std::map<Key, Total> grouped(const std::vector<Key>& keys, const std::vector<T>& values, F op) {
  std::map<Key, Total> totals;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const auto [at, added] = totals.emplace(keys[i], values[i]);
    if (!added) at->second = op(at->second, Total(values[i]));
  }
  return totals;
}

// The names of the kernels that `work` runs, with a space after each.
template <class F>
std::string kernels_of(const F& work) {
  const kiln::Profile profile(nullptr);
  work();
  std::string names;
  for (const auto& row : profile.rows()) names += row.name + ' ';
  return names;
}

}  // namespace

TEST_CASE("group_by sums by one key, by few, by many and by all, even or skewed", "[races]") {
  const std::size_t n = sized(300'007, 2100);
  const auto values = random_vector<int>(n, 1);
  on_cpu_and_gpu([&](Executor& e) {
    for (const std::size_t distinct : {n / n, n / n * 6, n / n * 40, n / 10, n}) {
      for (const bool skewed : {false, true}) {
        CAPTURE(distinct, skewed);
        auto keys = random_keys(n, distinct, distinct, skewed);
        keys[n - 2] = 77;  // No sample has it.
        const auto [found, sums] = kiln::group_by(Buffer(e, keys), Buffer(e, values));
        CHECK((map_of(found, sums) == grouped<std::int64_t>(keys, values, std::plus<>{})));
      }
    }
    for (const std::size_t size : {0, 1, 65}) {
      const auto keys = random_keys(size, 20, 1);
      const auto [found, sums] = kiln::group_by(Buffer(e, keys), Buffer(e, values).slice(0, size));
      CHECK((map_of(found, sums) == grouped<std::int64_t>(keys, values, std::plus<>{})));
    }
  });
}

TEST_CASE("group_by takes several aggregates of filtered rows in one pass", "[races]") {
  using Totals = std::tuple<std::uint32_t, float, int, std::uint32_t, float>;
  const auto fold = [](auto a, auto b) {
    using std::get, kiln::get;
    const auto lower = get<2>(a) < get<2>(b) ? get<2>(a) : get<2>(b);
    return kiln::make_tuple(get<0>(a) + get<0>(b), kiln::maximum{}(get<1>(a), get<1>(b)), lower,
                            get<3>(a) & get<3>(b), kiln::min(get<4>(a), get<4>(b)));
  };
  const auto row_of = [](auto key, auto v) {
    const auto real = kiln::cast<float>(v);
    return kiln::make_tuple(kiln::cast<std::int16_t>(key), 1U, real, v,
                            kiln::cast<std::uint32_t>(v | 5), real);
  };
  const auto is_kept = [](auto, auto v) { return v % 3 != 0; };
  const std::size_t n = sized(100'003, 900);
  const auto values = random_vector<int>(n, 2);
  for (const int distinct : {3, 200}) {
    const auto keys = random_vector<int>(n, 3, -1, distinct - 2);
    std::vector<std::int16_t> kept_keys;
    std::vector<Totals> kept;
    for (std::size_t i = 0; i < n; ++i) {
      if (!is_kept(0, values[i])) continue;
      const auto [key, one, high, low, bits, least] = row_of(keys[i], values[i]);
      kept_keys.push_back(key);
      kept.emplace_back(one, high, low, bits, least);
    }
    on_cpu_and_gpu([&](Executor& e) {
      const auto rows = views::zip(Buffer(e, keys), Buffer(e, values)) | views::filter(is_kept) |
                        views::transform(row_of);
      const std::string kernels = kernels_of([&] {
        const auto [found, totals] = kiln::group_by(rows, fold);
        CHECK((map_of(found, totals) == grouped<Totals>(kept_keys, kept, fold)));
      });
      CHECK_THAT(kernels, !says("sort") && !says("merge"));
    });
  }
}

TEST_CASE("group_by takes any commuting operator, and keys that are structs", "[races]") {
  const auto longer = [](auto a, auto b) {
    return (a & 1023) * 4096 + a / 1024 < (b & 1023) * 4096 + b / 1024 ? b : a;
  };
  const std::size_t n = sized(70'001, 1100);
  const auto values = random_vector<int>(n, 4, 0, 1 << 21);
  for (const std::size_t distinct : {n / n * 2, n / 2}) {
    std::vector<Place> keys;
    for (const std::uint64_t bits : random_keys(n, distinct, 5)) {
      keys.push_back({static_cast<std::int8_t>(bits), static_cast<std::int64_t>(bits >> 60),
                      static_cast<std::uint16_t>(bits >> 8)});
    }
    on_cpu_and_gpu([&](Executor& e) {
      const auto [found, totals] = kiln::group_by(Buffer(e, keys), Buffer(e, values), longer);
      CHECK((map_of(found, totals) == grouped<int>(keys, values, longer)));
    });
  }
}

TEST_CASE("Sums of floats by key are as accurate as other sums, and join zeros and NaNs") {
  const std::size_t n = (1 << 22) + 3;
  on_cpu_and_gpu([&](Executor& e) {
    for (const int rare : {0, 500}) {
      // The rare keys are too many for the form that keeps a total for each item.
      const auto key = [=](auto i) {
        const auto common = kiln::select(i % 4 == 0, NAN, kiln::select(i % 2 == 0, 0.0F, -0.0F));
        return kiln::select(i < rare, kiln::cast<float>(i + 1), common);
      };
      const Buffer<float> keys(e, views::iota(0, static_cast<int>(n)) | views::transform(key));
      const auto [found, sums] = kiln::group_by(keys, views::repeat(0.1F, n));
      REQUIRE(found.size() == rare + 2U);
      const auto host = sums.to_vector();
      CHECK(std::accumulate(host.begin(), host.end(), 0.0) == Approx(0.1 * n).epsilon(2e-6));
      CHECK(std::ranges::max(host) == Approx(0.075 * (n - rare)).epsilon(2e-6));
    }
  });
}

TEST_CASE("Extremes by key keep or pass over NaNs, as their operators do") {
  // Of each key's three rows, none, one or all are NaN.
  const auto key = [](auto i) { return i / 3; };
  const auto row = [](auto i) {
    const auto v = kiln::select(i % 9 == 4 || i % 9 >= 6, NAN, kiln::cast<float>(i - 100));
    return kiln::make_tuple(v, v, v, i % 2 == 0 && i % 9 < 3);
  };
  const auto fold = [](auto a, auto b) {
    using std::get, kiln::get;
    return kiln::make_tuple(kiln::fmin(get<0>(a), get<0>(b)), kiln::fmax(get<1>(a), get<1>(b)),
                            kiln::maximum{}(get<2>(a), get<2>(b)), get<3>(a) || get<3>(b));
  };
  on_cpu_and_gpu([&](Executor& e) {
    const Buffer<int> numbers(e, views::iota(0, 270));
    const auto [found, totals] =
        kiln::group_by(numbers | views::transform(key), numbers | views::transform(row), fold);
    REQUIRE(found.size() == 90);
    for (const auto& [k, total] : map_of(found, totals)) {
      const auto [least, greatest, kept, any] = total;
      CAPTURE(k);
      CHECK((k % 3 == 2 ? std::isnan(least) && std::isnan(greatest)
                        : least == 3 * k - 100 && greatest == 3 * k - 98));
      CHECK((k % 3 == 0 ? kept == greatest : std::isnan(kept)));
      CHECK(any == (k % 3 == 0));
    }
  });
}

TEST_CASE("reduce_by_index folds into what its output holds, and ignores other indices",
          "[races]") {
  const std::size_t n = sized(100'003, 700);
  const auto values = random_vector<int>(n, 6, -1000, 1000);
  const auto odd_product = [](auto a, auto b) { return (a | 1U) * (b | 1U); };
  on_cpu_and_gpu([&](Executor& e) {
    for (const std::size_t places : {n / n * 0, n / n * 5, n / 7, 9 * n}) {
      CAPTURE(places);
      const auto indices = random_vector<std::int64_t>(n, 7, -2, places + 1);
      auto sums = random_vector<int>(places, 8, -9, 9);
      Buffer<int> out(e, sums);
      kiln::reduce_by_index(Buffer(e, indices), Buffer(e, values), out);
      for (std::size_t i = 0; i < n; ++i) {
        if (static_cast<std::size_t>(indices[i]) < places) sums[indices[i]] += values[i];
      }
      CHECK_HOLDS(out, sums);
    }
    // No atomic has this operator, and the output is the very input.
    auto products = random_vector<std::uint32_t>(n, 9);
    const auto indices = random_vector<int>(n, 10, 0, 99);
    Buffer<std::uint32_t> out(e, products);
    kiln::reduce_by_index(views::zip(Buffer(e, indices), out), out, odd_product);
    const auto before = products;
    for (std::size_t i = 0; i < n; ++i)
      products[indices[i]] = odd_product(products[indices[i]], before[i]);
    CHECK_HOLDS(out, products);
  });
}

TEST_CASE("Keys and values of different sizes are refused") {
  Buffer<int> three(3, 0), two(2, 0);
  CHECK_ERROR(kiln::group_by(three, two), UsageError,
              says("group_by") && says("3 keys and 2 values"));
  CHECK_ERROR(
      kiln::reduce_by_index(three | views::filter([](auto v) { return v > 0; }), two, three),
      UsageError, says("before any filter"));
}

}  // namespace tables
