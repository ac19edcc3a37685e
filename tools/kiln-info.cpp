// kiln-info: lists the OpenCL platforms and devices, and tests the one that Kiln would use.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string_view>

#include <kiln/algorithms/reduce.hpp>
#include <kiln/algorithms/transform.hpp>
#include <kiln/ocl/loader.hpp>
#include <kiln/ranges/containers/buffer.hpp>

#include "runtime/exec/refusals.hpp"
#include "tools/check/checks.hpp"

namespace {

namespace ocl = kiln::ocl;
namespace info = ocl::device_info;
using Clock = std::chrono::steady_clock;

constexpr std::string_view usage = R"(Usage: kiln-info [--no-test | --check]

Lists the OpenCL platforms and devices, marks the one that Kiln uses, and tests it for a second.
--check instead runs every kind of kernel on it against the host, which takes about a minute, and
prints a report to paste into a bug. Its progress goes to standard error.
KILN_DEVICE picks another: gpu, cpu, an index or part of a name.
The exit status is 1 if there is no usable device or the test fails, and 2 for a bad option.
)";

constexpr std::string_view advice = R"(
Kiln needs an OpenCL 1.2 device with a compiler, and there is none. On Windows, a GPU's own
driver brings OpenCL. On Debian or Ubuntu, install the loader, ocl-icd-libopencl1, and a driver:
  any CPU       pocl-opencl-icd
  NVIDIA GPU    NVIDIA's driver with its OpenCL part (Debian: nvidia-opencl-icd)
  AMD GPU       ROCm's OpenCL runtime, or mesa-opencl-icd
  Intel GPU     intel-opencl-icd
A driver registers itself in /etc/OpenCL/vendors, or in the folder that OCL_ICD_VENDORS names.
Mesa shows no device until RUSTICL_ENABLE names its driver, as in RUSTICL_ENABLE=radeonsi or iris.
)";

std::string in_units(std::uint64_t bytes) {
  constexpr const char* units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < std::size(units); ++unit) size /= 1024;
  return fmt::format("{:.4g} {}", size, units[unit]);
}

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void describe(const ocl::Device& device, const std::vector<ocl::Device>& usable,
              const ocl::Device& chosen) {
  const auto at = std::find(usable.begin(), usable.end(), device);
  const std::string index =
      at == usable.end() ? "not usable" : fmt::format("device {}", at - usable.begin());
  fmt::print("  {} [{}{}]\n", device.name(), index, device == chosen ? ", default" : "");
  const auto row = [](std::string_view label, const std::string& text) {
    fmt::print("    {:<10}{}\n", label, text);
  };
  row("type", fmt::format("{}, OpenCL {}, driver {}", to_string(device.type()),
                          to_string(device.version()), device.info(info::driver_version)));
  row("compute",
      fmt::format("{} units at {} MHz, work-groups of up to {}",
                  device.info(info::max_compute_units), device.info(info::max_clock_frequency),
                  device.info(info::max_work_group_size)));
  row("memory",
      fmt::format("{}, {} in one buffer, {} local", in_units(device.info(info::global_mem_size)),
                  in_units(device.info(info::max_mem_alloc_size)),
                  in_units(device.info(info::local_mem_size))));
  row("features", to_string(device.capabilities()));
  if (!has(device.info(info::single_fp_config), ocl::FpConfig::denorm)) {
    row("floats", "subnormal numbers may be taken as zero");
  }
  if (at == usable.end()) row("problem", kiln::detail::refusal_of(device));
}

void list(const std::vector<ocl::Device>& usable, const ocl::Device& chosen) {
  for (const ocl::Platform& platform : ocl::platforms()) {
    try {
      fmt::print("\n{}\n", to_string(platform));
      const std::vector<ocl::Device> devices = platform.devices();
      if (devices.empty()) fmt::print("  no device\n");
      for (const ocl::Device& device : devices) describe(device, usable, chosen);
    } catch (const kiln::Error& error) {
      fmt::print("  problem: {}\n", error.what());
    }
  }
}

/// Adds one to every element, again and again, and checks the sum.
bool self_test(const ocl::Device& device) {
  const kiln::Executor executor(device);
  const std::size_t n =
      std::min<std::uint64_t>(device.type() == ocl::DeviceType::cpu ? 1 << 22 : 1 << 26,
                              device.info(info::max_mem_alloc_size) / 16);
  const Clock::time_point start = Clock::now();
  kiln::Buffer<int> counts(executor, n, 0);
  const auto step = [&] {
    kiln::transform(counts, counts, [](auto count) { return count + 1; });
    executor.finish();
  };
  step();
  bool right = kiln::sum(counts) == static_cast<std::int64_t>(n);
  const double setup = seconds_since(start);

  const Clock::time_point warm = Clock::now();
  std::size_t rounds = 0;
  do {
    step();
    ++rounds;
  } while (seconds_since(warm) < std::max(1 - setup, 0.2));
  const double rate = static_cast<double>(2 * sizeof(int) * n * rounds) / seconds_since(warm) / 1e9;
  right = right && kiln::sum(counts) == static_cast<std::int64_t>(n * (rounds + 1));
  fmt::print("\nSelf-test {}: first result after {:.2f} s, then {:.1f} GB/s on {}.\n",
             right ? "passed" : "FAILED, with a wrong sum", setup, rate, in_units(n * sizeof(int)));
  return right;
}

enum class Task { list, test, check };

bool report(Task task) {
  if (task == Task::check && !kiln::devices().empty()) {
    return kiln::check::check_device(kiln::default_device());
  }
  const ocl::LoaderInfo& loader = ocl::loader();
  if (loader.available) {
    fmt::print("Loader: {} (OpenCL {})\n", loader.path, to_string(loader.version));
  } else {
    fmt::print("No loader: {}\n", loader.problem);
  }
  const std::vector<ocl::Device> usable = kiln::devices();
  const ocl::Device chosen = usable.empty() ? ocl::Device() : kiln::default_device();
  list(usable, chosen);
  if (!chosen) {
    fmt::print("{}", advice);
    return false;
  }
  std::fflush(stdout);  // The list is wanted even if the driver crashes.
  return task == Task::list || self_test(chosen);
}

}  // namespace

int main(int argc, char** argv) {
  Task task = Task::test;
  for (const std::string_view option : std::span(argv + 1, argv + argc)) {
    if (option == "--help" || option == "-h") {
      fmt::print("{}", usage);
      return 0;
    }
    if (option != "--no-test" && option != "--check") {
      fmt::print(stderr, "kiln-info: unknown option \"{}\"\n{}", option, usage);
      return 2;
    }
    task = option == "--check" ? Task::check : Task::list;
  }
  try {
    return report(task) ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "kiln-info: {}\n", error.what());
    return 1;
  }
}
