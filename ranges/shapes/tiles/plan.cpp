// Chooses the tiles of element-wise work on a shape, and the form that walks them.
#include "ranges/shapes/tiles/plan.hpp"

#include <embedded/ranges/shapes/tiles/common.hpp>
#include <embedded/ranges/shapes/tiles/cpu.hpp>
#include <embedded/ranges/shapes/tiles/gpu.hpp>
#include <embedded/ranges/shapes/tiles/gpu_transpose.hpp>
#include <numeric>

#include "engine/chunks.hpp"
#include "engine/elementwise/forms.hpp"
#include "engine/primitives/primitives.hpp"
#include "engine/tuning.hpp"
#include "ranges/shapes/tiles/blocks.hpp"

namespace kiln::detail {
namespace {

using TileTuning = TuningTable::Tiles;

struct Tiling {
  std::size_t group = 1;
  std::size_t rows = 1;
  std::size_t width = 1;
  // See gpu.cl. The other forms have no span.
  std::size_t span = 0;
  std::size_t depth = 1;
  bool sideways = false;
};

Tiling strided_tiling(std::size_t group, std::size_t span, std::size_t depth, bool sideways) {
  const std::size_t width = span * (sideways ? depth : 1);
  return {group, group * depth / width, width, span, depth, sideways};
}

Tiling gpu_tiling(const Trace& trace, const TiledWork& work, std::size_t group,
                  const TileTuning& tuning) {
  const std::size_t rows = work.shape.rows;
  const std::size_t width = work.shape.width;
  const std::size_t fitting = tuning.bytes_per_item / work.type.size;
  const std::size_t depth =
      has_loops(trace) ? 1 : std::bit_floor(std::clamp<std::size_t>(fitting, 1, tuning.most_depth));
  const bool sideways = rows < tuning.least_rows_per_depth * depth && width > rows * group / 2;
  const std::size_t span = sideways ? group : std::min({std::bit_ceil(width), tuning.span, group});
  return strided_tiling(group, span, depth, sideways);
}

Tiling cpu_tiling(const Trace& trace, const WalkShape& shape, const DeviceTraits& device) {
  const std::size_t rows = shape.rows;
  const std::size_t width = shape.width;
  const std::size_t chunk = chunk_for(trace, device, shape.outers * rows * width, device.lanes);
  Tiling tiling = {.width = std::min(chunk, width)};
  tiling.rows = std::min(chunk / tiling.width, rows);
  return tiling;
}

// A CPU transposes a band one cache line wide, so that the other side is a few steady streams.
Tiling band_tiling(const Trace& trace, const TiledWork& work, const DeviceTraits& device,
                   const TileTuning& tuning) {
  const std::size_t rows = work.shape.rows;
  const std::size_t width = work.shape.width;
  const std::size_t band = std::max(device.lanes, tuning.band_bytes / work.type.size);
  const std::size_t chunk = chunk_for(trace, device, rows * width, band);
  Tiling tiling = {.rows = std::min(rows, chunk / std::min(band, width))};
  tiling.width =
      std::min(width, rows <= tuning.thin_side ? divide_up(chunk / band, rows) * band : band);
  return tiling;
}

// For local memory: as square as the shape allows.
Tiling square_tiling(const TiledWork& work, const DeviceTraits& device, const TileTuning& tuning) {
  const std::size_t bytes = std::min(tuning.transposed_bytes, device.local_memory_bytes / 2);
  const std::size_t area =
      std::bit_floor(std::clamp<std::size_t>(bytes / work.type.size, 1, tuning.most_transposed));
  const std::size_t side = std::size_t{1} << std::bit_width(area) / 2;
  Tiling tiling = {.group = group_for(device, std::min(tuning.group, area))};
  // A thin side is taken exactly, as for three colours, so that the tiles are whole.
  const auto fit = [&](std::size_t extent) {
    const bool thin = extent <= std::min(tuning.thin_side, area / tiling.group);
    return thin ? extent : std::bit_ceil(extent);
  };
  const std::size_t rows = fit(work.shape.rows);
  const std::size_t width = fit(work.shape.width);
  if (rows < width) {
    tiling.rows = std::min(rows, side);
    tiling.width = std::bit_floor(area / tiling.rows);
  } else {
    tiling.width = std::min(width, side);
    tiling.rows = std::bit_floor(area / tiling.width);
  }
  tiling.group = std::gcd(tiling.group, tiling.rows * tiling.width);
  return tiling;
}

bool is_worth_tiling(const Trace& trace, const WalkShape& shape, const Tiling& tiling,
                     const TileTuning& tuning) {
  const std::size_t plane = shape.rows * shape.width;
  const std::size_t planes = shape.outers * shape.middles;
  const std::size_t tiles =
      divide_up(shape.rows, tiling.rows) * divide_up(shape.width, tiling.width);
  if (tiles * tiling.rows * tiling.width > tuning.most_cover * plane) return false;
  if (plane < tuning.least_plane && !has_loops(trace)) return false;
  // The kernels count tiles in 32 bits. A heavy body may yet get a smaller depth, and more tiles.
  return planes * tiles * tiling.depth <= UINT32_MAX;
}

// What is left of a row after its packs goes one by one, so short rows take short packs.
std::size_t pack_for_rows(std::int64_t width, std::size_t lanes) {
  const auto steps = [&](std::int64_t pack) { return width / pack + width % pack; };
  const std::size_t few = std::min(lanes, few_lanes);
  return steps(few) < steps(lanes) ? few : lanes;
}

// Of `load_inner` and `store`.
Cost interior_cost(const LoweredProgram& program) {
  return cost_of(std::span(program.hooks).first(2), {});
}

// For cpu.cl and gpu_transpose.cl, which hold a further copy of a light body.
bool adapt_to_weight(Skeleton& skeleton, LoweredProgram& program, const DeviceTraits&) {
  const bool heavy = is_heavy(interior_cost(program));
  skeleton.define({"LIGHT", !heavy});
  // Lanes that are not widened gain nothing from a pack.
  const auto stays_scalar = [&](std::size_t k) {
    return !program.hooks[k].obstacle.empty() || program.hooks[k].code.order.size() < 2;
  };
  if (heavy && stays_scalar(0) && stays_scalar(1)) skeleton.pack = 1;
  return false;
}

bool adapt_gpu_tiles(Skeleton& skeleton, LoweredProgram& program, const DeviceTraits& device) {
  if (program.specialised() && use_blocks(skeleton, program, device)) return true;
  const TileTuning tuning = tuning_for(device).tiles;
  const Cost interior = interior_cost(program);
  const std::size_t at_edge = cost_of(std::span(program.hooks).last(2), {}).size;
  const std::size_t fitting =
      is_heavy(interior) ? 1 : std::bit_floor(tuning.most_item_size / (interior.size + 1));
  const std::size_t depth = std::min(skeleton.constant("DEPTH"), fitting);
  const bool batches = tuning.batch * at_edge <= tuning.most_batch_size;
  skeleton.define({"DEPTH", depth});
  skeleton.define({"BATCH", batches ? std::min(depth, tuning.batch) : 1});
  return false;
}

// The tiling that was planned, with the depth that the built form has.
Tiling built_tiling(const Call& call, const SkeletonForm& form) {
  const auto& planned = call.extents;
  const std::size_t group = planned[0], span = planned[3];
  if (span == 0) return {.group = group, .rows = planned[1], .width = planned[2]};
  return strided_tiling(group, span, form.constant("DEPTH"), form.constant("SIDEWAYS") != 0);
}

void lay_out_tiles(Call& call, const Built& built, const DeviceTraits& device) {
  if (const std::size_t groups = built.form.constant("GROUPS"); groups != 0) {
    call.launch("blocks", groups, built.form.constant("GROUP"), Word32(0));
    return;
  }
  const Skeleton& skeleton = call.skeletons.front();
  const auto size = [&](Size which) -> std::size_t {
    return skeleton.sizes[static_cast<std::size_t>(which)].value;
  };
  const Tiling tiling = built_tiling(call, built.form);
  const std::size_t width = size(Size::width);
  const auto across = static_cast<std::uint32_t>(divide_up(width, tiling.width));
  const auto down = static_cast<std::uint32_t>(divide_up(size(Size::rows), tiling.rows));
  const std::size_t tiles = size(Size::outers) * size(Size::middles) * down * across;

  std::size_t column_low = size(Size::column_low);
  std::size_t column_high = size(Size::column_high);
  // In a long row, aligned packs are worth a few more elements at the edge.
  if (!device.gpu && width >= tuning_for(device).tiles.least_aligned_packs * skeleton.pack)
    column_low = round_up(column_low, skeleton.pack);
  // If nearly every warp holds an edge, it had better run the tested form alone than both.
  if (tiling.span != 0 && tiling.span <= full_warp && column_high < column_low + width)
    column_high = 0;

  const bool has_interior = skeleton.constant("TILE_ROWS") == 0;
  const std::size_t most = max_items_per_launch / tiling.group;
  for (std::size_t first = 0; first < tiles; first += most) {
    Step& step = call.launch("tiles", std::min(tiles - first, most), tiling.group, size(Size::rows),
                             size(Size::middles), width, tiling.rows, tiling.width, Word32(across),
                             Word32(down), Word32(first));
    if (!has_interior) continue;
    step.arguments.insert(step.arguments.end(),
                          {size(Size::outer_low), size(Size::outer_high), size(Size::row_low),
                           size(Size::row_high), column_low, column_high});
  }
}

void add_tile_form(Skeleton& skeleton, const WalkShape& shape, const Tiling& tiling,
                   Transposed staged, const DeviceTraits& device) {
  if (staged.loads || staged.stores) {
    skeleton.sources.push_back(embedded::shapes_tiles_gpu_transpose);
    skeleton.constants.insert(skeleton.constants.end(), {{"TILE_ROWS", tiling.rows},
                                                         {"TILE_WIDTH", tiling.width},
                                                         {"LOADS_DOWN", staged.loads},
                                                         {"STORES_DOWN", staged.stores}});
  } else if (tiling.span != 0) {
    skeleton.sources.push_back(embedded::shapes_tiles_gpu);
    skeleton.constants.insert(skeleton.constants.end(),
                              {{"SPAN", tiling.span}, {"DEPTH", tiling.depth}});
    skeleton.adapt = adapt_gpu_tiles;
  } else {
    const auto inner = static_cast<std::int64_t>(shape.column.high - shape.column.low);
    skeleton.sources.push_back(embedded::shapes_tiles_cpu);
    skeleton.hooks = {
        {"load_inner", DeclaredHook::packed}, {"store", DeclaredHook::packed}, "load"};
    skeleton.pack = device.gpu ? 1 : pack_for_rows(inner, device.lanes);
  }
}

// With a side `staged`, the tiles pass through local memory.
std::optional<Call> plan_tiling(const Trace& trace, const TiledWork& work, const Tiling& tiling,
                                Transposed staged, const DeviceTraits& device,
                                const TileTuning& tuning) {
  require_effect(trace.recording());
  const WalkShape& shape = work.shape;
  std::optional<Call> call;
  if (!is_worth_tiling(trace, shape, tiling, tuning)) return call;
  call.emplace(trace, Skeleton{.name = "tiles",
                               .sources = {embedded::shapes_tiles_common},
                               .hooks = {"load_inner", "store", "load"},
                               .types = {{"Item", &work.type}},
                               .constants = {{"GROUP", tiling.group},
                                             {"EDGES", shape.has_edges()},
                                             {"MIDDLES", shape.middles != 1},
                                             {"SIDEWAYS", tiling.sideways}},
                               .in_place = true,
                               .may_overlap = work.overlap == Overlap::allowed,
                               .writes_through_hooks = true,
                               .work = shape.volume(),
                               .seldom_hook = shape.has_edges() ? "load" : "",
                               .sizes = shape.sizes(),
                               .adapt = adapt_to_weight,
                               .site = work.site});
  add_tile_form(call->skeletons.front(), shape, tiling, staged, device);
  call->extents = {tiling.group, tiling.rows, tiling.width, tiling.span};
  call->lay_out = lay_out_tiles;
  return call;
}

}  // namespace

std::optional<Call> plan_tiles(const Trace& trace, const TiledWork& work,
                               const DeviceTraits& device) {
  const TileTuning tuning = tuning_for(device).tiles;
  // A GPU that runs only groups of one item takes the CPU's form.
  const std::size_t group = device.gpu ? group_for(device, tuning.group) : 1;
  const Tiling tiling =
      group > 1 ? gpu_tiling(trace, work, group, tuning) : cpu_tiling(trace, work.shape, device);
  return plan_tiling(trace, work, tiling, {}, device, tuning);
}

std::optional<Call> plan_transposed_tiles(const Trace& trace, const TiledWork& work,
                                          Transposed sides, const DeviceTraits& device) {
  const TileTuning tuning = tuning_for(device).tiles;
  if (!device.gpu)
    return plan_tiling(trace, work, band_tiling(trace, work, device, tuning), {}, device, tuning);
  if (2 * work.type.size > device.local_memory_bytes) return std::nullopt;
  return plan_tiling(trace, work, square_tiling(work, device, tuning), sides, device, tuning);
}

}  // namespace kiln::detail
