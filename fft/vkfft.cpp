// Has VkFFT plan a pass, with the recorder in the place of OpenCL.
#include <cinttypes>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "fft/recorder.hpp"

#define KILN_RECORDER ::kiln::detail::fourier::Recorder
#define clGetDeviceInfo KILN_RECORDER::device_info
#define clCreateCommandQueue KILN_RECORDER::create_queue
#define clCreateBuffer KILN_RECORDER::create_buffer
#define clEnqueueWriteBuffer KILN_RECORDER::write
#define clCreateProgramWithSource KILN_RECORDER::create_program
#define clCreateKernel KILN_RECORDER::create_kernel
#define clSetKernelArg KILN_RECORDER::set_argument
#define clEnqueueNDRangeKernel KILN_RECORDER::launch
#define clBuildProgram(...) CL_SUCCESS
#define clFinish(...) CL_SUCCESS
#define clReleaseCommandQueue(...) CL_SUCCESS
#define clReleaseKernel(...) CL_SUCCESS
#define clReleaseMemObject(...) CL_SUCCESS
#define clReleaseProgram(...) CL_SUCCESS
// It calls these only for binaries and for the log of a build.
#define clCreateProgramWithBinary(...) nullptr
#define clGetProgramBuildInfo(...) CL_INVALID_OPERATION
#define clGetProgramInfo(...) CL_INVALID_OPERATION
// It would change the locale of the whole process while it prints.
#define setlocale(...) nullptr
#undef sprintf
#define sprintf ::kiln::detail::fourier::print_in_c

#define VKFFT_BACKEND 3
#include <vkFFT.h>

namespace kiln::detail::fourier {
namespace {

VkFFTConfiguration configuration_for(const Pass& pass) {
  VkFFTConfiguration configuration = {};
  if (pass.inner == 1) {
    configuration.FFTdim = 1;
    configuration.size[0] = pass.length;
  } else {
    configuration.FFTdim = 2;
    configuration.size[0] = pass.inner;
    configuration.size[1] = pass.length;
    configuration.omitDimension[0] = 1;
  }
  configuration.numberBatches = pass.outer;
  configuration.doublePrecision = pass.doubles ? 1 : 0;
  configuration.normalize = 1;
  (pass.inverse ? configuration.makeInversePlanOnly : configuration.makeForwardPlanOnly) = 1;
  if (!pass.real) return configuration;
  configuration.performR2C = 1;
  configuration.isInputFormatted = 1;
  configuration.inverseReturnToInputBuffer = 1;
  configuration.inputBufferStride[0] = pass.length;
  // Two rows in one transform would share their rounding errors, and their NaNs.
  configuration.disableMergeSequencesR2C = 1;
  return configuration;
}

}  // namespace

std::optional<Recipe> write_recipe(const Pass& pass, const Limits& limits) {
  Recorder recorder(limits);
  auto* device = recorder.as<cl_device_id>();
  auto* context = recorder.as<cl_context>();
  auto* queue = recorder.as<cl_command_queue>();
  cl_mem complex_data = recorder.buffer(Recipe::complex_data);
  cl_mem real_data = recorder.buffer(Recipe::real_data);
  const std::uint64_t line_bytes = std::uint64_t{pass.outer} * pass.inner * (pass.doubles ? 8 : 4);
  std::uint64_t complex_bytes = 2 * line_bytes * (pass.real ? pass.length / 2 + 1 : pass.length);
  std::uint64_t real_bytes = line_bytes * pass.length;

  VkFFTConfiguration configuration = configuration_for(pass);
  configuration.device = &device;
  configuration.context = &context;
  configuration.buffer = &complex_data;
  configuration.bufferSize = &complex_bytes;
  if (pass.real) {
    configuration.inputBuffer = &real_data;
    configuration.inputBufferSize = &real_bytes;
  }
  const auto application = std::make_unique<VkFFTApplication>();
  // It frees what it has made if it fails.
  if (initializeVkFFT(application.get(), configuration) != VKFFT_SUCCESS) return std::nullopt;
  const std::unique_ptr<VkFFTApplication, decltype(&deleteVkFFT)> made(application.get(),
                                                                       &deleteVkFFT);
  recorder.end_preparation();
  VkFFTLaunchParams parameters = {};
  parameters.commandQueue = &queue;
  if (VkFFTAppend(made.get(), pass.inverse ? 1 : -1, &parameters) != VKFFT_SUCCESS)
    return std::nullopt;
  if (made->configuration.allocateTempBuffer != 0)
    recorder.recipe.scratch = Recorder::number_of(*made->configuration.tempBuffer);
  return std::move(recorder.recipe);
}

}  // namespace kiln::detail::fourier
