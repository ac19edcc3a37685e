// The rules of the tracer, and its limits.
#include <functional>
#include <optional>

#include "codegen/program.hpp"
#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

// Traces `f` with no device.
template <class T = int>
struct Traced : detail::Trace {
  template <class F>
  explicit Traced(const F& f) {
    detail::trace_hook<T(T)>(*this, "f", f);
  }
  [[nodiscard]] std::string text() const { return detail::print_function(recording(), "f"); }
  [[nodiscard]] std::size_t slots() const { return recording().slots.size(); }
};

template <class F>
void check_refused(const F& f, const std::string& words) {
  CHECK_ERROR(Traced<>(f).text(), UsageError, says(words));
}

}  // namespace

TEST_CASE("native branches give the host's results", "[races]") {
  const float leak = 0.1F;
  check_against_host(random_vector<float>(103, 1), [=](auto v) -> decltype(v) {
    const bool large = v > 0.5F;
    if (large || v < -0.9F) return v * v;
    if (v > 0 && !(v > 0.25F)) v += 2;
    return v > 0 ? v : leak * v;
  });
}

TEST_CASE("a guarded load or division stays guarded", "[races]") {
  for_each_form({Form::cpu_widened, Form::gpu}, [](const Executor& e) {
    const Buffer<int> table(e, {10, 20, 30});
    int zero = 0;
    std::vector<int> inputs;
    for (int k = 0; k < 12; ++k) inputs.insert(inputs.end(), {-1'000'000'000, 0, 2, 1'000'000'000});
    check_against_host(e, inputs, [&](auto i) -> decltype(i) {
      if (i == 77) return (table[1'000'000'000] + i / zero).get();
      if (i >= 0 && i < 3) return (table[i] + (i != 0 ? 100 / i : i)).get();
      return i;
    });
  });
}

TEST_CASE("explicit forms give the host's results", "[races]") {
  check_against_host(random_vector<int>(70, 2, 0, 40), [](auto n) {
    Var<int> x = n + 1;
    Var<int> steps = 0;
    loop_while([&] { return x != 1 && steps < 50; },
               [&] {
                 when(x % 2 == 0, [&] { x /= 2; }).otherwise([&] { x = 3 * x + 1; });
                 ++steps;
               });
    loop(n, 3, -4, [&](auto i) {
      if (i == 17) break_loop();
      loop(0, i, [&](auto j) { steps += select(j > 5, j, 1); });
    });
    loop(0, n, 0, [&] { steps = -1; });
    return steps.get();
  });
}

TEST_CASE("a counter with a step stops short of overflow") {
  CHECK(on_device(INT32_MAX - 5, [](auto first) {
          Var<int> passes = 0;
          loop(first, INT32_MAX, 4, [&] { ++passes; });
          return passes.get();
        }) == 2);
}

TEST_CASE("a step may be wider than its counter") {
  const auto passes = [](auto step) {
    Var<int> n = 0;
    loop(0, 10, step, [&] { ++n; });
    loop(10, 0, -step, [&] { ++n; });
    return n.get();
  };
  const std::int64_t huge = std::int64_t{1} << 32;
  CHECK(host_value(passes(huge + 1)) == 2);
  CHECK(on_device(huge, passes) == 2);
  CHECK(on_device(std::int64_t{3}, passes) == 8);
}

TEST_CASE("loads, stores and variables keep their order", "[races]") {
  Buffer<int> b = {1, 2, 0, 0};
  launch(Grid{1}, [&](auto item) {
    const auto i = item.global_id(0);
    const auto first = b[i];
    b[i] = b[i + 1];
    b[i + 1] = first;
    Var<int> x = b[i];
    Var<int> copy = x;
    x += 5;
    b[i + 2] = copy;
    b[i + 3] = x;
  });
  CHECK(b.to_vector() == std::vector{2, 1, 2, 7});
}

TEST_CASE("a value that two calls take is computed once") {
  const Traced<> trace([](auto v) {
    Var<int> x = v;
    const auto old = x ^ v;
    print("{}", old);
    ++x;
    print("{}", old);
    return x.get();
  });
  CHECK(occurrences(trace.text(), "^") == 1);
}

TEST_CASE("a value belongs to the run that made it") {
  check_refused(
      [](auto v) {
        auto total = v;
        loop(0, 3, [&] { total += v; });
        return total;
      },
      "kiln::Var");
  std::optional<Value<int>> escaped;
  check_refused(
      [&](auto v) {
        when(v > 0, [&] { escaped.emplace(v + 1); });
        return *escaped + v;
      },
      "kiln::Var");
  check_refused([&](auto v) { return *escaped + v; }, "after the lambda");
}

TEST_CASE("a replay must match its first run") {
  int calls = 0;
  check_refused([&](auto v) { return v > ++calls ? v : -v; }, "something different");
}

TEST_CASE("the tracer's errors survive a catch") {
  check_refused(
      [](auto v) {
        try {
          when(v > 0, [&] { v = 1; });
        } catch (...) {
          return v + 1;
        }
        return v;
      },
      "kiln::Var");
}

TEST_CASE("a repeated comparison reuses its decision") {
  int runs = 0;
  const Traced<> trace([&](auto v) {
    ++runs;
    auto total = v;
    for (int k = 0; k < 20; ++k) {
      if (v > 0) total += 1;
    }
    return total;
  });
  CHECK(runs == 2);
}

TEST_CASE("eight ifs in a row are printed once each, and share their slots") {
  const auto f = [](auto v) {
    for (int k = 0; k < 8; ++k) {
      if (v > k) v = kiln::sqrt(v) + 1;
    }
    return v;
  };
  const Traced<float> trace(f);
  CHECK(occurrences(trace.text(), "sqrt") == 8);
#ifdef __SANITIZE_ADDRESS__
  report_skip("AddressSanitizer moves the locals of each run, so paths share no slots");
#else
  CHECK(trace.slots() <= 24);
#endif
  check_against_host(default_executor(), random_vector<float>(50, 3, 0, 1e6F), f);
}

TEST_CASE("equal captured values do not change the program") {
  const Buffer<int> x = {-5, 5, 15};
  std::size_t builds = 0;
  for (int code = 0; code < 27; ++code) {
    const int a = code % 3;
    const int b = code / 3 % 3;
    const int c = code / 9;
    const auto f = [=](auto v) { return v > a ? (v > 10 ? v + b : v + c) : v * b; };
    CHECK(transform(x, f).to_vector() == std::vector{f(-5), f(5), f(15)});
    if (code == 0) builds = x.executor().stats().builds;
  }
  CHECK(x.executor().stats().builds == builds);
}

TEST_CASE("one closure type can trace to different programs") {
  for (const int power : {1, 3}) {
    CHECK(on_device(2, [=](auto v) {
            auto product = v;
            for (int k = 1; k < power; ++k) product *= v;
            return product;
          }) == 1 << power);
  }
}

TEST_CASE("a barrier after a native branch is refused") {
  Buffer<int> b(4, 0);
  const auto diverging = [&](auto item) {
    if (item.global_id(0) > 1) b[item.global_id(0)] = 1;
    item.barrier();
  };
  CHECK_ERROR(launch(Grid{4}, diverging), UsageError, says("kiln::when"));
}

TEST_CASE("a function rejoins its paths") {
  const auto fold = function([](auto v, auto limit) { return v > limit ? v - limit : v; });
  check_against_host(default_executor(), random_vector<int>(40, 4, 0, 500), [&](auto v) {
    for (int k = 40; k > 0; --k) v = fold(v, k);
    return v;
  });
}

TEST_CASE("the limits of a trace are refused with their cure") {
  check_refused(
      [](auto v) {
        while (v > 1) v = v / 2;
        return v;
      },
      "kiln::loop_while");
  check_refused(
      [](auto v) {
        for (int k = 0; k < 9; ++k) v = v > k ? v - 1 : v + 2;
        return v;
      },
      "more than 256 paths");
  check_refused(
      [](auto v) {
        for (int k = 0; k < 1 << 21; ++k) v = v + v;
        return v;
      },
      "operations");
  const std::function<void()> nest = [&] { loop(0, 1, nest); };
  check_refused(
      [&](auto v) {
        nest();
        return v;
      },
      "nested more than 64");
  check_refused(
      [](auto v) {
        break_loop();
        return v;
      },
      "outside kiln::loop");
}

TEST_CASE("a long chain is printed without recursion") {
  const Traced<> trace([](auto v) {
    for (int k = 0; k < 50'000; ++k) v = v ^ (v >> constant(1));
    return v;
  });
  CHECK(occurrences(trace.text(), ">>") == 50'000);
}
