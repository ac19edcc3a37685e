// Mistakes with the sorts that must fail to compile, each with a sentence.
#include <kiln/kiln.hpp>

void misuse(kiln::Buffer<float>& x, const kiln::Buffer<float>& fixed) {
  kiln::sort(fixed);         // error: A kernel cannot write this range
  kiln::merge(x, x, fixed);  // error: A kernel cannot write this range
}
