// Finds out from a device's extensions and versions how its sub-groups are reached.
#include "runtime/exec/sub_groups.hpp"

#include <algorithm>

#include "runtime/ocl/driver.hpp"

namespace kiln::detail {
namespace {

// From cl_amd_device_attribute_query.
constexpr ocl::device_info::Key<std::uint32_t> wavefront_width{0x4043};

// cl_intel_subgroups declares all that it needs, in OpenCL C 1.2 too.
constexpr std::string_view intel_shuffle =
    "#pragma OPENCL EXTENSION cl_intel_subgroups : enable\n"
    "#define KILN_SHUFFLE_WORD(word, lane) intel_sub_group_shuffle(word, lane)\n";

constexpr std::string_view khronos_shuffle =
    "#ifdef cl_khr_subgroups\n#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n#endif\n"
    "#define KILN_SHUFFLE_WORD(word, lane) sub_group_shuffle(word, lane)\n";

// The instruction takes a lane's number in bytes.
constexpr std::string_view amd_shuffle =
    "#ifdef __AMDGCN__\n#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n"
    "#define KILN_SHUFFLE_WORD(word, lane) "
    "as_uint(__builtin_amdgcn_ds_bpermute(as_int((lane) << 2), as_int(word)))\n#endif\n";

// A program is built as OpenCL C 1.2 unless it asks for more, and that has no sub-groups. A driver
// whose sub-groups do not each make progress lists the feature but not cl_khr_subgroups.
std::string_view language_with_sub_groups(const ocl::Device& device) {
  const bool listed = device.has_extension("cl_khr_subgroups");
  if (device.version() < ocl::Version{3, 0}) {
    const bool has_2_0 = device.info(ocl::device_info::opencl_c_version).starts_with("OpenCL C 2.");
    return listed && has_2_0 ? "-cl-std=CL2.0 -cl-uniform-work-group-size" : "";
  }
  const auto features = device.info(ocl::device_info::opencl_c_features);
  const bool featured =
      std::ranges::count(features, "__opencl_c_subgroups", &ocl::NamedVersion::name) != 0;
  return listed || featured ? "-cl-std=CL3.0 -cl-uniform-work-group-size" : "";
}

// ds_bpermute came with gfx8. From gfx10 on it reaches only 32 lanes, which is the usual wavefront.
bool permutes_whole_wavefronts(const ocl::Device& device) {
  if (ocl::detail::driver_of(device) != ocl::detail::Driver::amd ||
      !device.has_extension("cl_amd_device_attribute_query")) {
    return false;
  }
  const std::string name = device.name();
  return name.starts_with("gfx8") || name.starts_with("gfx9") ||
         (name.starts_with("gfx1") && device.info(wavefront_width) == 32);
}

}  // namespace

std::vector<SubGroups> sub_groups_of(const ocl::Device& device) {
  std::vector<SubGroups> found;
  if (device.has_extension("cl_intel_subgroups")) {
    found.push_back({"cl_intel_subgroups", intel_shuffle, ""});
  }
  const std::string_view language = language_with_sub_groups(device);
  if (language.empty()) return found;
  if (device.has_extension("cl_khr_subgroup_shuffle")) {
    found.push_back({"cl_khr_subgroup_shuffle", khronos_shuffle, language});
  }
  if (permutes_whole_wavefronts(device)) found.push_back({"ds_bpermute", amd_shuffle, language});
  return found;
}

}  // namespace kiln::detail
