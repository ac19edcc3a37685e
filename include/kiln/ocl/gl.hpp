// Sharing with OpenGL (cl_khr_gl_sharing). It needs no OpenGL header: names and enumerators are
// plain integers.
#pragma once

#include <kiln/ocl/queue.hpp>

namespace kiln::ocl::gl {

/// The interface that made an OpenGL context.
enum class Binding { egl, glx };

/// For `ContextOptions::properties`: shares with an `EGLContext` or a `GLXContext` on its display.
Properties properties(Binding binding, void* gl_context, void* display);

/// The device of `platform` that runs the OpenGL context now; empty if none does.
std::optional<Device> current_device(const Platform& platform, const Properties& gl_properties);
/// All devices of `platform` that can share with the OpenGL context.
std::vector<Device> devices(const Platform& platform, const Properties& gl_properties);

/// OpenGL's objects, by their names. `access` restricts only the device.
RawBuffer raw_buffer(const Context& context, unsigned name, Access access = read_write);
RawImage raw_texture(const Context& context, unsigned target, unsigned name, int mip_level = 0,
                     Access access = read_write);
RawImage raw_renderbuffer(const Context& context, unsigned name, Access access = read_write);

/// The same with the access in the type, where it may restrict the host too.
template <Plain T, Access A = read_write>
Buffer<T, A> buffer(const Context& context, unsigned name) {
  return Buffer<T, A>(raw_buffer(context, name, A));
}
template <Access A = read_write>
Image<A> texture(const Context& context, unsigned target, unsigned name, int mip_level = 0) {
  return Image<A>(raw_texture(context, target, name, mip_level, A));
}
template <Access A = read_write>
Image<A> renderbuffer(const Context& context, unsigned name) {
  return Image<A>(raw_renderbuffer(context, name, A));
}

/// Kinds of OpenGL object.
enum class ObjectType : std::uint32_t {
  buffer = 0x2000,
  texture2d = 0x2001,
  texture3d = 0x2002,
  renderbuffer = 0x2003,
  texture2d_array = 0x200E,
  texture1d = 0x200F,
  texture1d_array = 0x2010,
  texture_buffer = 0x2011
};

/// The OpenGL object behind a memory object.
struct ObjectInfo {
  ObjectType type;
  unsigned name;
  unsigned target = 0;  ///< Of a texture.
  int mip_level = 0;    ///< Of a texture.
};
/// Throws `ClError` unless `memory` was made from an OpenGL object.
ObjectInfo object_info(const Memory& memory);

/// Hands objects to OpenCL. OpenGL must be done with them, as it is after `glFinish`.
Event acquire(const Queue& queue, const std::vector<Memory>& objects, WaitList wait = {});
/// Hands them back. OpenGL may use them once the event is complete.
Event release(const Queue& queue, const std::vector<Memory>& objects, WaitList wait = {});

/// Holds objects for OpenCL during a scope. At its end it waits for the queue's commands and the
/// release, so OpenGL may use the objects at once.
class Acquired {
 public:
  Acquired(Queue queue, std::vector<Memory> objects, WaitList wait = {});
  Acquired(const Acquired&) = delete;
  Acquired& operator=(const Acquired&) = delete;
  ~Acquired();

  /// The acquire, which commands on an out-of-order queue must wait for.
  [[nodiscard]] const Event& event() const noexcept { return event_; }

 private:
  Queue queue_;
  std::vector<Memory> objects_;
  Event event_;
};

}  // namespace kiln::ocl::gl
