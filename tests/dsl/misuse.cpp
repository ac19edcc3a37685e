// Type mistakes that must not compile, each with the sentence that names its cure.
#include <kiln/kiln.hpp>

struct Partial {
  int listed;
  int forgotten;
};
KILN_STRUCT(Partial, listed);  // error: must list every data member

template <class T>
struct Half {
  T traced;
  int plain;
};
KILN_TEMPLATE_STRUCT(Half, traced, plain);

struct Unordered {
  int key;
};
KILN_STRUCT(Unordered, key);

using Vec3 = kiln::Vec<float, 3>;

// Each gives one error, with no false one after it.
void first_tries(kiln::Buffer<float>& x, kiln::Buffer<Vec3>& vectors, kiln::Buffer<Unordered>& rows,
                 kiln::Buffer<Half<float>>& halves) {
  // clang-format off
  kiln::transform(x, vectors, [](auto v) { return Vec3{v, 0, 1}; });  // error: kiln_make
  kiln::sort(rows);  // error: Pass a comparator
  kiln::for_each(halves, [](auto& h) { h.traced = 0; });  // error: kiln::Like<T, int>
  float first = x[1];  // error: call_buffer_get
  // clang-format on
}

void misuse(kiln::Buffer<int>& x, std::size_t n, const kiln::Value<int>& v) {
  // clang-format off
  kiln::transform(x, x, [](int i) { return i; });  // error: one auto parameter
  kiln::transform(x, x, [k = 0](auto i) mutable { return i + ++k; });  // error: must not be mutable
  kiln::transform(x, x, [](auto i) { return i > 0 ? i : 0.5F; });  // error: would lose part of itself
  kiln::transform(x, x, [](auto i) { float t = 0; t += i; return i; });  // error: plain C++ variable
  kiln::transform(x, x, [](auto i) { return static_cast<float>(i); });  // error: kiln::cast<T>
  kiln::transform(x, x, [&](auto i) { return x[i * 0.5F]; });  // error: index must be an integer
  kiln::transform(x, x, [](auto i) { return i * 0.5F % 2; });  // error: takes integers
  kiln::when(v > 0, [&] { return v; });  // error: must return nothing
  kiln::loop_while(v > 0, [] {});  // error: takes a callable
  kiln::atomic_add(v, 1);  // error: pass b[i] itself
  kiln::launch(kiln::Grid{n}, [] {});  // error: takes the item first
  kiln::grad([](auto i) { return i * 2.0F; })(v);  // error: by floats and doubles
  kiln::sum(x | kiln::views::reshape(2, 2), 0);  // error: kiln::Axis{0}
  kiln::Buffer<float> sized{n};  // error: For a size, write
  // clang-format on
}
