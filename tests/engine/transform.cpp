// Buffers, expressions and the element-wise algorithms.
#include <forward_list>
#include <list>
#include <numeric>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/iota.hpp>
#include <range/v3/view/transform.hpp>
#include <sstream>

#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

TEST_CASE("any host range goes in and out") {
  const std::vector<int> odd_squares = {1, 9, 25};
  const auto squares =
      ranges::views::iota(0, 6) | ranges::views::transform([](int k) { return k * k; });
  CHECK(
      Buffer<int>(squares | ranges::views::filter([](int k) { return k % 2 == 1; })).to_vector() ==
      odd_squares);
  Buffer b(std::forward_list{1, 9, 25});
  CHECK(b.to_vector() == odd_squares);
  std::list<int> out(3);
  copy(b + 1, out);
  CHECK(out == std::list{2, 10, 26});
  const int array[] = {7, 8};
  copy(array, b.slice(1, 2));
  CHECK(b.to_vector() == std::vector{1, 7, 8});
  b = std::list{4.0, 5.0, 6.0};
  b.slice(0, 2) = std::vector{2, 3};
  CHECK(b.to_vector() == std::vector{2, 3, 6});
  CHECK_ERROR(b = std::vector{1}, UsageError, says("1 and 3") && says("never resized"));
  CHECK_ERROR(b.get(3), UsageError, says("Index 3 is out of range for 3"));
  CHECK_ERROR(b.slice(1, 3), UsageError, says("a count, not an end"));
  CHECK((std::ostringstream() << b[0] << ' ' << b[2] + 0.5).str() == "2 6.5");
  CHECK(Buffer<bool>(std::vector{true, false}).to_vector() == std::vector{true, false});
}

TEST_CASE("assignment writes elements, and moving rebinds") {
  Buffer<int> x = {1, 2, 3};
  Buffer<int> y(3, 0);
  const View<int> of_y = y.view();
  y = x;
  x.set(0, 5);
  CHECK(of_y.to_vector() == std::vector{1, 2, 3});
  std::swap(x, y);
  CHECK(y.get(0) == 5);
  x.map()[2] = 4;
  CHECK(of_y.get(2) == 4);
  std::vector<Buffer<int>> many;
  for (int k = 1; k < 5; ++k) many.push_back(Buffer<int>(static_cast<std::size_t>(k), k));
  many.erase(many.begin());
  CHECK(many.front().clone().to_vector() == std::vector{2, 2});
  Buffer<int> none;
  none = none + 1;
  CHECK(none.to_vector().empty());
}

TEMPLATE_TEST_CASE("transform is right at every size and offset", "[races]", std::uint8_t, double) {
  if (!kiln::test::computes<TestType>()) return;
  const auto f = [](auto a, auto b) { return a > b ? a - b : a + b; };
  const std::size_t most = sized(70'001, 600);
  const auto a = random_vector<TestType>(most + 3, 1);
  const auto b = random_vector<TestType>(most + 3, 2);
  for_each_form([&](const Executor& e) {
    const Buffer<TestType> x(e, a);
    const Buffer<TestType> y(e, b);
    for (const std::size_t n : std::initializer_list<std::size_t>{0, 1, 15, 16, 17, 513, most}) {
      for (const std::size_t first : {0, 3}) {
        std::vector<TestType> expected(n + 5, 42);
        Buffer<TestType> out(e, expected);
        transform(x.slice(first, n), y.slice(0, n), out.slice(first, n), f);
        std::transform(&a[first], &a[first] + n, b.begin(), &expected[first], f);
        INFO(n << " elements from " << first);
        CHECK((out.to_vector() == expected));
      }
    }
  });
}

TEST_CASE("slow math on a GPU gives the same bits at the sizes that double its packs") {
  auto traits = traits_for(Form::gpu);
  traits.compute_units = 1;
  const Executor e = kiln::detail::make_executor(default_executor().device(), traits);
  const std::size_t part = 100'000, n = 2 * part - 3;
  const Buffer<float> x(e, random_vector<float>(n, 5, 0, 4));
  const auto f = [](auto v) { return kiln::exp(-v) + kiln::log(1 + v) * kiln::sqrt(v); };
  Buffer<float> whole(e, n, -1.0f), in_parts(e, n, -2.0f);
  transform(x, whole, f);
  transform(x.slice(0, part), in_parts.slice(0, part), f);
  transform(x.slice(part, n - part), in_parts.slice(part, n - part), f);
  CHECK((whole.to_vector() == in_parts.to_vector()));
  CHECK(std::abs(whole.get(n - 1) - f(x.get(n - 1))) < 1e-5f);
}

TEST_CASE("an expression is one kernel, and may be kept") {
  const Buffer<int> a(20, 3);
  const Buffer<int> b(20, 5);
  const auto d = a + b;
  const auto e = a + Buffer<int>(20, 2);
  Buffer<int> out(20);
  const std::size_t before = out.executor().stats().launches;
  out = d * e - e;
  CHECK(out.executor().stats().launches == before + 1);
  CHECK(out.get(19) == 35);
  out = d * e - d;
  CHECK(out.get(19) == 32);
  out %= b;
  const Buffer<float> mixed = select(out < a && b > 0, kiln::sqrt(out * 8.0F), -a);
  CHECK(mixed.get(0) == Approx(4));
}

TEST_CASE("a hundred captured values need one build") {
  const Executor e(default_device());
  const Buffer<int> x(e, {1, 2});
  for (int k = 0; k < 100; ++k) {
    CHECK(transform(x, [k](auto v) { return v * k + 1; }).get(1) == 2 * k + 1);
  }
  CHECK(e.stats().builds + e.stats().disk_hits == 1);
}

TEST_CASE("scalars past the argument limit spill, and buffers are refused") {
  const auto many = [](auto v) {
    for (int k = 0; k < 600; ++k) v = (v ^ k) + (v >> 1);
    return v;
  };
  check_against_host(executor(Form::cpu_scalar), std::vector<unsigned>{1, 2, 3}, many);

  detail::DeviceTraits traits = traits_for(Form::native);
  traits.max_parameter_bytes = 1024;
  const Executor e = detail::make_executor(default_device(), traits);
  std::vector<Buffer<int>> tables;
  for (int k = 0; k < 200; ++k) tables.emplace_back(e, std::vector{k});
  const auto total_of = [&](std::size_t count) {
    return transform(tables[0],
                     [&](auto i) {
                       auto total = i;
                       for (std::size_t k = 0; k < count; ++k) total += tables[k][i];
                       return total;
                     })
        .get(0);
  };
  CHECK(total_of(100) == 4950);
  CHECK_ERROR(total_of(200), UnsupportedError, says("CL_DEVICE_MAX_PARAMETER_SIZE"));
}

TEST_CASE("an output that overlaps an input sees the old input", "[races]") {
  const std::size_t n = sized(20'000, 300);
  for_each_form({Form::cpu_widened, Form::gpu}, [&](const Executor& e) {
    Buffer<int> x(e, n, 1);
    x.slice(1, n - 1) += x.slice(0, n - 1);
    std::vector<int> expected(n, 2);
    expected[0] = 1;
    CHECK((x.to_vector() == expected));
    transform(x, x, [&](auto v) { return x[v - 1] + x[0]; });
    std::ranges::fill(expected, 3);
    expected[0] = 2;
    CHECK((x.to_vector() == expected));
  });
}

TEST_CASE("a mismatch is refused before anything is written") {
  const Buffer<int> x(3, 1);
  Buffer<int> y(4, 2);
  CHECK_ERROR(y = x + 1, UsageError, says("3") && says("4"));
  CHECK_ERROR(y.slice(3, 2), UsageError, says("4"));
  const Buffer<int> elsewhere(Executor(default_device()), std::vector{1, 2, 3, 4});
  CHECK_ERROR(y += elsewhere, UsageError, says("two executors"));
  CHECK(y.to_vector() == std::vector{2, 2, 2, 2});
}

TEST_CASE("for_each changes what it takes by reference") {
  Buffer<int> x = {1, 2, 3, 4};
  Buffer<int> seen(5, 0);
  for_each(x, [&](auto& v) {
    seen[v] = 1;
    if (v % 2 == 0) v = -v;
  });
  CHECK(x.to_vector() == std::vector{1, -2, 3, -4});
  CHECK(seen.to_vector() == std::vector{0, 1, 1, 1, 1});
}

TEST_CASE("checked mode names a bad index and touches nothing", "[races]") {
  Executor e(default_device());
  Buffer<int> all(e, {10, 20, 30, 40});
  const View<int> table = all.slice(0, 3);
  const Buffer<int> indices(e, {0, 3});
  const auto look_up = [&](auto i) { return table[i]; };
  const std::string line = "transform.cpp:" + std::to_string(__LINE__ - 1);
  CHECK(occurrences(source_of([&] { return transform(indices, look_up); }), "kiln_report") == 0);

  e.set_checked(true);
  CHECK_ERROR(transform(indices, look_up), UsageError,
              says("Index 3") && says("3 elements") && says(line));
  CHECK_ERROR(for_each(indices, [&](auto i) { table[i] = 0; }), UsageError, says("Index 3"));
  CHECK_ERROR(sum(transform(indices - 1, look_up)), UsageError, says("Index -1"));
  CHECK(all.to_vector() == std::vector{0, 20, 30, 40});
}

TEST_CASE("fill and count reach past 2^32 elements", "[.large]") {
  const std::size_t n = (std::size_t{1} << 32) + 77;
  if (detail::traits_of(default_executor()).max_allocation_bytes < n) SKIP("too little memory");
  Buffer<std::uint8_t> x(n, 1);
  x.slice(n - 5, 5) += 1;
  CHECK(sum(x) == n + 5);
  CHECK(count_if(x, [](auto v) { return v == 1; }) == n - 5);
}
