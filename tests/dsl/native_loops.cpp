// Range-for loops and unroll: against the host, as printed, and their refusals.
#include <numeric>

#include <kiln/dsl/trace.hpp>

#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {
namespace native_loops {

std::vector<int> small_numbers() {
  std::vector<int> numbers(41);
  std::iota(numbers.begin(), numbers.end(), -3);
  return numbers;
}

template <class F>
void check(const F& f) {
  check_against_host(small_numbers(), f);
}

template <class F>
void trace(const F& f) {
  detail::Trace trace;
  detail::trace_hook<int(int)>(trace, "f", f);
}

template <class F>
std::string printed(const F& f) {
  const Buffer<int> x(executor(Form::cpu_widened), small_numbers());
  return source_of([&] { (void)transform(x, f); });
}

template <class T>
Value<int> first_divisor(const T& n) {
  for (auto d : range(2, n)) {
    if (n % d == 0) return d;
  }
  return -1;
}

}  // namespace native_loops
}  // namespace

TEST_CASE("a range-for breaks, continues and returns, and carries plain values", "[races]") {
  const auto f = [](auto n) noexcept -> Value<int> {
    Value<int> total = 0, last;
    for (auto k : range(n)) {
      if (k % 3 == 1) continue;
      if (total > 60) break;
      if (k == 8 && n % 5 == 0) return total - 1000 * k;
      total += k;
      last = k;
    }
    return 100 * total + last;
  };
  CHECK(host_value(f(5)) == 503);
  CHECK(host_value(f(10)) == 16 - 8000);
  native_loops::check(f);
}

TEST_CASE("range-for loops nest, follow each other and stand in helpers", "[races]") {
  native_loops::check([](auto n) -> Value<int> {
    Value<int> a = 1, b = 2;
    for (auto i : range(n % 7)) {
      Value<int> row = i;
      bool found = false;
      for (auto j : range(i, n)) {
        if (i * j == 20) return row + a;
        if (j > 9) {
          found = true;
          break;
        }
        row += j;
        std::swap(a, b);
      }
      a += found ? row : -row;
    }
    a *= 2;
    auto d = native_loops::first_divisor(n);
    for (auto i : range(3)) d += a * i + b;
    return d;
  });
}

TEST_CASE("a range takes steps of either sign, and forever ends by any exit", "[races]") {
  native_loops::check([](auto n) -> Value<int> {
    Value<int> total = 0;
    for (auto k : range(n, -2, -3)) total = 3 * total % 1001 + k;
    for (auto k : range(0, n, n % 3)) total += k;
    Value<int> x = kiln::abs(n) + 1;
    for (auto _ : forever()) {
      if (x == 1) return total;
      for (auto again : forever()) {
        if (x % 2 != 0) break;
        x /= 2;
        ++total;
      }
      if (x > 500) break;
      if (x != 1) x = 3 * x + 1;
    }
    return -total;
  });
}

TEST_CASE("an endless loop may repeat a comparison that was made before it") {
  native_loops::check([](auto n) noexcept {
    Value<int> x = n;
    if (x > 20) return x;
    for (auto _ : forever()) {
      if (x > 20) break;
      x += 7;
    }
    return x;
  });
}

TEST_CASE("loops carry structs, arrays and streams, and mix with the explicit forms", "[races]") {
  const auto bump = function([](auto& v) { v += 2; });
  native_loops::check([&](auto n) {
    Value<Vec<int, 3>> v(n, 1, 2);
    std::vector<Value<int>> heap(2);
    Var<int> steps = 0;
    Rng random(7, Value<int>(n));
    for (auto k : range(n % 6)) {
      v = v + k;
      when(k % 2 == 0, [&] { heap[0] += v.x; });
      bump(heap[1]);
      loop(0, k, [&](auto j) {
        Value<int> inner = j;
        for (auto i : range(j)) inner += i;
        steps += inner;
        if (inner > 3) break_loop();
      });
      v.z ^= cast<int>(random.bits() >> 8);
    }
    return v.x + v.y + v.z + heap[0] * heap[1] + steps;
  });
}

TEST_CASE("what a loop assigns may depend on the host, from one call to the next") {
  for (const int mode : {0, 1, 2, 1, 0}) {
    const auto f = [=](auto n) {
      Value<int> a = n, b = 1;
      for (auto k : range(4)) {
        if (mode >= 1) a += k;
        if (mode == 2) b *= a;
      }
      return a - b;
    };
    check_against_host(default_executor(), native_loops::small_numbers(), f);
  }
}

TEST_CASE("a loop changes elements, and returns one that it has reached") {
  Buffer<int> x = {1, 2, 3, 4}, y = {0, 0, 0, 0};
  for_each(x, [](auto& v) {
    for (auto k : range(v)) v += k;
  });
  CHECK(x.to_vector() == std::vector{1, 3, 6, 10});
  for (const bool checked : {false, true}) {
    Executor e = x.executor();
    e.set_checked(checked);
    for_each(views::iota(0, 4), [&](auto i) {
      const auto first_above = [&](auto bound) -> auto& {
        for (auto k : range(i)) {
          if (x[k] > bound) return y[k];
        }
        return y[i];
      };
      atomic_add(first_above(2), 1);
    });
    e.set_checked(false);
  }
  CHECK(y.to_vector() == std::vector{2, 6, 0, 0});
}

TEST_CASE("a range-for prints as kiln::loop does, and widens") {
  const auto code = [](const std::string& source) {
    return source.substr(source.find("for (int"));
  };
  const std::string native = native_loops::printed([](auto n) {
    Value<int> total = 0;
    for (auto k : range(0, n)) {
      if (total > 9) break;
      total += k * n;
    }
    return total + 1;
  });
  const std::string called = native_loops::printed([](auto n) {
    Var<int> total = 0;
    loop(0, n, [&](auto k) {
      if (total > 9) break_loop();
      total += k * n;
    });
    return total + 1;
  });
  CHECK(code(native) == code(called));

  const std::string guarded = native_loops::printed([](auto n) {
    Value<float> total = 0;
    for (auto k : range(n)) {
      if (k % 2 == 0 && k % 3 == 0) continue;
      if (k > 4 && total > 9) break;
      total += kiln::cbrt(total) * k + total * 3 - k * 7 + 2;
    }
    return total;
  });
  CHECK(occurrences(guarded, "KILN_LANES") != 0);
  CHECK(occurrences(guarded, "cbrt(") == 2);  // For a pack, and for one element.
}

TEST_CASE("derivatives pass through native loops") {
  const auto f = [](auto x) {
    auto power = x;
    for (auto k : range(1, 10)) {
      if (power > 20) return power * 2;
      power *= x + 0 * k;
    }
    return power;
  };
  CHECK(grad(f)(1.0F) == 10);
  CHECK(on_device(3.0F, grad(f)) == 54);
}

TEST_CASE("a native loop holds barriers, unless it can be left early", "[races]") {
  const Executor e = executor(Form::gpu);
  Buffer<int> sums(e, 2);
  launch(Grid{16}.with_group(8), [&](auto item) {
    const auto own = item.local_id();
    LocalArray<int> tile(8);
    Value<int> total = cast<int>(item.global_id());
    for (auto step : range(3)) {
      tile[own] = total;
      item.barrier();
      total += tile[own ^ 1 << step];
      item.barrier();
    }
    item.barrier();
    if (own == 0) sums[item.group_id()] = total;
  });
  CHECK(sums.to_vector() == std::vector{28, 92});
  const auto leaves = [&](auto item) {
    for (auto k : range(2)) {
      if (sums[k] > 0) break;
    }
    item.barrier();
  };
  CHECK_ERROR(launch(Grid{8}, leaves), UsageError, says("break or return"));
}

TEST_CASE("unroll cures a series of ifs, and the error names both it and the line", "[races]") {
  const auto step = [](auto& total, const auto& n, int k) {
    if (n % (k + 2) == 0) {
      total += k;
    } else if (n > 3 * k) {
      total *= 2;
    }
  };
  const auto plain = [&](auto n) {
    Value<int> total = 1;
    for (int k = 0; k < 9; ++k) step(total, n, k);
    return total;
  };
  const Buffer<int> x = {1};
  const std::string here = "native_loops.cpp:" + std::to_string(__LINE__ + 1);
  CHECK_ERROR(transform(x, plain), UsageError, says(here) && says("kiln::unroll"));
  const auto cured = [&](auto n) {
    Value<int> total = 1;
    unroll(9, [&](int k) { step(total, n, k); });
    unroll(2, [&](int) {
      for (auto i : range(n % 3)) unroll(2, [&](int k) { total += i + k; });
    });
    return total;
  };
  CHECK(host_value(cured(6)) == host_value(plain(6)));
  native_loops::check(cured);
}

// The statements follow `int c = 0`, in a lambda of `v` that returns `s + c`.
#define CHECK_LOOP_REFUSED(...)                                  \
  CHECK_ERROR(native_loops::trace([&]([[maybe_unused]] auto v) { \
                int c = 0;                                       \
                Value<int> s = 0;                                \
                __VA_ARGS__;                                     \
                return s + c;                                    \
              }),                                                \
              UsageError, says("native_loops.cpp:"))

TEST_CASE("a native loop that changes a plain variable is refused") {
  const Buffer<int> x = {1, -2, 3};
  int outside = 0;
  // clang-format off
  CHECK_LOOP_REFUSED(for (auto k : range(v)) { s += k; ++c; });
  CHECK_LOOP_REFUSED(for (auto k : range(3)) if (x[k] > 0) ++c;);
  CHECK_LOOP_REFUSED(for (auto k : range(3)) if (x[k] > 0) c = 1;);
  CHECK_LOOP_REFUSED(for (auto k : range(3)) if (x[k] > 0) {} else c = 1;);
  CHECK_LOOP_REFUSED(int n = 0; for (auto k : range(v)) s += k * x[n++];);
  CHECK_LOOP_REFUSED(bool first = true; for (auto k : range(v)) { if (!first) s += k; first = false; });
  CHECK_LOOP_REFUSED(int sign = 1; for (auto k : range(v)) { s += sign * k; sign = -sign; });
  CHECK_LOOP_REFUSED(bool seen = false; for (auto k : range(3)) { if (x[k] < 0) seen = true; else if (seen) s += k; });
  CHECK_LOOP_REFUSED(int n = 0; for (auto k : range(3)) { if (x[k] < 0) { s = n; break; } ++n; });
  CHECK_LOOP_REFUSED(int n = 0; for (auto k : range(v)) { if (n > k) break; ++n; s += k; });
  CHECK_LOOP_REFUSED(for (auto i : range(v)) for (auto k : range(3)) if (x[k] == i) { c = 1; break; });
  CHECK_LOOP_REFUSED(for (auto k : range(v)) { s += k; ++c; } if (v > 0) s = 0;);
  CHECK_LOOP_REFUSED(for (auto _ : forever()) { if (s > v) break; s += ++c; });
  CHECK_LOOP_REFUSED(for (auto _ : forever()) { if (c > 3) break; s += 1; });
  CHECK_LOOP_REFUSED(for (auto k : range(v)) s += k * ++outside;);
  CHECK_LOOP_REFUSED(unroll(2, [&](int) { if (v > 0) ++c; }););
  // clang-format on
}

TEST_CASE("a value that leaves a pass by the host, and break_loop in a range, are refused") {
  const auto keeps = [](auto v) {
    std::vector<Value<int>> kept;
    for (auto k : range(v)) kept.emplace_back(k);
    return kept.back() + 1;
  };
  CHECK_ERROR(native_loops::trace(keeps), UsageError, says("after the lambda or body"));
  const auto breaks = [](auto v) {
    loop(0, 2, [&] {
      for ([[maybe_unused]] auto k : range(v)) break_loop();
    });
    return v;
  };
  CHECK_ERROR(native_loops::trace(breaks), UsageError, says("write break"));
  CHECK_ERROR(breaks(1), UsageError, says("write break"));
}

TEST_CASE("lanes that look up the same run of a buffer share its loop") {
  const std::vector<int> firsts = {0, 3, 3, 9, 10, 17}, members = random_vector<int>(17, 1);
  const auto f = [&](const auto& starts, const auto& others) {
    return [&](auto n) {
      Value<int> total = 0;
      for (auto turn : range(kiln::abs(n) % 3)) {
        const auto cell = (kiln::abs(n) / 5 + turn) % 5;
        for (auto j : range(starts[cell], starts[cell + 1] - n % 2)) {
          if (j >= 17 || others[j] % 7 == n % 7) break;
          if (j % 3 != 0) total += others[j] % 100 * n;
        }
      }
      return total;
    };
  };
  const Executor e = executor(Form::cpu_widened);
  const Buffer<int> starts(e, firsts), others(e, members), x(e, native_loops::small_numbers());
  std::vector<int> found, wanted;
  CHECK_THAT(source_of([&] { found = transform(x, f(starts, others)).to_vector(); }),
             says("lane = kiln_first"));
  for (const int n : x.to_vector())
    wanted.push_back(host_value(f(table(firsts), table(members))(n)));
  CHECK(found == wanted);
}
