// A transform, a reduce, a scan, a copy_if and a sort in Kiln, for tools/compile-time.
#include <kiln/kiln.hpp>

float work(kiln::Buffer<float>& x, kiln::Buffer<float>& y) {
  kiln::transform(x, y, [](auto v) { return v * v + 1.0f; });
  kiln::inclusive_scan(y, x);
  kiln::copy_if(x, y, [](auto v) { return v > 2.0f; });
  kiln::sort(y);
  return kiln::reduce(y, 0.0f);
}
