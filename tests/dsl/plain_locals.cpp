// A plain C++ variable that a body changes is refused, unless the result is right.
#include <kiln/dsl/trace.hpp>

#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {
namespace plain_locals {

template <class F>
void trace(const F& f) {
  detail::Trace trace;
  detail::trace_hook<int(int)>(trace, "f", f);
}

}  // namespace plain_locals
}  // namespace

// The statements follow `int c = 0`, in a lambda of `v` that returns `s + c`.
#define KILN_LAMBDA(...)         \
  [&]([[maybe_unused]] auto v) { \
    int c = 0;                   \
    Var<int> s = 0;              \
    __VA_ARGS__;                 \
    return s + c;                \
  }
#define CHECK_REFUSED(...) \
  CHECK_ERROR(plain_locals::trace(KILN_LAMBDA(__VA_ARGS__)), UsageError, says("kiln::Var<T>"))

TEST_CASE("a body that changes a plain variable is refused") {
  const Buffer<int> x = {1, -2, 3};
  const int m = 3;
  const auto counts = KILN_LAMBDA(loop(0, m, [&](auto j) {
    if (x[j] > 0) ++c;
  }));
  for (int call = 0; call < 2; ++call) {
    CHECK_ERROR(transform(x, counts), UsageError, says("plain_locals.cpp:") && says("Var<T>"));
  }
  // clang-format off
  CHECK_REFUSED(loop(0, m, [&] { ++c; }));
  CHECK_REFUSED(loop(0, v, [&] { c = 1; }));
  CHECK_REFUSED(loop(0, 0, [&] { c = 1; }));
  CHECK_REFUSED(loop(0, 9, 2, [&] { c += 2; }));
  CHECK_REFUSED(int k = 0; loop(0, m, [&] { s += x[k++]; }));
  CHECK_REFUSED(bool first = true; loop(0, m, [&] { s += first ? 1 : 2; first = false; }));
  CHECK_REFUSED(loop(0, m, [&](auto j) { if (x[j] == v) { c = 1; break_loop(); } }));
  CHECK_REFUSED(when(v > 0, [&] { c = 1; }));
  CHECK_REFUSED(when(v > 0, [&] { c = 1; }).otherwise([&] { c = 2; }));
  CHECK_REFUSED(loop(0, m, [&] { int k = 0; when(v > 0, [&] { k = 1; }); s += k; }));
  CHECK_REFUSED(loop_while([&] { return s < v; }, [&] { ++s; ++c; }));
  CHECK_REFUSED(loop_while([&] { return c < 3; }, [&] { ++c; }));
  CHECK_REFUSED(function([&](auto w) { if (w > 0) ++c; })(v));
  // Only the first of the paths that follow would see the change.
  CHECK_REFUSED(function([&] { c = 1; })(); if (v > 0) s = 1);
  int outer = 0;
  CHECK_REFUSED(loop(0, v, [&] { ++outer; }); s = outer);
  // clang-format on
}

TEST_CASE("a body may change plain variables where that is right") {
  const Buffer<int> x = {1, -2, 3};
  const bool yes = true;
  int traces = 0;
  // clang-format off
  const auto right = KILN_LAMBDA(
      when(yes, [&] { ++c; });
      loop(0, 1, [&] { ++c; });
      loop(0, 3, [&] { c |= 4; });
      loop(0, 3, [&] { ++c; break_loop(); });
      const auto next = function([&](auto w) { return w + ++c; });
      s = next(v);
      s += next(v);
      int scratch = 0;
      loop(0, v, [&] { ++traces; scratch = 2; s += scratch; });
      loop(0, 2, [&](auto j) { int own = 0; if (x[j] > 0) ++own; s += own; }));
  const auto makes_buffers = KILN_LAMBDA(
      loop(0, v, [&] { ++s; });
      loop(0, 2, [&](auto j) { s += Buffer<int>{10, 20}.view()[j]; }));
  // clang-format on
  CHECK(on_device(2, right) == 10 + 11 + 4 + 1 + 9);
  CHECK(on_device(2, makes_buffers) == 32);

  // It is probed once, and on each call in checked mode.
  const auto counted = KILN_LAMBDA(loop(0, v, [&] { ++traces; }));
  const auto traces_of_third_call = [&](const Buffer<int>& in) {
    for (int call = 0; call < 3; ++call) {
      traces = 0;
      static_cast<void>(transform(in, counted));
    }
    return traces;
  };
  Executor checked(default_executor().device());
  checked.set_checked(true);
  CHECK(traces_of_third_call(Buffer<int>(checked, 3, 1)) > traces_of_third_call(x));
}
#undef CHECK_REFUSED
#undef KILN_LAMBDA
