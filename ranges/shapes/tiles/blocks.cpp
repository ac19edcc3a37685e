// Chooses the block that each item takes, and the box that whole blocks fill.
#include "ranges/shapes/tiles/blocks.hpp"

#include <embedded/ranges/shapes/tiles/gpu_blocks.hpp>
#include <map>

#include "dsl/optimise/linear.hpp"
#include "engine/chunks.hpp"
#include "engine/elementwise/forms.hpp"
#include "engine/tuning.hpp"

namespace kiln::detail {
namespace {

struct BoxAxis {
  std::size_t extent;
  std::size_t low;
  std::size_t high;

  [[nodiscard]] std::size_t inner() const { return high - low; }
};

// The greatest distance between two loads of one buffer that both step with the index.
std::size_t reach_of(std::span<const LoweredHook> hooks) {
  std::size_t reach = 0;
  for (const LoweredHook& hook : hooks) {
    const std::vector<Linear> forms = linear_forms(hook.code);
    const Id index = find_index(hook.code);
    std::map<std::size_t, std::pair<std::int32_t, std::int32_t>> shifts;
    for (const Node& node : hook.code.nodes) {
      const Linear& form = forms[node.in[0]];
      if (node.op != Op::load || form.multiples.size() != 1 || form.factor_of(index) != 1) continue;
      const auto shift = static_cast<std::int32_t>(form.constant);
      auto& [low, high] = shifts.try_emplace(resource_of(node), shift, shift).first->second;
      low = std::min(low, shift);
      high = std::max(high, shift);
      reach = std::max<std::size_t>(reach, std::int64_t{high} - low);
    }
  }
  return reach;
}

}  // namespace

bool use_blocks(Skeleton& skeleton, LoweredProgram& program, const DeviceTraits& device) {
  const TuningTable::Blocks tuning = tuning_for(device).blocks;
  const Facts& facts = program.facts;
  const auto known = [&](const LaunchSize& given) { return facts[given.size].is_literal(); };
  const std::size_t volume = facts[Size::elements].value;
  if (!std::ranges::all_of(skeleton.sizes, known) || facts[Size::middles].value != 1 ||
      volume > max_items_per_launch) {
    return false;
  }
  // Only tiles walk a few long rows together, so that they stay in the cache for each other.
  if (skeleton.constant("SIDEWAYS") != 0 && facts[Size::rows].value > 1) return false;
  std::optional<Inside> inside =
      find_inside(program, 2, {facts[Size::width], facts[Size::rows], facts[Size::outers]});
  const auto axis = [&](Size extent, Size low, std::size_t dimension) {
    const std::size_t margin = inside ? inside->margins[dimension] : 0;
    const auto whole = static_cast<std::size_t>(facts[extent].value);
    return BoxAxis{whole, std::max<std::size_t>(facts[low].value, margin),
                   std::min<std::size_t>(facts[low + 1].value, whole - margin)};
  };
  BoxAxis outer = axis(Size::outers, Size::outer_low, 2);
  BoxAxis row = axis(Size::rows, Size::row_low, 1);
  BoxAxis column = axis(Size::width, Size::column_low, 0);
  if (outer.high <= outer.low || row.high <= row.low || column.high <= column.low) return false;

  const auto hooks = std::span(inside ? inside->hooks : program.hooks).first(2);
  const Cost cost = cost_of(hooks, facts);
  // A single row may end in a part of a pack, which is then border.
  const std::size_t pack =
      window_pack(program, hooks, volume == column.extent ? 0 : column.extent, volume, device);
  const std::size_t reach = reach_of(hooks);
  const std::size_t plane = row.extent * column.extent;
  const bool through_planes = reach >= plane && outer.extent > 1;
  BoxAxis& deep = through_planes ? outer : row;
  std::size_t depth = reach >= column.extent && !cost.has_loops ? tuning.most_depth : 1;
  while (depth > 1 && (depth * pack * cost.size > tuning.most_size ||
                       deep.inner() < tuning.least_per_axis * depth ||
                       volume / pack / depth < tuning.least_per_unit * device.compute_units)) {
    depth /= 2;
  }
  if (pack == 1 && depth == 1 && !inside && !is_heavy(cost)) return false;

  deep.high -= deep.inner() % depth;
  column.low = round_up(column.low, pack);
  column.high = std::max(column.high / pack * pack, column.low);
  const std::size_t box = outer.inner() * row.inner() * column.inner();
  const std::size_t group = skeleton.constant("GROUP");
  const std::size_t lines = row.inner() / (through_planes ? 1 : depth);
  const std::size_t packs = column.high / pack;
  const std::size_t span = std::min(
      {std::max(depth > 1 ? tuning.deep_span : tuning.flat_span, group / std::bit_ceil(lines)),
       std::bit_ceil(packs), group});
  const std::size_t across = divide_up(packs, span);
  const std::size_t down = divide_up(lines, group / span);
  const std::size_t tiles = across * down * outer.inner() / (through_planes ? depth : 1);
  if (box < tuning.least_box_per_border * (volume - box) ||
      tuning.most_cover * box < tiles * group * pack * depth)
    return false;

  const std::size_t border_groups = divide_up(volume - box, group);
  if (inside) {
    skeleton.hooks.insert(skeleton.hooks.end(), {{"box_load", DeclaredHook::packed},
                                                 {"box_store", DeclaredHook::packed}});
    inside->hooks[0].hook.name = "box_load";
    inside->hooks[1].hook.name = "box_store";
    program.hooks.insert(program.hooks.end(), inside->hooks.begin(), inside->hooks.end());
  } else {
    skeleton.hooks = {
        {"load_inner", DeclaredHook::packed}, {"store", DeclaredHook::packed}, "load"};
  }
  skeleton.sources = {embedded::shapes_tiles_gpu_blocks};
  skeleton.pack = pack;
  skeleton.constants = {{"GROUPS", border_groups + tiles},
                        {"BORDER_GROUPS", border_groups},
                        {"GROUP", group},
                        {"EDGES", skeleton.constant("EDGES")},
                        {"INSIDE", inside.has_value()},
                        {"SPAN", span},
                        {"ACROSS", across},
                        {"DOWN", down},
                        {"DEPTH", depth},
                        {"THROUGH_PLANES", through_planes},
                        {"OUTERS", outer.extent},
                        {"OUTER_LOW", outer.low},
                        {"OUTER_HIGH", outer.high},
                        {"ROWS", row.extent},
                        {"ROW_LOW", row.low},
                        {"ROW_HIGH", row.high},
                        {"WIDTH", column.extent},
                        {"COLUMN_LOW", column.low},
                        {"COLUMN_HIGH", column.high}};
  return true;
}

}  // namespace kiln::detail
