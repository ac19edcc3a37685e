// Groups, lookups and a join with Abseil's flat tables, on one thread.
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "problems.hpp"

namespace {

// It adds in doubles, since a chain of floats would miss the check.
template <class P>
void group(const P& problem, bench::Run& run) {
  absl::flat_hash_map<std::uint64_t, double> sums;
  run.time([&] { sums = {}; },
           [&] {
             for (std::size_t i = 0; i < problem.size; ++i)
               sums[problem.keys[i]] += problem.values[i];
           },
           [&] {
             std::vector<std::uint64_t> keys;
             std::vector<float> totals;
             for (const auto& [key, total] : sums) {
               keys.push_back(key);
               totals.push_back(static_cast<float>(total));
             }
             return problem.check(keys, totals);
           });
}

template <class P>
void look_up(const P& problem, bench::Run& run) {
  const std::vector<std::uint64_t>& keys = problem.keys;
  std::size_t found = 0;
  run.time(
      [&] {
        const absl::flat_hash_set<std::uint64_t> set(keys.data(), keys.data() + keys.size() / 2);
        found = std::ranges::count_if(keys, [&](std::uint64_t key) { return set.contains(key); });
      },
      [&] { return found == keys.size() / 2; });
}

}  // namespace

BENCH_EACH(host, "Abseil", group, BENCH_GROUPS);
BENCH_EACH(host, "Abseil", look_up, bench::HashRandom, bench::HashSpaced);

BENCH(bench::GroupSix, host, "Abseil") {
  absl::flat_hash_map<int, std::array<double, 4>> sums;
  run.time([&] { sums = {}; },
           [&] {
             for (std::size_t i = 0; i < problem.size; ++i) {
               auto& own = sums[problem.keys[i]];
               for (std::size_t c = 0; c < own.size(); ++c) own[c] += problem.columns[c][i];
             }
           },
           [&] { return sums[0] == problem.sums[0]; });
}

// It knows that the primary keys are distinct.
BENCH(bench::Join, host, "Abseil") {
  std::vector<std::int64_t> rows(problem.size), partners(problem.size);
  run.time(
      [&] {
        absl::flat_hash_map<std::uint64_t, std::int64_t> places(problem.primary.size());
        for (const std::uint64_t key : problem.primary) places.emplace(key, places.size());
        for (std::size_t i = 0, pairs = 0; i < problem.size; ++i) {
          const auto at = places.find(problem.foreign[i]);
          if (at == places.end()) continue;
          rows[pairs] = static_cast<std::int64_t>(i);
          partners[pairs++] = at->second;
        }
      },
      [&] { return partners == problem.partners; });
}
