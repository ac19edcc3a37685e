// Adds two vectors with the wrapper alone: access in the types, and inputs in constant memory.
#include <iostream>

#include <kiln/ocl.hpp>

namespace ocl = kiln::ocl;

constexpr const char* source = R"(
kernel void add(constant float* a, constant float* b, global float* sum) {
  const size_t i = get_global_id(0);
  sum[i] = a[i] + b[i];
})";

using Input = ocl::Buffer<float, kiln::host_no_access | kiln::device_read_only>;
using Output = ocl::Buffer<float, kiln::host_read_only | kiln::device_write_only>;

int main() {
  const ocl::Context context(ocl::devices().at(0));
  const ocl::Queue queue(context, ocl::QueueFlags::profiling);
  const ocl::Program program = ocl::Program::from_source(context, source).build();

  // The types are compared with the source here, once.
  const ocl::Kernel<ocl::Constant<float>, ocl::Constant<float>, Output> add(program, "add");

  const Input a(context, std::vector<float>{1, 2, 3, 4});
  const Input b(context, std::vector<float>{10, 20, 30, 40});
  const Output sum(context, a.size());
  const ocl::Event added = add(queue, sum.size(), a, b, sum);

  // Neither queue.to_vector(a) nor add(queue, 4, sum, b, a) would compile.
  const std::vector<float> result = queue.to_vector(sum, added);
  for (const float value : result) std::cout << value << ' ';
  std::cout << "in " << added.profile().nanoseconds() << " ns\n";
  return result == std::vector<float>{11, 22, 33, 44} ? 0 : 1;
}
