// Carries out a plan of copies between the members of a team.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <kiln/distributed/partition.hpp>

namespace kiln::detail {

/// `count` elements from one member to another. An index is into that member's own elements, and
/// matters only in its process.
struct Move {
  std::size_t from;
  std::size_t from_index;
  std::size_t to;
  std::size_t to_index;
  std::size_t count;
};

/// Adds the moves that bring `count` elements, from the global index `first` on, to `to_index` of
/// the member `to`. It leaves out those that do not concern this process.
void plan_fetch(std::vector<Move>& plan, const Partition& from, std::size_t first,
                std::size_t count, std::size_t to, std::size_t to_index);

/// For each member in this process, where its elements for each member start, and where the last
/// end.
using Cuts = std::vector<std::vector<std::size_t>>;

/// Collective: the moves of those pieces. A member takes them in the order of their senders, which
/// keeps a sort stable.
std::vector<Move> plan_all_to_all(const Team& whole, const Cuts& cuts);

/// Collective. Two ranks must list the moves between them in the same order. The elements of
/// `source` are all read before any of `target` is written.
void run_moves(const Team& team, std::span<const Move> plan, PartSpans source, PartSpans target,
               CallSite site);

/// The same for a few elements, into a `target` that no `source` overlaps. `meanwhile` queues work
/// on each member, which runs while the messages travel and may read `source`; `afterwards` may
/// read `target`.
void run_moves_beside(const Team& team, std::span<const Move> plan, PartSpans source,
                      PartSpans target, MemberStep meanwhile, MemberStep afterwards, CallSite site);

}  // namespace kiln::detail
