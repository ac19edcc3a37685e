// Stands in for the part of OpenCL that VkFFT calls, and writes down what it asks for. Kiln then
// builds and launches the kernels itself, so they share its caches, its pool and its queue.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <deque>

#include "fft/recipe.hpp"

namespace kiln::detail::fourier {

class Recorder {
 public:
  explicit Recorder(const Limits& limits);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  /// It is its own device, context and queue.
  template <class Handle>
  Handle as() {
    return reinterpret_cast<Handle>(this);
  }
  cl_mem buffer(std::size_t number) { return reinterpret_cast<cl_mem>(&buffers_[number]); }
  static std::size_t number_of(cl_mem buffer);

  /// Later launches are those of each transform.
  void end_preparation() { prepared_ = true; }

  Recipe recipe;

  // These take the parameters of the calls that they stand for.
  static cl_int device_info(cl_device_id device, cl_device_info key, std::size_t, void* answer,
                            std::size_t*);
  static cl_command_queue create_queue(cl_context context, cl_device_id, int, cl_int* status);
  static cl_mem create_buffer(cl_context context, cl_mem_flags, std::size_t bytes,
                              const void* contents, cl_int* status);
  static cl_int write(cl_command_queue queue, cl_mem buffer, cl_bool, std::size_t offset,
                      std::size_t bytes, const void* contents, cl_uint, const cl_event*, cl_event*);
  static cl_program create_program(cl_context context, cl_uint, const char** source,
                                   const std::size_t*, cl_int* status);
  static cl_kernel create_kernel(cl_program program, const char* name, cl_int* status);
  static cl_int set_argument(cl_kernel kernel, cl_uint position, std::size_t bytes,
                             const void* value);
  static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint, const std::size_t*,
                       const std::size_t* global, const std::size_t* group, cl_uint,
                       const cl_event*, cl_event*);

 private:
  struct Kernel {
    Recorder* recorder;
    std::size_t number;
    std::vector<std::size_t> arguments;
  };

  Limits limits_;
  // Handles point into these.
  std::deque<std::size_t> buffers_;
  std::deque<Kernel> kernels_;
  bool prepared_ = false;
};

/// `sprintf` with a point in its floats, whatever the locale.
int print_in_c(char* text, const char* format, ...);

}  // namespace kiln::detail::fourier
