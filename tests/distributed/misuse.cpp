// Uses of distributed ranges that must not compile.
#include <kiln/distributed.hpp>

namespace views = kiln::views;

void misuse(kiln::Distributed<int>& x, const kiln::Distributed<float>& fixed) {
  auto a = x | views::reverse;  // error: does not apply to a distributed range
  auto b = x | views::take(3);  // error: does not apply to a distributed range
  kiln::fill(fixed, 1.0f);      // error: cannot write this range
}
