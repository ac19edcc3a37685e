// Runs a lambda and a raw kernel through Kiln, from outside its checkout.
#include <kiln/kiln.hpp>

int main() {
#ifdef EMBEDDED
  const auto module = kiln::Module::from_embedded("kernels/scale.cl");
  if (module.source().find(R"("quotes", ${variables}; @names@, back\slashes and accénts)") ==
      std::string::npos) {
    return 1;
  }
#else
  const auto module =
      kiln::Module::from_source("kernel void scale(global int* x) { x[get_global_id(0)] *= 2; }");
#endif
  kiln::Buffer<int> x = {-1, 2, -3, 4};
  kiln::transform(x, x, [](auto v) { return v > 0 ? v : -v; });
  module.kernel("scale")(kiln::Grid{x.size()}, x);
  return x.to_vector() == std::vector{2, 4, 6, 8} ? 0 : 1;
}
