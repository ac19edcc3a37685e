// Changes the real driver's answers into those of a lesser one.
#include <fmt/core.h>

#include <algorithm>

#include "tests/ocl/recorder/call.hpp"

namespace kiln::test {
namespace {

bool is_newer_than_1_2(std::string_view name) {
  constexpr std::string_view marks[] = {"WithProperties",
                                        "SVM",
                                        "Pipe",
                                        "WithIL",
                                        "Timer",
                                        "Clone",
                                        "SubGroup",
                                        "ExecInfo",
                                        "Specialization",
                                        "DefaultDevice",
                                        "ContextDestructor"};
  return std::ranges::any_of(marks, [name](auto mark) { return name.find(mark) != name.npos; });
}

std::string posed_extensions(cl_device_id device, const Pose& pose) {
  const ocl::detail::Entry<decltype(&clGetDeviceInfo)> query{KILN_REAL(clGetDeviceInfo),
                                                             "clGetDeviceInfo"};
  std::string text = pose.gl_sharing ? "cl_khr_gl_sharing" : "";
  for (const std::string& name :
       ocl::detail::decode<std::vector<std::string>>(query.ask(device, CL_DEVICE_EXTENSIONS))) {
    const bool newer = name == "cl_khr_command_buffer" || name.starts_with("cl_khr_subgroup");
    const bool hidden = (pose.no_fp64 && name == "cl_khr_fp64") || (pose.opencl_1_2 && newer);
    if (!hidden) text += ' ' + name;
  }
  return text;
}

Word posed_device_info(const Call& call, const Pose& pose) {
  const auto id = call.arg<cl_device_info>(1);
  if (pose.opencl_1_2) {
    if (id == CL_DEVICE_VERSION) return answer_text(call, "OpenCL 1.2 recorder");
    if (id == CL_DEVICE_OPENCL_C_VERSION) return answer_text(call, "OpenCL C 1.2 recorder");
    if (id >= CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS && id < 0x1080)
      return call.refuse(CL_INVALID_VALUE);
  }
  if (pose.no_fp64) {
    if (id == CL_DEVICE_DOUBLE_FP_CONFIG) return call.answer(cl_device_fp_config{0});
    if (id == CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE || id == CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE)
      return call.answer(cl_uint{0});
  }
  if (id == CL_DEVICE_EXTENSIONS)
    return answer_text(call, posed_extensions(call.arg<cl_device_id>(0), pose));
  if (id == CL_DEVICE_PROFILE && pose.embedded_without_int64)
    return answer_text(call, "EMBEDDED_PROFILE");
  if (id == CL_DEVICE_IMAGE_SUPPORT && pose.no_images) return call.answer(cl_bool{CL_FALSE});
  if (id == CL_DRIVER_VERSION && !pose.driver_version.empty())
    return answer_text(call, pose.driver_version);
  if (const std::size_t most = pose.max_group_size; most != 0) {
    if (id == CL_DEVICE_MAX_WORK_GROUP_SIZE) return call.answer(most);
    if (id == CL_DEVICE_MAX_WORK_ITEM_SIZES) return call.answer(std::array{most, most, most});
  }
  return call.forward();
}

Word with_small_groups(const Call& call, std::size_t most) {
  if (call.name == "clGetKernelWorkGroupInfo" && call.args[2] == CL_KERNEL_WORK_GROUP_SIZE)
    return call.answer(most);
  if (call.name == "clEnqueueNDRangeKernel" && call.args[5] != 0) {
    std::size_t items = 1;
    for (const std::size_t size : std::span(call.arg<const std::size_t*>(5), call.arg<cl_uint>(2)))
      items *= size;
    if (items > most) return call.refuse(CL_INVALID_WORK_GROUP_SIZE);
  }
  return call.forward();
}

Word with_more_local_memory(const Call& call, std::size_t extra) {
  const Word status = call.forward();
  auto* const bytes = call.arg<cl_ulong*>(4);
  if (bytes != nullptr && *bytes != 0) *bytes += extra;
  return status;
}

}  // namespace

Word answer_text(const Call& call, std::string_view text) {
  return call.answer(std::string(text).c_str(), text.size() + 1);
}

std::string without_doubles() {
  std::string source = "#undef cl_khr_fp64\n#undef __opencl_c_fp64\n";
  for (const char* lanes : {"", "2", "3", "4", "8", "16"})
    source += fmt::format("#define double{} this_device_has_no_fp64\n", lanes);
  return source;
}

Word create_with_prefix(const Call& call, std::string prefix) {
  std::string source = std::move(prefix) + "#line 1\n";
  const auto* const sizes = call.arg<const std::size_t*>(3);
  for (cl_uint i = 0; i < call.arg<cl_uint>(1); ++i) {
    const char* const text = call.arg<const char**>(2)[i];
    source += sizes != nullptr && sizes[i] != 0 ? std::string_view(text, sizes[i]) : text;
  }
  const char* text = source.c_str();
  return to_word(KILN_REAL(clCreateProgramWithSource)(call.arg<cl_context>(0), 1, &text, nullptr,
                                                      call.arg<cl_int*>(4)));
}

Word posed(const Call& call, const Pose& pose) {
  if (pose.vendor != nullptr) {
    const std::optional<Word> result = posed_vendor(call, *pose.vendor);
    return result ? *result : posed(call, pose_of(*pose.vendor));
  }
  const std::string_view name = call.name;
  if (pose.no_platform && name == "clGetPlatformIDs") return call.refuse(CL_PLATFORM_NOT_FOUND_KHR);
  if (pose.no_device && name == "clGetDeviceIDs") return call.refuse(CL_DEVICE_NOT_FOUND);
  if (pose.opencl_1_2 && is_newer_than_1_2(name)) {
    note_violation(fmt::format("{} is not in OpenCL 1.2", name));
    return call.refuse(CL_INVALID_OPERATION);
  }
  if (pose.opencl_1_2 && name == "clGetPlatformInfo") {
    if (call.args[1] == CL_PLATFORM_VERSION) return answer_text(call, "OpenCL 1.2 recorder");
    if (call.args[1] > CL_PLATFORM_EXTENSIONS) return call.refuse(CL_INVALID_VALUE);
  }
  if (name == "clGetDeviceInfo") return posed_device_info(call, pose);
  if (pose.no_fp64 && name == "clCreateProgramWithSource")
    return create_with_prefix(call, without_doubles());
  if (const auto result = pose.gl_sharing ? posed_gl(call) : std::nullopt) return *result;
  if (name == "clGetExtensionFunctionAddressForPlatform")
    return intercept_extension(call.arg<const char*>(1), call.forward());
  if (name == "clGetKernelWorkGroupInfo" && call.args[2] == CL_KERNEL_LOCAL_MEM_SIZE)
    return with_more_local_memory(call, pose.extra_local_bytes);
  const std::size_t most =
      pose.kernel_group_size != 0 ? pose.kernel_group_size : pose.max_group_size;
  return most != 0 ? with_small_groups(call, most) : call.forward();
}

}  // namespace kiln::test
