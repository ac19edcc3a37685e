// When kernels are specialised, how often, and that it changes no bit.
#include <thread>

#include "engine/specialise/specialiser.hpp"
#include "tests/dsl/optimise/index_program.hpp"
#include "tests/engine/specialise/support.hpp"
#include "tests/exec/support.hpp"
#include "tests/support/temp_folder.hpp"

using namespace kiln;
using namespace kiln::test;
using detail::Specialise;

namespace {

// Whether `(i * a + b) % c + d` is right for some indices.
bool computes_remainders(const Executor& e, std::int64_t a, std::int64_t b, std::int64_t c,
                         std::int64_t d = 0) {
  const auto f = [=](auto i) { return (i * a + b) % c + d; };
  Buffer<std::int64_t> out(e, 37);
  tabulate(out, f);
  const std::vector<std::int64_t> found = out.to_vector();
  return std::ranges::all_of(found,
                             [&](const std::int64_t& v) { return v == f(&v - found.data()); });
}

void check_index_programs(const Executor& e, std::uint64_t seed) {
  constexpr std::int64_t n = 70;
  constexpr std::size_t programs = 4;
  Buffer<std::uint64_t> out(e, programs * n);
  // Each call breaks what was assumed of the one before.
  for (const std::int64_t first : {std::int64_t{0}, (std::int64_t{1} << 31) - n,
                                   (std::int64_t{1} << 31) - 9, (std::int64_t{1} << 32) - 9}) {
    const auto program = [&](std::size_t k) {
      return IndexProgram{seed * programs + k, {n, first, -3}};
    };
    std::vector<std::uint64_t> expected;
    for (std::size_t k = 0; k < out.size(); ++k) {
      expected.push_back(host_value(program(k / n)(first + static_cast<std::int64_t>(k % n))));
    }
    CAPTURE(seed, first);
    check_both_programs(e, expected, [&] {
      launch(Grid{n}, [&](auto item) {
        for (std::size_t k = 0; k < programs; ++k) {
          out[item.global_id(0) + k * n] = program(k)(item.global_id(0) + first);
        }
      });
      return out.to_vector();
    });
  }
}

}  // namespace

TEST_CASE("a new value needs no build, and a kernel is specialised only a few times") {
  const Executor e = specialising_executor(Form::native);
  CHECK(computes_remainders(e, 3, 5, 7));
  CHECK(computes_remainders(e, 3, 5, 7));
  CHECK(e.stats().specialisations == 1);
  for (const int b : {6, 5, 90}) CHECK(computes_remainders(e, 3, b, 7));
  CHECK(e.stats().specialisations == 2);
  CHECK(computes_remainders(e, 3, -(std::int64_t{1} << 40), 7));
  CHECK(computes_remainders(e, std::int64_t{1} << 33, 5, 7));
  CHECK(computes_remainders(e, 3, 5, 11));
  CHECK(computes_remainders(e, 3, 5, 7, 1));
  CHECK(e.stats().specialisations == detail::max_specialisations);
  CHECK(e.stats().builds == 1);
}

TEST_CASE("a kernel is specialised once it is hot, and only if that gains something") {
  const Executor e = specialising_executor(Form::native, Specialise::hot);
  Buffer<int> x(e, 64);
  // The estimate goes by the loop's bounds, which spares the test its running time.
  const auto search = [&](int most) {
    tabulate(x, [=](auto i) {
      Var<int> found = 0;
      loop(0, most, [&](auto k) {
        loop(0, most, [&](auto m) { when(k + m >= i % 5, [] { break_loop(); }); });
        found = k;
        when(k >= i % 5, [] { break_loop(); });
      });
      return found;
    });
  };
  search(1 << 20);
  CHECK(e.stats().specialisations == 0);
  search(1 << 20);
  CHECK(e.stats().specialisations == 1);
  CHECK(x.get(63) == 3);

  for (int k = 0; k < 50; ++k) CHECK(computes_remainders(e, 3, 5, 7));
  CHECK(e.stats().specialisations == 1);

  Buffer<int> many(e, 1 << 22, 1);
  for (int k = 0; k < 300; ++k) many = many ^ 5;
  CHECK(e.stats().specialisations == 1);
  for (int k = 0; k < 300 && e.stats().specialisations == 1; ++k) many = many % 5;
  CHECK(e.stats().specialisations == 2);
}

TEST_CASE("KILN_SPECIALISE turns it off or makes it immediate, and a later process need not wait") {
  const TempFolder temp;
  const Setting cache("KILN_CACHE_DIR", temp.path());
  const auto run = [](const char* mode, std::int64_t divisor) {
    const Setting setting("KILN_SPECIALISE", mode);
    const Executor e = fresh_executor();
    CHECK(computes_remainders(e, 3, 5, divisor));
    const Executor::Stats stats = e.stats();
    return std::array{stats.builds, stats.specialisations, stats.disk_hits};
  };
  using Counts = std::array<std::size_t, 3>;
  CHECK(run("off", 7) == Counts{1, 0, 0});
  CHECK(run("always", 7) == Counts{0, 1, 1});
  CHECK(run("hot", 7) == Counts{0, 0, 2});
  CHECK(run("hot", 8) == Counts{0, 0, 1});
  CHECK(run("off", 7) == Counts{0, 0, 1});
  CHECK_ERROR(run("often", 7), UsageError, says("\"often\"") && says("hot, off or always"));
}

TEST_CASE("math gives the same bits in both programs, under each way of rounding") {
  using Math = Executor::Math;
  const auto inputs = random_vector<float>(1003, 1, 0.01F, 9.0F);
  for (const auto& [form, math] : {std::pair{Form::native, Math::exact},
                                   {Form::cpu_scalar, Math::exact},
                                   {Form::native, Math::contract},
                                   {Form::native, Math::fast}}) {
    Executor e = specialising_executor(form, Specialise::off);
    e.set_math(math);
    const Buffer<float> x(e, inputs);
    const int picks = 1;
    const auto run = [&] {
      return transform(views::enumerate(x),
                       [&](auto i, auto v) {
                         Var<float> waves = 0.0F;
                         loop(0, 3, [&](auto k) { waves += kiln::cosh(k * 0.7F) * v + 0.1F; });
                         return kiln::make<std::array<float, 7>>(
                             kiln::pow(v, 2), kiln::pow(v, 0.5F), kiln::pow(2.0F, v),
                             v / 3 * v + 0.3F, kiln::tan(select(i >= 0, 1.3F, v)),
                             kiln::tgamma(x[i % picks]), waves);
                       })
          .to_vector();
    };
    CAPTURE(name_of(form), math);
    check_both_programs(e, run(), run);
    CHECK(e.stats().specialisations == 1);
  }
}

TEST_CASE("folds keep their order when they are specialised") {
  const Executor e = specialising_executor(Form::native, Specialise::off);
  const Buffer<float> x(e, random_vector<float>(100003, 1, -1.0F, 1.0F));
  const auto run = [&] {
    Buffer<float> sums(e, x.size());
    inclusive_scan(x * 0.3F, sums);
    sums.set(0, sum(x * x * 0.7F));
    return sums.to_vector();
  };
  check_both_programs(e, run(), run);
  // Where subnormals are flushed, a float stays an argument, and the scan has nothing else.
  if (!kiln::detail::traits_of(e).flushes_subnormals) CHECK(e.stats().specialisations == 2);
}

TEST_CASE("a divisor of zero that is never used does no harm as a literal") {
  const Executor e = specialising_executor(Form::native);
  const Buffer<int> x(e, {4, 5, 6});
  const int parts = 0;
  check_both_programs(e, std::vector{4, 5, 6}, [&] {
    return transform(x, [=](auto v) { return v > 9 ? v / parts : v; }).to_vector();
  });
}

TEST_CASE("threads share one specialised program") {
  const Executor e = specialising_executor(Form::native);
  std::atomic<int> right = 0;
  std::vector<std::jthread> threads;
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      for (int k = 0; k < 20; ++k) right += computes_remainders(e, 3, t, 7) ? 1 : 0;
    });
  }
  threads.clear();
  CHECK(right == 80);
  CHECK(e.stats().specialisations == 2);
}

TEST_CASE("random index arithmetic agrees with the host as its values pass 2^31 and 2^32") {
  check_index_programs(specialising_executor(Form::native), 0);
}

TEST_CASE("more random index arithmetic agrees with the host, in each form", "[slow]") {
  check_index_programs(specialising_executor(Form::cpu_widened), 1);
  check_index_programs(specialising_executor(Form::gpu), 2);
}

TEST_CASE("much more random index arithmetic agrees with the host", "[.large]") {
  for (std::uint64_t seed = 3; seed < 15; ++seed) {
    check_index_programs(specialising_executor(Form::native), seed);
  }
}

TEST_CASE("a launch's own index stays right past 2^31 and 2^32", "[slow]") {
  const Executor e = specialising_executor(Form::native);
  Buffer<std::int64_t> out(e, 8);
  const auto f = [](auto i) { return (i + 2) / 3 + i % 1000; };
  for (const std::int64_t n :
       {std::int64_t{1} << 31, (std::int64_t{1} << 31) + 4, (std::int64_t{1} << 32) + 4}) {
    for_each(views::iota(std::int64_t{0}, n), [&](auto i) {
      if (i >= n - 8) out[i - (n - 8)] = f(i);
    });
    const std::vector<std::int64_t> found = out.to_vector();
    for (std::int64_t k = 0; k < 8; ++k) CHECK(found[k] == f(n - 8 + k));
  }
  CHECK(e.stats().specialisations == 3);
}

TEST_CASE("a stencil is right on a buffer of more than 2^32 elements", "[.large]") {
  const Executor e(default_device());
  constexpr std::int64_t width = 1 << 16;
  constexpr std::int64_t rows = width + 16;
  if (detail::traits_of(e).max_allocation_bytes < 2 * rows * width)
    SKIP("the device has too little memory");
  set_specialising(e, Specialise::always);
  Buffer<std::uint8_t> x(e, rows * width);
  tabulate(x, [](auto i) { return i % 251; });
  Buffer<std::uint8_t> y(e, x.size());
  y = x | views::reshape(rows, width) |
      views::stencil(edge::wrap, [](auto at) { return at(1, 1); });
  CHECK(count_if(views::enumerate(y), [=](auto i, auto v) {
          return v != ((i / width + 1) % rows * width + (i + 1) % width) % 251;
        }) == 0);
}
