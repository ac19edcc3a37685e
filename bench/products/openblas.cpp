// OpenBLAS, beside a CPU device.
#include <cblas.h>

#include <memory>

#include "bench/products/cases.hpp"

namespace bench {
namespace {

template <class T, auto gemm, auto gemv>
void add_openblas(const Gemm<T>& g, std::vector<Form>& forms) {
  if (kiln::default_executor().device().type() != kiln::ocl::DeviceType::cpu) return;
  const auto c = std::make_shared<std::vector<T>>(g.batches * g.rows * g.columns);
  const auto run = [=, a = g.a.to_vector(), b = g.b.to_vector()] {
    const auto m = static_cast<blasint>(g.rows), n = static_cast<blasint>(g.columns);
    const auto k = static_cast<blasint>(g.depth);
    for (std::size_t batch = 0; batch < g.batches; ++batch) {
      const T *left = &a[batch * g.rows * g.depth], *right = &b[batch * g.depth * g.columns];
      T* const out = c->data() + batch * g.rows * g.columns;
      if (n == 1) {
        gemv(CblasRowMajor, CblasNoTrans, m, k, 1, left, k, right, 1, 0, out, 1);
      } else if (m == 1) {
        gemv(CblasRowMajor, CblasTrans, k, n, 1, right, n, left, 1, 0, out, 1);
      } else {
        gemm(CblasRowMajor, CblasNoTrans, g.turned ? CblasTrans : CblasNoTrans, m, n, k, 1, left, k,
             right, g.turned ? k : n, 0, out, n);
      }
    }
  };
  forms.push_back({"OpenBLAS", run, [=] { return checksum_of(kiln::Buffer<T>(*c)); }});
}

[[maybe_unused]] const auto& openblas_floats =
    peers<float>().emplace_back(add_openblas<float, cblas_sgemm, cblas_sgemv>);
[[maybe_unused]] const auto& openblas_doubles =
    peers<double>().emplace_back(add_openblas<double, cblas_dgemm, cblas_dgemv>);

}  // namespace
}  // namespace bench
