// Plans the halo exchange of a stencil.
#include <kiln/distributed/stencil.hpp>

#include <algorithm>

#include "distributed/moves.hpp"
#include "distributed/team_state.hpp"

namespace kiln::detail {
namespace {

// Beyond this, the rows of a border could not be counted.
constexpr std::size_t max_reach = std::size_t{1} << 30;

/// A `StencilPiece` whose rows are `length` elements from `at` on, in memory that is yet to come.
struct PlannedPiece {
  std::size_t at = 0;
  std::size_t length = 0;
  std::size_t skip = 0;
  std::size_t first = 0;
  std::size_t count = 0;

  [[nodiscard]] StencilPiece within(const Span& memory) const {
    return {subspan(memory, at, length), skip, first, count};
  }
};

/// How one member computes its part.
struct Pieces {
  PlannedPiece interior;              ///< Within the part itself.
  std::vector<PlannedPiece> borders;  ///< Within `halo`.
  std::size_t halo_size = 0;
  Span part;
  Span halo;
};

class HaloPlanner {
 public:
  HaloPlanner(const Partition& partition, const StencilRows& rows)
      : partition_(partition), rows_(rows) {}

  Pieces add(std::size_t member) {
    const std::size_t begin = partition_.offset(member), end = partition_.offset(member + 1);
    const std::size_t first_row = rows_up_to(begin), end_row = end / rows_.length;
    Pieces pieces;
    if (end_row <= first_row + 2 * rows_.reach) {
      add_border(pieces, member, begin, end);
      return pieces;
    }
    const std::size_t margin = rows_.reach * rows_.length;
    const std::size_t at = first_row * rows_.length - begin;
    const std::size_t length = (end_row - first_row) * rows_.length;
    pieces.interior = {at, length, margin, at + margin, length - 2 * margin};
    add_border(pieces, member, begin, begin + at + margin);
    add_border(pieces, member, begin + at + length - margin, end);
    return pieces;
  }

  std::vector<Move> moves;

 private:
  [[nodiscard]] std::size_t rows_up_to(std::size_t index) const {
    return (index + rows_.length - 1) / rows_.length;
  }

  // Where the rows stop at the range's edge, the stencil's own rule gives what lies beyond.
  void add_border(Pieces& pieces, std::size_t member, std::size_t begin, std::size_t end) {
    if (begin == end) return;
    const std::size_t first_row = begin / rows_.length, end_row = rows_up_to(end);
    const std::size_t above = rows_.wraps ? rows_.reach : std::min(rows_.reach, first_row);
    const std::size_t below =
        rows_.wraps ? rows_.reach : std::min(rows_.reach, rows_.count - end_row);
    std::size_t missing = above + (end_row - first_row) + below;
    pieces.borders.push_back({pieces.halo_size, missing * rows_.length,
                              begin % rows_.length + above * rows_.length,
                              begin - partition_.offset(member), end - begin});
    for (std::size_t row = (first_row + rows_.count - above % rows_.count) % rows_.count;
         missing != 0; row = 0) {
      const std::size_t fetched = std::min(missing, rows_.count - row);
      plan_fetch(moves, partition_, row * rows_.length, fetched * rows_.length, member,
                 pieces.halo_size);
      pieces.halo_size += fetched * rows_.length;
      missing -= fetched;
    }
  }

  const Partition& partition_;
  const StencilRows& rows_;
};

}  // namespace

std::size_t reach_of(const Term& offset) {
  if (offset.node != 0) {
    refuse(
        "The rows that a distributed stencil needs are sent before it runs, so its offsets on the "
        "first axis must be host integers. Use a host for loop in place of kiln::loop.");
  }
  const std::uint64_t bits = host_bits(offset, Kind::i64);
  const std::uint64_t distance = std::min(bits, -bits);
  if (distance > max_reach) refuse("A distributed stencil reaches at most 2^30 rows.");
  return distance;
}

void run_stencil(const Partition& partition, const StencilRows& rows, PartSpans source,
                 StencilStep interior, StencilStep border, CallSite site) {
  const Team& team = partition.team();
  for (const std::size_t value : {rows.length, rows.reach, std::size_t{rows.wraps}})
    expect_same(team, value);
  HaloPlanner planner(partition, rows);
  std::vector<Pieces> local;
  for (std::size_t member = 0; member < team.size(); ++member) {
    Pieces pieces = planner.add(member);
    if (team.detail_state().is_local(member)) local.push_back(std::move(pieces));
  }

  const auto of = [&](std::size_t member) -> Pieces& { return local[member - team.rank()]; };
  const auto part = [&](std::size_t member) { return of(member).part = source(member); };
  const auto halo = [&](std::size_t member) {
    Pieces& own = of(member);
    return own.halo = allocate_span(executor_of(team, member), *own.part.type, own.halo_size);
  };
  const auto meanwhile = [&](std::size_t member) {
    const Pieces& own = of(member);
    if (own.interior.count != 0) interior(member, own.interior.within(own.part));
  };
  const auto afterwards = [&](std::size_t member) {
    for (const PlannedPiece& piece : of(member).borders)
      border(member, piece.within(of(member).halo));
  };
  run_moves_beside(team, planner.moves, part, halo, meanwhile, afterwards, site);
}

}  // namespace kiln::detail
