// kiln-costs: what a program pays for using Kiln, apart from its kernels.
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <stdexcept>

#include <kiln/kiln.hpp>

#include "bench/costs/costs.hpp"
#include "tests/support/loader_setting.hpp"
#include "tests/support/temp_folder.hpp"

namespace {

using Floats = kiln::Buffer<float>;

void require(bool right) {
  if (!right) throw std::runtime_error("WRONG RESULT");
}

// `saxpy(a, x, y)` gets a new scalar each time, so that binding has work to do.
template <class F>
void report_call(const char* name, const F& saxpy) {
  const Floats x(std::vector<float>(64, 2));
  Floats y(std::vector<float>(64, 1));
  saxpy(3.0f, x, y);
  require(y.get(63) == 7);

  constexpr int calls = 100, runs = 301;
  std::size_t allocations = 0;
  bench::drop_launches(true);
  // Past the call at which Kiln weighs specialising the kernel.
  for (int i = 0; i < 1 << 17; ++i) saxpy(static_cast<float>(i), x, y);
  const double seconds = bench::median_seconds(runs, [&] {
    const std::size_t before = bench::heap_allocations();
    for (int i = 0; i < calls; ++i) saxpy(static_cast<float>(i), x, y);
    allocations += bench::heap_allocations() - before;
  });
  bench::drop_launches(false);
  fmt::print("  {:<28} {:.3f} us a call; {} heap allocations in {} calls\n", name,
             seconds / calls * 1e6, allocations, calls * runs);
}

void report_host_time() {
  report_call("transform(x, y, y, saxpy)", [](float a, const Floats& x, Floats& y) {
    kiln::transform(x, y, y, [=](auto u, auto v) { return a * u + v; });
  });
  report_call("y = a * x + y", [](float a, const Floats& x, Floats& y) { y = a * x + y; });
  report_call("the same with a branch", [](float a, const Floats& x, Floats& y) {
    kiln::transform(x, y, y, [=](auto u, auto v) { return u > 0 ? a * u + v : v; });
  });
}

double resident_mebibytes() {
  double size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
}

// Nine calls in ten are only queued, and the tenth makes a buffer. One in a thousand is a sum.
void report_memory() {
  const kiln::Executor executor(kiln::default_device());
  kiln::Buffer<int> x(executor, std::vector<int>(64));
  for (int calls = 1, next_report = 10000; calls <= 1000000; ++calls) {
    if (calls % 10 != 0) {
      x += 1;
    } else if (calls % 1000 != 0) {
      x = kiln::transform(x, [](auto v) { return v + 1; });
    } else {
      require(kiln::sum(x) == std::int64_t{64} * (calls - calls / 1000));
    }
    if (calls != next_report) continue;
    next_report = std::min(10 * calls, calls + 300000);
    const kiln::Executor::Stats stats = executor.stats();
    fmt::print("  after {:>7} calls: {:.1f} MiB on the host, {} bytes in {} blocks on the device\n",
               calls, resident_mebibytes(), stats.used_bytes + stats.pooled_bytes,
               stats.allocations);
  }
}

void report_temporaries() {
  constexpr std::size_t n = 1 << 22;
  const auto report = [&](const char* name, const auto& work) {
    const kiln::Executor executor(kiln::default_device());
    Floats x(executor, std::vector<float>(n, 1)), y(executor, n);
    work(x, y);
    const auto extra = static_cast<double>(executor.stats().peak_bytes - 2 * n * sizeof(float));
    fmt::print("  {:<28} {:.2f}% of the input\n", name, 100 * extra / (n * sizeof(float)));
  };
  report("y = 2 * x + x * x", [](Floats& x, Floats& y) {
    y = 2.0f * x + x * x;
    require(y.get(n - 1) == 3);
  });
  report("sum(x * x)", [](Floats& x, Floats&) { require(kiln::sum(x * x) == n); });
  report("inclusive_scan", [](Floats& x, Floats& y) {
    kiln::inclusive_scan(x, y);
    require(y.get(n - 1) == n);
  });
  report("copy_if", [](Floats& x, Floats& y) {
    require(kiln::copy_if(x, y, [](auto v) { return v > 0; }) == n);
  });
  report("sort", [](Floats& x, Floats&) {
    kiln::tabulate(x, [](auto i) { return i * 40503 % static_cast<std::int64_t>(n); });
    kiln::sort(x);
    require(x.get(12345) == 12345);
  });
}

void run_one_process() {
  std::size_t builds = 0, disk_hits = 0;
  const double seconds = bench::median_seconds(1, [&] {
    Floats x(1000, 1.0f);
    x = 2.0f * x + x;
    require(kiln::sum(x) == 3000);
    builds = x.executor().stats().builds;
    disk_hits = x.executor().stats().disk_hits;
  });
  fmt::print("  {} builds from source, {} from disk; {:.0f} ms to the first result\n", builds,
             disk_hits, seconds * 1e3);
}

// The drivers' own caches start empty, or they would hide the first builds.
void report_processes() {
  const kiln::test::TempFolder folder;
  kiln::test::restore_driver_list();
  const std::string command = fmt::format(
      "KILN_CACHE_DIR='{0}/kiln' POCL_CACHE_DIR='{0}/pocl' CUDA_CACHE_PATH='{0}/cuda' '{1}' "
      "one-process",
      folder.path().string(), std::filesystem::read_symlink("/proc/self/exe").string());
  for (int process = 0; process < 2; ++process) require(std::system(command.c_str()) == 0);
}

void report_random() {
  constexpr int draws = 1 << 20;
  volatile float sink = 0;
  const auto report = [&](const char* what, const auto& draw) {
    const double seconds = bench::median_seconds(5, [&] {
      for (int k = 0; k < draws; ++k) sink = draw(k);
    });
    fmt::print("  {:<40} {:>6.1f} ns\n", what, seconds / draws * 1e9);
  };
  kiln::Rng stream(1, 2);
  std::mt19937 twister(1);
  report("uniform()", [&](int) { return stream.uniform(); });
  report("a new stream and its first uniform()", [](int k) { return kiln::Rng(1, k).uniform(); });
  report("a float from std::mt19937",
         [&](int) { return std::generate_canonical<float, 24>(twister); });
}

struct Section {
  std::string_view name;
  const char* title;
  void (*report)();
};

constexpr Section sections[] = {
    {"host", "Tracing, looking up and binding a warm saxpy", report_host_time},
    {"processes", "Three programs in a first and a second process", report_processes},
    {"temporaries", "Device memory beyond input and output", report_temporaries},
    {"memory", "Memory over a million calls", report_memory},
    {"tracing", "Tracing and printing large lambdas", bench::report_tracing},
    {"random", "Drawing from an Rng on the host", report_random},
};

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string_view> wanted(argv + 1, argv + argc);
  if (wanted == std::vector<std::string_view>{"one-process"}) {
    run_one_process();
    return 0;
  }
  for (const std::string_view name : wanted) {
    if (std::ranges::count(sections, name, &Section::name) != 0) continue;
    fmt::print(stderr, "Usage: kiln-costs [SECTION...]\n");
    for (const Section& s : sections) fmt::print(stderr, "  {:<12} {}\n", s.name, s.title);
    return 2;
  }
  fmt::print("device: {}\n", kiln::default_device().name());
  for (const Section& section : sections) {
    if (!wanted.empty() && std::ranges::count(wanted, section.name) == 0) continue;
    fmt::print("\n{}\n", section.title);
    std::fflush(stdout);
    section.report();
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "kiln-costs: {}\n", error.what());
  return 1;
}
