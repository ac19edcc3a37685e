// Stands between the OpenCL peers and clCreateBuffer, through the linker's --wrap.
#include <CL/cl.h>

#include "bench/harness/memory.hpp"

extern "C" {

decltype(clCreateBuffer) __real_clCreateBuffer;

cl_mem __wrap_clCreateBuffer(cl_context context, cl_mem_flags flags, std::size_t bytes, void* host,
                             cl_int* status) {
  cl_mem buffer = __real_clCreateBuffer(context, flags, bytes, host, status);
  if (buffer == nullptr) return nullptr;
  bench::note_allocation(buffer, bytes);
  clSetMemObjectDestructorCallback(
      buffer, [](cl_mem released, void*) { bench::note_release(released); }, nullptr);
  return buffer;
}
}
