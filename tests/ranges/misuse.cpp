// Mistakes with views and shapes that must not compile, and what the compiler then says.
#include <range/v3/range/access.hpp>
#include <vector>

#include <kiln/kiln.hpp>

namespace views = kiln::views;

void misuse(kiln::Buffer<float>& x, const kiln::Buffer<int>& fixed, std::vector<int>& host) {
  const auto positive = x | views::filter([](auto v) { return v > 0; });
  const auto u = x | views::reshape(2, 3);
  const auto wrap = kiln::edge::wrap;

  (void)(host | views::take(2));           // error: Put host data in a kiln::Buffer
  (void)(positive | views::stride(2));     // error: A filtered view has no size
  (void)kiln::async::min_value(positive);  // error: A filter may keep nothing
  (void)(fixed | views::gather(x));        // error: Indices must be integers
  kiln::lower_bound(fixed, fixed, x);      // error: Positions are integers
  (void)(x | views::transpose);            // error: views::transpose needs a shape
  (void)(u | views::block({1}, {1}));      // error: one number for each axis

  ranges::begin(x);  // error: Use map() or to_vector()

  const auto all = x.view();
  all = std::move(all);  // error: deleted

  (void)(u | views::stencil(wrap, [](auto at) { return at(1); }));  // error: one offset for each
}
