// The printed form of a few lambdas. To accept a change, run with KILN_TEST_UPDATE=1.
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "codegen/program.hpp"
#include "examples/04_black_scholes.hpp"
#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

// The hook `body` that `f` makes, with its pack form if `pack` is above 1.
template <class F>
std::string printed(const detail::Target& target, std::size_t pack, const F& f) {
  detail::Trace trace;
  detail::trace_hook<void(detail::Index)>(trace, "body", f);
  const detail::DeclaredHook hooks[] = {{"body", detail::DeclaredHook::packed_if(pack > 1)}};
  const auto lowered =
      lower_program(trace.recording(), target,
                    std::vector(trace.recording().resources.size(), detail::Alignment::start));
  const std::string text =
      print_program(lowered,
                    {.sources = {}, .hooks = hooks, .macros = {.locals = true}, .pack = pack},
                    target)
          .text;
  const std::size_t first = text.find("\n\n") + 2;
  return text.substr(first, text.find("\n#define KILN_PARAMS") - first);
}

void check_golden(const std::string& name, const std::string& text) {
  const std::string path = KILN_GOLDEN_DIR "/" + name + ".txt";
  if (std::getenv("KILN_TEST_UPDATE") != nullptr) std::ofstream(path) << text;
  CHECK(text == (std::ostringstream() << std::ifstream(path).rdbuf()).str());
}

}  // namespace

TEST_CASE("generated source matches the golden files") {
  Buffer<float> x(1);
  Buffer<float> y(1);
  const auto leaky = [&](const auto& i) {
    const auto v = detail::load_element(x, i);
    detail::store_element(y, i, v > 0 ? v : 0.1F * v);
  };
  check_golden("leaky_gpu", printed({}, 4, leaky));
  check_golden("leaky_cpu", printed({.widen = true}, 8, leaky));

  check_golden("escape_cpu", printed({.widen = true}, 8, [&](const auto& i) {
                 const auto c = x[i];
                 Var<float> z;
                 loop(0, 100, [&](auto k) {
                   z = z * z + c * x[k];
                   if (kiln::fabs(z) > 2) break_loop();
                 });
                 y[i] = z;
               }));
  check_golden("delta", printed({}, 1, [&](const auto& i) {
                 y[i] = grad([](auto s) { return call_price(s, 100.0F, 1.0F, 0.03F, 0.2F); })(x[i]);
               }));
}

TEST_CASE("what cannot be widened says why") {
  Buffer<int> counts(1);
  const auto count = [&](const auto& i) { atomic_add(counts[i], 1); };
  CHECK_THAT(printed({.widen = true}, 8, count),
             says("// Not widened: it has an atomic operation."));
}
