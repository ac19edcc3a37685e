// inclusive_scan and exclusive_scan.
#include <array>
#include <cmath>
#include <cstring>

#include "support.hpp"

namespace scans {
namespace {

void check_scan_order(Executor& e, std::size_t n) {
  CAPTURE(n);
  auto maps = random_maps(n, n);
  Buffer<Affine> in(e, maps), out(e, n);
  kiln::inclusive_scan(in, out, compose);
  std::partial_sum(maps.begin(), maps.end(), maps.begin(), compose);
  CHECK_HOLDS(out, maps);
}

}  // namespace

TEST_CASE("A scan keeps the order of an operator that does not commute", "[races]") {
  in_all_forms([](Executor& e) {
    for (const std::size_t n : sizes(e)) check_scan_order(e, n);
  });
}

TEST_CASE("A single pass keeps that order over sections of 1024 tiles") {
  check_scan_order(small_gpu(true), 1'000'003);
}

TEST_CASE("Groups that stall are taken over, with the same bits however that goes") {
  Executor& stalling = small_gpu(false);
  check_scan_order(stalling, 1'000'003);

  auto traits = kiln::detail::traits_of(stalling);
  traits.stalls_groups = false;
  const Executor steady = kiln::detail::make_executor(kiln::default_device(), traits);
  const auto host = random_vector<float>(1'000'003, 5);
  const auto sums_on = [&](const Executor& e) {
    Buffer<float> out(e, host.size());
    kiln::inclusive_scan(Buffer<float>(e, host), out);
    return out.to_vector();
  };
  CHECK(difference(sums_on(stalling), sums_on(steady)) == -1);
}

TEST_CASE("Sub-groups scan, reduce and rank under each of their names", "[sub_groups]") {
  auto traits = kiln::detail::traits_of(small_gpu(false));
  const auto spellings = kiln::detail::sub_groups_of(kiln::default_device());
  if (spellings.empty()) SKIP(traits.name << " has no sub-groups with a shuffle");
  if (!traits.gpu) SKIP("the driver cannot run the forms of a GPU");
  for (const kiln::detail::SubGroups& spelling : spellings) {
    CAPTURE(spelling.name);
    traits.sub_groups = spelling;
    Executor e = kiln::detail::make_executor(kiln::default_device(), traits);
    for (const std::size_t n : sizes(e)) {
      check_scan_order(e, n);
      CAPTURE(n);
      const auto maps = random_maps(n, n);
      CHECK((kiln::reduce(Buffer<Affine>(e, maps), Affine{3, 5}, compose) ==
             std::accumulate(maps.begin(), maps.end(), Affine{3, 5}, compose)));
    }
    auto keys = random_vector<std::uint32_t>(many(), 1);
    Buffer<std::uint32_t> sorted(e, keys);
    CHECK_THAT(kiln::source_of([&] { kiln::sort(sorted); }), says(std::string(spelling.preamble)));
    std::ranges::sort(keys);
    CHECK_HOLDS(sorted, keys);
  }
}

TEST_CASE("An exclusive scan in place equals one out of place", "[races]") {
  in_main_forms([](Executor& e) {
    for (const std::size_t n : sizes(e)) {
      CAPTURE(n);
      const auto maps = random_maps(n, n);
      std::vector<Affine> expected(n);
      std::exclusive_scan(maps.begin(), maps.end(), expected.begin(), Affine{3, 5}, compose);
      Buffer<Affine> x(e, maps);
      kiln::exclusive_scan(x, x, Affine{3, 5}, compose);
      CHECK_HOLDS(x, expected);
    }
  });
}

TEMPLATE_TEST_CASE("Inclusive sums equal the standard library's", "", std::uint8_t, std::uint16_t,
                   std::uint32_t, std::uint64_t) {
  natively([](Executor& e) {
    for (const std::size_t n : sizes(e)) {
      CAPTURE(n);
      auto host = random_vector<TestType>(n, n);
      Buffer<TestType> in(e, host), out(e, n);
      kiln::inclusive_scan(in, out);
      std::partial_sum(host.begin(), host.end(), host.begin());
      CHECK_HOLDS(out, host);
    }
  });
}

TEST_CASE("A scan of slices at odd offsets leaves the rest untouched", "[races]") {
  in_main_forms([](Executor& e) {
    const std::size_t n = many();
    const auto host = random_vector<std::uint32_t>(n + 1, 1);
    std::vector<std::uint32_t> expected(n + 5, 7);
    Buffer<std::uint32_t> in(e, host), out(e, expected);
    kiln::inclusive_scan(in.slice(1, n), out.slice(3, n));
    std::partial_sum(host.begin() + 1, host.end(), expected.begin() + 3);
    CHECK_HOLDS(out, expected);

    // A reversed output, which ends within a pack.
    kiln::inclusive_scan(in.slice(0, 1021), out.slice(0, 1021) | kiln::views::reverse);
    std::partial_sum(host.begin(), host.begin() + 1021, expected.rend() - 1021);
    CHECK_HOLDS(out, expected);

    // An output that overlaps its input, shifted.
    expected = host;
    kiln::inclusive_scan(in.slice(0, n), in.slice(1, n));
    std::partial_sum(host.begin(), host.end() - 1, expected.begin() + 1);
    CHECK_HOLDS(in, expected);
  });
}

TEST_CASE("A scan applies init once, and accumulates in the type of op(init, element)") {
  Buffer<int> x{1, 1, 2, 2};
  kiln::inclusive_scan(x, x, std::plus<>{}, 100);
  CHECK(x.to_vector() == std::vector{101, 102, 104, 106});

  const std::int64_t big = std::int64_t{1} << 40;
  Buffer<std::int64_t> wide(std::vector<std::int64_t>{big, big, 1});
  kiln::exclusive_scan(wide, wide, 0);
  CHECK(wide.to_vector() == std::vector<std::int64_t>{0, big, 2 * big});
}

TEST_CASE("A scan takes an expression, and an operator without an identity sees no padding") {
  natively([](Executor& e) {
    auto host = random_vector<int>(many(), 2, 1, 1'000'000);
    Buffer<int> in(e, host), out(e, host.size());
    kiln::inclusive_scan(-in, out, kiln::maximum{});
    for (int& value : host) value = -value;
    std::partial_sum(host.begin(), host.end(), host.begin(), kiln::maximum{});
    CHECK_HOLDS(out, host);
  });
}

TEST_CASE("A float scan repeats bit for bit") {
  in_main_forms([](Executor& e) {
    const auto host = random_vector<float>(spins_on_cpu(e) ? 50'003 : 2'000'003, 3);
    Buffer<float> in(e, host), out(e, host.size());
    kiln::inclusive_scan(in, out);
    const auto first = out.to_vector();
    double exact = 0, worst = 0;
    for (std::size_t i = 0; i < host.size(); ++i) {
      exact += host[i];
      worst = std::max(worst, std::abs(first[i] - exact));
    }
    CHECK(worst < 0.1);
    for (int run = 0; run < 10; ++run) {
      kiln::inclusive_scan(in, out);
      CHECK_HOLDS(out, first);
    }
  });
}

TEST_CASE("A scan takes elements larger than a pack") {
  using Row = std::array<std::uint32_t, 25>;
  const auto add = [](auto a, auto b) {
    for (std::size_t k = 0; k < Row{}.size(); ++k) a[k] = a[k] + b[k];
    return a;
  };
  in_main_forms([&](Executor& e) {
    std::vector<Row> rows(5003);
    const auto words = random_vector<std::uint32_t>(rows.size() * Row{}.size(), 4);
    std::memcpy(rows.data(), words.data(), rows.size() * sizeof(Row));
    Buffer<Row> x(e, rows);
    kiln::inclusive_scan(x, x, add);
    std::partial_sum(rows.begin(), rows.end(), rows.begin(), add);
    CHECK_HOLDS(x, rows);
  });
}

TEST_CASE("Scans, compactions and reductions by key take vectors") {
  using Pair = kiln::Vec<std::uint32_t, 2>;
  natively([](Executor& e) {
    const std::uint32_t n = 5000;
    Buffer<Pair> x(e, n, Pair{1, 2}), out(e, n);
    Buffer<int> keys(e, n, 7);
    kiln::inclusive_scan(x, x);
    CHECK(kiln::copy_if(x, out, [](auto v) { return v.x > 4998U; }) == 2);
    CHECK(out.get(1).y == 2 * n);
    CHECK(kiln::reduce_by_key(keys, x, keys, out) == 1);
    CHECK(out.get(0).y == n * (n + 1));
  });
}

TEST_CASE("A scan into an output of another size throws before it writes") {
  Buffer<int> in(5, 1), out(4, 9);
  CHECK_ERROR(kiln::inclusive_scan(in, out), UsageError, says("5") && says("4"));
  CHECK_ERROR(kiln::exclusive_scan(out, in, 0), UsageError, says("exclusive_scan"));
  CHECK(out.to_vector() == std::vector(4, 9));
}

TEST_CASE("A scan covers more than 2^32 elements", "[.large]") {
  NEED_HUGE_DEVICE();
  Buffer<std::uint8_t> x(huge, 1);
  // Whole tiles of ones vanish modulo 256, so two elements differ.
  x.set(5, 3);
  x.set(huge - 1000, 8);
  kiln::inclusive_scan(x, x);
  for (const std::size_t i : {std::size_t{9}, huge / 2, huge - 1001, huge - 1}) {
    CHECK(x.get(i) == static_cast<std::uint8_t>(i + 3 + (i >= huge - 1000 ? 7 : 0)));
  }
}

}  // namespace scans
