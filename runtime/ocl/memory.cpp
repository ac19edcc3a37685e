// Makes buffers and pipes, and keeps memory objects to their access.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <kiln/ocl/pipe.hpp>

#include "runtime/ocl/access.hpp"
#include "runtime/ocl/bounds.hpp"
#include "runtime/ocl/host_room.hpp"

namespace kiln::ocl {
namespace {

struct Restriction {
  Access access;
  cl_mem_flags flag;
  const char* name;
};

constexpr Restriction restrictions[] = {
    {host_read_only, CL_MEM_HOST_READ_ONLY, "host_read_only"},
    {host_write_only, CL_MEM_HOST_WRITE_ONLY, "host_write_only"},
    {host_no_access, CL_MEM_HOST_NO_ACCESS, "host_no_access"},
    {device_read_only, CL_MEM_READ_ONLY, "device_read_only"},
    {device_write_only, CL_MEM_WRITE_ONLY, "device_write_only"}};

std::string names_of(Access access) {
  std::vector<const char*> names;
  for (const Restriction& restriction : restrictions) {
    if ((access & restriction.access) != 0) names.push_back(restriction.name);
  }
  return names.empty() ? "read_write" : fmt::to_string(fmt::join(names, " | "));
}

[[noreturn]] void throw_too_large(const Context& context, std::size_t bytes) {
  std::uint64_t limit = 0;
  for (const Device& device : context.devices()) {
    limit = std::max(limit, device.info(device_info::max_mem_alloc_size));
  }
  throw OutOfMemoryError(fmt::format(
      "A buffer of {} bytes is too large: the device allows {} bytes in one.", bytes, limit));
}

Handle<_cl_mem> create_buffer(const Context& context, std::size_t bytes, cl_mem_flags flags,
                              HostMemory host, const Properties& properties) {
  const std::string subject = fmt::format("{} bytes", bytes);
  try {
    if (properties.empty()) {
      return KILN_CL(clCreateBuffer)
          .about(subject)
          .create(context.native(), flags, bytes, host.data);
    }
    detail::need_version(detail::version_of(context.native()), {3, 0}, "a buffer's properties");
    const auto list = detail::property_list<cl_mem_properties>(properties);
    const auto entry = KILN_CL(clCreateBufferWithProperties).about(subject);
    return entry.create(context.native(), list.data(), flags, bytes, host.data);
  } catch (const ClError& error) {
    if (error.status() == CL_INVALID_BUFFER_SIZE) throw_too_large(context, bytes);
    throw;
  }
}

Handle<_cl_mem> make_buffer(const Context& context, std::size_t bytes, Access access,
                            HostMemory host, const Properties& properties) {
  if (bytes == 0) throw UsageError("OpenCL has no empty buffer. Give it at least one element.");
  const detail::HostRoom room(context);
  Handle<_cl_mem> buffer =
      create_buffer(context, bytes, room.eager(detail::flags_of(access, host)), host, properties);
  room.check_reserve();
  return buffer;
}

Handle<_cl_mem> make_pipe(const Context& context, std::uint32_t packet_bytes,
                          std::uint32_t capacity) {
  detail::need_capability(context, Capability::pipes);
  return KILN_CL(clCreatePipe)
      .create(context.native(), cl_mem_flags{0}, packet_bytes, capacity, nullptr);
}

}  // namespace

cl_mem_flags detail::flags_of(Access access, HostMemory host) {
  if (!kiln::detail::consistent(access)) {
    throw UsageError(
        fmt::format("Memory cannot be {}. Give at most one host_ and one device_ "
                    "restriction.",
                    names_of(access)));
  }
  auto flags = static_cast<cl_mem_flags>(host.flags);
  for (const Restriction& restriction : restrictions) {
    if ((access & restriction.access) != 0) flags |= restriction.flag;
  }
  return device_part(access) == read_write ? flags | CL_MEM_READ_WRITE : flags;
}

Access detail::access_of(const Memory& memory) {
  const auto flags = KILN_CL(clGetMemObjectInfo).get<cl_mem_flags>(memory.native(), CL_MEM_FLAGS);
  Access access = read_write;
  for (const Restriction& restriction : restrictions) {
    if ((flags & restriction.flag) != 0) access = access | restriction.access;
  }
  return access;
}

void detail::check_access(const Memory& memory, Access access) {
  if (!memory) return;
  const Access made = access_of(memory);
  using namespace kiln::detail;
  for (const auto allows : {host_reads, host_writes, device_reads, device_writes}) {
    if (allows(made) || !allows(access)) continue;
    throw UsageError(fmt::format("The memory is {}, so its type cannot be {}.", names_of(made),
                                 names_of(access)));
  }
}

Context Memory::context() const { return info(memory_info::context); }

void Memory::on_destroy(Callback<> callback) const {
  detail::call_on_destroy(KILN_CL(clSetMemObjectDestructorCallback), native(), std::move(callback));
}

RawBuffer::RawBuffer(Handle<_cl_mem> handle) : Memory(std::move(handle)) {
  if (*this) bytes_ = KILN_CL(clGetMemObjectInfo).get<std::size_t>(native(), CL_MEM_SIZE);
}

RawBuffer::RawBuffer(const Context& context, std::size_t bytes, Access access, HostMemory host,
                     const Properties& properties)
    : Memory(make_buffer(context, bytes, access, host, properties)), bytes_(bytes) {}

RawBuffer RawBuffer::sub_buffer_bytes(std::size_t offset, std::size_t bytes, Access access) const {
  detail::check_bytes(this->bytes(), offset, bytes);
  if (bytes == 0) throw UsageError("OpenCL has no empty buffer. Give it at least one element.");
  access = access | detail::access_of(*this);
  if ((access & host_no_access) != 0) access = detail::device_part(access) | host_no_access;

  // OpenCL has no window on a window, so that becomes one on the whole buffer.
  const Memory parent = parent_ ? parent_ : info(memory_info::associated_memobject);
  const cl_buffer_region region{offset + (parent ? info(memory_info::offset) : 0), bytes};
  const std::string subject = fmt::format("{} bytes at offset {}", bytes, region.origin);
  const auto entry = KILN_CL(clCreateSubBuffer).about(subject);
  const Memory& whole = parent ? parent : *this;
  RawBuffer window(entry.create(whole.native(), detail::flags_of(access),
                                CL_BUFFER_CREATE_TYPE_REGION, &region));
  window.parent_ = whole;
  return window;
}

RawPipe::RawPipe(const Context& context, std::uint32_t packet_bytes, std::uint32_t capacity)
    : Memory(make_pipe(context, packet_bytes, capacity)) {}

detail::Answer RawPipe::query(std::uint32_t id, Version since) const {
  detail::need_version(detail::version_of(native()), since, "this query of a pipe");
  return KILN_CL(clGetPipeInfo).ask(native(), id);
}

}  // namespace kiln::ocl
