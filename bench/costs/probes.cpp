// Stands between Kiln and both the heap and the driver.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdlib>
#include <new>

#include "bench/costs/costs.hpp"

namespace {

thread_local std::size_t allocations = 0;
bool dropping = false;

}  // namespace

std::size_t bench::heap_allocations() { return allocations; }
void bench::drop_launches(bool on) { dropping = on; }

void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* const memory = std::malloc(std::max<std::size_t>(bytes, 1))) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

// Kiln looks for entry points in the process first, and so finds this one.
cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t* global_work_offset, const size_t* global_work_size,
                              const size_t* local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
  static const auto real = reinterpret_cast<decltype(&clEnqueueNDRangeKernel)>(
      dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel"));
  if (dropping && event == nullptr) return CL_SUCCESS;
  return real(command_queue, kernel, work_dim, global_work_offset, global_work_size,
              local_work_size, num_events_in_wait_list, event_wait_list, event);
}
