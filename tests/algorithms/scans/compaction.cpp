// copy_if, transform_if, remove, unique and partition, with their _copy forms.
#include <iterator>

#include "support.hpp"

namespace scans {
namespace {

constexpr auto is_odd = [](auto v) { return (v & 1) != 0; };

template <class T, class Predicate>
std::vector<T> kept(const std::vector<T>& values, Predicate keep) {
  std::vector<T> result;
  std::copy_if(values.begin(), values.end(), std::back_inserter(result), keep);
  return result;
}

/// Checks copy_if into an output of the input's size, whose end must stay as it was.
template <class T, class Predicate>
void check_copy_if(Executor& e, const std::vector<T>& host, Predicate keep) {
  CAPTURE(host.size());
  auto expected = kept(host, keep);
  Buffer<T> in(e, host), out(e, std::vector<T>(host.size()));
  CHECK(kiln::copy_if(in, out, keep) == expected.size());
  expected.resize(host.size());
  CHECK_HOLDS(out, expected);
}

}  // namespace

TEST_CASE("copy_if keeps none, a few, half or all, in order", "[races]") {
  in_all_forms([](Executor& e) {
    const auto check = [&](std::size_t n, int limit) {
      check_copy_if(e, random_vector<int>(n, n, 1, 1000), [=](auto v) { return v <= limit; });
    };
    for (const std::size_t n : sizes(e)) check(n, 500);
    for (const int limit : {0, 1, 1000}) check(many(), limit);
  });
}

TEMPLATE_TEST_CASE("copy_if takes every width", "", std::uint8_t, std::int16_t, std::uint64_t) {
  natively([](Executor& e) {
    for (const std::size_t n : sizes(e)) check_copy_if(e, random_vector<TestType>(n, n), is_odd);
  });
}

TEST_CASE("A compacting output need only fit the result") {
  in_main_forms([](Executor& e) {
    const auto host = random_vector<int>(many(), 1);
    const auto odd = kept(std::vector(host.begin() + 1, host.end()), is_odd);
    std::vector<int> expected(odd.size() + 5, 7);
    Buffer<int> whole(e, host), out(e, expected);
    const auto in = whole.slice(1, host.size() - 1);

    CHECK_ERROR(kiln::copy_if(in, out.slice(3, odd.size() - 1), is_odd), UsageError,
                says(std::to_string(odd.size())) && says(std::to_string(odd.size() - 1)));
    CHECK_HOLDS(out, expected);

    CHECK(kiln::copy_if(in, out.slice(3, odd.size()), is_odd) == odd.size());
    std::copy(odd.begin(), odd.end(), expected.begin() + 3);
    CHECK_HOLDS(out, expected);
  });
  Buffer<int> even{2, 4, 6}, nothing;
  CHECK(kiln::copy_if(even, nothing, is_odd) == 0);
}

TEST_CASE("transform_if calls its function only on the elements that it keeps") {
  natively([](Executor& e) {
    const auto host = random_vector<int>(many(), 2, -3, 3);
    const auto not_zero = [](auto v) { return v != 0; };
    const auto divide = [](auto v) { return kiln::cast<std::int64_t>(600 / v) << 32; };
    std::vector<std::int64_t> expected;
    for (const int value : kept(host, not_zero)) expected.push_back(divide(value));
    Buffer<int> in(e, host);
    Buffer<std::int64_t> out(e, host.size());
    CHECK(kiln::transform_if(in, out, divide, not_zero) == expected.size());
    CHECK_HOLDS(out.slice(0, expected.size()), expected);
  });
}

TEST_CASE("remove_if works in place, on structs") {
  in_main_forms([](Executor& e) {
    const auto unwanted = [](auto map) { return map.shift % 5 == 0; };
    for (const std::size_t n : sizes(e)) {
      CAPTURE(n);
      auto maps = random_maps(n, n);
      Buffer<Affine> x(e, maps);
      std::erase_if(maps, unwanted);
      CHECK(kiln::remove_if(x, unwanted) == maps.size());
      CHECK_HOLDS(x.slice(0, maps.size()), maps);
    }
  });
}

TEST_CASE("remove, remove_copy and remove_copy_if") {
  Buffer<int> x{3, 1, 3, 2, 5}, out(5);
  CHECK(out.slice(0, kiln::remove_copy(x, out, 3)).to_vector() == std::vector{1, 2, 5});
  CHECK(out.slice(0, kiln::remove_copy_if(x, out, is_odd)).to_vector() == std::vector{2});
  CHECK(x.slice(0, kiln::remove(x, 1)).to_vector() == std::vector{3, 3, 2, 5});
}

TEST_CASE("unique keeps the first of each run") {
  in_main_forms([](Executor& e) {
    for (const std::size_t n : sizes(e)) {
      CAPTURE(n);
      auto host = random_vector<std::int16_t>(n, n, 0, 2);
      Buffer<std::int16_t> x(e, host);
      host.erase(std::unique(host.begin(), host.end()), host.end());
      CHECK(kiln::unique(x) == host.size());
      CHECK_HOLDS(x.slice(0, host.size()), host);
    }
  });
}

TEST_CASE("unique_copy takes an equivalence, and an output that its input reads", "[races]") {
  in_main_forms([](Executor& e) {
    auto host = random_vector<int>(many(), 3, 0, 999);
    Buffer<int> x(e, host);
    const auto same_half = [](auto a, auto b) { return a / 500 == b / 500; };
    for (int& value : host) value += 500;
    host.erase(std::unique(host.begin(), host.end(), same_half), host.end());
    CHECK(kiln::unique_copy(x + 500, x, same_half) == host.size());
    CHECK_HOLDS(x.slice(0, host.size()), host);
  });
}

TEST_CASE("stable_partition keeps the order of both parts", "[races]") {
  in_main_forms([](Executor& e) {
    for (const std::size_t n : sizes(e)) {
      CAPTURE(n);
      auto host = random_vector<int>(n, n);
      Buffer<int> x(e, host);
      const auto point = std::stable_partition(host.begin(), host.end(), is_odd) - host.begin();
      CHECK(kiln::stable_partition(x, is_odd) == static_cast<std::size_t>(point));
      CHECK_HOLDS(x, host);
    }
  });
  Buffer<int> x{2, 1, 4, 3};
  CHECK(kiln::partition(x, is_odd) == 2);
  CHECK(x.to_vector() == std::vector{1, 3, 2, 4});
}

TEST_CASE("partition_copy fills two outputs, each of which need only fit its part") {
  natively([](Executor& e) {
    const auto host = random_vector<int>(many(), 4);
    const auto odd = kept(host, is_odd), even = kept(host, std::not_fn(is_odd));
    Buffer<int> in(e, host), yes(e, odd.size(), 0), no(e, even.size());
    CHECK_ERROR(kiln::partition_copy(in, yes, no.slice(0, 5), is_odd), UsageError,
                says(std::to_string(even.size())));
    CHECK(yes.get(0) == 0);
    CHECK(kiln::partition_copy(in, yes, no, is_odd) == odd.size());
    CHECK_HOLDS(yes, odd);
    CHECK_HOLDS(no, even);
  });
}

TEST_CASE("copy_if counts and places more than 2^32 elements", "[.large]") {
  NEED_HUGE_DEVICE();
  Buffer<std::uint8_t> in(huge, 1), out(huge, 0);
  in.set(7, 2);
  in.set(huge - 9, 5);
  for (const std::size_t room : {huge, huge - 1}) {
    out.set(huge - 10, 0);
    CHECK(kiln::copy_if(in, out.slice(0, room), is_odd) == huge - 1);
    CHECK(out.slice(huge - 11, 3).to_vector() == std::vector<std::uint8_t>{1, 5, 1});
    CHECK(out.slice(huge - 2, 2).to_vector() == std::vector<std::uint8_t>{1, 0});
  }
}

}  // namespace scans
