// Reference counts, queries and the OpenCL version of each kind of object.
#include <fmt/core.h>

#include <charconv>
#include <kiln/ocl/loader.hpp>

#include "runtime/ocl/api.hpp"

namespace kiln::ocl::detail {
namespace {

/// Reads "OpenCL 3.0 anything".
Version parse_version(const Answer& text) {
  Version version;
  const std::size_t space = text.find(' ');
  if (space == std::string::npos) return version;
  const char* const end = text.data() + text.size();
  const char* const dot = std::from_chars(text.data() + space + 1, end, version.major).ptr;
  if (dot != end) std::from_chars(dot + 1, end, version.minor);
  return version;
}

template <class Function, class Raw>
Answer ask_since(Entry<Function> entry, Raw* raw, std::uint32_t id, Version since) {
  const std::string subject = fmt::format("the query {:#X}", id);
  if (since > Version{1, 2}) need_version(version_of(raw), since, subject);
  if (id != CL_DEVICE_EXECUTION_CAPABILITIES) return entry.about(subject).ask(raw, id);
  // Wine 8 crashes if it is asked for the size of this one.
  Answer answer(sizeof(cl_device_exec_capabilities), '\0');
  entry.about(subject)(raw, id, answer.size(), answer.data(), nullptr);
  return answer;
}

}  // namespace

#define KILN_QUERIED(Raw, get_info)                         \
  template <>                                               \
  Answer query(Raw* raw, std::uint32_t id, Version since) { \
    return ask_since(KILN_CL(get_info), raw, id, since);    \
  }
#define KILN_COUNTED(Raw, Name, get_info)                           \
  KILN_QUERIED(Raw, get_info)                                       \
  template <>                                                       \
  void retain(Raw* raw) {                                           \
    KILN_CL(clRetain##Name)(raw);                                   \
  }                                                                 \
  template <>                                                       \
  void release(Raw* raw) noexcept {                                 \
    if (const auto function = api().clRelease##Name) function(raw); \
  }

KILN_QUERIED(_cl_platform_id, clGetPlatformInfo)
KILN_COUNTED(_cl_device_id, Device, clGetDeviceInfo)
KILN_COUNTED(_cl_context, Context, clGetContextInfo)
KILN_COUNTED(_cl_command_queue, CommandQueue, clGetCommandQueueInfo)
KILN_COUNTED(_cl_mem, MemObject, clGetMemObjectInfo)
KILN_COUNTED(_cl_sampler, Sampler, clGetSamplerInfo)
KILN_COUNTED(_cl_program, Program, clGetProgramInfo)
KILN_COUNTED(_cl_kernel, Kernel, clGetKernelInfo)
KILN_COUNTED(_cl_event, Event, clGetEventInfo)

// Platforms have no count.
template <>
void retain(_cl_platform_id*) {}
template <>
void release(_cl_platform_id*) noexcept {}

Version version_of(cl_platform_id platform) {
  return std::min(parse_version(KILN_CL(clGetPlatformInfo).ask(platform, CL_PLATFORM_VERSION)),
                  loader().version);
}
Version version_of(cl_device_id device) {
  return std::min(parse_version(KILN_CL(clGetDeviceInfo).ask(device, CL_DEVICE_VERSION)),
                  loader().version);
}
Version version_of(cl_context context) {
  const Answer devices = KILN_CL(clGetContextInfo).ask(context, CL_CONTEXT_DEVICES);
  Version newest;
  for (cl_device_id device : decode<std::vector<cl_device_id>>(devices)) {
    newest = std::max(newest, version_of(device));
  }
  return newest;
}
Version version_of(cl_command_queue queue) {
  return version_of(KILN_CL(clGetCommandQueueInfo).get<cl_device_id>(queue, CL_QUEUE_DEVICE));
}
Version version_of(cl_mem memory) {
  return version_of(KILN_CL(clGetMemObjectInfo).get<cl_context>(memory, CL_MEM_CONTEXT));
}
Version version_of(cl_sampler sampler) {
  return version_of(KILN_CL(clGetSamplerInfo).get<cl_context>(sampler, CL_SAMPLER_CONTEXT));
}
Version version_of(cl_program program) {
  return version_of(KILN_CL(clGetProgramInfo).get<cl_context>(program, CL_PROGRAM_CONTEXT));
}
Version version_of(cl_kernel kernel) {
  return version_of(KILN_CL(clGetKernelInfo).get<cl_context>(kernel, CL_KERNEL_CONTEXT));
}
Version version_of(cl_event event) {
  return version_of(KILN_CL(clGetEventInfo).get<cl_context>(event, CL_EVENT_CONTEXT));
}

void need_version(Version found, Version needed, std::string_view feature) {
  if (found >= needed) return;
  throw UnsupportedError(fmt::format("OpenCL {} is needed for {}, but the driver offers OpenCL {}.",
                                     to_string(needed), feature, to_string(found)));
}

}  // namespace kiln::ocl::detail
