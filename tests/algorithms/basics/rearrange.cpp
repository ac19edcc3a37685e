// Algorithms that move or compute elements, against the standard library.
#include <algorithm>
#include <numeric>

#include "tests/ranges/data.hpp"

using namespace kiln::test;
using kiln::Buffer;
using kiln::UsageError;
namespace views = kiln::views;

TEST_CASE("Algorithms in place, on a slice", "[races]") {
  for_each_form({Form::native, Form::gpu}, [](kiln::Executor& e) {
    for (const std::size_t n : sizes()) {
      CAPTURE(n);
      auto host = random_vector<std::uint8_t>(n, n);
      Guarded x(host, e);
      kiln::reverse(x.view());
      std::ranges::reverse(host);
      CHECK_SAME(x.read(), host);
      for (const std::size_t middle : {std::size_t{0}, n / 3, n}) {
        const auto moved = std::rotate(host.begin(), host.begin() + middle, host.end());
        CHECK(kiln::rotate(x.view(), middle) == static_cast<std::size_t>(moved - host.begin()));
        CHECK_SAME(x.read(), host);
      }
      kiln::adjacent_difference(x.view(), x.view());
      std::adjacent_difference(host.begin(), host.end(), host.begin());
      CHECK_SAME(x.read(), host);
      kiln::replace(x.view(), 7, 9);
      std::ranges::replace(host, 7, 9);
      CHECK_SAME(x.read(), host);
      kiln::swap_ranges(x.view() | views::take(n / 2), x.view() | views::drop(n - n / 2));
      std::swap_ranges(host.begin(), host.begin() + n / 2, host.end() - n / 2);
      CHECK_SAME(x.read(), host);
    }
  });
}

TEST_CASE("The copying forms, on structs") {
  const Reading a{1, 0.5f}, b{2, 1.5f}, c{3, 2.5f};
  const Buffer<Reading> in{a, b, c};
  Buffer<Reading> out(3);
  kiln::reverse_copy(in, out);
  CHECK(out.to_vector() == std::vector{c, b, a});
  kiln::rotate_copy(in, 1, out);
  CHECK(out.to_vector() == std::vector{b, c, a});
  kiln::replace_copy(in, out, b, {1, 0.5f});
  CHECK(out.to_vector() == std::vector{a, a, c});
  kiln::replace_if(
      out, [](auto r) { return r.level < 1; }, b);
  CHECK_ERROR(kiln::rotate_copy(in, 4, out), UsageError, says("index 4 of 3"));
  CHECK_ERROR(kiln::reverse_copy(in, out.slice(0, 2)), UsageError, says("3 and 2"));
  CHECK(out.to_vector() == std::vector{b, b, c});
}

TEST_CASE("gather and scatter", "[races]") {
  const std::size_t n = sized(100'003, 203);
  const auto values = random_vector<std::int64_t>(n, 1);
  std::vector<int> places(n);
  std::iota(places.begin(), places.end(), 0);
  std::ranges::shuffle(places, std::mt19937(2));
  Buffer<std::int64_t> x(values), y(n);
  Buffer<int> indices(places);

  kiln::gather(indices, x, y);
  std::vector<std::int64_t> expected(n);
  for (std::size_t i = 0; i < n; ++i) expected[i] = values[places[i]];
  CHECK_SAME(y.to_vector(), expected);
  kiln::scatter(y, indices, y);
  CHECK_SAME(y.to_vector(), values);

  // An index that the stencil leaves out is never followed.
  for (std::size_t i = 0; i < n; i += 3) places[i] = -1'000'000'000;
  kiln::copy(places, indices);
  kiln::gather_if(indices, indices >= 0, x, y);
  for (std::size_t i = 0; i < n; i += 3) expected[i] = values[i];
  CHECK_SAME(y.to_vector(), expected);
  kiln::scatter_if(x, indices, indices, y, [](auto i) { return i >= 0; });
  for (std::size_t i = 0; i < n; ++i) {
    if (places[i] >= 0) expected[places[i]] = values[i];
  }
  CHECK_SAME(y.to_vector(), expected);
}

TEST_CASE("iota, tabulate and generate") {
  Buffer<float> x(3);
  kiln::iota(x, 5, -3);
  CHECK(x.to_vector() == std::vector{5.0f, 2.0f, -1.0f});
  kiln::iota(x, 0.5f);
  CHECK(x.to_vector() == std::vector{0.5f, 1.5f, 2.5f});
  kiln::tabulate(x, [](auto i) { return i == 1 ? -i : i * i; });
  CHECK(x.to_vector() == std::vector{0.0f, -1.0f, 4.0f});

  Buffer<int> tickets(40), counter{0};
  kiln::generate(tickets, [&] { return kiln::atomic_add(counter[0], 1); });
  CHECK(std::ranges::is_permutation(tickets.to_vector(), views::iota(0, 40).to_vector()));
  kiln::generate(x, 7, [](auto& g) { return g.uniform(); });
  CHECK(x.get(2) == kiln::Rng(7, 2).uniform());
}

TEST_CASE("Permutations come in the standard's order, and wrap around") {
  std::vector<int> host{1, 2, 2, 3};
  Buffer<int> x(host);
  for (int step = 0; step < 28; ++step) {
    if (step < 14) {
      CHECK(kiln::next_permutation(x) == std::ranges::next_permutation(host).found);
    } else {
      CHECK(kiln::prev_permutation(x) == std::ranges::prev_permutation(host).found);
    }
    CHECK(x.to_vector() == host);
  }
  CHECK(!kiln::next_permutation(x.slice(0, 1)));
}
