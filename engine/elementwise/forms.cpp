// The rules that tie a body's cost to its form.
#include "engine/elementwise/forms.hpp"

#include <algorithm>
#include <embedded/engine/elementwise/share.hpp>
#include <set>
#include <tuple>

#include "codegen/tally.hpp"
#include "codegen/windows.hpp"
#include "engine/primitives/primitives.hpp"
#include "engine/tuning.hpp"

namespace kiln::detail {
namespace {

constexpr TuningTable::Forms forms = TuningTable::forms;

bool suits_windows(const LoweredProgram& program, std::span<const LoweredHook> hooks,
                   std::size_t lanes, bool heavy) {
  std::size_t words = 0;
  bool reuses = false;
  bool fills_words = false;  // Whether some buffer needs all these lanes for a wide word.
  for (const LoweredHook& hook : hooks) {
    const Windows windows =
        find_windows(hook.code, *program.recording, program.facts.alignments, lanes);
    if (windows.leaves_strides) return false;
    std::set<std::tuple<std::size_t, std::size_t>> places;
    for (const auto& [access, place] : windows.places) places.emplace(place.window, place.element);
    reuses = reuses || places.size() > windows.list.size();
    for (const Window& window : windows.list) {
      const Type& type = *program.recording->resources[window.resource].type;
      if (lanes * type.size > forms.most_lane_bytes) return false;
      fills_words = fills_words || word_bytes(type, lanes / 2) < 16;
      words += window.loaded.size();
    }
  }
  // A heavy body has enough loads in flight, and gains only if its lanes share them.
  return fills_words && (reuses || !heavy) && words <= forms.most_window_words;
}

}  // namespace

bool is_heavy(const Cost& cost) { return cost.has_loops || cost.size > forms.heavy_size; }

std::size_t window_pack(const LoweredProgram& program, std::span<const LoweredHook> hooks,
                        std::size_t row, std::size_t elements, const DeviceTraits& device) {
  const Cost cost = cost_of(hooks, program.facts);
  if (cost.has_loops) return 1;
  std::size_t lanes = 16;
  while (lanes > 1 && (row % lanes != 0 || lanes * cost.size > forms.most_packed_size ||
                       elements / lanes < forms.least_items_per_unit * device.compute_units ||
                       !suits_windows(program, hooks, lanes, is_heavy(cost)))) {
    lanes /= 2;
  }
  return lanes;
}

std::optional<Inside> find_inside(const LoweredProgram& program, std::size_t count,
                                  const std::array<Fact, 3>& extents) {
  const Cost whole = cost_of(std::span(program.hooks).first(count), program.facts);
  if (!program.specialised() || whole.size > forms.most_size_with_inside) return std::nullopt;
  const auto inside = [&](const std::array<std::uint32_t, 3>& margins) {
    Inside made = {margins, {}};
    for (std::size_t k = 0; k < count; ++k)
      made.hooks.push_back(specialise_inside(program, k, margins));
    return made;
  };
  std::array<std::uint32_t, 3> widest = {};
  for (std::size_t d = 0; d < widest.size(); ++d) {
    for (const std::uint32_t margin : forms.margins_tried) {
      if (extents[d].is_literal() && margin * forms.least_axis_per_margin <= extents[d].value)
        widest[d] = margin;
    }
  }
  Inside best = inside(widest);
  const double least = cost_of(best.hooks, program.facts).time;
  const double share =
      is_heavy(whole) ? forms.least_share_saved_heavy : forms.least_share_saved_light;
  if (least > (1 - share) * whole.time) return std::nullopt;
  for (std::size_t d = 0; d < widest.size(); ++d) {
    for (const std::uint32_t margin : forms.margins_tried) {
      if (margin >= best.margins[d]) break;
      std::array<std::uint32_t, 3> margins = best.margins;
      margins[d] = margin;
      Inside narrower = inside(margins);
      if (cost_of(narrower.hooks, program.facts).time <= least) best = std::move(narrower);
    }
  }
  return best;
}

bool share_out(Skeleton& skeleton, LoweredProgram& program, const std::array<Fact, 3>& extents,
               const DeviceTraits& device) {
  if (is_heavy(cost_of(program.hooks, {}))) skeleton.pack = 1;
  // A bound stands for a size that varies. An unknown one counts as small.
  const std::size_t elements =
      device.gpu ? extents[0].value * extents[1].value * extents[2].value : 0;
  std::optional<Inside> inside = elements != 0 ? find_inside(program, 1, extents) : std::nullopt;
  if (inside) {
    program.hooks.push_back(std::move(inside->hooks.front()));
    program.hooks.back().hook.name = "inner";
  }
  const auto main = std::span(program.hooks).last(1);
  const std::size_t general_pack = skeleton.pack;
  if (skeleton.pack == 1) skeleton.pack = window_pack(program, main, 0, elements, device);
  const bool deep =
      skeleton.pack == 1 && !is_heavy(cost_of(main, program.facts)) &&
      elements / forms.light_depth >= forms.least_items_per_unit * device.compute_units &&
      extents[0].value >= forms.least_deep_row;
  const auto margins = inside ? inside->margins : std::array<std::uint32_t, 3>{};
  skeleton.sources.insert(skeleton.sources.begin(), embedded::elementwise_share);
  skeleton.hooks.push_back({"inner", DeclaredHook::packed});
  skeleton.define({"INSIDE", inside.has_value()});
  skeleton.define({"MARGIN_X", margins[0]});
  skeleton.define({"MARGIN_Y", margins[1]});
  skeleton.define({"MARGIN_Z", margins[2]});
  skeleton.define({"DEPTH", deep ? forms.light_depth : 1});
  return inside || deep || skeleton.pack > general_pack;
}

bool combine_atomics(Skeleton& skeleton, const LoweredProgram& program, const DeviceTraits& device,
                     std::size_t bytes) {
  if (find_tallies(program).empty()) return false;
  skeleton.tally_bytes = std::min(
      {bytes, device.local_memory_bytes / 4 * 3, device.gpu ? tile_memory(device) : bytes});
  skeleton.define(
      {"TALLY_WEIGHT", cost_of(program.hooks, {}).has_loops ? forms.updates_in_a_loop : 1});
  return true;
}

}  // namespace kiln::detail
