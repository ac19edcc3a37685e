// What a scope promises around its kernels: errors, other calls, threads and what users are shown.
#include <future>
#include <thread>

#include "tests/algorithms/fusion/support.hpp"

namespace kiln::test {
namespace {

std::vector<Word> same_words(std::size_t n, Word value) { return std::vector<Word>(n, value); }

auto function_of(const std::string& source) {
  return Module::from_source(source).function<Word(Word)>("own");
}

TEST_CASE("fuse runs its lambda once, returns what that does, and nests") {
  Words x(100, 1);
  int runs = 0;
  const auto program = [&] {
    x += 1;
    Words& same = fuse([&]() -> Words& { return ++runs, x *= 3, x; });
    CHECK(&same == &x);
    x += 4;
  };
  CHECK(fused_launches(default_executor(), program) == 1);
  CHECK(runs == 1);
  CHECK(fuse([&] { return async::sum(x); }).get() == 1000);
  CHECK(*fuse([] { return std::make_unique<int>(7); }) == 7);
}

TEST_CASE("host data and modes count as they were at the call") {
  Executor e(default_device());
  Words x(e, 3, 0);
  fuse([&] {
    std::vector<Word> host = {1, 2, 3};
    Word step = 10;
    const auto add = [&] { for_each(x, [&](auto& v) { v += step; }); };
    x = host;
    add();
    host.assign(3, 0);
    step = 100;
    add();
    e.set_checked(true);
    CHECK_ERROR(tabulate(x.slice(0, 1), [&](auto i) { return x[i + 3] + 111; }), UsageError,
                says("out of range"));
  });
  CHECK(x.to_vector() == std::vector<Word>{111, 112, 113});
}

TEST_CASE("every other use of a buffer finds the held calls done") {
  const Module module =
      Module::from_source("kernel void twice(global uint* x) { x[get_global_id(0)] *= 2; }");
  Words x(256, 1), elsewhere(Executor(default_device()), 256);
  Mirror<Word> mirror(256);
  const Team team(std::vector{default_executor(), Executor(default_device())});
  fuse([&] {
    Word expected = 1;
    const auto hold_one = [&] {
      x += 1;
      ++expected;
    };
    hold_one();
    CHECK(x.map()[5] == expected);
    hold_one();
    CHECK(x.get(255) == expected);
    hold_one();
    CHECK(async::copy(x).get() == same_words(256, expected));
    hold_one();
    module.kernel("twice")(Grid{256}, x);
    expected *= 2;
    hold_one();
    launch(Grid{256}, [&](auto item) { x[item.global_id()] += 1; });
    ++expected;
    hold_one();
    sort(x);
    hold_one();
    CHECK(count(x, expected) == 256);
    hold_one();
    copy(x, elsewhere);
    CHECK(elsewhere.get(0) == expected);
    hold_one();
    CHECK(std::async([&] { return x.get(1); }).get() == expected);
    hold_one();
    mirror = x + 1;
    mirror.read();
    CHECK(mirror[7] == expected + 1);

    Distributed<Word> shared(team, 1000, 1);
    shared += 2;
    CHECK(sum(shared) == 3000);

    // Once its handle is out, its calls are queued at once.
    hold_one();
    const Words alias = Words::from_native(default_executor(), x.native(), 256);
    hold_one();
    CHECK(alias.get(0) == expected);
  });
}

TEST_CASE("a wrong size throws at its call, and the work before it runs") {
  Words x(10, 1), y(9, 1);
  bool went_on = false;
  const auto program = [&] {
    x += 1;
    x += y;
    went_on = true;
  };
  CHECK_ERROR(fuse(program), UsageError, says("10") && says("9"));
  CHECK(!went_on);
  CHECK(x.to_vector() == same_words(10, 2));
}

TEST_CASE("a failed build names the fused lines, and leaves the buffers whole") {
  // It builds by itself, but takes a name that every element-wise kernel needs.
  const auto broken = function_of("uint own(uint x) { return x + 1; } void kiln_body(void) {}");
  Words x(10, 1), y(10, 5), z(10, 7);
  std::optional<Words> fresh;
  const int line = __LINE__;
  const auto program = [&] {
    x = x + 1;
    transform(x, y, [&](auto v) { return broken(v); });
    z = y + 1;
    fresh.emplace(y + 2);
  };
  CHECK_ERROR(fuse(program), BuildError,
              says("kiln_body") &&
                  says("scopes.cpp:" + std::to_string(line + 2) + ", " + std::to_string(line + 3)));
  CHECK(x.to_vector() == same_words(10, 2));
  CHECK(y.to_vector() == same_words(10, 5));
  CHECK(z.to_vector() == same_words(10, 7));
  CHECK_THROWS_AS(fresh->get(0), BuildError);

  // The user's exception wins, and another thread's failure comes back to this one.
  const auto interrupted = [&] {
    program();
    throw std::range_error("mine");
  };
  CHECK_THROWS_AS(fuse(interrupted), std::range_error);
  const auto read_elsewhere = [&] {
    program();
    CHECK_THROWS_AS(std::async([&] { return y.get(0); }).get(), BuildError);
  };
  CHECK_THROWS_AS(fuse(read_elsewhere), BuildError);
  CHECK(x.to_vector() == same_words(10, 4));
}

TEST_CASE("statements that build alone but not together still run") {
  const auto one = function_of("uint own(uint x) { return x + 1; }");
  const auto other = function_of("uint own(uint x) { return x * 5; }");
  Words x(10, 1);
  const std::size_t failures = detail::fusion::failed_fusions();
  for (int k = 0; k < 2; ++k) {
    fuse([&] {
      transform(x, x, [&](auto v) { return one(v); });
      transform(x, x, [&](auto v) { return other(v); });
    });
  }
  CHECK(x.get(9) == 55);
  CHECK(detail::fusion::failed_fusions() == failures + 1);
}

TEST_CASE("profiles and sources show what was joined") {
  Words x(10, 1), y(10);
  const int line = __LINE__;
  const auto program = [&] {
    x = x + 1;
    y = x * x;
  };
  const std::string label = "fused transform of 2 calls at scopes.cpp:" + std::to_string(line + 2) +
                            ", " + std::to_string(line + 3);
  CHECK_THAT(source_of([&] { fuse(program); }), says("// " + label));
  CHECK_THAT(fuse([&] { return source_of(program); }), says("// " + label));
  const Profile profile(default_executor(), nullptr);
  fuse(program);
  const auto rows = profile.rows();
  REQUIRE(rows.size() == 1);
  CHECK(rows[0].name == label);
}

TEST_CASE("a long scope keeps few buffers and builds few programs") {
  const Executor e(default_device());
  Words x(e, 64, 1);
  const std::vector<Word> large(1 << 22, 1);
  fuse([&] {
    for (int k = 0; k < 20'000; ++k) x = Words((x | views::reverse) + 1);
    for (int k = 0; k < 30; ++k) x += Words(e, large).slice(0, 64);
  });
  CHECK(x.get(0) == 20'031);
  CHECK(e.stats().builds < 10);
  CHECK(e.stats().peak_bytes < 8 * large.size() * sizeof(Word));
}

TEST_CASE("threads that each run steps on one device do not wait for each other") {
  const Executor& first = with_grid_barrier();
  const Executor second = detail::make_executor(first.device(), detail::traits_of(first));
  const Words one(first, 9000, 1);
  const auto work = [&](const Executor& e) {
    const Words own_one(e, 9000, 1);
    const Words& step = e == first ? one : own_one;
    Words x(e, 9000, 0), y(e, 9000);
    fuse([&] {
      for (int k = 0; k < 600; ++k) {
        y = (x | views::reverse) + step;
        swap(x, y);
      }
    });
    return x.to_vector();
  };
  std::vector<std::future<std::vector<Word>>> results;
  for (const Executor* e : {&first, &first, &second})
    results.push_back(std::async(std::launch::async, work, std::cref(*e)));
  for (auto& result : results) CHECK(result.get() == same_words(9000, 600));
}

}  // namespace
}  // namespace kiln::test
