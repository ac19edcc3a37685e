// Shares buffers, textures and renderbuffers with OpenGL.
#include <fmt/core.h>

#include <algorithm>
#include <kiln/ocl/gl.hpp>

#include "runtime/ocl/access.hpp"
#include "runtime/ocl/command.hpp"

namespace kiln::ocl::gl {
namespace {

std::vector<Device> ask_context(const Platform& platform, Properties properties,
                                cl_gl_context_info id) {
  const auto shares = [](const Device& device) { return device.supports(Capability::gl_sharing); };
  if (std::ranges::none_of(platform.devices(), shares)) return {};
  using Function = decltype(&::clGetGLContextInfoKHR);
  const char* const name = "clGetGLContextInfoKHR";
  const detail::Entry<Function> entry{platform.extension_function<Function>(name), name};
  const auto list = detail::context_properties(platform, std::move(properties));
  return detail::decode<std::vector<Device>>(entry.ask(list.data(), id));
}

/// The last of `args` is the name of the OpenGL object.
template <class Function, class... Args>
Handle<_cl_mem> share(detail::Entry<Function> entry, const Context& context, Access access,
                      Args... args) {
  detail::need_capability(context, Capability::gl_sharing);
  const std::string subject =
      fmt::format("the OpenGL object {}", std::get<sizeof...(Args) - 1>(std::tuple(args...)));
  return entry.about(subject).create(context.native(),
                                     detail::flags_of(detail::device_part(access)), args...);
}

template <class Function>
Event hand_over(detail::Entry<Function> entry, const Queue& queue,
                const std::vector<Memory>& objects, WaitList wait) {
  if (objects.empty()) return detail::enqueue_nothing(queue, wait);
  queue.device().require(Capability::gl_sharing);
  const std::vector<cl_mem> handles = detail::natives(objects);
  return detail::enqueue(entry, wait, queue.native(), detail::count_of(handles), handles.data());
}

}  // namespace

Properties properties(Binding binding, void* gl_context, void* display) {
  if (gl_context == nullptr || display == nullptr) {
    throw UsageError(
        "Sharing needs an OpenGL context and its display. Make a context current first.");
  }
  return {{CL_GL_CONTEXT_KHR, reinterpret_cast<std::intptr_t>(gl_context)},
          {binding == Binding::egl ? CL_EGL_DISPLAY_KHR : CL_GLX_DISPLAY_KHR,
           reinterpret_cast<std::intptr_t>(display)}};
}

std::optional<Device> current_device(const Platform& platform, const Properties& gl_properties) {
  const auto found = ask_context(platform, gl_properties, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR);
  return found.empty() || !found[0] ? std::nullopt : std::optional(found[0]);
}

std::vector<Device> devices(const Platform& platform, const Properties& gl_properties) {
  return ask_context(platform, gl_properties, CL_DEVICES_FOR_GL_CONTEXT_KHR);
}

RawBuffer raw_buffer(const Context& context, unsigned name, Access access) {
  return RawBuffer(share(KILN_CL(clCreateFromGLBuffer), context, access, name));
}

RawImage raw_texture(const Context& context, unsigned target, unsigned name, int mip_level,
                     Access access) {
  return RawImage(share(KILN_CL(clCreateFromGLTexture), context, access, target, mip_level, name));
}

RawImage raw_renderbuffer(const Context& context, unsigned name, Access access) {
  return RawImage(share(KILN_CL(clCreateFromGLRenderbuffer), context, access, name));
}

ObjectInfo object_info(const Memory& memory) {
  detail::need_capability(memory.context(), Capability::gl_sharing);
  cl_gl_object_type type = 0;
  cl_GLuint name = 0;
  KILN_CL(clGetGLObjectInfo)(memory.native(), &type, &name);
  ObjectInfo info{static_cast<ObjectType>(type), name};
  if (info.type != ObjectType::buffer && info.type != ObjectType::renderbuffer) {
    info.target = KILN_CL(clGetGLTextureInfo).get<cl_GLenum>(memory.native(), CL_GL_TEXTURE_TARGET);
    info.mip_level = KILN_CL(clGetGLTextureInfo).get<cl_GLint>(memory.native(), CL_GL_MIPMAP_LEVEL);
  }
  return info;
}

Event acquire(const Queue& queue, const std::vector<Memory>& objects, WaitList wait) {
  return hand_over(KILN_CL(clEnqueueAcquireGLObjects), queue, objects, wait);
}

Event release(const Queue& queue, const std::vector<Memory>& objects, WaitList wait) {
  return hand_over(KILN_CL(clEnqueueReleaseGLObjects), queue, objects, wait);
}

Acquired::Acquired(Queue queue, std::vector<Memory> objects, WaitList wait)
    : queue_(std::move(queue)),
      objects_(std::move(objects)),
      event_(acquire(queue_, objects_, wait)) {}

Acquired::~Acquired() {
  try {
    release(queue_, objects_, queue_.marker()).wait();
  } catch (const std::exception&) {
    return;  // Whoever must know calls acquire and release.
  }
}

}  // namespace kiln::ocl::gl
