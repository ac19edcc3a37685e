// Tests a device for what Kiln cannot do without, and for faults that it cannot work round.
#include "runtime/exec/refusals.hpp"

#include <fmt/core.h>

#include <kiln/ocl.hpp>

#include "runtime/ocl/driver.hpp"

namespace kiln::detail {
namespace {

// Mesa's CPU driver gave all the loops of a work-item 65,535 passes between them, and then left
// each loop in silence. That holds for 22.3, and no longer for 25.0.
bool cuts_loops_short(const ocl::Device& device) {
  if (ocl::detail::driver_of(device) != ocl::detail::Driver::mesa ||
      !device.name().starts_with("llvmpipe") || ocl::detail::driver_release(device).major >= 25) {
    return false;
  }
  constexpr const char* source = R"(
kernel void count_passes(global uint* count) {
  uint passes = 0;
  for (uint left = *count; left != 0; --left) passes += left * left != 2;
  *count = passes;
})";
  const std::vector<std::uint32_t> asked = {100'000};
  const ocl::Context context(device);
  const ocl::Queue queue(context, device);
  const ocl::Buffer<std::uint32_t> count(context, asked);
  const ocl::RawKernel kernel =
      ocl::Program::from_source(context, source).build().kernel("count_passes");
  kernel.set_arg(0, count);
  queue.launch(kernel, 1);
  return queue.to_vector(count) != asked;
}

}  // namespace

std::string refusal_of(const ocl::Device& device) {
  namespace key = ocl::device_info;
  if (!device.info(key::available)) return "the driver reports it as not available";
  if (!device.info(key::compiler_available)) return "the driver has no compiler";
  if (device.info(key::profile) == "EMBEDDED_PROFILE" && !device.has_extension("cles_khr_int64")) {
    return "it has no 64-bit integers (cles_khr_int64), in which all kernels index";
  }
  if (cuts_loops_short(device)) {
    return fmt::format(
        "llvmpipe in Mesa {} ends a work-item's loops after 65,535 passes, with no error. Use Mesa "
        "25.0 or later, or PoCL",
        device.info(key::driver_version));
  }
  return {};
}

std::string refusal_message(const ocl::Device& device) {
  const std::string refusal = refusal_of(device);
  return refusal.empty() ? "" : fmt::format("Kiln cannot use {}: {}.", device.name(), refusal);
}

}  // namespace kiln::detail
