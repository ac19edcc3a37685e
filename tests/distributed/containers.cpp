// Making, moving and reading distributed ranges, and element-wise work on them.
#include <list>
#include <numeric>

#include <kiln/dsl/random.hpp>
#include <kiln/ranges/expressions/math.hpp>

#include "tests/distributed/support.hpp"

namespace kiln::test {
namespace {

TEST_CASE("swapping two views writes no element") {
  for (const Team& team : teams()) {
    auto x = cut(team, ragged(team, 2, 1), Words{1, 2});
    auto y = cut(team, ragged(team, 2, 1), Words{3, 4});
    const auto check = [&](auto u, auto v) {
      std::swap(u, v);
      CHECK(u.to_vector() == Words{3, 4});
      CHECK(v.to_vector() == Words{1, 2});
      CHECK(x.to_vector() == Words{1, 2});
    };
    check(x.view(), y.view());
    check(x | views::reshape(2, 1), y | views::reshape(2, 1));
  }
}

TEST_CASE("elements keep their order through scatter, gather, copy and rebalance") {
  for (const std::size_t n : {0, 1, 1000}) {
    const Words host = random_vector<Word>(n, 1);
    for_each_cut(n, [&](const Team& team, const Sizes& sizes) {
      auto x = Distributed<Word>::with_sizes(team, sizes);
      const bool is_root = team.rank() == 0;
      copy(is_root ? std::list<Word>(host.begin(), host.end()) : std::list<Word>(), x, Root{0});
      for (const auto& part : x.local_parts()) {
        const auto first = host.begin() + static_cast<std::ptrdiff_t>(part.offset);
        CHECK(std::equal(first, first + std::ssize(part.buffer), part.buffer.to_vector().begin()));
      }
      CHECK(x.to_vector(Root{0}) == (is_root ? host : Words()));

      auto y = Distributed<Word>::with_sizes(team, ragged(team, n, 7));
      copy(x, y);
      y.rebalance();
      CHECK(y.part_sizes() == Distributed<Word>(team, n).part_sizes());
      std::list<std::uint64_t> wide(n);
      copy(y, wide);
      CHECK(std::ranges::equal(wide, host));
      if (n < 1000) return;

      Words shifted = host;
      std::copy_n(host.begin(), 700, shifted.begin() + 300);
      copy(x.slice(0, 700), x.slice(300, 700));
      x.set(999, shifted[999] = 5);
      CHECK(x.get(300) == host[0]);
      CHECK(x.clone().to_vector() == shifted);
    });
  }
}

TEST_CASE("expressions and lambdas see global indices") {
  constexpr std::int64_t n = 1000;
  const auto draw = [](auto i) { return Rng(42, i).bits(); };
  Words expected(n);
  for (std::int64_t i = 0; i < n; ++i) {
    const Word v = draw(i);
    expected[i] = (std::max(3 * v + 1, v) + v) ^ static_cast<Word>(i);
  }
  for_each_cut(n, [&](const Team& team, const Sizes& sizes) {
    auto x = Distributed<Word>::with_sizes(team, sizes);
    tabulate(x, draw);
    Distributed y = kiln::max(3U * x + 1U, x);
    y += x;
    for_each(views::zip(y, views::iota(0, n)), [](auto& v, auto i) { v ^= cast<Word>(i); });
    CHECK(y.to_vector() == expected);
  });

  const Team& team = teams().back();
  const auto x = transform(team, views::iota(0, n), draw);
  Distributed<Word> y(team, n, 7);
  kiln::transform(x, y, y, std::plus<>{});
  CHECK(y.get(999) == draw(999) + 7);
}

TEST_CASE("a view keeps its elements, and follows them when they move") {
  Distributed<Word> x(teams().back(), Words{1, 2, 3});
  const auto view = x.view();
  const auto doubled = Distributed<Word>(x.team(), Words{4, 5, 6}) * 2U;
  Distributed<Word> y = std::move(x);
  CHECK(x.to_vector().empty());  // NOLINT(bugprone-use-after-move)
  y = doubled;
  CHECK(view.to_vector() == Words{8, 10, 12});
}

TEST_CASE("mistakes are refused before anything is written") {
  const Team& team = *std::ranges::max_element(teams(), {}, &Team::size);
  const Words host = random_vector<Word>(20, 1);
  Distributed<Word> x(team, host), longer(team, 21);
  CHECK_ERROR(x = longer, UsageError, says("21 and 20"));
  CHECK_ERROR(x = views::iota(0U, 19U), UsageError, says("19 and 20"));
  CHECK_ERROR(copy(Words(3), x), UsageError, says("3 and 20"));
  CHECK_ERROR(x.slice(15, 6), UsageError, says("20"));
  CHECK_ERROR(x.to_vector(Root{99}), UsageError, says("rank 99"));
  CHECK_ERROR(x.rebalance(Sizes(team.size())), UsageError, says("20 and 0"));
  CHECK_ERROR(x.rebalance(Sizes(team.size() + 1)), UsageError, says("part sizes"));
  CHECK_ERROR(Distributed<Word>(team, -1), OutOfMemoryError, says("negative"));
  if (team.size() > 1) {
    Sizes lopsided(team.size());
    lopsided.back() = 20;
    const auto y = cut(team, lopsided, host);
    CHECK_ERROR(x += y, UsageError, says("one partition") && says("kiln::copy"));
    CHECK_ERROR(x = y, UsageError, says("one partition"));
  }
  CHECK(x.to_vector() == host);
}

}  // namespace
}  // namespace kiln::test
