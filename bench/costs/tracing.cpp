// Shows that tracing and printing take time in proportion to a lambda's size.
#include <fmt/core.h>

#include <kiln/algorithms/transform.hpp>
#include <kiln/dsl/control.hpp>

#include "bench/costs/costs.hpp"
#include "codegen/program.hpp"

namespace {

using Float = kiln::Value<float>;

// `lambda(v, steps)` records a number of operations in proportion to `steps`.
template <class F>
void report_shape(const char* shape, const F& lambda) {
  using namespace kiln::detail;
  for (const int steps : {200, 2000, 20000}) {
    const auto record = [&](Trace& trace) {
      trace_hook<float(float)>(trace, "f", [&](const Float& v) { return lambda(v, steps); });
    };
    const double tracing = bench::median_seconds(5, [&] {
      Trace trace;
      record(trace);
    });
    Trace trace;
    record(trace);
    std::size_t bytes = 0;
    const double printing = bench::median_seconds(3, [&] {
      const DeclaredHook hooks[] = {"f"};
      bytes = print_program(lower_program(trace.recording(), {}, {}),
                            {.sources = {}, .hooks = hooks}, {})
                  .text.size();
    });
    const auto operations = static_cast<double>(trace.recording().tape.size());
    fmt::print("  {:<12} {:>10} {:>12} {:>12.0f} {:>12.0f}\n", shape, operations, bytes,
               tracing / operations * 1e9, printing / operations * 1e9);
  }
}

}  // namespace

void bench::report_tracing() {
  fmt::print("  {:<12} {:>10} {:>12} {:>12} {:>12}\n", "lambda", "operations", "source bytes",
             "trace ns/op", "print ns/op");
  report_shape("arithmetic", [](Float v, int steps) {
    for (int i = 0; i < steps; ++i) v = v * v + static_cast<float>(i);
    return v;
  });
  const kiln::Buffer<float> table(16);
  report_shape("loads", [&](Float v, int steps) {
    for (int i = 0; i < steps; ++i) v += table[kiln::cast<int>(v) & 15];
    return v;
  });
  report_shape("when", [](const Float& v, int steps) -> Float {
    kiln::Var<float> x = v;
    for (int i = 0; i < steps; ++i) kiln::when(x > v, [&] { x = x * v; });
    return x;
  });
  report_shape("branches", [](Float v, int steps) {
    const auto step = kiln::function([](auto u) { return u > 1.0f ? u * u : u + u; });
    for (int i = 0; i < steps; ++i) v = step(v);
    return v;
  });
  report_shape("long arms", [](Float v, int steps) {
    if (v > 0.0f) v = v * v;
    for (int i = 0; i < steps; ++i) v = v * v + static_cast<float>(i);
    return v;
  });
}
