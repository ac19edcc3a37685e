// What a CPU does with several elements at once gives the results of doing them one by one.
#include <numeric>

#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

struct Tally {
  bool seen;
  double weight;
  std::uint8_t flags;
  Vec<std::int16_t, 3> counts;
};
KILN_STRUCT(Tally, seen, weight, flags, counts);

constexpr auto add_up = [](auto a, auto b) {
  return make<Tally>(a.seen | b.seen, a.weight + b.weight, a.flags ^ b.flags, a.counts + b.counts);
};

// Checks `out[place(i)] = in[place(i)]` for each i that `guard` lets through.
template <class T, class Place, class Guard>
void check_guarded_copy(const Place& place, const Guard& guard) {
  constexpr std::int64_t n = 101;
  const auto numbers = random_vector<int>(n, 1, 0, 3);
  std::vector<T> expected(n, T{1});
  for (std::int64_t i = 0; i < n; ++i) {
    if (guard(i)) expected[place(i)] = static_cast<T>(numbers[place(i)]);
  }
  Executor& e = executor(Form::cpu_widened);
  const Buffer<T> in(e, std::vector<T>(numbers.begin(), numbers.end()));
  Buffer<T> out(e, n, T{1});
  for_each(views::iota(std::int64_t{0}, n), [&](auto i) {
    if (guard(i)) out[place(i)] = in[place(i)];
  });
  CHECK(out.to_vector() == expected);
}

}  // namespace

TEST_CASE("a mask may guard a store that names no lane of its own") {
  Buffer<int> out(executor(Form::cpu_widened), std::vector<int>(40, 1));
  for_each(views::iota(std::int64_t{0}, std::int64_t{40}), [&](auto i) {
    if (i > 6) out[39 - i] = 0;
  });
  const std::vector<int> left = out.to_vector();
  for (int i = 0; i < 40; ++i) CHECK(left[39 - i] == (i > 6 ? 0 : 1));
}

TEST_CASE("lanes that a guard leaves out touch nothing", "[races]") {
  const auto past_start = [](auto i) { return i > 0; };
  const auto some = [](auto i) { return (i < 40) | (i % 3 == 0); };
  // The first lane's index wraps around to 2^32 - 1.
  check_guarded_copy<float>([](auto i) { return cast<unsigned>(i) - 1U; }, past_start);
  check_guarded_copy<bool>([](auto i) { return i; }, some);
  check_guarded_copy<std::uint8_t>([](auto i) { return (cast<int>(i) + 9) % 101; }, some);
  check_guarded_copy<std::int64_t>([](auto i) { return 3 * i - 1; },
                                   [](auto i) { return (i > 0) & (i < 34); });
  check_guarded_copy<std::int16_t>([](auto i) { return -(i - 100); }, some);
}

TEST_CASE("an index that is clamped or wraps is read lane by lane there", "[races]") {
  const auto numbers = random_vector<int>(100, 2, -9, 9);
  const auto window = [](const auto& x, auto i) {
    return x[kiln::clamp(i - 3, 0, 99)] * 100 + x[(i + 37) % 100] * 10 +
           x[cast<std::uint8_t>(i + 200) / 3];
  };
  std::vector<int> expected;
  for (int i = 0; i < 100; ++i) expected.push_back(window(numbers, i));
  const Buffer<int> x(executor(Form::cpu_widened), numbers);
  CHECK(transform(views::iota(0, 100), [&](auto i) { return window(x, i); }).to_vector() ==
        expected);
}

TEST_CASE("a loop along each element's own row stays scalar, and says so") {
  Executor& e = executor(Form::cpu_widened);
  const Buffer<int> starts(e, std::vector{0, 3, 3, 4, 40});
  const Buffer<int> ones(e, 64, 1);
  Buffer<int> out(e, 4);
  const auto add = [&](const auto& first, const auto& last) {
    Var<int> total = 0;
    loop(first, last, [&](auto k) { total += ones[k]; });
    return total.get();
  };
  CHECK_THAT(
      source_of([&] { tabulate(out, [&](auto i) { return add(starts[i], starts[i + 1]); }); }),
      says("Not widened: each element loops over memory of its own"));
  CHECK(out.to_vector() == std::vector{3, 0, 1, 36});
  // A sliding window reads neighbours.
  CHECK_THAT(source_of([&] { tabulate(out, [&](auto i) { return add(i, i + 5); }); }),
             !says("Not widened"));
  CHECK(out.to_vector() == std::vector{5, 5, 5, 5});
}

TEST_CASE("accumulators of mixed members are reduced in a vector for each", "[races]") {
  if (!kiln::test::has_doubles()) return;
  std::vector<Tally> tallies;
  for (const std::int16_t k : random_vector<std::int16_t>(sized(20'004, 108), 3, 0, 2)) {
    tallies.push_back({tallies.size() == 70, k * 0.5, static_cast<std::uint8_t>(k), {k, 1, 0}});
  }
  const auto fold = [&](std::size_t first, std::size_t count) {
    return std::accumulate(&tallies[first], &tallies[first] + count, Tally{}, add_up);
  };
  const std::size_t half_size = tallies.size() / 2;
  const Buffer<Tally> x(executor(Form::cpu_widened), tallies);
  Tally total = {};
  CHECK_THAT(source_of([&] { total = reduce(x, Tally{}, commutative(add_up)); }),
             says("kiln_from_planes"));
  CHECK(same_bits(total, fold(0, tallies.size())));

  const auto rows = reduce(x | views::reshape(2, half_size), Axis{1}, Tally{}, commutative(add_up));
  CHECK(same_bits(rows.get(0), fold(0, half_size)));
  CHECK(same_bits(rows.get(1), fold(half_size, half_size)));

  // A hook that cannot be widened keeps the packs in order.
  const auto rounded = x | views::transform([](auto t) {
                         t.weight = cast<half>(cast<float>(t.weight));
                         return t;
                       });
  CHECK(same_bits(reduce(rounded, Tally{}, commutative(add_up)), total));
}

TEST_CASE("a compaction tests whole packs if the test is slow math", "[races]") {
  const auto numbers = random_vector<int>(sized(40'003, 103), 4, -9, 9);
  const auto large = [](auto v) { return kiln::exp(cast<float>(v)) > 2; };
  std::vector<int> expected;
  std::ranges::copy_if(numbers, std::back_inserter(expected), large);
  Buffer<int> x(executor(Form::cpu_widened), numbers);
  CHECK(stable_partition(x, large) == expected.size());
  std::ranges::remove_copy_if(numbers, std::back_inserter(expected), large);
  CHECK(std::ranges::equal(x.to_vector(), expected));
}
