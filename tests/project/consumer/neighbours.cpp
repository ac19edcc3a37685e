// Kiln, Khronos's C++ bindings and Boost.Compute in one file, at work on one buffer.
#include <kiln/kiln.hpp>
#include <kiln/ocl.hpp>

// Kiln's headers leave the choice of an OpenCL version to the user.
#define CL_TARGET_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <boost/compute/algorithm/reverse.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>

int main() {
  kiln::Buffer<int> x = {1, 2, 3, 4};
  x *= 10;
  x.executor().with_native(
      [&](cl_command_queue queue) {
        cl::CommandQueue(queue, true).enqueueFillBuffer(cl::Buffer(x.native(), true), 7, 0, 4);

        namespace compute = boost::compute;
        compute::command_queue same_queue(queue);
        const compute::buffer same_buffer(x.native());
        compute::reverse(compute::make_buffer_iterator<int>(same_buffer, 0),
                         compute::make_buffer_iterator<int>(same_buffer, x.size()), same_queue);
      },
      x);
  return x.to_vector() == std::vector{40, 30, 20, 7} ? 0 : 1;
}
