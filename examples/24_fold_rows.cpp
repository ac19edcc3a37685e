// A skeleton of one's own: a kernel in OpenCL C that takes lambdas and lazy ranges as arguments.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

#include <kiln/kiln.hpp>

int main() {
  const std::size_t rows = 50, width = 300, group = 32;
  std::vector<float> host(rows * width);
  for (std::size_t i = 0; i < host.size(); ++i) host[i] = std::sin(0.01f * i * (i % 7));
  const kiln::Buffer<float> x(host);
  kiln::Buffer<float> errors(rows);

  const kiln::Kernel fold_rows =
      kiln::Module::from_file(KILN_EXAMPLES_DIR "/24_fold_rows.cl").kernel("fold_rows");
  bool right = true;
  // The kernel is built once: `target` is an argument, and the differences are never stored.
  for (const float target : {0.0f, 0.5f}) {
    fold_rows(kiln::Grid{rows * group}.with_group(group),
              kiln::hooks::input("matrix", kiln::abs(x - target)),
              kiln::hooks::function<float(float, float)>(
                  "op", [](auto a, auto b) { return a > b ? a : b; }),
              kiln::hooks::output("result", errors | kiln::views::reverse), width);

    const std::vector<float> found = errors.to_vector();
    for (std::size_t row = 0; row < rows; ++row) {
      float largest = 0;
      for (std::size_t k = 0; k < width; ++k)
        largest = std::max(largest, std::abs(host[row * width + k] - target));
      right = right && found[rows - 1 - row] == largest;
    }
    std::printf("The last row is at most %.3f away from %.1f.\n", found[0], target);
  }
  return right ? 0 : 1;
}
