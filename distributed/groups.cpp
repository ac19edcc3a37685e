// Joins the groups and the exact sums of a team's members.
#include <kiln/distributed/groups.hpp>

#include <algorithm>

#include <kiln/algorithms/bounds.hpp>
#include <kiln/algorithms/sort.hpp>
#include <kiln/dsl/hash.hpp>

#include "distributed/moves.hpp"

namespace kiln::detail {
namespace {

// Puts the groups in the order of the members that they go to, and returns where those change.
std::vector<std::size_t> sort_by_owner(GroupSpans& groups, std::size_t members, CallSite site) {
  const Executor executor = executor_of(groups.first);
  const auto owner = [&](const IndexValue& i) {
    std::vector<Term> key(groups.first.type->leaves.size());
    AnyRange(groups.first).load(i, key);
    // The owner comes from the hash's lower half. A hash table uses the upper half, so the keys of
    // one member still spread over all its slots.
    const auto bits = cast<std::uint32_t>(from_term<Value<std::uint64_t>>(hash_of(key)));
    return mul_hi(bits, static_cast<std::uint32_t>(members));
  };
  Buffer<std::uint32_t> owners(executor, tabulated(groups.first.count, owner), site);
  Buffer<std::int64_t> order(executor, tabulated(owners.size(), FromStart{}), site);
  kiln::sort_by_key(owners, order, {}, {}, site);
  for (Span* column : {&groups.first, &groups.second}) {
    const auto gather = [&](const IndexValue& i, std::span<Term> element) {
      AnyRange(*column).load(load_element(order, i), element);
    };
    *column = copy_of(AnyRange::source(*column->type, column->count, gather), executor, site);
  }
  Buffer<std::size_t> cuts(executor, members + 1);
  const auto number = [](const IndexValue& member) { return cast<std::uint32_t>(member); };
  kiln::lower_bound(owners, tabulated(cuts.size(), number), cuts, std::less<>{}, site);
  return cuts.to_vector(site);
}

}  // namespace

std::vector<GroupSpans> group_across(const Team& team, FunctionRef<GroupSpans(std::size_t)> local,
                                     const AnyFunction& combine, CallSite site) {
  const std::size_t first = team.rank();
  std::vector<GroupSpans> groups(team.local_executors().size());
  Cuts cuts(groups.size());
  wait_on_members(team, [&](std::size_t member) {
    GroupSpans& own = groups[member - first] = local(member);
    if (team.size() > 1) cuts[member - first] = sort_by_owner(own, team.size(), site);
  });
  if (team.size() == 1) return groups;

  const std::vector<Move> plan = plan_all_to_all(team, cuts);
  std::vector<GroupSpans> arrived(groups.size());
  for (Span GroupSpans::*const column : {&GroupSpans::first, &GroupSpans::second}) {
    const auto source = [&](std::size_t member) { return groups[member - first].*column; };
    const auto room = [&](std::size_t member) {
      std::size_t count = 0;
      for (const Move& move : plan) count += move.to == member ? move.count : 0;
      return arrived[member - first].*column =
                 allocate_span(executor_of(team, member), *source(member).type, count);
    };
    run_moves(team, plan, source, room, site);
  }
  wait_on_members(team, [&](std::size_t member) {
    const auto& [keys, totals] = arrived[member - first];
    groups[member - first] = run_group_by(AnyRange(keys), AnyRange(totals), combine, site);
  });
  return groups;
}

ExactWords add_exact_words(const Team& team, const Type& element,
                           FunctionRef<ExactWords(std::size_t)> part) {
  std::vector<ExactWords> parts(team.local_executors().size());
  wait_on_members(team, [&](std::size_t member) { parts[member - team.rank()] = part(member); });
  ExactWords all(exact_words_for(element));
  for (const ExactWords& words : parts)
    std::ranges::transform(all, words, all.begin(), std::plus<>{});
  add_up(team, all);
  return all;
}

}  // namespace kiln::detail
