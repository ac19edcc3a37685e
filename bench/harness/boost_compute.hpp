// What the Boost.Compute peers share.
#pragma once

#include <vector>

#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/core.hpp>

#include "bench/harness/bench.hpp"

namespace bench {

namespace compute = boost::compute;

/// The device of Kiln's default executor.
cl_device_id opencl_device();

/// A queue on the device that Kiln runs on.
inline compute::command_queue& compute_queue() {
  static const compute::device device(opencl_device());
  static compute::command_queue queue(compute::context(device), device);
  return queue;
}

template <class T>
compute::vector<T> to_compute(const std::vector<T>& host) {
  return compute::vector<T>(host.begin(), host.end(), compute_queue());
}

template <class T>
std::vector<T> to_vector(const compute::vector<T>& vector) {
  std::vector<T> host(vector.size());
  compute::copy(vector.begin(), vector.end(), host.begin(), compute_queue());
  return host;
}

}  // namespace bench
