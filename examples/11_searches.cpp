// Finds the gap in a log of timestamps, and counts its entries by the minute with binary searches.
#include <cstdint>
#include <cstdio>

#include <kiln/kiln.hpp>

namespace views = kiln::views;

int main() {
  // An entry every 20 ms, but for half a minute of silence.
  constexpr std::int64_t entries = 298'500, silent_from = 123'456, minute = 60'000;
  kiln::Buffer<std::int64_t> times(entries);
  kiln::tabulate(times,
                 [=](auto i) { return 20 * i + kiln::select(i < silent_from, 0, minute / 2); });
  if (!kiln::is_sorted(times)) return 1;

  const std::size_t gap = kiln::adjacent_find(times, [](auto a, auto b) { return b - a > 1000; });
  std::printf("the log falls silent after entry %zu\n", gap);

  kiln::Buffer<int> counts(100);
  kiln::lower_bound(times, views::iota(1, 101) * minute, counts);
  kiln::adjacent_difference(counts, counts);
  const std::size_t quietest = kiln::min_element(counts);
  std::printf("minute %zu has only %d entries\n", quietest, counts.get(quietest));

  return gap + 1 == silent_from && quietest == 41 && counts.get(quietest) == 1500 ? 0 : 1;
}
