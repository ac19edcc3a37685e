// Mistakes with the sorts that must fail to compile, each with a sentence.
#include <kiln/kiln.hpp>

void misuse(const kiln::Buffer<float>& x, const kiln::Buffer<int>& out) {
  kiln::sort(x);           // error: A kernel cannot write this range
  kiln::merge(x, x, out);  // error: A kernel cannot write this range
}
