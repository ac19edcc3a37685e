// Launches a search for the first index at which a test holds.
#include <kiln/algorithms/find.hpp>

#include <fmt/core.h>

#include <embedded/algorithms/find/find.hpp>

#include <kiln/algorithms/bounds.hpp>
#include <kiln/algorithms/rearrange.hpp>
#include <kiln/core/error.hpp>

#include "engine/chunks.hpp"

namespace kiln::detail {
namespace {

constexpr std::size_t find_group = 256;
constexpr std::size_t find_packs_in_flight = 4;
constexpr std::size_t find_tiles_per_group = 4;
// Only atomics of 32 bits are found everywhere, so that is what one launch counts in.
constexpr std::size_t find_window = std::size_t{1} << 31;
constexpr std::uint32_t no_hit = ~std::uint32_t{0};

}  // namespace

std::size_t run_find(Trace& trace, std::size_t n, CallSite site) {
  const Executor executor = executor_of(trace);
  if (n == 0) return 0;
  const DeviceTraits& device = traits_of(executor);
  const std::size_t pack = pack_for(trace, device);
  const std::size_t group = device.gpu ? group_for(device, find_group) : 1;
  const std::size_t unroll =
      has_loops(trace) ? 1 : find_packs_in_flight * (device.gpu && pack == 1 ? 2 : 1);
  const std::size_t tile = group * unroll * pack;
  const std::size_t tiles =
      std::clamp<std::size_t>(n / tile / (16 * device.compute_units), 1, find_tiles_per_group);
  const std::size_t chunk = group == 1 ? chunk_for(trace, device, n, tile) : tiles * tile;
  SkeletonProgram program(executor, trace,
                          {.name = "find",
                           .sources = {embedded::find_find},
                           .types = {{"Flag", &type_of<bool>()}},
                           .constants = {{"GROUP", group}, {"UNROLL", unroll}},
                           .pack = pack,
                           .work = n,
                           .sizes = {{Size::elements, n}},
                           .site = site});
  const StorageHandle best = allocate(executor, sizeof no_hit);
  write_bytes(*best, 0, &no_hit, sizeof no_hit, site);
  for (std::size_t first = 0; first < n; first += find_window) {
    const std::size_t last = std::min(first + find_window, n);
    program.run("find", divide_up(last - first, chunk), group, first, last, chunk, *best);
    std::uint32_t hit = no_hit;
    read_bytes(*best, 0, &hit, sizeof hit, site);
    if (hit != no_hit) return first + hit;
  }
  return n;
}

Runs join_runs(const Runs& a, const Runs& b, std::size_t wanted) {
  const auto& [a_length, a_head, a_tail, a_found] = a;
  const auto& [b_length, b_head, b_tail, b_found] = b;
  const IndexValue zero;
  const auto later = select(b_found < zero, b_found, a_length + b_found);
  const auto across = select(a_tail + b_head >= index_value(wanted), a_length - a_tail, later);
  return kiln::make_tuple(a_length + b_length, select(a_head == a_length, a_head + b_head, a_head),
                          select(b_tail == b_length, a_tail + b_tail, b_tail),
                          select(a_found < zero, across, a_found));
}

void refuse_middle(std::size_t middle, std::size_t size) {
  throw UsageError(
      fmt::format("A rotation cannot start at index {} of {} elements.", middle, size));
}

void refuse_positions(const char* algorithm, std::size_t position, std::uint64_t largest) {
  throw UsageError(fmt::format(
      "{} may have to write the position {}, but the output's elements hold at most {}. Give it a "
      "wider type.",
      algorithm, position, largest));
}

}  // namespace kiln::detail
