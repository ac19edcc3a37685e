// A whole program for processes.cpp to run under a `ulimit`. It prints a line for each attempt.
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#include <kiln/algorithms/transform.hpp>
#include <kiln/dsl/array.hpp>
#include <kiln/kernels/launch.hpp>
#include <kiln/kernels/module.hpp>
#include <kiln/ocl/image.hpp>
#include <kiln/ocl/queue.hpp>
#include <kiln/ranges/containers/svm_vector.hpp>

namespace {

constexpr std::size_t mebibyte = 1 << 20;

/// `attempt` says whether its result is right.
template <class F>
void report(const char* name, const F& attempt) {
  try {
    std::printf("%s: %s\n", name, attempt() ? "right" : "wrong");
  } catch (const kiln::Error& error) {
    std::printf("%s: error: %s\n", name, error.what());
  }
  std::fflush(stdout);
}

/// Makes objects until that fails. Any limit that the test sets is reached long before 8 GiB.
template <class Make>
auto exhaust(const char* name, std::size_t bytes, const Make& make) {
  std::vector<decltype(make())> held;
  held.reserve(8192 * mebibyte / bytes);
  report(name, [&] {
    while (held.size() < held.capacity()) held.push_back(make());
    return false;
  });
  return held;
}

auto exhaust_by_buffers(const char* name, std::size_t bytes) {
  return exhaust(name, bytes, [&] {
    kiln::Buffer<int> x(bytes / sizeof(int));
    x.set(0, 1);
    return x;
  });
}

void run_out_of_memory() {
  const kiln::Executor& executor = kiln::default_executor();
  const auto compute = [] {
    kiln::Buffer<int> x{1, 2};
    x += 1;
    return x.to_vector() == std::vector{2, 3};
  };
  {
    auto large = exhaust_by_buffers("large buffers", 128 * mebibyte);
    const auto small = exhaust_by_buffers("small buffers", mebibyte);
    report("scratch", [&] {
      const std::size_t n = large.at(0).size() - 1;
      kiln::copy(large[0].slice(0, n), large[0].slice(1, n));
      return false;
    });
    report("first build", compute);
    report("transfer", [&] { return large.at(0).get(0) == 1; });
  }
  report("host memory", [] {
    void* volatile memory = std::malloc(900 * mebibyte);
    const bool given = memory != nullptr;
    std::free(memory);
    return given;
  });
  report("afterwards", compute);

  exhaust("shared memory", 128 * mebibyte, [&] {
    kiln::SvmVector<int> x(executor);
    x.reserve(32 * mebibyte);
    return x;
  });
  exhaust("images", 128 * mebibyte, [&] {
    namespace ocl = kiln::ocl;
    ocl::Image<> image(executor.context(), {ocl::ChannelOrder::rgba, ocl::ChannelType::float32},
                       ocl::ImageShape::d2(4096, 2048));
    executor.queue().fill_image(image, {}, {{0, 0}, {1, 1}});
    executor.finish();
    return image;
  });
  report("at last", compute);
}

constexpr int array_size = 4096;

/// Gives `arrays` times `v`, by way of that many private arrays of 16 KiB.
template <class V, class F>
auto through_arrays(const V& v, int arrays, const F& between) {
  std::vector<kiln::PrivateArray<int>> all;
  for (int k = 0; k < arrays; ++k) all.emplace_back(array_size, v);
  between();
  kiln::Var<int> total = 0;
  for (int k = 0; k < arrays; ++k) total += all[k][k + 7];
  return kiln::Value<int>(total);
}

void run_out_of_stack() {
  constexpr std::size_t n = 2048;
  const kiln::Buffer<int> x(std::vector(n, 3));
  kiln::Buffer<int> y(n);
  const auto launch = [&](const kiln::Grid& grid, int arrays, bool barrier) {
    kiln::launch(grid, [&](auto item) {
      const auto i = item.global_id();
      y[i] = through_arrays(x[i], arrays, [&] {
        if (barrier) item.barrier();
      });
    });
    return y.to_vector() == std::vector(n, 3 * arrays);
  };
  const kiln::Grid groups_of_512 = kiln::Grid{n}.with_group({512});
  report("given group", [&] { return launch(groups_of_512, 1, false); });
  report("given group with a barrier", [&] { return launch(groups_of_512, 1, true); });
  report("small group", [&] { return launch(kiln::Grid{n}.with_group({16}), 1, true); });
  report("chosen group", [&] { return launch(kiln::Grid{n}, 3, true); });
  report("transform", [&] {
    kiln::transform(x, y, [](auto v) { return through_arrays(v, 3, [] {}); });
    return y.to_vector() == std::vector(n, 9);
  });
}

// Only for a driver that reports a kernel's private memory.
void run_raw_kernel() {
  const kiln::Module module = kiln::Module::from_source(R"(
    kernel void k(global int* x) {
      int a[16384];
      for (int j = 0; j < 16384; ++j) a[j] = j + 1;
      x[get_global_id(0)] = a[x[get_global_id(0)]];
    })");
  report("module", [&] {
    kiln::Buffer<int> x(std::vector(2048, 3));
    module.kernel("k")(kiln::Grid{x.size()}, x);
    return x.to_vector() == std::vector(2048, 4);
  });
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view task = argc > 1 ? argv[1] : "";
  if (task == "memory") run_out_of_memory();
  if (task == "stack") run_out_of_stack();
  if (task == "module") run_raw_kernel();
} catch (const std::exception& error) {
  std::printf("error: %s\n", error.what());
  return 3;
}
