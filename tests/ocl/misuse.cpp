// Uses of the wrapper that must not compile.
#include <kiln/ocl.hpp>

using namespace kiln;
using namespace kiln::ocl;

void transfers(const Queue& queue, std::vector<int>& host) {
  queue.read(Buffer<int, host_write_only>(), host);  // error: the host cannot read
  queue.write(Buffer<int, host_read_only>(), host);  // error: the host cannot write
  (void)queue.map(Buffer<int, host_no_access>());    // error: the host cannot map
  queue.map(Buffer<char, host_read_only>())[0] = 1;  // error: assign
  queue.read_image(Image<host_no_access>(), host);   // error: the host cannot read
  queue.write_image(Image<host_no_access>(), host);  // error: the host cannot write
  queue.copy(Buffer<int>(), Buffer<float>());        // error: no matching
  queue.fill(Buffer<std::array<int, 3>>(), {});      // error: fills only with elements of
}

void kernels(const Queue& queue, const Kernel<Buffer<int>, Constant<int>>& kernel) {
  const Buffer<int> fine;
  kernel(queue, 1, Buffer<int, device_read_only>(), fine);   // error: the kernel may write
  kernel(queue, 1, fine, Buffer<int, device_write_only>());  // error: the kernel reads
  kernel(queue, 1, fine, Buffer<float>());                   // error: no match
  kernel(queue, 1, fine);                                    // error: no match
}
