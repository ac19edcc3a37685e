// Mistakes with raw kernels that must not compile.
#include <vector>

#include <kiln/kernels/module.hpp>

void misuse(const kiln::Kernel& kernel, const std::vector<float>& host, float* pointer) {
  kernel(kiln::Grid{1}, host);     // error: Copy a host range or an expression into a kiln::Buffer
  kernel(kiln::Grid{1}, pointer);  // error: A raw kernel takes buffers
  kernel(kiln::Grid{1, 2, 3, 4});  // error: one, two or three extents
  kernel(kiln::Grid{1.5});         // error: no matching
}

void misuse(const kiln::Module& module, const kiln::Value<float>& v) {
  module.function<float(float)>("f")(v, v);               // error: one argument for each parameter
  (void)module.function<float(kiln::half)>("f");          // error: Use float
  kiln::export_function<void(float*)>("f", [](auto) {});  // error: Give a signature such as
}
