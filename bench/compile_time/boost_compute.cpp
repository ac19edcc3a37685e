// A transform, a reduce, a scan, a copy_if and a sort in Boost.Compute, for tools/compile-time.
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute.hpp>

namespace compute = boost::compute;

float work(compute::vector<float>& x, compute::vector<float>& y) {
  using compute::lambda::_1;
  compute::transform(x.begin(), x.end(), y.begin(), _1 * _1 + 1.0f);
  compute::inclusive_scan(y.begin(), y.end(), x.begin());
  compute::copy_if(x.begin(), x.end(), y.begin(), _1 > 2.0f);
  compute::sort(y.begin(), y.end());
  float sum = 0;
  compute::reduce(y.begin(), y.end(), &sum);
  return sum;
}
