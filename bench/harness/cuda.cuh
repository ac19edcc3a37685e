// What the CUB and Thrust peers share.
#pragma once

#include <thrust/device_vector.h>

#include <stdexcept>
#include <vector>

#include "bench/harness/bench.hpp"

namespace bench {

inline void check_cuda(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline void wait_for_cuda() { check_cuda(cudaDeviceSynchronize()); }

template <class T>
T* raw(thrust::device_vector<T>& vector) {
  return thrust::raw_pointer_cast(vector.data());
}

template <class T>
std::vector<T> to_vector(const thrust::device_vector<T>& vector) {
  std::vector<T> host(vector.size());
  thrust::copy(vector.begin(), vector.end(), host.begin());
  return host;
}

/// Turns `call(void* scratch, std::size_t& bytes)`, a CUB algorithm, into a callable that queues it
/// with its scratch memory allocated beforehand.
template <class Call>
auto with_scratch(Call call) {
  std::size_t bytes = 0;
  check_cuda(call(nullptr, bytes));
  auto scratch = std::make_shared<thrust::device_vector<char>>(bytes + 1);
  return [call, scratch, bytes] {
    std::size_t size = bytes;
    check_cuda(call(raw(*scratch), size));
  };
}

}  // namespace bench
