// What a newcomer is likely to write first, and the cure that the compiler then names.
#include <cmath>
#include <iostream>
#include <vector>

#include <kiln/kiln.hpp>

struct Unlisted {
  float mass;
};

void misuse(kiln::Buffer<float>& x, kiln::Buffer<int>& k, std::vector<float>& host) {
  const auto same = [](auto v) { return v; };
  // clang-format off
  kiln::transform(host, x, same);  // error: Copy it in with kiln::Buffer
  kiln::sum(host);  // error: Copy it in with kiln::Buffer
  kiln::reverse(host);  // error: Only Buffers can be written
  kiln::find(host, 1);  // error: Pass a Buffer
  kiln::sort(x.begin(), x.end());  // error: Algorithms take whole ranges
  kiln::sort(x * 2);  // error: Store them first
  kiln::reduce(x, std::plus<>{});  // error: The start comes before the operator
  kiln::launch(x.size(), [](auto) {});  // error: takes a grid
  kiln::launch(kiln::Grid{1}, [&](auto i) { x[i] = 1; });  // error: item.global_id(0)
  kiln::for_each(x, [](auto v) { (void)std::sqrt(v); });  // error: Write kiln::sqrt(v)
  kiln::for_each(x, [](auto v) { std::cout << v; });  // error: Use kiln::print
  kiln::for_each(x, [](auto v) { float t = v * 2; });  // error: auto
  kiln::for_each(k, [=](auto i) { x[i]; });  // error: capture with [&]
  if (x == k) return;  // error: all_of() or any_of()
  x.data();  // error: map() or to_vector()
  kiln::Buffer<Unlisted> bodies;  // error: needs KILN_STRUCT
  // clang-format on
}
