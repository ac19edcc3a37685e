// The algorithms over runs of equal keys.
#include "support.hpp"

namespace scans {
namespace {

/// Keys whose runs are `mean` long on average. A key comes back in later runs.
template <class Key>
std::vector<Key> random_runs(std::size_t n, int mean) {
  std::vector<Key> keys;
  int run = 0;
  for (const int draw : random_vector<int>(n, n, 1, mean)) {
    run += draw == 1 ? 1 : 0;
    keys.push_back(static_cast<Key>(run % 100));
  }
  return keys;
}

/// Calls `body(first, last)` with the indices of each run.
template <class Key, class Body>
void for_each_run(const std::vector<Key>& keys, Body body) {
  for (std::size_t first = 0, last = 0; first < keys.size(); first = last) {
    while (last < keys.size() && keys[last] == keys[first]) ++last;
    body(first, last);
  }
}

/// Calls `body(n, mean)` for short runs at every size, then for runs of one element and for runs
/// that span tiles.
template <class Body>
void for_each_layout(const Executor& e, Body body) {
  const auto call = [&](std::size_t n, int mean) {
    CAPTURE(n, mean);
    body(n, mean);
  };
  for (const std::size_t n : sizes(e)) call(n, 5);
  for (const int mean : {1, 20'000, 1 << 30}) call(many(), mean);
}

}  // namespace

TEST_CASE("reduce_by_key folds each run in order", "[races]") {
  in_all_forms([](Executor& e) {
    for_each_layout(e, [&](std::size_t n, int mean) {
      const auto keys = random_runs<int>(n, mean);
      const auto maps = random_maps(n, 1);
      std::vector<int> run_keys;
      std::vector<Affine> totals;
      for_each_run(keys, [&](std::size_t first, std::size_t last) {
        run_keys.push_back(keys[first]);
        totals.push_back(
            std::accumulate(maps.data() + first + 1, maps.data() + last, maps[first], compose));
      });
      Buffer<int> keys_in(e, keys), keys_out(e, n, 0);
      Buffer<Affine> in(e, maps), out(e, std::vector<Affine>(n));
      CHECK(kiln::reduce_by_key(keys_in, in, keys_out, out, compose) == totals.size());
      run_keys.resize(n);
      totals.resize(n);
      CHECK_HOLDS(keys_out, run_keys);
      CHECK_HOLDS(out, totals);
    });
  });
}

TEST_CASE("reduce_by_key takes an equivalence, and may write over its input") {
  Buffer<int> keys{11, 12, 25, 13, 14, 19};
  Buffer<float> values{1, 2, 4, 8, 16, 32};
  const auto same_ten = [](auto a, auto b) { return a / 10 == b / 10; };
  CHECK(kiln::reduce_by_key(keys, values, keys, values, std::plus<>{}, same_ten) == 3);
  CHECK(keys.slice(0, 3).to_vector() == std::vector{11, 25, 13});
  CHECK(values.slice(0, 3).to_vector() == std::vector<float>{3, 4, 56});
}

TEST_CASE("inclusive_scan_by_key restarts at each run", "[races]") {
  natively([](Executor& e) {
    for_each_layout(e, [&](std::size_t n, int mean) {
      const auto keys = random_runs<std::uint8_t>(n, mean);
      auto host = random_vector<std::uint64_t>(n, 2);
      Buffer<std::uint64_t> in(e, host), out(e, n);
      kiln::inclusive_scan_by_key(Buffer<std::uint8_t>(e, keys), in, out);
      for_each_run(keys, [&](std::size_t first, std::size_t last) {
        std::partial_sum(host.data() + first, host.data() + last, host.data() + first);
      });
      CHECK_HOLDS(out, host);
    });
  });
}

TEST_CASE("exclusive_scan_by_key starts each run from init, in place", "[races]") {
  in_main_forms([](Executor& e) {
    for_each_layout(e, [&](std::size_t n, int mean) {
      const auto keys = random_runs<std::int16_t>(n, mean);
      const auto maps = random_maps(n, 3);
      std::vector<Affine> expected(n);
      for_each_run(keys, [&](std::size_t first, std::size_t last) {
        std::exclusive_scan(maps.data() + first, maps.data() + last, expected.data() + first,
                            Affine{3, 5}, compose);
      });
      Buffer<Affine> x(e, maps);
      kiln::exclusive_scan_by_key(Buffer<std::int16_t>(e, keys), x, x, Affine{3, 5}, compose);
      CHECK_HOLDS(x, expected);
    });
  });
}

TEST_CASE("A scan by key may write over its keys, at an odd offset") {
  natively([](Executor& e) {
    auto host = random_runs<int>(many(), 5);
    Buffer<int> whole(e, host);
    const auto x = whole.slice(1, host.size() - 1);
    kiln::inclusive_scan_by_key(x, x, x);
    for_each_run(std::vector(host.begin() + 1, host.end()), [&](auto first, auto last) {
      std::partial_sum(host.data() + 1 + first, host.data() + 1 + last, host.data() + 1 + first);
    });
    CHECK_HOLDS(whole, host);
  });
}

TEST_CASE("run_length_encode needs room only for the runs") {
  natively([](Executor& e) {
    const auto host = random_runs<std::uint8_t>(many(), 300);
    std::vector<std::uint8_t> values;
    std::vector<int> lengths;
    for_each_run(host, [&](std::size_t first, std::size_t last) {
      values.push_back(host[first]);
      lengths.push_back(static_cast<int>(last - first));
    });
    Buffer<std::uint8_t> in(e, host), values_out(e, values.size(), 200);
    Buffer<int> lengths_out(e, values.size());
    CHECK_ERROR(kiln::run_length_encode(in, values_out, lengths_out.slice(0, 3)), UsageError,
                says(std::to_string(values.size())) && says("3"));
    CHECK(values_out.get(0) == 200);
    CHECK(kiln::run_length_encode(in, values_out, lengths_out) == values.size());
    CHECK_HOLDS(values_out, values);
    CHECK_HOLDS(lengths_out, lengths);
  });
}

TEST_CASE("unique_by_key keeps the first pair of each run") {
  in_main_forms([](Executor& e) {
    for_each_layout(e, [&](std::size_t n, int mean) {
      const auto keys = random_runs<std::int16_t>(n, mean);
      const auto values = random_vector<std::int64_t>(n, 4);
      std::vector<std::int16_t> run_keys;
      std::vector<std::int64_t> firsts;
      for_each_run(keys, [&](std::size_t first, std::size_t) {
        run_keys.push_back(keys[first]);
        firsts.push_back(values[first]);
      });
      Buffer<std::int16_t> k(e, keys);
      Buffer<std::int64_t> v(e, values);
      CHECK(kiln::unique_by_key(k, v) == firsts.size());
      CHECK_HOLDS(k.slice(0, firsts.size()), run_keys);
      CHECK_HOLDS(v.slice(0, firsts.size()), firsts);
    });
  });
  Buffer<int> keys{1, 1, 2}, values{7, 8, 9}, keys_out(2), values_out(2);
  CHECK(kiln::unique_by_key_copy(keys, values, keys_out, values_out) == 2);
  CHECK(keys_out.to_vector() == std::vector{1, 2});
  CHECK(values_out.to_vector() == std::vector{7, 9});
}

TEST_CASE("Keys and values of different sizes throw") {
  Buffer<int> five(5, 0), four(4, 0);
  CHECK_ERROR(kiln::reduce_by_key(five, four, five, five), UsageError, says("5") && says("4"));
  CHECK_ERROR(kiln::unique_by_key(five, four), UsageError, says("5") && says("4"));
  CHECK_ERROR(kiln::inclusive_scan_by_key(five, five, four), UsageError, says("5") && says("4"));
  CHECK_ERROR(kiln::exclusive_scan_by_key(five, four, five, 0), UsageError, says("5") && says("4"));
}

TEST_CASE("A run may be longer than 2^32 elements", "[.large]") {
  NEED_HUGE_DEVICE();
  Buffer<std::uint8_t> in(huge, 1), values(3);
  Buffer<std::uint64_t> lengths(3);
  in.set(huge - 3, 2);
  CHECK(kiln::run_length_encode(in, values, lengths) == 3);
  CHECK(lengths.to_vector() == std::vector<std::uint64_t>{huge - 3, 1, 2});

  Buffer<std::uint8_t> out(huge);
  kiln::inclusive_scan_by_key(in, in, out);
  const auto last_of_run = static_cast<std::uint8_t>(huge - 3);
  CHECK(out.slice(huge - 4, 4).to_vector() == std::vector<std::uint8_t>{last_of_run, 2, 1, 2});
}

}  // namespace scans
