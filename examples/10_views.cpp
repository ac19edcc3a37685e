// Queries a table of trips, stored by column. Each chain of views becomes one pass over the
// columns.
#include <cmath>
#include <cstdio>
#include <vector>

#include <kiln/kiln.hpp>

namespace views = kiln::views;

int main() {
  constexpr std::size_t n = 1 << 20;
  kiln::Buffer<float> kilometres(n), hours(n);
  kiln::generate(views::zip(kilometres, hours), 2024, [](auto& g) {
    const auto length = g.uniform(1.0f, 60.0f);
    return kiln::make_tuple(length, length / g.uniform(10.0f, 90.0f));
  });

  // Nothing runs here: a view only describes its elements.
  const auto speeding = views::zip(kilometres, hours) |
                        views::filter([](auto length, auto time) { return length > 80 * time; });
  const auto lengths = speeding | views::transform([](auto length, auto) { return length; });

  const float total = kiln::sum(lengths);
  kiln::Buffer<float> listed(n);
  const std::size_t count = kiln::copy(lengths, listed);
  std::printf("%zu trips above 80 km/h, over %.0f km\n", count, total);

  const std::vector<float> length = kilometres.to_vector(), time = hours.to_vector();
  std::vector<float> expected;
  double expected_total = 0;
  for (std::size_t i = 0; i < n; ++i) {
    if (length[i] <= 80 * time[i]) continue;
    expected.push_back(length[i]);
    expected_total += length[i];
  }
  const bool same = (listed | views::take(count)).to_vector() == expected;
  return same && std::abs(total / expected_total - 1) < 1e-4 ? 0 : 1;
}
