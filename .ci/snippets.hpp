// What the manual's snippets may use without declaring it.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <string>
#include <vector>

#include <kiln/kiln.hpp>
#include <kiln/ocl.hpp>

extern std::size_t n, w, h;
extern float a;
extern std::vector<float> host;
extern kiln::Executor e;
extern kiln::Buffer<float> x, y, z, in, out;
inline constexpr auto f = [](auto v) { return v * v; };
