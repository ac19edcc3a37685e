// The sparse product in cuSPARSE, with its analysis and scratch memory prepared beforehand.
#if __has_include(<cusparse.h>)
#include <cusparse.h>
#include <dlfcn.h>

#include "bench/harness/cuda.cuh"
#include "problems.hpp"

namespace {

using bench::raw;

// Opened at run time, so that the other cases run on a machine that has only the driver.
void* library() {
  static void* const handle =
      dlopen(("libcusparse.so." + std::to_string(CUSPARSE_VER_MAJOR)).c_str(), RTLD_NOW);
  return handle;
}
#define CUSPARSE(name) reinterpret_cast<decltype(&name)>(dlsym(library(), #name))

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS)
    throw std::runtime_error(CUSPARSE(cusparseGetErrorString)(status));
}

void time_product(const bench::Sparse& problem, bench::Run& run) {
  if (library() == nullptr) return run.skip("cuSPARSE is not installed");
  const std::size_t n = problem.rows();
  thrust::device_vector<int> offsets(problem.offsets), columns(problem.columns);
  thrust::device_vector<float> values(problem.values), x(problem.x), y(n);
  cusparseHandle_t handle;
  cusparseSpMatDescr_t matrix;
  cusparseDnVecDescr_t in, out;
  check(CUSPARSE(cusparseCreate)(&handle));
  check(CUSPARSE(cusparseCreateCsr)(&matrix, n, n, values.size(), raw(offsets), raw(columns),
                                    raw(values), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                    CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  check(CUSPARSE(cusparseCreateDnVec)(&in, n, raw(x), CUDA_R_32F));
  check(CUSPARSE(cusparseCreateDnVec)(&out, n, raw(y), CUDA_R_32F));

  const float one = 1, zero = 0;
  const auto call = [&](auto step, auto last) {
    check(step(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &zero, out, CUDA_R_32F,
               CUSPARSE_SPMV_ALG_DEFAULT, last));
  };
  std::size_t bytes = 0;
  call(CUSPARSE(cusparseSpMV_bufferSize), &bytes);
  thrust::device_vector<char> scratch(bytes + 1);
  call(CUSPARSE(cusparseSpMV_preprocess), raw(scratch));
  run.time(
      [&] {
        call(CUSPARSE(cusparseSpMV), raw(scratch));
        bench::wait_for_cuda();
      },
      [&] { return problem.check(bench::to_vector(y)); });

  CUSPARSE(cusparseDestroyDnVec)(out);
  CUSPARSE(cusparseDestroyDnVec)(in);
  CUSPARSE(cusparseDestroySpMat)(matrix);
  CUSPARSE(cusparseDestroy)(handle);
}

}  // namespace

BENCH(bench::CsrGrid, cuda, "cuSPARSE") { time_product(problem, run); }
BENCH(bench::CsrUneven, cuda, "cuSPARSE") { time_product(problem, run); }
#endif
