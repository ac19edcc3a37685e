// Work on uneven segments: views::segments, balanced reductions and segmented sorts.
#include <cmath>
#include <cstring>

#include "tests/algorithms/tables/support.hpp"

namespace tables {
namespace {

// Rising offsets from 3 on, of segments with these lengths.
std::vector<int> offsets_of(const std::vector<int>& lengths) {
  std::vector<int> offsets(lengths.size() + 1, 3);
  std::inclusive_scan(lengths.begin(), lengths.end(), offsets.begin() + 1, std::plus<>{}, 3);
  return offsets;
}

// Tiny segments, runs of empty ones, and some of every length up to `longest`.
std::vector<int> mixed_lengths(std::size_t count, int longest, std::uint64_t seed) {
  auto lengths = random_vector<int>(count, seed, 0, 9);
  std::fill_n(lengths.begin() + count / 2, count / 4, 0);
  for (int length = longest; length > 9; length = length * 2 / 3) {
    lengths[random_vector<std::size_t>(1, ++seed, 0, count - 1)[0]] = length;
  }
  return lengths;
}

}  // namespace

TEST_CASE("views::segments gives each element its segment and its rank", "[races]") {
  for (const auto& lengths : {std::vector<int>{},
                              {0, 0},
                              {1},
                              {0, 64, 0},
                              mixed_lengths(sized(9000, 90), sized(50'000, 200), 1)}) {
    std::vector<std::tuple<std::int64_t, std::int64_t>> expected;
    for (std::size_t s = 0; s < lengths.size(); ++s) {
      for (int rank = 0; rank < lengths[s]; ++rank) expected.emplace_back(s, rank);
    }
    Buffer<int> offsets(offsets_of(lengths));
    const auto view = views::segments(offsets);
    offsets = 0;
    CHECK_HOLDS(view, expected);
  }
  CHECK(views::segments(Buffer<int>()).empty());
  CHECK_ERROR(views::segments(Buffer<int>{0, 5, 4, 2}), UsageError, says("offset 2 "));
  CHECK_ERROR(views::segments(Buffer<int>{-1, 5}), UsageError, says("offset 0 "));
}

TEST_CASE("segmented_reduce shares uneven segments out in tiles, and keeps their order",
          "[races]") {
  Executor& e = executor(Form::gpu_group_64);
  const std::size_t n = kiln::detail::traits_of(e).compute_units * sized(40'000, 6000);
  for (const std::size_t longest : {n / 100, n / 2}) {
    auto lengths = mixed_lengths(n / 20, static_cast<int>(longest), 2);
    // Segments that end exactly where a tile does.
    lengths.insert(lengths.begin(), {700, 703, 0, 0, 702});
    const auto offsets = offsets_of(lengths);
    const auto maps = random_maps(std::max<std::size_t>(offsets.back() + 5, n), 3);
    std::vector<Affine> expected;
    for (std::size_t s = 0; s < lengths.size(); ++s) {
      expected.push_back(
          std::accumulate(&maps[offsets[s]], &maps[offsets[s + 1]], Affine{3, 5}, scans::compose));
    }
    const Buffer<Affine> values(e, maps);
    Buffer<Affine> out(e, expected.size());
    const kiln::Profile profile(nullptr);
    kiln::segmented_reduce(values, Buffer(e, offsets), out, Affine{3, 5}, scans::compose);
    CHECK_HOLDS(out, expected);
    CHECK(std::ranges::count(profile.rows(), "reduce_tiles", &kiln::Profile::Row::name) ==
          kiln::detail::traits_of(e).gpu);

    // With bad offsets and no test, it stays within the ranges.
    if (kiln::test::simulated()) continue;
    const Buffer<int> bad(e, random_vector<int>(offsets.size(), 4, -9, 2 * n));
    kiln::async::segmented_reduce(values, bad, out, Affine{3, 5}, scans::compose);
    CHECK_HOLDS(values, maps);
  }
}

TEST_CASE("segmented_sort_by_key is stable on tiny, huge and mixed segments", "[races]") {
  const int longest = static_cast<int>(sized(40'000, 1100));
  const std::size_t count = sized(5000, 120);
  on_cpu_and_gpu([&](Executor& e) {
    for (const auto& lengths : {std::vector<int>{},
                                {1, 0},
                                {longest, 2, longest - 1},
                                random_vector<int>(count, 1, 0, 16),
                                random_vector<int>(count / 4, 1, 15, 17),
                                random_vector<int>(count / 20, 2, 150, 230),
                                mixed_lengths(count, longest, 3)}) {
      const auto offsets = offsets_of(lengths);
      const auto keys = random_vector<int>(offsets.back() + 2, 4, -200, 200);
      std::vector<int> order(keys.size());
      std::iota(order.begin(), order.end(), 0);
      Buffer<int> sorted(e, keys), moved(e, order);
      kiln::segmented_sort_by_key(sorted, moved, Buffer(e, offsets), std::greater<>{});
      for (std::size_t s = 0; s < lengths.size(); ++s) {
        std::stable_sort(&order[offsets[s]], &order[offsets[s + 1]],
                         [&](int a, int b) { return keys[a] > keys[b]; });
      }
      CHECK_HOLDS(moved, order);
      for (int& i : order) i = keys[i];
      CHECK_HOLDS(sorted, order);
    }
  });
}

TEST_CASE("segmented_sort puts NaNs last, and keeps the zeros' order, with fast math too") {
  const float odd[] = {NAN, -NAN, 0.0F, -0.0F, INFINITY, -INFINITY, 1e-42F, -1e-42F, 1, -1};
  const auto check = [&](Executor& e, int longest, auto less) {
    const auto offsets = offsets_of(random_vector<int>(200, 7, 0, longest));
    std::vector<float> host;
    for (const int k : random_vector<int>(offsets.back(), 8, 0, 9)) host.push_back(odd[k]);
    Buffer<float> keys(e, host);
    kiln::segmented_sort(keys, Buffer(e, offsets), less);
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
      std::stable_sort(
          host.begin() + offsets[s], host.begin() + offsets[s + 1],
          [&](float a, float b) { return !std::isnan(a) && (std::isnan(b) || less(a, b)); });
    }
    CHECK(std::memcmp(keys.to_vector().data(), host.data(), sizeof(float) * host.size()) == 0);
  };
  on_cpu_and_gpu([&](Executor& e) {
    for (const int longest : {16, 90}) {
      check(e, longest, std::less<>{});
      check(e, longest, std::greater<>{});
    }
    e.set_math(Executor::Math::fast);
    check(e, 90, std::less<>{});
    e.set_math(Executor::Math::exact);
  });
}

TEST_CASE("Under no strict order, each segment keeps its own elements") {
  for (const int longest : {9, 20'000}) {
    const auto offsets = offsets_of(mixed_lengths(300, longest, 5));
    std::vector<int> host(offsets.back());
    std::iota(host.begin(), host.end(), 0);
    on_cpu_and_gpu([&](Executor& e) {
      Buffer<int> values(e, host);
      kiln::segmented_sort(values, Buffer(e, offsets),
                           [](auto a, auto b) { return (a ^ b * 5) % 3 == 0; });
      auto mixed = values.to_vector();
      for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
        std::sort(mixed.begin() + offsets[s], mixed.begin() + offsets[s + 1]);
      }
      CHECK(difference(mixed, host) == -1);
    });
  }
}

TEST_CASE("segmented_sort refuses bad offsets before it writes") {
  Buffer<int> values{4, 3, 2, 1};
  CHECK_ERROR(kiln::segmented_sort(values, Buffer<int>{0, 3, 2, 4}), UsageError, says("offset 2 "));
  CHECK_ERROR(kiln::segmented_sort(values, Buffer<int>{0, 2, 5}), UsageError,
              says("offset 2 ") && says("4 values"));
  CHECK(values.to_vector() == std::vector{4, 3, 2, 1});
}

TEST_CASE("top_k along an axis keeps the order of ties, for few and for many") {
  constexpr std::size_t rows = 40, width = 50;
  const auto host = random_vector<int>(rows * width, 9, 0, 99);
  const auto tens = [](auto v) { return v / 10; };
  for (const std::size_t k : {1, 7, 33}) {
    std::vector<int> top;
    for (std::size_t row = 0; row < rows; ++row) {
      std::vector line(host.begin() + row * width, host.begin() + (row + 1) * width);
      std::ranges::stable_sort(line, std::greater<>{}, tens);
      top.insert(top.end(), line.begin(), line.begin() + k);
    }
    const auto table = Buffer(host) | views::reshape(rows, width);
    CHECK_HOLDS(kiln::top_k(table, k, kiln::Axis{1}, std::less<>{}, tens), top);
  }
}

TEST_CASE("sort, argsort and top_k work along any axis") {
  on_cpu_and_gpu([](Executor& e) {
    for (const auto& [outer, length, inner] : {std::array<std::size_t, 3>{37, 100, 1},
                                               {3, 17'000, 1},
                                               {5, 31, 7},
                                               {2, 1, 3},
                                               {2, 0, 3}}) {
      CAPTURE(outer, length, inner);
      const auto host = random_vector<int>(outer * length * inner, 6, 0, 50);
      const std::size_t k = std::min<std::size_t>(length, 4);
      std::vector<int> sorted(host.size()), places(host.size()), top(outer * k * inner);
      for (std::size_t line = 0; line < outer * inner; ++line) {
        const auto at = [&, n = inner](std::size_t j, std::size_t of) {
          return (line / n * of + j) * n + line % n;
        };
        std::vector<int> order(length);
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, std::greater<>{},
                                 [&, n = length](int j) { return host[at(j, n)]; });
        for (std::size_t j = 0; j < length; ++j) {
          places[at(j, length)] = order[j];
          sorted[at(j, length)] = host[at(order[j], length)];
          if (j < k) top[at(j, k)] = sorted[at(j, length)];
        }
      }
      Buffer<int> values(e, host);
      const auto cube = values | views::reshape(outer, length, inner);
      CHECK_HOLDS(kiln::argsort<int>(cube, kiln::Axis{1}, std::greater<>{}), places);
      CHECK_HOLDS(kiln::top_k(cube, 4, kiln::Axis{-2}), top);
      kiln::sort(cube, kiln::Axis{1}, std::greater<>{});
      CHECK_HOLDS(values, sorted);
    }
  });
}

}  // namespace tables
