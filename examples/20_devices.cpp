// Lists the platforms and devices through the OpenCL wrapper.
#include <iostream>

#include <kiln/ocl.hpp>

namespace ocl = kiln::ocl;

int main() {
  std::cout << "The loader offers OpenCL " << ocl::loader().version << ".\n";

  for (const ocl::Platform& platform : ocl::platforms()) std::cout << platform << '\n';

  const std::vector<ocl::Device> all = ocl::devices();
  for (const ocl::Device& device : all) {
    // Each query has the type of its answer.
    const std::uint32_t units = device.info(ocl::device_info::max_compute_units);
    const std::vector<std::string> extensions = device.info(ocl::device_info::extensions);
    std::cout << device << "\n  " << units << " compute units, " << extensions.size()
              << " extensions\n  " << to_string(device.capabilities()) << '\n';
  }

  const auto able =
      ocl::devices(ocl::DeviceType::all, ocl::Capability::fp64 | ocl::Capability::images);
  std::cout << able.size() << " of " << all.size() << " have both doubles and images.\n";
  return all.empty() ? 1 : 0;
}
