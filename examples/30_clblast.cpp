// Shares buffers with another OpenCL library: CLBlast multiplies two matrices that Kiln has made,
// and Kiln goes on with the product. Nothing is copied, and nobody waits in between.
#include <clblast.h>

#include <cstdio>
#include <vector>

#include <kiln/kiln.hpp>

int main() {
  constexpr std::size_t n = 48;
  std::vector<float> host(n * n);
  for (std::size_t i = 0; i < host.size(); ++i) host[i] = static_cast<float>(i % 7);

  const kiln::Buffer<float> a(host);
  const kiln::Buffer<float> b = a - 3.0f;
  kiln::Buffer<float> c(n * n, 0.0f);

  const clblast::StatusCode status = c.executor().with_native(
      [&](cl_command_queue queue) {
        using clblast::Layout, clblast::Transpose;
        return clblast::Gemm(Layout::kRowMajor, Transpose::kNo, Transpose::kNo, n, n, n, 1.0f,
                             a.native(), 0, n, b.native(), 0, n, 0.0f, c.native(), 0, n, &queue);
      },
      a, b, c);
  if (status != clblast::StatusCode::kSuccess) {
    std::printf("CLBlast failed with status %d\n", static_cast<int>(status));
    return 1;
  }
  c = c - 1.0f;

  // All numbers are small integers, so any order of additions gives the same floats.
  std::vector<float> expected(n * n, -1.0f);
  for (std::size_t row = 0; row < n; ++row) {
    for (std::size_t k = 0; k < n; ++k) {
      for (std::size_t column = 0; column < n; ++column) {
        expected[row * n + column] += host[row * n + k] * (host[k * n + column] - 3.0f);
      }
    }
  }
  const bool right = c.to_vector() == expected;
  std::printf("The product is %s.\n", right ? "right" : "wrong");
  clblast::ClearCache();  // It holds programs of Kiln's context.
  return right ? 0 : 1;
}
