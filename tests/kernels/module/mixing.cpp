// Functions of modules inside lambdas, and lambdas and structs inside modules.
#include <algorithm>

#include <kiln/kiln.hpp>

#include "tests/support/executors.hpp"
#include "tests/support/random.hpp"

using kiln::Buffer;
using kiln::BuildError;
using kiln::Grid;
using kiln::Module;
using kiln::UsageError;
using kiln::test::Form;
using Float3 = kiln::Vec<float, 3>;

struct Charge {
  bool fixed;
  Float3 at;
  std::int64_t units;
};
KILN_STRUCT(Charge, fixed, at, units);

TEST_CASE("a lambda calls a module's functions") {
  // Its macros have names that Kiln's own kernels use.
  const Module module = Module::from_source(R"(
    #define load 7
    #define n 1000
    static int limit(int v) { return min(v, n); }
    inline int blend(int a, short b) { return limit(a) + load * b; }
    bool is_odd(int v) { return v & 1; }
    int quotient(int a, int b) { return a / b; }
    int seed(void) { return SEED; }
    kernel void unused(global int* x) {})",
                                            {.defines = {{"SEED", 5}}});
  const auto blend = module.function<int(int, short)>("blend");
  const auto is_odd = module.function<bool(int)>("is_odd");
  const auto quotient = module.function<int(int, int)>("quotient");
  const auto seed = module.function<int()>("seed");

  auto host = kiln::test::random_vector<int>(203, 1, -2000, 2000);
  host[3] = 0;
  std::vector<int> expected;
  for (const int v : host) {
    expected.push_back(v % 2 != 0 ? std::min(v, 1000) + 21 : v != 0 ? 9999 / v : 5);
  }
  kiln::test::for_each_form({Form::cpu_widened, Form::gpu}, [&](kiln::Executor& executor) {
    const Buffer<int> x(executor, host);
    const auto y = kiln::transform(x, [&](auto v) -> decltype(v) {
      if (is_odd(v)) return blend(v, 3);
      if (v != 0) return quotient(9999, v);
      return seed();
    });
    CHECK(y.to_vector() == expected);
  });
  CHECK_ERROR(blend(1, 2), UsageError, says("only inside a lambda") && says("blend"));
}

TEST_CASE("an expression calls functions of two modules, and keeps them alive") {
  const auto scaled_by = [](int factor) {
    return Module::from_source("float scale(float v, float w) { return FACTOR * v + w; }",
                               {.defines = {{"FACTOR", factor}}})
        .function<float(float, float)>("scale");
  };
  const auto along = Module::from_source("float3 along(float3 d, float t) { return d * t; }")
                         .function<Float3(Float3, float)>("along");
  const Buffer<float> x = {1, 2, 3};
  const auto expression = scaled_by(2)(x, 0.5f) + kiln::length(along(Float3{0, 0, 1}, x));
  CHECK(kiln::sum(expression) == Approx(19.5));
  CHECK(kiln::sum(scaled_by(3)(x, x)) == 24);
  CHECK(kiln::sum(scaled_by(4)(x, x)) == 30);
  CHECK_ERROR(kiln::sum(scaled_by(3)(x, x) + scaled_by(4)(x, x)), BuildError,
              says("<source>:1:") && says("redefinition of 'scale'"));
}

TEST_CASE("a function takes a complex number as a vector, or as the struct that it names") {
  using Complex = std::complex<float>;
  const Buffer<Complex> z = {{1, 2}, {3, -4}};
  const auto turned = Module::from_source("float2 turned(float2 z) { return (float2)(-z.y, z.x); }")
                          .function<Complex(Complex)>("turned");
  const auto same = Module::from_source("complex_float same(complex_float z) { return z; }",
                                        {.types = {kiln::export_type<Complex>()}})
                        .function<Complex(Complex)>("same");
  CHECK(same(turned(z)).to_vector() == std::vector<Complex>{{-2, 1}, {4, 3}});
}

TEST_CASE("a function that the module lacks, or declares otherwise, is a clear error") {
  const Module module = Module::from_source(
      "#define TWICE(v) (2 * (v))\nfloat halved(float v) { return v / 2; } // not: thirded\n");
  const Buffer<float> x = {1};
  CHECK_ERROR(module.function<float(float)>("absent"), UsageError, says("no function named"));
  CHECK_ERROR(module.function<float(float)>("a b"), UsageError, says("identifier"));
  CHECK_ERROR(module.function<float(float)>("TWICE"), UsageError, says("is a macro"));
  CHECK_ERROR(kiln::sum(module.function<float(float)>("thirded")(x)), BuildError,
              says("C++ expects <source> to define thirded as float(float)"));
  CHECK_ERROR(kiln::sum(module.function<float(int)>("halved")(x)), BuildError,
              says("C++ expects <source> to define halved as float(int)"));
  CHECK_ERROR(Module::from_source("int f(void);", {.build_options = "-DA"}).function<int()>("f"),
              UsageError, says("build_options"));
}

TEST_CASE("a module calls exported lambdas") {
  const int bias = 10;
  const auto op = [=](auto a, auto b) { return a > b ? a - b : a * b + bias; };
  const Module module = Module::from_source(
      R"(kernel void fold(global int* x, int count) {
           for (int i = 1; i < count; ++i) x[0] = op(x[0], x[i]);
           x[1] = flipped((float3)(1, 2, 3), true).x;
         })",
      {.functions = {kiln::export_function<int(int, int)>("op", op),
                     kiln::export_function<Float3(Float3, bool)>("flipped", [](auto v, auto flip) {
                       return flip ? kiln::make<Float3>(v.z, v.y, v.x) : v;
                     })}});
  Buffer<int> x = {3, 4, 5, 40};
  const std::string source = kiln::source_of([&] { module.kernel("fold")(Grid{1}, x, 4); });
  CHECK(x.to_vector() == std::vector{op(op(op(3, 4), 5), 40), 3, 5, 40});
  CHECK_THAT(source, says("kernel void fold"));
}

TEST_CASE("exported structs have the host's layout, in both directions") {
  const Module module = Module::from_source(
      R"(Charge doubled(Charge c) { c.units *= 2; return c; }
         kernel void move(global Charge* c, Charge by) { c[1].at.z += by.at.y; c[1].fixed = 1; })",
      {.types = {kiln::export_type<Charge>()}});
  Buffer<Charge> charges(std::vector<Charge>(2, {false, {1, 2, 3}, std::int64_t{1} << 40}));
  module.kernel("move")(Grid{1}, charges, Charge{false, {0, 4, 0}, 0});
  kiln::transform(charges, charges, module.function<Charge(Charge)>("doubled"));

  const Charge moved = charges.get(1);
  CHECK(moved.fixed);
  CHECK(moved.at.z == 7);
  CHECK(moved.units == std::int64_t{1} << 41);

  using SameSize = std::array<std::int64_t, 3>;
  CHECK_ERROR(module.kernel("move")(Grid{1}, Buffer<SameSize>(2), Charge{}), UsageError,
              says("needs the C++ type Charge"));
}

TEST_CASE("an export that clashes or is misused is a clear error") {
  const auto op = kiln::export_function<int(int)>("op", [](auto v) { return v + 1; });
  CHECK_ERROR(Module::from_source("", {.functions = {op, op}}), UsageError,
              says("'op' names both an exported function and an exported function"));
  CHECK_ERROR(Module::from_source("#define op 1", {.functions = {op}}), UsageError,
              says("'op' names both a macro and an exported function"));
  CHECK_ERROR(Module::from_source("\nint op(int v) { return v; }", {.functions = {op}}).build(),
              BuildError, says("<source>:2:") && says("redefinition of 'op'"));
  CHECK_ERROR(Module::from_source("int f(void) { return op(1, 2); }", {.functions = {op}}).build(),
              BuildError, says("<source>:1:") && says("too many arguments"));
  CHECK_ERROR(kiln::export_function<int(int)>("1st", [](auto v) { return v; }), UsageError,
              says("identifier"));

  const Buffer<int> table = {1, 2};
  CHECK_ERROR(kiln::export_function<int(int)>("look", [&](auto i) { return table[i] + 0; }),
              UsageError, says("captures a buffer") && says("look"));
}
