// Ranks the devices, and picks the default one.
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/enumerate.hpp>
#include <range/v3/view/map.hpp>

#include <kiln/exec/executor.hpp>
#include <kiln/ocl/loader.hpp>

#include "core/system.hpp"
#include "runtime/exec/best_effort.hpp"
#include "runtime/exec/device_traits.hpp"
#include "runtime/exec/refusals.hpp"

namespace kiln {
namespace {

namespace info = ocl::device_info;

// A higher score is better. Units and clock are a fair guide only within one class.
std::pair<int, std::uint64_t> score_of(const ocl::Device& device) {
  enum Class { simulator, cpu, accelerator, integrated_gpu, discrete_gpu };
  const Class kind = [&] {
    if (ocl::detail::driver_of(device) == ocl::detail::Driver::oclgrind) return simulator;
    if (device.type() == ocl::DeviceType::cpu) return cpu;
    if (device.type() != ocl::DeviceType::gpu) return accelerator;
    return device.info(info::host_unified_memory) ? integrated_gpu : discrete_gpu;
  }();
  return {kind, std::uint64_t{device.info(info::max_compute_units)} *
                    device.info(info::max_clock_frequency)};
}

bool is_named(const ocl::Device& device, std::size_t index, std::string_view choice) {
  const std::locale& plain = std::locale::classic();
  if (boost::iequals(choice, "gpu", plain)) return device.type() == ocl::DeviceType::gpu;
  if (boost::iequals(choice, "cpu", plain)) return device.type() == ocl::DeviceType::cpu;
  // A longer number is a model, such as 4090.
  if (choice.size() <= 2 && choice.find_first_not_of("0123456789") == std::string_view::npos) {
    return index == std::stoul(std::string(choice));
  }
  return boost::icontains(device.name(), choice, plain) ||
         boost::icontains(device.platform().name(), choice, plain);
}

// A line for each device that is there but not used.
std::string refused_devices() {
  std::string lines;
  for (const ocl::Device& device : ocl::devices()) {
    detail::best_effort([&] {
      const std::string refusal = detail::refusal_message(device);
      if (!refusal.empty()) lines += "\n" + refusal;
    });
  }
  return lines;
}

}  // namespace

std::vector<ocl::Device> devices() {
  std::vector<std::pair<std::pair<int, std::uint64_t>, ocl::Device>> scored;
  for (const ocl::Device& device : ocl::devices()) {
    // One broken driver must not hide the others.
    detail::best_effort([&] {
      if (detail::refusal_of(device).empty()) {
        scored.emplace_back(score_of(device), device);
      }
    });
  }
  std::stable_sort(scored.begin(), scored.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  return ranges::to_vector(ranges::views::values(scored));
}

ocl::Device default_device() {
  const std::vector<ocl::Device> all = devices();
  if (all.empty()) {
    const std::string& problem = ocl::loader().problem;
    throw UnsupportedError(fmt::format(
        "Kiln needs an OpenCL 1.2 device with a compiler, and found none{}. Install your GPU's "
        "OpenCL driver, or PoCL to run on the CPU (Debian and Ubuntu: apt install "
        "pocl-opencl-icd).{}",
        problem.empty() ? "" : " (" + problem + ")", refused_devices()));
  }
  const std::string choice = detail::os::environment("KILN_DEVICE");
  if (choice.empty()) return all.front();

  std::string listing;
  for (const auto& [i, device] : ranges::views::enumerate(all)) {
    if (is_named(device, i, choice)) return device;
    listing += fmt::format("\n  {}: {}", i, ocl::to_string(device));
  }
  throw UsageError(
      fmt::format("KILN_DEVICE is \"{}\", which matches no device. Set it to gpu, cpu, an index or "
                  "part of a name. The devices are:{}{}",
                  choice, listing, refused_devices()));
}

}  // namespace kiln
