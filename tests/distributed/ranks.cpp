// Teams of MPI ranks. Under eight ranks, they have 1, 2, 3 and 8 members.
#include <kiln/mpi.hpp>

#include <functional>
#include <range/v3/view/filter.hpp>

#include <kiln/kernels/module.hpp>

#include "tests/distributed/support.hpp"

namespace kiln::test {
namespace {

struct Session {
  Session() {
    CHECK_ERROR(mpi::team(MPI_COMM_WORLD), UsageError, says("MPI_Init"));
    int provided = 0, rank = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm few = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? 0 : rank < 3 ? 1 : 2 + (rank - 3) / 3, -rank, &few);
    teams = {mpi::team(MPI_COMM_WORLD), mpi::team(few, default_executor(), 1 + rank % 3)};
    MPI_Comm_free(&few);
  }
  // The teams end after this, as they do at the end of a user's main.
  ~Session() { MPI_Finalize(); }

  std::vector<Team> teams;
};

const Team& world() { return teams().front(); }

std::string last_rank() { return "Rank " + std::to_string(world().size() - 1) + ": "; }
bool is_last() { return world().rank() == world().size() - 1; }

TEST_CASE("an error in one rank is thrown in all, and the team goes on") {
  Distributed<Word> x(world(), 80, 1);
  const auto in_last_rank = [](const auto& work) {
    world().collectively([&] {
      if (is_last()) work();
    });
  };
  try {
    in_last_rank(
        [] { Module::from_source("kernel void k() { missing; }").build(default_executor()); });
    FAIL_CHECK("nothing was thrown");
  } catch (const BuildError& error) {
    CHECK_THAT(error.what(), says(last_rank()));
    CHECK_THAT(error.log(), says("missing"));
  }
  CHECK_ERROR(in_last_rank([] { throw std::runtime_error("mine"); }), Error, says("mine"));

  // Each of these fails in the last rank alone, inside the algorithm.
  Sizes too_large(world().size(), 1);
  too_large.back() = std::size_t{1} << 50;
  CHECK_ERROR(Distributed<Word>::with_sizes(world(), too_large), OutOfMemoryError,
              says(last_rank()));
  Words host(is_last() ? 79 : 80);
  CHECK_ERROR(copy(x, host), UsageError, says(last_rank()) && says("80 and 79"));

  Buffer<Word> own = std::move(x.local_parts()[0].buffer);
  if (!is_last()) swap(own, x.local_parts()[0].buffer);
  const auto at_fault = says(last_rank());
  CHECK_ERROR(x += 1U, UsageError, at_fault);
  CHECK_ERROR(sum(x), UsageError, at_fault);
  CHECK_ERROR(kiln::sort(x), UsageError, at_fault);
  CHECK_ERROR(x.rebalance(), UsageError, at_fault);
  CHECK_ERROR(x.to_vector(Root{0}), UsageError, at_fault);
  CHECK_ERROR(x = x | views::stencil(edge::wrap, [](auto at) { return at(1); }), UsageError,
              at_fault);
  if (is_last()) swap(own, x.local_parts()[0].buffer);
  x = 2U;
  CHECK(sum(x) == 160);
}

// Throws what is no std::exception, in the last rank.
void may_throw() {
  if (is_last()) throw 7;
}

// The rank is named once, however many calls the error has passed through.
auto thrown_once() {
  return Catch::Matchers::Equals(last_rank() +
                                 "An exception that is no std::exception was thrown.");
}

TEST_CASE("what users' code throws in one rank reaches all", "[agreement]") {
  Distributed<Word> x(world(), 80, 1);
  const auto same = [](auto v) { return may_throw(), v; };
  const auto less = [](auto a, auto b) { return may_throw(), a < b; };
  const auto plus = [](auto a, auto b) { return may_throw(), a + b; };
  CHECK_ERROR(x = x | views::stencil(edge::wrap, [&](auto at) { return same(at(1)); }), Error,
              thrown_once());
  CHECK_ERROR(transform(x, x, same), Error, thrown_once());
  CHECK_ERROR(kiln::sort(x, less), Error, thrown_once());
  CHECK_ERROR(reduce(x, 0U, plus), Error, thrown_once());

  // The totals are joined on the host, after all messages.
  const auto plus_on_host = [](auto a, auto b) {
    if (!detail::tracing()) may_throw();
    return a + b;
  };
  CHECK_ERROR(reduce(x, 0U, plus_on_host), Error, thrown_once());

  struct Element {
    Element& operator=(Word) { return may_throw(), *this; }
  };
  std::vector<Element> targets(80);
  CHECK_ERROR(copy(x, targets), Error, thrown_once());
  const Words host(80);
  auto counted = host | ::ranges::views::filter([](Word) { return may_throw(), true; });
  CHECK_ERROR(Distributed<Word>(world(), counted), Error, thrown_once());
  CHECK(sum(x) == 80);
}

TEST_CASE("collective calls inside collectively learn of an exception", "[agreement]") {
  Distributed<Word> u(world(), 80, 1);
  const Team& team = world();
  const auto step = [&] { u = u + 1U; };
  team.collectively(step);
  CHECK(sum(u) == 160);

  const auto then_step = [&] { may_throw(), step(); };
  const std::vector<std::function<void()>> works = {
      then_step, [&] { step(), may_throw(); },
      [&] { may_throw(), team.collectively([&] { team.collectively(step); }); },
      [&] { team.collectively(then_step), step(); },
      [&] { may_throw(), Distributed<Word>(team, 5); },
      // Ranks that catch the error and go on must not wait for the one that has left.
      [&] {
        may_throw();
        CHECK_THROWS(sum(u));
        CHECK_THROWS(kiln::sort(u));
        CHECK_THROWS(team.collectively(step));
      }};
  for (const auto& work : works) {
    CHECK_ERROR(team.collectively(work), Error, thrown_once());
    u = 3U;
    CHECK(sum(u) == 240);
  }
  // An error that all ranks catch is over.
  team.collectively([&] {
    CHECK_THROWS(team.collectively(then_step));
    u = 1U;
  });
  CHECK(sum(u) == 80);
}

TEST_CASE("ranks that make different calls are told so", "[agreement]") {
  if (world().size() == 1) SKIP("there is one rank");
  Distributed<Word> x(world(), 80, 1);
  const Distributed<float> y(world(), 80, 1);
  const auto check = [&](const auto& usual, const auto& odd, const std::string& text) {
    CHECK_ERROR(is_last() ? void(odd()) : void(usual()), UsageError, says(text));
    CHECK(sum(x) == 80);
  };
  const auto total = [&] { return sum(x); };
  const std::string last = "rank " + std::to_string(world().size() - 1);
  check(
      total, [&] { return count(x, 1U); }, "at \"sum\", but " + last + " is at \"count\"");
  check(
      total, [&] { return x.to_vector(); }, "to the host");
  check(
      total, [&] { return Distributed<Word>(world(), 80); }, "a new range");
  check(
      total, [&] { world().finish(); }, "finish");
  check(
      total, [&] { world().collectively([] {}); }, "collectively");
  check(
      total, [&] { return sum(y); }, "different element types");
  check(
      total, [&] { return sum(x.slice(0, 79)); }, "shapes");
  const auto fold = [&](auto op) { return [&x, op] { return reduce(x, 0U, op); }; };
  check(fold(std::plus<>{}), fold(std::bit_or<>{}), "operations");
  check([&] { kiln::sort(x); }, [&] { kiln::sort(x, std::greater<>{}); }, "operations");
  check([&] { return x.get(0); }, [&] { return x.get(1); }, "positions");
  check([&] { return x.to_vector(Root{0}); }, [&] { return x.to_vector(Root{1}); }, "roots");
  const auto shift = [&](int by) {
    return [&x, by] { x = x | views::stencil(edge::wrap, [=](auto at) { return at(by); }); };
  };
  check(shift(1), shift(2), "shapes");
  check([&] { x = 1U; }, [&] { x = x.slice(0, 3); }, "3 and 80");

  // Equal calls may be written twice.
  CHECK((is_last() ? reduce(x, 0U, [](auto a, auto b) { return a + b; })
                   : reduce(x, 0U, [](auto p, auto q) { return p + q; })) == 80);
}

TEST_CASE("ranks that disagree are told so") {
  if (world().size() == 1) SKIP("there is one rank");
  CHECK_ERROR(Distributed<Word>(world(), world().rank()), UsageError, says("different sizes"));
  CHECK_ERROR(mpi::team(MPI_COMM_WORLD, default_executor(), is_last() ? -1 : 1), UsageError,
              says("weights"));
  CHECK_ERROR(mpi::team(MPI_COMM_NULL), UsageError, says("intracommunicator"));
}

TEST_CASE("any rank can be the root") {
  const Root root = {world().size() - 1};
  const Words host = is_last() ? random_vector<Word>(100, 1) : Words();
  const Distributed<Word> x(world(), host, root);
  CHECK(x.to_vector() == random_vector<Word>(100, 1));
  CHECK(x.to_vector(root) == host);
}

TEST_CASE("more than 2^31 elements travel in one piece", "[.large]") {
  using Byte = std::uint8_t;
  const std::size_t n = (std::size_t{1} << 31) + 5;
  Sizes sizes(world().size());
  sizes.front() = n;
  auto x = Distributed<Byte>::with_sizes(world(), sizes);
  const auto pattern = [](auto i) { return cast<Byte>(i % 251); };
  tabulate(x, pattern);
  std::swap(sizes.front(), sizes.back());
  x.rebalance(sizes);
  CHECK(count_if(x | views::enumerate, [&](auto i, auto v) { return v == pattern(i); }) == n);
}

}  // namespace

const std::vector<Team>& teams() {
  static const Session session;
  return session.teams;
}

}  // namespace kiln::test
