// Kernels of modules that take lambdas and lazy ranges.
#include <numeric>

#include <kiln/kiln.hpp>

#include "tests/support/executors.hpp"
#include "tests/support/random.hpp"

namespace hook_tests {

using kiln::Buffer;
using kiln::Grid;
using kiln::Module;
using kiln::UsageError;
using kiln::test::Form;
namespace hooks = kiln::hooks;
namespace views = kiln::views;

struct Affine {
  std::uint32_t scale, shift;
};
KILN_STRUCT(Affine, scale, shift);

// Its variables have the names that Kiln's own kernels give to their arguments.
constexpr const char* mapping = R"(
  kernel void map(KILN_PARAMS short bias) {
    const long arg0 = get_global_id(0), buf0 = in_size;
    if (arg0 < buf0) out(arg0, f(in(arg0), out_size) + bias);
  })";

TEST_CASE("A kernel takes views and a lambda with a buffer and a scalar, and is built once") {
  kiln::Executor e(kiln::default_device());
  const kiln::Kernel map = Module::from_source(mapping).kernel("map");
  const Buffer<int> x(e, {1, 2, 3}), table(e, {10, 20, 30, 40, 50, 60, 70, 80});
  Buffer<int> y(e, 6, 0);
  std::size_t builds = 0;
  for (const int factor : {2, -5}) {
    const auto f = [&](auto v, auto n) { return v > 2 ? table[v] * factor : kiln::cast<int>(n); };
    const auto in = hooks::input("in", (x * 2) | views::reverse);  // It owns its view.
    map(Grid{8}, in, hooks::function<int(int, long)>("f", f), 1,
        hooks::output("out", y | views::stride(2)));
    CHECK(y.to_vector() == std::vector{70 * factor + 1, 0, 50 * factor + 1, 0, 4, 0});
    if (factor == 2) builds = e.stats().builds;
  }
  CHECK(e.stats().builds == builds);
}

TEST_CASE("Each operator brings the group primitives, in any group", "[drivers]") {
  const Module module = Module::from_source(R"(
    kernel void folds(KILN_PARAMS global Affine* before, global uint* least) {
      local Affine maps[KILN_GROUP_SCRATCH];
      local min_type numbers[KILN_GROUP_SCRATCH];
      const long i = get_group_id(0) * KILN_GROUP_SIZE + kiln_rank();
      Affine total = in(i);
      before[i] = kiln_group_scan_then(KILN_ARGS in(i), KILN_GROUP_SIZE, &total, maps);
      if (kiln_rank() == 0) before[i] = total;
      const uint own = kiln_group_reduce_min(KILN_ARGS in(i).shift, KILN_GROUP_SIZE, numbers);
      least[i] = kiln_group_broadcast_min(own, 0, numbers);
    })",
                                            {.types = {kiln::export_type<Affine>()}});
  const auto then = [](auto f, auto g) {
    return kiln::make<Affine>(f.scale * g.scale, f.shift * g.scale + g.shift);
  };
  const std::size_t items = 45, n = 2 * items;
  const auto words = kiln::test::random_vector<std::uint32_t>(n, 3);
  std::vector<Affine> maps(n);
  for (std::size_t i = 0; i < n; ++i) maps[i] = {words[n - 1 - i] | 1, words[i]};
  kiln::test::for_each_form({Form::native, Form::gpu_group_64}, [&](kiln::Executor& e) {
    const Buffer<Affine> in(e, maps);
    Buffer<Affine> before(e, n);
    Buffer<std::uint32_t> least(e, n);
    const std::uint32_t mask = 0xffffff;
    // Not what OpenCL's function of that name does.
    const auto masked_min = [=](auto a, auto b) { return kiln::min(a & mask, b & mask); };
    module.kernel("folds")(
        Grid{18, 5}.with_group({9, 5}), hooks::input("in", in),
        hooks::function<Affine(Affine, Affine)>("then", then),
        hooks::function<std::uint32_t(std::uint32_t, std::uint32_t)>("min", masked_min), before,
        least);
    const auto found = before.to_vector();
    const auto found_least = least.to_vector();
    for (std::size_t i = 0; i < n; ++i) {
      const std::size_t first = i - i % items, end = i == first ? first + items : i;
      const Affine expected =
          std::accumulate(maps.data() + first, maps.data() + end, Affine{1, 0}, then);
      CHECK((found[i].scale == expected.scale && found[i].shift == expected.shift));
      CHECK(found_least[i] ==
            std::accumulate(words.data() + first, words.data() + first + items, mask, masked_min));
    }
  });
}

TEST_CASE("One file holds plain kernels beside skeletons, which take slices and local memory") {
  const Module module = Module::from_source(R"(
    typedef int Count;
    kernel void clear(global int* x) { x[get_global_id(0)] = 0; }
    #ifdef KILN_KERNEL_visit
    kernel void visit(KILN_PARAMS global const Count* keys, local int* room, float2 pair) {
      room[0] = keys[get_global_id(0)] + (int)pair.y + OFFSET;
      note(room[0]);
    }
    #endif)",
                                            {.build_options = "-DOFFSET=1"});
  CHECK(module.kernel_names() == std::vector<std::string>{"clear"});
  const Buffer<int> keys = {9, 0, 2, 0};
  Buffer<int> counts(5);
  module.kernel("clear")(Grid{5}, counts);
  const auto note = [&](auto k) { kiln::atomic_add(counts[k], 1); };
  module.kernel("visit")(Grid{3}.with_group(1), hooks::function<void(int)>("note", note),
                         keys.slice(1, 3), kiln::LocalMemory<int>(1), kiln::Vec<float, 2>{0, 1});
  CHECK(counts.to_vector() == std::vector{0, 0, 2, 0, 1});
}

TEST_CASE("Mistakes with hooks are refused by name, and nothing is written") {
  const kiln::Kernel map = Module::from_source(mapping).kernel("map");
  Buffer<int> x = {1, 2, 3};
  const auto in = hooks::input("in", x);
  const auto out = hooks::output("out", x);
  const auto f = hooks::function<int(int, long)>("f", [](auto v, auto) { return v + 1; });
  CHECK_ERROR(map(Grid{3}, in, out, f), UsageError, says("map(short bias) takes 1 argument"));
  CHECK_ERROR(map(Grid{3}, in, out, f, 1 << 20), UsageError, says("out of the range of short"));
  CHECK_ERROR(map(Grid{3}, in, out, f, f, 0), UsageError, says("Two hooks are named 'f'"));
  CHECK_ERROR(map(Grid{3}, hooks::input("a\n#error", x), 0), UsageError,
              says("cannot name a hook"));
  CHECK_ERROR(map(Grid{3}, hooks::input("input", x), out, f, 0), kiln::BuildError,
              says("<source>:3"));
  const kiln::Executor other(kiln::default_device());
  CHECK_ERROR(map(other, Grid{3}, in, out, f, 0), UsageError, says("another executor"));
  const Module plain = Module::from_source("kernel void k(global int* a, long b, long c) {}",
                                           {.defines = {{"out"}}});
  CHECK_ERROR(plain.kernel("k")(Grid{1}, in), UsageError, says("must start with KILN_PARAMS"));
  CHECK_ERROR(plain.kernel("k")(Grid{1}, out), UsageError, says("both a macro and a hook"));
  CHECK(x.to_vector() == std::vector{1, 2, 3});
}

TEST_CASE("Checked mode tests the indices that a kernel gives to a range") {
  kiln::Executor checked(kiln::default_device());
  checked.set_checked(true);
  const Buffer<int> x(checked, {1, 2, 3});
  const Module module =
      Module::from_source("kernel void k(KILN_PARAMS global int* y) { *y = in(in_size); }");
  CHECK_ERROR(module.kernel("k")(Grid{1}, hooks::input("in", x), Buffer<int>(checked, 1)),
              UsageError, says("Index 3 is out of range for 3 elements"));
}

}  // namespace hook_tests
