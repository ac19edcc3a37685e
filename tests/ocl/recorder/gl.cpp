// Stands in for cl_khr_gl_sharing: OpenGL's objects are plain buffers and images of the real
// driver.
#include <fmt/core.h>

#include <map>
#include <mutex>

#include "tests/ocl/recorder/call.hpp"

namespace kiln::test {
namespace {

struct Shared {
  cl_gl_object_type type;
  cl_GLuint name;
  cl_GLenum target = 0;
  cl_GLint level = 0;
  bool acquired = false;
};

std::mutex shared_mutex;
// Never destroyed, since a driver's thread may call `forget` while the process ends.
auto& shared = *new std::map<cl_mem, Shared>;

void CL_CALLBACK forget(cl_mem memory, void*) {
  const std::lock_guard lock(shared_mutex);
  shared.erase(memory);
}

/// The value of a key; zero if the list lacks it.
cl_context_properties property(const cl_context_properties* list, cl_context_properties key) {
  for (; list != nullptr && *list != 0; list += 2) {
    if (*list == key) return list[1];
  }
  return 0;
}

cl_int CL_API_CALL context_info(const cl_context_properties* properties, cl_gl_context_info,
                                std::size_t size, void* value, std::size_t* size_out) {
  if (property(properties, CL_GL_CONTEXT_KHR) == 0) return CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
  auto* const platform = from_word<cl_platform_id>(property(properties, CL_CONTEXT_PLATFORM));
  if (platform == nullptr) return CL_INVALID_PLATFORM;
  if (size_out != nullptr) *size_out = sizeof(cl_device_id);
  if (value == nullptr) return CL_SUCCESS;
  if (size < sizeof(cl_device_id)) return CL_INVALID_VALUE;
  return KILN_REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1,
                                   static_cast<cl_device_id*>(value), nullptr);
}

Word create_context(const Call& call) {
  const auto* const given = call.arg<const cl_context_properties*>(0);
  const bool has_display =
      property(given, CL_EGL_DISPLAY_KHR) != 0 || property(given, CL_GLX_DISPLAY_KHR) != 0;
  if (has_display != (property(given, CL_GL_CONTEXT_KHR) != 0))
    return call.refuse(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
  const cl_context_properties plain[] = {CL_CONTEXT_PLATFORM, property(given, CL_CONTEXT_PLATFORM),
                                         0};
  call.args[0] = to_word(&plain[0]);
  return call.forward();
}

Word create_object(const Call& call, Shared object) {
  const auto flags = call.arg<cl_mem_flags>(1);
  if (flags != CL_MEM_READ_WRITE && flags != CL_MEM_READ_ONLY && flags != CL_MEM_WRITE_ONLY)
    return call.refuse(CL_INVALID_VALUE);
  if (object.name == 0) return call.refuse(CL_INVALID_GL_OBJECT);
  auto* const context = call.arg<cl_context>(0);
  auto* const status = from_word<cl_int*>(call.args.back());
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = 4;
  shape.image_height = 2;
  auto* const memory =
      object.type == CL_GL_OBJECT_BUFFER
          ? KILN_REAL(clCreateBuffer)(context, flags, 64, nullptr, status)
          : KILN_REAL(clCreateImage)(context, flags, &format, &shape, nullptr, status);
  if (memory == nullptr) return 0;
  KILN_REAL(clSetMemObjectDestructorCallback)(memory, forget, nullptr);
  const std::lock_guard lock(shared_mutex);
  shared.insert_or_assign(memory, object);
  return to_word(memory);
}

Word describe(const Call& call) {
  const std::lock_guard lock(shared_mutex);
  const auto found = shared.find(call.arg<cl_mem>(0));
  if (found == shared.end()) return call.refuse(CL_INVALID_GL_OBJECT);
  const Shared& object = found->second;
  if (call.name == "clGetGLObjectInfo") {
    *call.arg<cl_gl_object_type*>(1) = object.type;
    *call.arg<cl_GLuint*>(2) = object.name;
    return CL_SUCCESS;
  }
  if (object.target == 0) return call.refuse(CL_INVALID_GL_OBJECT);
  return call.args[1] == CL_GL_TEXTURE_TARGET ? call.answer(object.target)
                                              : call.answer(object.level);
}

Word hand_over(const Call& call, bool acquire) {
  for (cl_mem memory : std::span(call.arg<const cl_mem*>(2), call.arg<cl_uint>(1))) {
    const std::lock_guard lock(shared_mutex);
    const auto found = shared.find(memory);
    if (found == shared.end()) return call.refuse(CL_INVALID_GL_OBJECT);
    if (std::exchange(found->second.acquired, acquire) == acquire)
      note_violation(fmt::format("{} out of turn", call.name));
  }
  return to_word(
      KILN_REAL(clEnqueueMarkerWithWaitList)(call.arg<cl_command_queue>(0), call.arg<cl_uint>(3),
                                             call.arg<const cl_event*>(4), call.arg<cl_event*>(5)));
}

void check_acquired(const Call& call) {
  const std::lock_guard lock(shared_mutex);
  const auto found = shared.find(call.arg<cl_mem>(1));
  if (found != shared.end() && !found->second.acquired)
    note_violation(fmt::format("{} on an object that OpenGL holds", call.name));
}

}  // namespace

std::optional<Word> posed_gl(const Call& call) {
  const std::string_view name = call.name;
  if (name == "clGetExtensionFunctionAddressForPlatform" &&
      call.arg<const char*>(1) == std::string_view("clGetGLContextInfoKHR"))
    return to_word(&context_info);
  if (name.starts_with("clCreateContext")) return create_context(call);
  if (name == "clCreateFromGLBuffer")
    return create_object(call, {CL_GL_OBJECT_BUFFER, call.arg<cl_GLuint>(2)});
  if (name == "clCreateFromGLRenderbuffer")
    return create_object(call, {CL_GL_OBJECT_RENDERBUFFER, call.arg<cl_GLuint>(2)});
  if (name == "clCreateFromGLTexture")
    return create_object(call, {CL_GL_OBJECT_TEXTURE2D, call.arg<cl_GLuint>(4),
                                call.arg<cl_GLenum>(2), call.arg<cl_GLint>(3)});
  if (name.starts_with("clGetGL")) return describe(call);
  if (name.ends_with("GLObjects")) return hand_over(call, name == "clEnqueueAcquireGLObjects");
  if (name.starts_with("clEnqueue")) check_acquired(call);
  return std::nullopt;
}

}  // namespace kiln::test
