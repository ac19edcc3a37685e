// Whole kernels: grids, groups, local memory, atomics, images and printing.
#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include <cstdio>
#include <fstream>
#include <numeric>
#include <sstream>

#include <kiln/ocl.hpp>

#include "tests/dsl/support.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/temp_folder.hpp"

using namespace kiln;
using namespace kiln::test;

TEST_CASE("every item of a grid runs once", "[races]") {
  for_each_form({Form::cpu_widened, Form::gpu, Form::gpu_group_1}, [](const Executor& e) {
    for (const Grid& grid : {Grid{37, 3, 2}, Grid{5, 67}, Grid{4, 0}}) {
      const auto [w, h, d] = grid.extents();
      Buffer<int> b(e, w * h * d + 1, 0);
      launch(grid, [&, w = w, h = h](auto item) {
        const auto i = (item.global_id(2) * h + item.global_id(1)) * w + item.global_id(0);
        b[i] += i + 1;
      });
      std::vector<int> expected(b.size());
      std::iota(expected.begin(), expected.end() - 1, 1);
      CHECK(b.to_vector() == expected);
    }
  });
}

TEST_CASE("a group shares local memory across a barrier", "[races]") {
  Buffer<int> out(8 * 6);
  launch(Grid{8, 6}.with_group({4, 2}), [&](auto item) {
    const LocalArray<int> tile(8);
    tile[item.local_rank()] = item.group_id(1) * 100 + item.local_id(1) * 10 + item.local_id(0);
    item.barrier();
    out[item.global_id(1) * item.global_size(0) + item.global_id(0)] =
        tile[7 - item.local_rank()] + 1000 * item.group_count(1) * item.local_size(0);
  });
  CHECK(out.get(0) == 12'013);
  CHECK(out.get(5 * 8 + 6) == 12'201);
}

TEST_CASE("group operations keep the order of the items", "[races]") {
  using Map = Vec<unsigned, 2>;
  using Results = std::array<Map, 4>;
  const auto then = [](auto f, auto g) { return make<Map>(g.x * f.x, g.x * f.y + g.y); };
  for (const std::size_t group : {1, 13, 64}) {
    std::vector<Map> maps;
    for (const unsigned bits : random_vector<unsigned>(2 * group, 1))
      maps.push_back({bits | 1, bits});
    const Buffer<Map> in(maps);
    Buffer<Results> out(in.size());
    launch(Grid{in.size()}.with_group(group), [&](auto item) {
      const auto x = in[item.global_id(0)];
      const auto total = item.group_reduce(x, then);
      const auto through = item.group_inclusive_scan(x, then);
      const auto before = item.group_exclusive_scan(x, Map{1, 0}, then);
      out[item.global_id(0)] = make<Results>(total, through, before, item.group_broadcast(x, 0));
    });
    const std::vector<Results> results = out.to_vector();
    for (std::size_t i = 0; i < maps.size(); ++i) {
      const Map* first = &maps[i - i % group];
      const auto up_to = [&](std::size_t n) {
        return std::accumulate(first, first + n, Map{1, 0}, then);
      };
      CHECK(same_bits(results[i], {up_to(group), up_to(i % group + 1), up_to(i % group), *first}));
    }
  }
}

TEST_CASE("a group's operator may capture values of the kernel", "[races]") {
  const std::size_t group = 11;
  const auto host = random_vector<std::uint32_t>(2 * group, 5);
  const Buffer<std::uint32_t> in(host);
  Buffer<std::tuple<std::uint32_t, std::uint32_t, half>> out(host.size());
  launch(Grid{host.size()}.with_group(group), [&](auto item) {
    const auto i = item.global_id(0);
    const auto step = cast<std::uint32_t>(item.group_id(0)) + 2;
    const auto add = [&](auto a, auto b) { return a + b + step; };
    const auto total = item.group_reduce(in[i], add);
    const auto before = item.group_exclusive_scan(in[i], 7U, add);
    out[i] = kiln::make_tuple(total, before, item.group_reduce(cast<half>(i), maximum{}));
  });
  const auto results = out.to_vector();
  for (std::size_t i = 0; i < host.size(); ++i) {
    const std::uint32_t* first = &host[i - i % group];
    const auto add = [&](auto a, auto b) -> std::uint32_t { return a + b + i / group + 2; };
    CHECK(std::get<0>(results[i]) == std::accumulate(first + 1, first + group, *first, add));
    CHECK(std::get<1>(results[i]) == std::accumulate(first, &host[i], 7U, add));
    CHECK(static_cast<float>(std::get<2>(results[i])) == i - i % group + group - 1);
  }
}

TEMPLATE_TEST_CASE("atomics lose no update", "[races]", int, std::uint64_t, float, double) {
  if (!kiln::test::computes<TestType>()) return;
  if (sizeof(TestType) == 8 && !detail::traits_of(default_executor()).int64_atomics) {
    SKIP("the device has no 8-byte atomics");
  }
  Buffer<TestType> b(std::vector<TestType>{0, 500, 500, 0, 0, 0, 0, 0, 255, 0, 0});
  launch(Grid{128}.with_group(32), [&](auto item) {
    const auto i = cast<TestType>(item.global_id(0));
    const LocalArray<TestType> of_group(1);
    when(item.local_id(0) == 0, [&] { of_group[0] = 0; });
    item.barrier();
    atomic_add(of_group[0], i);
    item.barrier();
    when(item.local_id(0) == 0, [&] { atomic_add(b[0], of_group[0]); });
    atomic_sub(b[1], 2);
    atomic_min(b[2], i + 3);
    atomic_max(b[3], i);
    atomic_add(b[5], atomic_exchange(b[4], 1));
    when(atomic_compare_exchange(b[6], 0, 9) == 0, [&] { atomic_add(b[7], 1); });
    if constexpr (std::integral<TestType>) {
      atomic_and(b[8], i | 1);
      atomic_or(b[9], i);
      atomic_xor(b[10], i + 1);
    }
  });
  std::vector<TestType> expected = {8128, 244, 3, 127, 1, 127, 9, 1, 255, 0, 0};
  if constexpr (std::integral<TestType>) std::ranges::copy(std::array{1, 127, 128}, &expected[8]);
  CHECK(b.to_vector() == expected);
}

TEST_CASE("a private array takes a traced index", "[races]") {
  check_against_host(random_vector<unsigned>(40, 2), [](auto v) {
    const PrivateArray<int> counts(4, 0);
    loop(0, 16, [&](auto k) { ++counts[(v >> 2 * k) & 3]; });
    return counts[v % 4] * 100 + counts[0];
  });
}

TEST_CASE("what a device cannot hold is refused") {
  Buffer<int> b(8, 0);
  const auto with_local = [&](std::size_t n) {
    return [&b, n](auto item) {
      const LocalArray<int> tile(n);
      tile[0] = 1;
      b[item.local_id(0)] = tile[0];
    };
  };
  CHECK_ERROR(launch(Grid{8}, with_local(1 << 28)), UnsupportedError, says("local memory"));
  CHECK_ERROR(launch(Grid{1 << 20}.with_group(1 << 20), with_local(1)), UnsupportedError,
              says("too large"));
  CHECK_ERROR(Grid{10}.with_group(4), UsageError, says("10"));
  CHECK_ERROR(Grid{-1}, UsageError, says("-1"));
  CHECK_ERROR(transform(b, [](auto v) { return v + LocalArray<int>(4)[0]; }), UsageError,
              says("kiln::launch"));
  CHECK_ERROR(PrivateArray<int>(1 << 20), UsageError, says("at most"));
}

TEST_CASE("a compiled kernel is traced once") {
  int traces = 0;
  const auto saxpy = compile([&](auto item, auto y, auto a, auto x, auto b) {
    ++traces;
    const auto i = item.global_id(0);
    y[i] += a * x[x.size() - 1 - i] + b;
  });
  const Buffer<float> x = {1, 2, 3};
  Buffer<float> y(3, 0);
  Buffer<float> z(2, 100);
  saxpy(Grid{3}, y, 1.0F, x, 1.0F);
  saxpy(Grid{3}, y, 10.0F, x, 0.0F);
  saxpy(Grid{2}, z, 2.0F, x, 5.0F);
  CHECK(traces == 1);
  CHECK(y.to_vector() == std::vector<float>{34, 23, 12});
  CHECK(z.to_vector() == std::vector<float>{111, 109});
}

TEST_CASE("images are sampled, read and written") {
  const Executor& e = default_executor();
  if (!detail::traits_of(e).images) SKIP("the device has no images");
  const ocl::ImageFormat format = {ocl::ChannelOrder::rgba, ocl::ChannelType::float32};
  const std::vector<Vec<float, 4>> pixels = {
      {0, 1, 0, 1}, {10, 1, 0, 1}, {20, 1, 0, 1}, {30, 1, 0, 1}};
  const ocl::Image<> in(e.context(), format, ocl::ImageShape::d2(2, 2), pixels);
  const ocl::Image<> out(e.context(), format, ocl::ImageShape::d2(2, 2));
  const ocl::Sampler smooth(e.context(), {.filter = ocl::Filter::linear});
  launch(Grid{2, 2}, [&](auto item) {
    const auto x = item.global_id(0);
    const auto y = item.global_id(1);
    write_pixel(out, sample(in, smooth, 1.0F, y + 0.5F) + read_pixel(in, x, y), x, y);
  });
  const auto red =
      transform(Buffer<int>{0, 1, 2, 3}, [&](auto k) { return read_pixel(out, k % 2, k / 2).x; });
  CHECK(red.to_vector() == std::vector<float>{5, 15, 45, 55});
  CHECK_ERROR(launch(Grid{1}, [&](auto) { write_pixel(in, read_pixel(in, 0, 0), 0, 0); }),
              UsageError, says("both read and write"));
  CHECK_ERROR(launch(Grid{1}, [&](auto) { write_pixel(out, read_pixel(in, 0), 0, 0); }), UsageError,
              says("2 coordinates"));
}

TEST_CASE("print writes the same text on a device as on the host") {
  const auto f = [](auto v) {
    print("é \"100%\" {{{}}} {} {}\\\n", v, v * 0.5F,
          kiln::make_pair(v > 0, cast<std::int64_t>(v) << 32));
  };
  const TempFolder folder;
  const std::string path = folder.text("printed");
  std::fflush(stdout);
  const int terminal = dup(fileno(stdout));
  std::FILE* file = std::fopen(path.c_str(), "a");
  dup2(fileno(file), fileno(stdout));
  for_each(Buffer<int>{-3}, f);
  default_executor().finish();
  f(-3);
  std::fflush(stdout);
  dup2(terminal, fileno(stdout));
  close(terminal);
  std::fclose(file);

  const std::string line = "é \"100%\" {-3} -1.5 (0, -12884901888)\\\n";
  if (under_wine()) report_skip("Wine's driver prints past the program's own output");
  CHECK((std::ostringstream() << std::ifstream(path).rdbuf()).str() ==
        (under_wine() ? line : line + line));
  CHECK_ERROR(print("{} {}", 1), UsageError, says("1 values"));
}
