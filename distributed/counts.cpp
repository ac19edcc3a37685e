// Adds up the histograms of a team's members.
#include <algorithm>

#include <kiln/distributed/scan.hpp>

#include "distributed/team_state.hpp"

namespace kiln::detail {

std::vector<std::uint64_t> count_on_members(
    const Team& team, std::size_t bins,
    FunctionRef<void(std::size_t, Buffer<std::uint64_t>&)> count, CallSite site) {
  require_one_value(team, bins, "numbers of bins");
  std::vector<std::uint64_t> totals;
  agree_after(team, [&] {
    std::vector<Buffer<std::uint64_t>> tables;
    for (const Executor& executor : team.local_executors()) {
      const std::size_t member = team.rank() + tables.size();
      count(member, tables.emplace_back(executor, bins));
    }
    totals.resize(bins);
    for (const Buffer<std::uint64_t>& table : tables) {
      std::ranges::transform(totals, table.to_vector(site), totals.begin(), std::plus<>{});
    }
  });
  add_up(team, totals);
  return totals;
}

}  // namespace kiln::detail
