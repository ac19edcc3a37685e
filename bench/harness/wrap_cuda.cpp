// Stands between the CUDA peers and their allocation calls, through the linker's --wrap.
#include "bench/harness/memory.hpp"

extern "C" {

int __real_cudaMalloc(void** block, std::size_t bytes);
int __real_cudaFree(void* block);

int __wrap_cudaMalloc(void** block, std::size_t bytes) {
  const int status = __real_cudaMalloc(block, bytes);
  if (status == 0) bench::note_allocation(*block, bytes);
  return status;
}

int __wrap_cudaFree(void* block) {
  bench::note_release(block);
  return __real_cudaFree(block);
}
}
