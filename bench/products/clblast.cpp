// CLBlast, on Kiln's queue.
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast.h>

#include <memory>
#include <stdexcept>

#include "bench/products/cases.hpp"

namespace bench {
namespace {

template <class T>
void add_clblast(const Gemm<T>& g, std::vector<Form>& forms) {
  using clblast::Transpose;
  const auto a = std::make_shared<kiln::Buffer<T>>(g.a.clone());
  const auto b = std::make_shared<kiln::Buffer<T>>(g.b.clone());
  const auto c = std::make_shared<kiln::Buffer<T>>(g.batches * g.rows * g.columns, T{0});
  const auto multiply = [=](cl_command_queue queue) {
    constexpr auto layout = clblast::Layout::kRowMajor;
    const Transpose turn = g.turned ? Transpose::kYes : Transpose::kNo;
    const std::size_t m = g.rows, n = g.columns, k = g.depth, pitch = g.turned ? k : n;
    if (n == 1) {
      return clblast::Gemv<T>(layout, Transpose::kNo, m, k, 1, a->native(), 0, k, b->native(), 0, 1,
                              0, c->native(), 0, 1, &queue);
    }
    if (m == 1) {
      return clblast::Gemv<T>(layout, Transpose::kYes, k, n, 1, b->native(), 0, n, a->native(), 0,
                              1, 0, c->native(), 0, 1, &queue);
    }
    if (g.batches == 1) {
      return clblast::Gemm<T>(layout, Transpose::kNo, turn, m, n, k, 1, a->native(), 0, k,
                              b->native(), 0, pitch, 0, c->native(), 0, n, &queue);
    }
    return clblast::GemmStridedBatched<T>(layout, Transpose::kNo, turn, m, n, k, 1, a->native(), 0,
                                          k, m * k, b->native(), 0, pitch, k * n, 0, c->native(), 0,
                                          n, m * n, g.batches, &queue);
  };
  const auto run = [=] {
    if (kiln::default_executor().with_native(multiply, *a, *b, *c) != clblast::StatusCode::kSuccess)
      throw std::runtime_error("CLBlast failed");
  };
  forms.push_back({"CLBlast", run, [=] { return checksum_of(*c); }});
}

[[maybe_unused]] const auto& clblast_floats = peers<float>().emplace_back(add_clblast<float>);
[[maybe_unused]] const auto& clblast_doubles = peers<double>().emplace_back(add_clblast<double>);

}  // namespace
}  // namespace bench
