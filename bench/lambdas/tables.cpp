// Work on rows of data: totals by group, and a sparse matrix.
#include "race.hpp"

using namespace lambdas;

RACE(counters) {
  const int groups = 40;
  const Buffer<int> keys = random_ints(race.size, groups, 1);
  const Buffer<int> amounts = random_ints(race.size, 1000, 2);
  Buffer<std::int64_t> ours(groups);
  Buffer<std::int64_t> theirs(groups);
  const kiln::Kernel reference = reference_of("counters", {});
  race.run(
      [&] {
        ours = 0;
        kiln::for_each(views::zip(keys, amounts),
                       [&](auto key, auto amount) { kiln::atomic_add(ours[key], amount); });
      },
      [&] {
        theirs = 0;
        reference(kiln::Grid{race.size}, keys, amounts, theirs);
      },
      ours, theirs);
}

RACE(sparse_rows) {
  const std::size_t rows = race.size / 4;
  std::vector<int> firsts = {0};
  std::vector<int> places;
  kiln::Rng random(1, 0);
  for (std::size_t row = 0; row < rows; ++row) {
    for (int k = random.uniform(1, 15); k > 0; --k) {
      places.push_back(static_cast<int>((row + random.below(2000)) % rows));
    }
    firsts.push_back(static_cast<int>(places.size()));
  }
  const Buffer<int> offsets(firsts);
  const Buffer<int> columns(places);
  const Buffer<float> values = noise(places.size(), 2);
  const Buffer<float> x = noise(rows, 3);
  Buffer<float> ours(rows);
  Buffer<float> theirs(rows);
  const auto product = [&](auto row) {
    kiln::Var<float> total = 0.0F;
    kiln::loop(offsets[row], offsets[row + 1], [&](auto k) { total += values[k] * x[columns[k]]; });
    return total;
  };
  const kiln::Kernel reference = reference_of("sparse_rows", {});
  race.run([&] { kiln::tabulate(ours, product); },
           [&] { reference(kiln::Grid{rows}, offsets, columns, values, x, theirs); }, ours, theirs);
}
