// Raw kernels called with right and wrong arguments.
#include <array>
#include <complex>
#include <cstdint>
#include <numeric>
#include <thread>

#include <kiln/kiln.hpp>
#include <kiln/ocl/image.hpp>
#include <kiln/ocl/sampler.hpp>

#include "tests/support/executors.hpp"

using kiln::Buffer;
using kiln::Grid;
using kiln::Module;
using kiln::UsageError;

struct Sample {
  int id;
  float weight;
};
KILN_STRUCT(Sample, id, weight);

namespace {

kiln::Kernel plain(const char* name) {
  static const Module module = Module::from_source(R"(
    kernel void pair(global float* out, float a, float b) { out[0] = a; out[1] = b; }
    kernel void integers(global long* out, char a, unsigned int b, long c) {
      out[0] = a; out[1] = b; out[2] = c;
    }
    kernel void add(global int* out, global const int* in, int n) {
      const size_t i = get_global_id(0);
      out[i] = (in ? in[i] : -1) + n;
    }
    kernel void where(global int* out) {
      const size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
      out[(z * get_global_size(1) + y) * get_global_size(0) + x] = 100 * z + 10 * y + x;
    }
    kernel void reverse(global int* x, local int* tile) {
      tile[get_local_id(0)] = x[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      x[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
    }
    kernel void vectors(global float4* out, float3 a, float2 b) { *out = (float4)(a, b.y); }
    kernel void triples(global float3* out) {}
    kernel void anything(global void* a, constant uchar* b) {})");
  return module.kernel(name);
}

}  // namespace

TEST_CASE("a grid takes any integers and is never rounded up") {
  const Grid grid = Grid{6, std::size_t{4}, std::int16_t{2}}.with_group({3, std::size_t{2}, 1L});
  CHECK(grid.dimensions() == 3);
  CHECK(grid.extents() == std::array<std::size_t, 3>{6, 4, 2});
  CHECK(grid.group() == std::array<std::size_t, 3>{3, 2, 1});
  CHECK(Grid{8}.with_group(4).group() == std::array<std::size_t, 3>{4, 1, 1});
  CHECK_ERROR((Grid{4, -1}), UsageError, says("negative") && says("-1"));
  CHECK_ERROR(Grid{10}.with_group({4}), UsageError, says("4 does not divide") && says("10"));
  CHECK_ERROR(Grid{10}.with_group({0}), UsageError, says("at least 1"));
  CHECK_ERROR((Grid{4, 4}.with_group({2})), UsageError, says("2 dimension"));
}

TEST_CASE("a kernel runs over its grid") {
  Buffer<int> out(std::vector<int>(13, -1));
  plain("where")(Grid{3, 0, 2}, out);
  CHECK(out.get(0) == -1);
  plain("where")(Grid{3, 2, 2}, out);
  CHECK(out.to_vector() == std::vector{0, 1, 2, 10, 11, 12, 100, 101, 102, 110, 111, 112, -1});

  plain("reverse")(Grid{12}.with_group({6}), out, kiln::LocalMemory<int>(6));
  CHECK(out.to_vector() == std::vector{12, 11, 10, 2, 1, 0, 112, 111, 110, 102, 101, 100, -1});

  CHECK_ERROR(plain("reverse")(Grid{12}, out, kiln::LocalMemory<int>(SIZE_MAX / 2)), UsageError,
              says("local memory"));
  CHECK_ERROR(plain("where")(Grid{1 << 20}.with_group({1 << 20}), out), UsageError,
              says("groups of at most") && says("1048576"));
}

TEST_CASE("numbers are converted, or refused if they would change") {
  Buffer<float> floats(2);
  plain("pair")(Grid{1}, floats, 3.14, 2.71);
  CHECK(floats.to_vector() == std::vector{3.14f, 2.71f});
  plain("pair")(Grid{1}, floats, -3, kiln::half(0.5f));
  CHECK(floats.to_vector() == std::vector{-3.0f, 0.5f});
  CHECK_ERROR(plain("pair")(Grid{1}, floats, 1e300, 0), UsageError, says("range of float"));

  enum class Mode : std::uint8_t { last = 200 };
  Buffer<std::int64_t> out(3);
  const kiln::Kernel integers = plain("integers");
  integers(Grid{1}, out, true, Mode::last, std::int8_t{-5});
  CHECK(out.to_vector() == std::vector<std::int64_t>{1, 200, -5});
  integers(Grid{1}, out, -128LL, std::size_t{UINT32_MAX}, INT64_MIN);
  CHECK_ERROR(integers(Grid{1}, out, 128, 0, 0), UsageError,
              says("Argument 2") && says("'char a'") && says("128 is out of the range of char"));
  CHECK_ERROR(integers(Grid{1}, out, -129, 0, 0), UsageError, says("-129"));
  CHECK_ERROR(integers(Grid{1}, out, 0, -1, 0), UsageError, says("-1 is out of the range of uint"));
  CHECK_ERROR(integers(Grid{1}, out, 0, 0, UINT64_MAX), UsageError, says("18446744073709551615"));
  CHECK_ERROR(integers(Grid{1}, out, 0, 0, 1.5), UsageError, says("needs an integer"));
  CHECK(out.to_vector() == std::vector<std::int64_t>{-128, UINT32_MAX, INT64_MIN});
}

TEST_CASE("arguments of the wrong sort are refused") {
  Buffer<int> ints(std::vector{7, 7});
  const Buffer<float> floats(2);
  CHECK_ERROR(plain("pair")(Grid{1}, ints, 1, 2), UsageError,
              says("'global float* out'") && says("a buffer of int"));
  CHECK_ERROR(plain("pair")(Grid{1}, floats, 1), UsageError,
              says("pair(global float* out, float a, float b) takes 3") && says("given 2"));
  CHECK_ERROR(plain("pair")(Grid{1}, std::int64_t{8}, 1, 2), UsageError, says("needs a buffer"));
  CHECK_ERROR(plain("integers")(Grid{1}, nullptr, 1, 2, ints), UsageError, says("needs a value"));
  CHECK_ERROR(plain("reverse")(Grid{1}, ints, ints), UsageError, says("needs kiln::LocalMemory"));
  CHECK_ERROR(plain("reverse")(Grid{1}, ints, kiln::LocalMemory<float>(1)), UsageError,
              says("elements of type int"));
  CHECK_ERROR(plain("blur")(Grid{1}), UsageError, says("no kernel named 'blur'") && says("add, "));

  const Buffer<int, kiln::device_read_only> input(std::vector{1, 2});
  const Buffer<int, kiln::device_write_only> output(2);
  CHECK_ERROR(plain("add")(Grid{2}, input, ints, 1), UsageError, says("device_read_only"));
  CHECK_ERROR(plain("add")(Grid{2}, ints, output, 1), UsageError, says("device_write_only"));
  CHECK(ints.to_vector() == std::vector{7, 7});
  plain("add")(Grid{2}, output, input, 1);
  CHECK(output.to_vector() == std::vector{2, 3});
}

TEST_CASE("vectors, void pointers and null pointers bind") {
  using Float3 = kiln::Vec<float, 3>;
  Buffer<float> out(4);
  plain("vectors")(Grid{1}, out, Float3{1, 2, 3}, std::complex<float>(0, 4));
  CHECK(out.to_vector() == std::vector<float>{1, 2, 3, 4});
  CHECK_ERROR(plain("vectors")(Grid{1}, out, 1.0f, 2.0f), UsageError, says("type float3"));
  CHECK_ERROR(plain("triples")(Grid{1}, Buffer<Float3>(4)), UsageError, says("vload3"));
  CHECK_NOTHROW(plain("anything")(Grid{1}, Buffer<Sample>(), Buffer<bool>(1)));

  Buffer<int> ints(1);
  plain("add")(Grid{1}, ints, nullptr, 10);
  CHECK(ints.get(0) == 9);
}

TEST_CASE("typedefs are seen through") {
  const Module module = Module::from_source(R"(
    #ifdef __OPENCL_VERSION__
    typedef float real;
    #else
    typedef int real;
    #endif
    typedef global real* reals;
    typedef short2 corner;
    typedef struct { int id; real weight; } Sample;
    enum Mode { slow, fast };
    kernel void k(reals out, global const Sample* in, Sample s, real r, corner c, enum Mode m) {
      *out = in[1].weight + s.id + r + c.y + m;
    })");
  const kiln::Kernel k = module.kernel("k");
  const Buffer<Sample> in(std::vector<Sample>{{1, 1}, {2, 0.5f}});
  const kiln::Vec<short, 2> c = {0, 300};
  Buffer<float> out(1);
  k(Grid{1}, out, in, Sample{4000, 0}, 20, c, 1);
  CHECK(out.get(0) == 4321.5f);
  CHECK_ERROR(k(Grid{1}, Buffer<int>(1), in, Sample{}, 0, c, 1), UsageError, says("type float"));
  CHECK_ERROR(k(Grid{1}, out, out, Sample{}, 0, c, 1), UsageError, says("has 8 bytes"));
  CHECK_ERROR(k(Grid{1}, out, in, 1.0, 0, c, 1), UsageError, says("Argument 3"));
  CHECK_ERROR(k(Grid{1}, out, in, Sample{}, 0, 1, 1), UsageError, says("type short2"));
}

TEST_CASE("a slice at any offset is bound, and the rest is untouched") {
  const std::size_t aligned = kiln::detail::traits_of(kiln::default_executor()).base_alignment / 4;
  for (const std::size_t offset : {std::size_t{0}, std::size_t{3}, aligned}) {
    std::vector<int> expected(3 * aligned + 40);
    std::iota(expected.begin(), expected.end(), 0);
    Buffer<int> x(expected);

    const std::size_t from = 2 * aligned + 11;
    plain("add")(Grid{5}, x.slice(offset, 7), x.slice(from, 5), 1000);
    plain("add")(Grid{5}, x.slice(offset, 7), x.slice(offset, 7), 1000);
    for (std::size_t i = 0; i < 5; ++i) expected[offset + i] = expected[from + i] + 2000;
    CHECK(x.to_vector() == expected);
  }
}

TEST_CASE("a module builds once for each executor, whatever the thread", "[threads]") {
  kiln::Executor other(kiln::default_executor().device());
  std::array<int, 4> results = {};
  std::array<std::thread, 4> threads;
  for (std::size_t t = 0; t < threads.size(); ++t) {
    threads[t] = std::thread([&, t] {
      Buffer<int> x(other, std::vector{1});
      for (int i = 0; i < 20; ++i) plain("add")(Grid{1}, x, x, 2);
      results[t] = x.get(0);
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(results == std::array{41, 41, 41, 41});

  plain("anything")(other, Grid{1}, nullptr, nullptr);
  CHECK(other.stats().builds == 1);
  CHECK(other.stats().launches == 81);
  CHECK_ERROR(plain("add")(Grid{1}, Buffer<int>(other, 1), Buffer<int>(1), 0), UsageError,
              says("Argument 2") && says("another executor"));
}

TEST_CASE("a kernel without parameters runs, and its neighbours are still checked") {
  const Module module = Module::from_source(R"(
    kernel void nothing(void) {}
    __kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
    empty ( ) {}
    kernel void one(global float* out) { *out = 1; })");
  const auto launches = kiln::default_executor().stats().launches;
  module.kernel("nothing")(Grid{1});
  module.kernel("empty")(Grid{1}.with_group({1}));
  CHECK(kiln::default_executor().stats().launches == launches + 2);
  CHECK_ERROR(module.kernel("nothing")(Grid{1}, 1), UsageError, says("nothing() takes 0"));
  CHECK_ERROR(module.kernel("one")(Grid{1}, Buffer<int>(1)), UsageError, says("type float"));
}

TEST_CASE("images and samplers bind") {
  namespace ocl = kiln::ocl;
  const kiln::Executor& executor = kiln::default_executor();
  if (!kiln::detail::traits_of(executor).images) SKIP("the device has no images");
  const Module module = Module::from_source(R"(
    kernel void pick(global float4* out, read_only image2d_t image, sampler_t sampler) {
      *out = read_imagef(image, sampler, (int2)(5, 0));
    })");
  CHECK(module.kernel_names() == std::vector<std::string>{"pick"});

  const ocl::ImageFormat format = {ocl::ChannelOrder::rgba, ocl::ChannelType::float32};
  const std::vector<float> pixels = {1, 2, 3, 4, 5, 6, 7, 8};
  const ocl::Image<> image(executor.context(), format, ocl::ImageShape::d2(2, 1), pixels);
  const ocl::Image<> row(executor.context(), format, ocl::ImageShape::d1(2), pixels);
  const ocl::Sampler sampler(executor.context());
  Buffer<float> out(4);
  module.kernel("pick")(Grid{1}, out, image, sampler);
  CHECK(out.to_vector() == std::vector<float>{5, 6, 7, 8});
  CHECK_ERROR(module.kernel("pick")(Grid{1}, out, row, sampler), UsageError, says("another shape"));
  CHECK_ERROR(module.kernel("pick")(Grid{1}, out, out, sampler), UsageError, says("an image"));
}
