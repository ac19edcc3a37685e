// HashMap, HashSet and kiln::hash.
#include <cmath>
#include <set>

#include "tests/algorithms/tables/support.hpp"

namespace tables {

TEST_CASE("A map follows std::map through random inserts, assignments and erasures", "[races]") {
  kiln::HashMap<std::uint64_t, int> map;
  std::map<std::uint64_t, int> expected;
  const std::size_t most = sized(150'000, 600);
  std::uint64_t seed = 0;
  for (const std::size_t n : {0 * most, most / 100, most, most / 100 + 1, most / 2, 0 * most + 1}) {
    for (const int action : {0, 1, 2, 0}) {
      CAPTURE(n, action);
      const auto keys = random_keys(n, most / 3, ++seed, action == 1);
      const auto values = random_vector<int>(n, seed);
      const Buffer<std::uint64_t> some(keys);
      const std::size_t before = expected.size();
      for (std::size_t i = 0; i < n; ++i) {
        if (action == 0) expected.emplace(keys[i], values[i]);
        if (action == 1) expected[keys[i]] = values[i];
        if (action == 2) expected.erase(keys[i]);
      }
      if (action == 0) CHECK(map.insert(some, Buffer(values)) == expected.size() - before);
      if (action == 1)
        CHECK(map.insert_or_assign(some, Buffer(values)) == expected.size() - before);
      if (action == 2) CHECK(map.erase(some) == before - expected.size());
      CHECK(map.size() == expected.size());
      CHECK(map.capacity() >= map.size());
      CHECK((map_of(map.keys(), map.values()) == expected));
    }
    const auto asked = random_keys(most / 4, most / 2, ++seed);
    std::vector<std::int64_t> answers;
    for (const std::uint64_t key : asked) {
      answers.push_back(expected.contains(key) ? 2 * std::int64_t{expected[key]} + 1 : -14);
    }
    const auto ask = [&](auto key) {
      return std::int64_t{2} * map.get(key, -7) + map.contains(key);
    };
    CHECK_HOLDS(kiln::transform(Buffer(asked), ask), answers);
  }
  // Many rows of few keys take no more room than their keys need.
  if (!kiln::test::simulated()) CHECK(map.capacity() < most);
}

TEST_CASE("Of the items that insert one key, exactly one is told that it was new", "[races]") {
  const std::size_t n = many();
  std::vector<Place> places;
  // Keys that differ only in their last word meet in one slot's first words.
  for (const int k : random_vector<int>(n, 1, 0, 499)) {
    places.push_back({static_cast<std::int8_t>(-(k % 2)), std::int64_t{k / 250} << 62,
                      static_cast<std::uint16_t>(k << 7)});
  }
  const std::set<Place> distinct(places.begin(), places.end());
  on_cpu_and_gpu([&](Executor& e) {
    const Buffer<Place> keys(e, places);
    kiln::HashMap<Place, std::int64_t> first(e, distinct.size());
    const auto insert = [&](auto i, auto key) { return first.insert(key, i); };
    const auto told = kiln::transform(keys | views::enumerate, insert).to_vector();
    CHECK(first.size() == distinct.size());
    CHECK(std::cmp_equal(std::ranges::count(told, true), distinct.size()));
    for (const auto& [key, row] : map_of(first.keys(), first.values())) {
      CHECK((told[row] && places[row] == key));
    }
  });
}

TEST_CASE("A full table throws from the call that filled it, and stays whole", "[races]") {
  kiln::HashSet<int> set(100);
  const Buffer<int> old(views::iota(-50, 0));
  set.insert(old);
  const int n = static_cast<int>(sized(3'000'000, 400));
  const auto fill = [&] {
    return kiln::count_if(views::iota(0, n), [&](auto k) { return set.insert(k); });
  };
  CHECK_ERROR(fill(), UsageError, says("capacity is 100") && says("reserve"));
  const std::size_t fitted = set.size() - old.size();
  CHECK(fitted >= 50);
  CHECK(set.keys().size() == set.size());
  CHECK(set.insert(old) == 0);
  set.reserve(n + 50);
  CHECK(fill() == n - fitted);
  CHECK(set.size() == n + old.size());
}

TEST_CASE("Uses of a table that could go wrong in silence are refused") {
  kiln::HashMap<int, int> map(64);
  Buffer<int> keys{1, 2, 1}, out(3);
  CHECK_ERROR(kiln::for_each(keys, [&](auto k) { map.insert(k, map.get(k - 1, 0)); }), UsageError,
              says("both insert") && says("next"));
  CHECK_ERROR(kiln::copy_if(keys, out, [&](auto k) { return map.insert(k, k); }), UsageError,
              says("more than once") && says("for_each"));
  CHECK_ERROR(map.insert(keys, out.slice(0, 2)), UsageError, says("3 keys and 2 values"));
  CHECK_ERROR(map.reserve(std::size_t{1} << 31), UsageError, says("at most 1073741824 keys"));
  CHECK(map.empty());

  const auto add = kiln::compile([&](auto, auto key) { map.insert(key, key); });
  add(kiln::Grid{1}, 5);
  map.reserve(1000);
  CHECK_ERROR(add(kiln::Grid{1}, 6), UsageError, says("since grown"));
  CHECK(map.keys().to_vector() == std::vector{5});
}

TEST_CASE("A table works from the host, with filters, and after a move") {
  const Buffer<float> keys{0.0F, -0.0F, NAN, -NAN, 1e-45F, 2.5F, -2.5F};
  kiln::HashMap<float, char> map;
  const auto rows = views::zip(keys, views::iota(10, 17));
  CHECK(map.insert(rows | views::filter([](auto, auto v) { return v != 15; })) == 4);
  const char of_zero = map.get(-0.0F, 'x'), of_nan = map.get(NAN, 'x'),
             of_none = map.get(2.5F, 'x');
  CHECK((of_zero == 10 && of_nan == 12 && of_none == 'x'));
  CHECK(bool(map.insert(2.5F, 'y')));
  CHECK_FALSE(bool(map.insert(2.5F, 'z')));

  const auto copy = map.clone();
  const auto moved = std::move(map);
  map.clear();  // NOLINT(bugprone-use-after-move)
  CHECK_FALSE(bool(map.contains(2.5F)));
  CHECK((moved.size() == 5 && copy.size() == 5 && char(copy.get(2.5F, 'x')) == 'y'));
}

TEST_CASE("A value keeps all its bits") {
  using Odd = std::tuple<bool, std::int16_t, std::int8_t, std::int64_t, kiln::half, float>;
  const std::vector<Odd> values = {{false, -2, -3, INT64_MIN + 5, kiln::half(-1.5F), -0.0F},
                                   {true, 300, 0, -1, kiln::half(0.25F), 7}};
  const kiln::HashMap map(Buffer<bool>{false, true}, Buffer(values));
  const auto value_of = [&](auto key) { return map.get(key, Odd{}); };
  const auto found = kiln::transform(Buffer<bool>{false, true}, value_of).to_vector();
  CHECK((found == values && std::signbit(std::get<5>(found[0]))));
}

TEST_CASE("kiln::hash is the host's on a device, and spreads keys that were chosen to collide") {
  constexpr int n = 4096;
  const auto spaced = [](auto i) {
    return kiln::hash(kiln::make_tuple(i % 2 == 0, i * (1LL << 40)));
  };
  const auto on_device = kiln::transform(views::iota(0, n), spaced).to_vector();
  for (int i = 0; i < n; i += 97) CHECK(on_device[i] == spaced(i));
  CHECK(kiln::hash(-0.0) == kiln::hash(0.0));

  // Random keys fill 1 - 1/e of as many places, or 2589, give or take 20.
  for (int shift = 0; shift <= 52; ++shift) {
    std::set<std::uint64_t> high, low;
    for (std::uint64_t i = 0; i < n; ++i) {
      high.insert(kiln::hash(i << shift) >> 52);
      low.insert(kiln::hash(i << shift) % n);
    }
    CHECK(std::min(high.size(), low.size()) > 2490);
  }
}

}  // namespace tables
