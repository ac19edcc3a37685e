// The rules that tie a body's cost to its form. The numbers were measured on an H200.
#include "algorithms/forms.hpp"

#include <algorithm>

#include "codegen/tally.hpp"
#include "codegen/windows.hpp"

namespace kiln::detail {
namespace {

// In units of `size_of`.
constexpr std::size_t heavy_size = 160;
constexpr std::size_t most_packed_size = 6000;

// What the lanes of a pack may hold of one buffer, and of all their windows.
constexpr std::size_t most_lane_bytes = 64;
constexpr std::size_t most_window_words = 64;
constexpr std::size_t least_items_per_unit = 1024;

constexpr std::size_t updates_in_a_loop = 32;

bool suits_windows(const LoweredProgram& program, std::span<const LoweredHook> hooks,
                   std::size_t lanes) {
  std::size_t words = 0;
  bool fills_words = false;  // Whether some buffer needs all these lanes for a wide word.
  for (const LoweredHook& hook : hooks) {
    const Windows windows = find_windows(hook.code, *program.recording, program.facts.alignments, lanes);
    if (windows.leaves_strides) return false;
    for (const Window& window : windows.list) {
      const Type& type = *program.recording->resources[window.resource].type;
      if (lanes * type.size > most_lane_bytes) return false;
      fills_words = fills_words || word_bytes(type, lanes / 2) < 16;
      words += window.loaded.size();
    }
  }
  return fills_words && words <= most_window_words;
}

}  // namespace

bool is_heavy(const Cost& cost) { return cost.has_loops || cost.size > heavy_size; }

std::size_t window_pack(const LoweredProgram& program, std::span<const LoweredHook> hooks,
                        std::size_t row, std::size_t elements, const DeviceTraits& device) {
  Cost cost;
  for (const LoweredHook& hook : hooks) cost += cost_of(hook.code, program.facts);
  if (cost.has_loops) return 1;
  std::size_t lanes = 16;
  while (lanes > 1 && (row % lanes != 0 || lanes * cost.size > most_packed_size ||
                       elements / lanes < least_items_per_unit * device.compute_units ||
                       !suits_windows(program, hooks, lanes))) {
    lanes /= 2;
  }
  return lanes;
}

bool combine_atomics(Skeleton& skeleton, const LoweredProgram& program, const DeviceTraits& device,
                     std::size_t bytes) {
  if (find_tallies(program).empty()) return false;
  skeleton.tally_bytes = std::min(bytes, device.local_memory_bytes / 4 * 3);
  skeleton.define({"TALLY_WEIGHT", program.cost({}).has_loops ? updates_in_a_loop : 1});
  return true;
}

}  // namespace kiln::detail
