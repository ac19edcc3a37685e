// Poses as one maker's GPU, with the limits, versions and extensions that its driver reports. The
// real driver still compiles and runs the kernels.
#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "tests/ocl/recorder/call.hpp"

namespace kiln::test {

struct Vendor {
  std::string_view key, platform, device;
  cl_uint id;
  std::string_view version;  ///< Of OpenCL.
  std::string_view language;
  std::string_view extensions;
  std::size_t group_size, kernel_group_size;
  cl_ulong local_bytes;
  bool subnormals, unified_memory;
  std::string_view prefix = {};  ///< Gives each program what this vendor's compiler would.
};

namespace {

constexpr std::string_view common_extensions =
    "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
    "cl_khr_local_int32_extended_atomics ";

// Apple's and Mali's kernels are all as limited as one that takes many registers would be. Only
// Intel's CPU runtime can run AMD's wavefronts, and nothing here runs NVIDIA's instructions.
constexpr Vendor vendors[] = {
    {"apple", "Apple", "Apple M1", 0x1027F00, "1.2", "1.2", "", 256, 192, 32 << 10, false, true},
    {"mali", "ARM Platform", "Mali-G710 r0p0", 0x13B5, "3.0", "3.0",
     "cl_khr_subgroups cl_khr_subgroup_shuffle", 1024, 128, 32 << 10, false, true},
    {"amd", "AMD Accelerated Parallel Processing", "gfx90a:sramecc+:xnack-", 0x1002, "2.0", "2.0",
     "cl_khr_fp64 cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_subgroups "
     "cl_amd_device_attribute_query",
     256, 256, 64 << 10, true, false,
     "#define __AMDGCN__ 1\n"
     "#define __builtin_amdgcn_ds_bpermute(bytes, word) intel_sub_group_shuffle(word, (bytes) / "
     "4)\n"
     "#define kernel __kernel __attribute__((intel_reqd_sub_group_size(64)))\n"},
    {"intel", "Intel(R) OpenCL Graphics", "Intel(R) Arc(TM) A770 Graphics", 0x8086, "3.0", "1.2",
     "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_intel_subgroups "
     "cl_khr_subgroup_shuffle",
     1024, 512, 64 << 10, true, false},
    {"nvidia", "NVIDIA CUDA", "NVIDIA H200", 0x10DE, "3.0", "1.2",
     "cl_khr_fp64 cl_khr_int64_base_atomics cl_khr_int64_extended_atomics "
     "cl_nv_device_attribute_query",
     1024, 1024, 48 << 10, true, false}};

constexpr cl_device_info nvidia_compute_capability = 0x4000;

bool has_doubles(const Vendor& vendor) {
  return vendor.extensions.find("cl_khr_fp64") != std::string_view::npos;
}

std::optional<Word> vendor_device_info(const Call& call, const Vendor& vendor) {
  const auto version = [](const char* what, std::string_view number) {
    return std::string(what).append(number).append(" ");
  };
  switch (call.arg<cl_device_info>(1)) {
    case CL_DEVICE_TYPE: return call.answer(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_VENDOR_ID: return call.answer(vendor.id);
    case CL_DEVICE_NAME: return answer_text(call, vendor.device);
    case CL_DEVICE_VERSION: return answer_text(call, version("OpenCL ", vendor.version));
    case CL_DEVICE_OPENCL_C_VERSION:
      return answer_text(call, version("OpenCL C ", vendor.language));
    case CL_DEVICE_EXTENSIONS:
      return answer_text(call, std::string(common_extensions).append(vendor.extensions));
    case CL_DEVICE_LOCAL_MEM_SIZE: return call.answer(vendor.local_bytes);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return call.answer(cl_bool{vendor.unified_memory});
    case CL_DEVICE_SINGLE_FP_CONFIG: {
      const Word status = call.forward();
      auto* const flags = call.arg<cl_device_fp_config*>(3);
      if (flags != nullptr && !vendor.subnormals) *flags &= ~cl_device_fp_config{CL_FP_DENORM};
      return status;
    }
    case nvidia_compute_capability: return call.answer(cl_uint{9});
    default: return std::nullopt;
  }
}

// Under another name, Kiln does not work round the fault of Mesa's that `Target` describes.
std::string prefix_for(const Call& call, const Vendor& vendor) {
  cl_platform_id platform = nullptr;
  std::array<char, 64> name = {};
  KILN_REAL(clGetPlatformIDs)(1, &platform, nullptr);
  KILN_REAL(clGetPlatformInfo)(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
  const std::string_view text = *call.arg<const char**>(2);
  // Only where it matters, since the runtime takes very long to build for wide sub-groups.
  std::string prefix(text.find("ds_bpermute") != std::string_view::npos ? vendor.prefix : "");
  if (!has_doubles(vendor)) prefix += without_doubles();
  if (std::string_view(name.data()) == "rusticl" &&
      text.starts_with("#pragma OPENCL FP_CONTRACT")) {
    prefix += "#define struct volatile struct\n#define union volatile union\n";
  }
  return prefix;
}

bool asks_for_newer_language(const Call& call, const Vendor& vendor) {
  const char* const options = call.arg<const char*>(3);
  const char* const asked = options != nullptr ? std::strstr(options, "-cl-std=CL") : nullptr;
  return asked != nullptr &&
         std::string_view(asked + std::strlen("-cl-std=CL"), 3) > vendor.version;
}

}  // namespace

const Vendor& vendor_named(std::string_view name) {
  const Vendor* const found = std::ranges::find(vendors, name, &Vendor::key);
  if (found == std::end(vendors))
    throw std::invalid_argument("There is no such vendor to pose as.");
  return *found;
}

Pose pose_of(const Vendor& vendor) {
  return {.opencl_1_2 = vendor.version == "1.2",
          .no_fp64 = !has_doubles(vendor),
          .max_group_size = vendor.group_size,
          .kernel_group_size = vendor.kernel_group_size};
}

std::optional<Word> posed_vendor(const Call& call, const Vendor& vendor) {
  const std::string_view name = call.name;
  if (name == "clGetDeviceInfo") return vendor_device_info(call, vendor);
  if (name == "clGetPlatformInfo" && call.args[1] == CL_PLATFORM_NAME)
    return answer_text(call, vendor.platform);
  if (name == "clGetDeviceIDs") {
    if ((call.args[1] & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT)) == 0)
      return call.refuse(CL_DEVICE_NOT_FOUND);
    call.args[1] = CL_DEVICE_TYPE_ALL;
  }
  if (name == "clCreateProgramWithSource")
    return create_with_prefix(call, prefix_for(call, vendor));
  if (name == "clBuildProgram" && asks_for_newer_language(call, vendor))
    return call.refuse(CL_INVALID_BUILD_OPTIONS);
  return std::nullopt;
}

}  // namespace kiln::test
