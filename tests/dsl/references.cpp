// An element of a buffer or an array is an lvalue, as in a std::vector.
#include <utility>

#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {
namespace references {

// Runs `f(y, i)` for i = 0 and 4 on eight numbers: on a device, on the host with a buffer, and with
// a vector.
template <class F>
void check_like_vector(const F& f) {
  std::vector<int> expected = {1, 2, 3, 4, 5, 6, 7, 8};
  Buffer<int> on_device(expected);
  Buffer<int> on_host(expected);
  for_each(views::iota(0, 2), [&](auto i) { f(on_device, 4 * i); });
  for (const int i : {0, 4}) {
    f(on_host, i);
    f(expected, i);
  }
  CHECK(on_device.to_vector() == expected);
  CHECK(on_host.to_vector() == expected);
}

template <class T>
T larger(T a, T b) {
  return kiln::max(a, b);
}

}  // namespace references
}  // namespace

TEST_CASE("a reference to an element stores, and sees other stores", "[races]") {
  references::check_like_vector([](auto& y, auto i) {
    auto&& r = y[i];
    r += 100;
    auto copy = y[i + 1];
    copy += 1000;
    auto& same = y[i];
    const auto& seen = y[i];
    ++same;
    r *= 2;
    y[i + 2] = seen + copy;
    std::swap(y[i + 1], y[i + 3]);
    y[i + 3] += std::exchange(y[i + 1], 7);
  });
}

TEST_CASE("a reference to an element works in and after bodies", "[races]") {
  Buffer<int> y = {1, 2, 3, 4};
  Buffer<int> z(4);
  for_each(views::iota(0, 4), [&](auto i) {
    auto& total = y[i];
    const auto& before = y[i];
    PrivateArray<int> digits(3, 1);
    loop(0, 3, [&](auto k) {
      auto& digit = digits[k];
      digit += before;
      total += digit;
    });
    if (total > 30) total = 30;
    z[i] = references::larger(y[i], before + digits[2]);
  });
  CHECK(y.to_vector() == std::vector{15, 23, 30, 30});
  CHECK(z.to_vector() == std::vector{23, 35, 46, 50});
}

TEST_CASE("members, bindings and returned elements store too") {
  Buffer<std::pair<int, Vec<int, 2>>> y(3, {1, {2, 3}});
  for_each(views::iota(0, 3), [&](auto i) {
    auto&& [first, second] = y[i];
    first += i;
    second[1] = 9;
    const auto by_value = [&](auto k) { return y[k]; };
    by_value(i).second[0] += 10;
    atomic_add(by_value(i).first, 100);
    atomic_add(first, 1000);
  });
  CHECK(y.get(2) == std::pair{1103, Vec<int, 2>{12, 9}});
}

TEST_CASE("a change that could only be lost is refused") {
  Buffer<int> a = {1, 2, 3, 4};
  Buffer<int> b(4, 0);
  const auto by_reference = says("[](auto& v)");
  CHECK_ERROR(for_each(views::zip(a, b), [](auto t) { get<1>(t) = get<0>(t); }), UsageError,
              by_reference);
  CHECK_ERROR(for_each(views::zip(a, b), [](auto p, auto q) { q = p; }), UsageError, by_reference);
  CHECK_ERROR(for_each(a | views::reshape(2, 2), [](auto v) { v *= 2; }), UsageError, by_reference);
  const auto on_copy = [&](auto item) {
    auto c = b[item.global_id(0)];
    c += 1;
  };
  CHECK_ERROR(launch(Grid{4}, on_copy), UsageError, by_reference);
  CHECK_ERROR(for_each(a, [](auto& v) { v + 1 = 2; }), UsageError, says("temporary"));
  const auto atomic_on_copy = [&](auto v) {
    auto c = b[0];
    atomic_add(c, v);
  };
  CHECK_ERROR(for_each(a, atomic_on_copy), UsageError, says("pass b[i] itself"));

  for_each(views::zip(a, b), [](auto&& t) { get<1>(t) = get<0>(t); });
  for_each(a, [&](auto v) { b[--v] += 10; });
  for_each(a, [](auto) {});
  CHECK(b.to_vector() == std::vector{11, 12, 13, 14});
}

TEST_CASE("a function changes what it takes by reference") {
  const auto next = function([](auto&& state, auto step) {
    step *= 2;
    if (state > 0) state += step;
    return state * 10;
  });
  Buffer<int> y = {1, -1};
  const auto twice = [&](auto i) {
    Var<int> state = y[i];
    auto step = i + 1;
    loop(0, 2, [&] { next(state, step); });
    return state + next(y[i], step);
  };
  CHECK(transform(views::iota(0, 2), twice).to_vector() == std::vector{35, -11});
  CHECK(y.to_vector() == std::vector{3, -1});
  int plain = 1;
  CHECK(next(plain, 1) == 30);
  CHECK(plain == 3);
  // A Value cannot follow, which matters only if it is used again.
  CHECK(on_device(1, [&](auto v) { return next(v, 1); }) == 30);
  const auto used_again = [&](auto v) {
    const auto tens = next(v, 1);
    return tens > 0 ? tens : v + 1;
  };
  CHECK_ERROR(on_device(1, used_again), UsageError, says("kiln::Var<T>"));
}
