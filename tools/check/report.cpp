// Runs the checks in each form that a device can take, and writes the report.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

#include <kiln/ocl/loader.hpp>

#include "runtime/exec/device_traits.hpp"
#include "runtime/exec/program.hpp"
#include "tools/check/checks.hpp"

namespace kiln::check {
namespace {

using detail::DeviceTraits;
using Clock = std::chrono::steady_clock;

constexpr std::size_t most_listed = 12;
constexpr std::size_t longest_message = 300;

struct Form {
  std::string name;
  DeviceTraits traits;
};

std::string exchange_of(const DeviceTraits& traits) {
  using enum DeviceTraits::GroupForm;
  return std::string(traits.group_form == ptx          ? "warp instructions"
                     : traits.group_form == sub_groups ? traits.sub_groups.name
                                                       : "local memory");
}

// The device's own form comes first. A GPU falls back on the second where a kernel does not fit.
std::vector<Form> forms_of(const DeviceTraits& own) {
  DeviceTraits other = own;
  other.stalls_groups = true;
  if (own.gpu) {
    other.group_form = DeviceTraits::GroupForm::local_memory;
    other.group_progress = other.device_fence = other.mailbox = false;
    other.max_group_size = std::min<std::size_t>(own.max_group_size, 64);
    return {{"GPU form with " + exchange_of(own), own}, {"GPU form in small groups", other}};
  }
  other.gpu = true;
  other.lanes = 1;
  other.max_group_size = std::min<std::size_t>(own.max_group_size, 64);
  std::vector<Form> forms = {{fmt::format("CPU form, {} wide", own.lanes), own}};
  if (own.runs_gpu_forms) forms.push_back({"GPU form with " + exchange_of(other), other});
  return forms;
}

// Empty if it is right at all sizes.
std::string failure_of(const Check& check, const Executor& executor) {
  for (const std::size_t n : sizes) {
    try {
      check.run(executor, n);
    } catch (const std::exception& error) {
      std::string message = std::string(error.what()).substr(0, longest_message);
      std::ranges::replace(message, '\n', ' ');
      return fmt::format("at size {}, {}", n, message);
    }
  }
  return {};
}

void print_device(const ocl::Device& device, const DeviceTraits& traits) {
  const ocl::Platform platform = device.platform();
  fmt::print("\nKiln {} check, {}-bit {}\n", KILN_VERSION, 8 * sizeof(void*), KILN_BUILT_FOR);
  fmt::print("Device: {}\n", to_string(device));
  fmt::print("Driver: {} of {}, through a loader for OpenCL {}\n",
             device.info(ocl::device_info::driver_version),
             platform.info(ocl::platform_info::version), to_string(ocl::loader().version));
  fmt::print("Limits: {} units, groups of {}, {} KiB local{}{}\n", traits.compute_units,
             traits.max_group_size, traits.local_memory_bytes >> 10,
             traits.fp64 ? "" : ", no doubles", traits.flushes_subnormals ? ", no subnormals" : "");
  std::fflush(stdout);  // These are wanted even if the driver crashes.
}

}  // namespace

bool check_device(const ocl::Device& device) {
  const Clock::time_point start = Clock::now();
  const DeviceTraits own = detail::traits_of(Executor(device));
  const std::vector<Form> forms = forms_of(own);
  print_device(device, own);
  // Old binaries would prove nothing about the compiler.
  detail::Settings settings = detail::read_settings();
  settings.cache_dir.clear();
  settings.specialise = detail::Specialise::off;

  const std::size_t total = forms.size() * checks().size();
  std::size_t done = 0, failed = 0;
  std::string report;
  for (const Form& form : forms) {
    const Executor executor = detail::make_executor(device, form.traits, settings);
    std::size_t wrong = 0;
    std::string lines;
    for (const Check& check : checks()) {
      fmt::print(stderr, "[{:2}/{}] {}: {} ... ", ++done, total, form.name, check.name);
      std::fflush(stderr);
      const std::string failure = failure_of(check, executor);
      fmt::print(stderr, "{}\n", failure.empty() ? "ok" : "FAILED " + failure);
      if (!failure.empty() && ++wrong <= most_listed) {
        lines += fmt::format("  {}: {}\n", check.name, failure);
      }
    }
    if (wrong > most_listed) lines += fmt::format("  and {} more\n", wrong - most_listed);
    report += fmt::format("{}: {} of {} right\n{}", form.name, checks().size() - wrong,
                          checks().size(), lines);
    failed += wrong;
  }
  if (forms.size() == 1)
    report += "GPU form: skipped, since this driver miscompiles it. No CPU gets it.\n";
  fmt::print("{}Check {} in {:.0f} s.\n", report, failed == 0 ? "passed" : "FAILED",
             std::chrono::duration<double>(Clock::now() - start).count());
  return failed == 0;
}

}  // namespace kiln::check
