// A distributed sort: sort each part, cut it, send each piece once, and sort what arrives.
#include <kiln/distributed/sort.hpp>

#include <algorithm>

#include "distributed/moves.hpp"
#include "distributed/splitters.hpp"

namespace kiln::detail {
namespace {

bool cuts_cross(const Team& team, const Cuts& cuts) {
  std::uint64_t crossed = std::ranges::count_if(
      cuts, [](const std::vector<std::size_t>& own) { return !std::ranges::is_sorted(own); });
  add_up(team, {&crossed, 1});
  return crossed != 0;
}

// No part is overwritten before all columns have arrived, so a lack of memory loses nothing.
void exchange_pieces(const Team& team, const std::vector<Move>& plan,
                     std::initializer_list<PartSpans> columns, CallSite site) {
  std::vector<std::pair<Span, Span>> arrived;
  for (const PartSpans& column : columns) {
    const auto room = [&](std::size_t member) {
      const Span part = column(member);
      const Span fresh = allocate_span(executor_of(team, member), *part.type, part.count);
      return arrived.emplace_back(fresh, part).first;
    };
    run_moves(team, plan, column, room, site);
  }
  agree_after(team, [&] {
    for (const auto& [fresh, part] : arrived) copy_span(fresh, part, site);
  });
}

}  // namespace

void sort_across(const Partition& partition, const SortSteps& steps,
                 std::initializer_list<PartSpans> columns, CallSite site) {
  const Team& team = partition.team();
  wait_on_members(team, steps.sort);
  if (team.size() == 1) return;
  const Cuts cuts = find_cuts(partition, steps, site);
  // The comparator is then no strict order, for which any permutation is the result.
  if (cuts_cross(team, cuts)) return;

  const std::vector<Move> plan = plan_all_to_all(team, cuts);
  exchange_pieces(team, plan, columns, site);
  wait_on_members(team, [&](std::size_t member) {
    if (std::ranges::count(plan, member, &Move::to) > 1) steps.sort(member);
  });
}

}  // namespace kiln::detail
