// Launches element-wise work on a shape: flat, in tiles, or in tiles that are turned over.
#include <embedded/ranges/shapes/tiles.hpp>

#include <numeric>

#include <kiln/ranges/shapes/reshape.hpp>

#include "engine/chunks.hpp"
#include "engine/elementwise/forms.hpp"
#include "ranges/shapes/blocks.hpp"
#include "ranges/shapes/walk.hpp"

namespace kiln::detail {
namespace {

// Measured on an H200.
constexpr std::size_t tile_group = 256;
constexpr std::size_t tile_span = 128;
constexpr std::size_t tile_bytes_per_item = 64;
// Of the code for an item's elements, and for a batch of them at an edge, in units of `size_of`.
constexpr std::size_t most_item_size = 1000;
constexpr std::size_t most_batch_size = 800;
constexpr std::size_t turned_tile_bytes = 16384;
constexpr std::size_t thin_tile_side = 16;
constexpr std::size_t cache_line_bytes = 64;
// On a CPU, an item costs about as much as this many elements do with a division each.
constexpr std::size_t least_cpu_tile = 128;

struct ShapedJob {
  AnyExtents extents;
  const Type& type;
  Loader load;
  Storer store;
  CallSite site;
  Overlap overlap;
};

struct Tiling {
  std::size_t group = 1;
  std::size_t rows = 1;
  std::size_t width = 1;
  // Of the plain form on a GPU.
  std::size_t span = 1;
  std::size_t depth = 1;
  bool sideways = false;
  // Of the turned form.
  bool loads_down = false;
  bool stores_down = false;

  [[nodiscard]] bool turned() const { return loads_down || stores_down; }

  void set_depth(std::size_t elements) {
    depth = elements;
    width = span * (sideways ? depth : 1);
    rows = group * depth / width;
  }
};

Tiling plain_tiling(const Walk& walk, const Trace& trace, const DeviceTraits& device,
                    const Type& type) {
  const std::size_t rows = walk.size(Walk::row);
  const std::size_t width = walk.size(Walk::column);
  Tiling tiling = {.group = device.gpu ? group_for(device, tile_group) : 1};
  if (tiling.group == 1) {
    const std::size_t chunk =
        chunk_for(trace, device, walk.size(Walk::outer) * rows * width, device.lanes);
    tiling.width = std::min(chunk, width);
    tiling.rows = std::min(chunk / tiling.width, rows);
    return tiling;
  }
  tiling.depth =
      has_loops(trace)
          ? 1
          : std::bit_floor(std::clamp<std::size_t>(tile_bytes_per_item / type.size, 1, 16));
  tiling.sideways = rows < 4 * tiling.depth && width > rows * tiling.group / 2;
  tiling.span =
      tiling.sideways ? tiling.group : std::min({std::bit_ceil(width), tile_span, tiling.group});
  tiling.set_depth(tiling.depth);
  return tiling;
}

// A CPU turns a band one cache line wide, so that the other side is a few steady streams.
Tiling band_tiling(const Walk& walk, const Trace& trace, const DeviceTraits& device,
                   const Type& type) {
  const std::size_t rows = walk.size(Walk::row);
  const std::size_t width = walk.size(Walk::column);
  const std::size_t band = std::max(device.lanes, cache_line_bytes / type.size);
  const std::size_t chunk = chunk_for(trace, device, rows * width, band);
  Tiling tiling = {.rows = std::min(rows, chunk / std::min(band, width))};
  tiling.width =
      std::min(width, rows <= thin_tile_side ? divide_up(chunk / band, rows) * band : band);
  return tiling;
}

// As square as the shape allows.
Tiling turned_tiling(const Walk& walk, const DeviceTraits& device, const Type& type) {
  const std::size_t bytes = std::min(turned_tile_bytes, device.local_memory_bytes / 2);
  const std::size_t area = std::bit_floor(std::clamp<std::size_t>(bytes / type.size, 1, 4096));
  const std::size_t side = std::size_t{1} << std::bit_width(area) / 2;
  Tiling tiling = {.group = group_for(device, std::min(tile_group, area))};
  // A thin side is taken exactly, as for three colours, so that the tiles are whole.
  const auto fit = [&](std::size_t extent) {
    return extent <= std::min(thin_tile_side, area / tiling.group) ? extent : std::bit_ceil(extent);
  };
  const std::size_t rows = fit(walk.size(Walk::row));
  const std::size_t width = fit(walk.size(Walk::column));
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

void run_flat(const ShapedJob& job) {
  const auto body = [&](const IndexValue& i) {
    LeafList leaves(job.type);
    job.load(i, leaves.all());
    job.store(i, leaves.all());
  };
  for_each_index(volume_of(job.extents), body, job.site, job.overlap);
}

// What is left of a row after its packs goes one by one, so short rows take short packs.
std::size_t pack_for_rows(std::int64_t width, std::size_t lanes) {
  const auto steps = [&](std::int64_t pack) { return width / pack + width % pack; };
  const std::size_t few = std::min(lanes, few_lanes);
  return steps(few) < steps(lanes) ? few : lanes;
}

bool adapt_tiles(Skeleton& skeleton, LoweredProgram& program, const DeviceTraits& device) {
  const bool plain = skeleton.constant("GROUP") > 1 && skeleton.constant("TURNED") == 0;
  if (plain && program.specialised() && use_blocks(skeleton, program, device)) return true;
  // The hooks are `load_inner`, `store` and, with edges, `load`.
  const Cost inner = cost_of(std::span(program.hooks).first(2), {});
  const std::size_t tested = cost_of(std::span(program.hooks).last(2), {}).size;
  const std::size_t fitting =
      is_heavy(inner) ? 1 : std::bit_floor(most_item_size / (inner.size + 1));
  const std::size_t depth = std::min(skeleton.constant("DEPTH"), fitting);
  skeleton.define({"DEPTH", depth});
  skeleton.define({"BATCH", 4 * tested <= most_batch_size ? std::min<std::size_t>(depth, 4) : 1});
  skeleton.define({"LIGHT", !is_heavy(inner)});
  // Lanes that are not widened gain nothing from a pack.
  const auto stays_scalar = [&](std::size_t k) {
    return !program.hooks[k].obstacle.empty() || program.hooks[k].code.order.size() < 2;
  };
  if (is_heavy(inner) && stays_scalar(0) && stays_scalar(1)) skeleton.pack = 1;
  return false;
}

SmallVector<LaunchSize, 11> sizes_of(const Walk& walk) {
  const AxisUse outer = walk.bounds(Walk::outer);
  const AxisUse row = walk.bounds(Walk::row);
  const AxisUse column = walk.bounds(Walk::column);
  const auto natural = [](std::int64_t bound) { return std::max<std::int64_t>(bound, 0); };
  return {{Size::elements, walk.size(Walk::outer) * walk.size(Walk::row) * walk.size(Walk::middle) *
                               walk.size(Walk::column)},
          {Size::outers, walk.size(Walk::outer)},
          {Size::rows, walk.size(Walk::row)},
          {Size::middles, walk.size(Walk::middle)},
          {Size::width, walk.size(Walk::column)},
          {Size::outer_low, outer.low},
          {Size::outer_high, natural(outer.high)},
          {Size::row_low, row.low},
          {Size::row_high, natural(row.high)},
          {Size::column_low, column.low},
          {Size::column_high, natural(column.high)}};
}

// Does nothing and returns false if most of each tile would lie outside the shape.
bool run_tiles(const ShapedJob& job, const Walk& walk, Trace& trace, Tiling tiling) {
  require_effect(trace.recording());
  const Executor executor = executor_of(trace);
  const DeviceTraits& device = traits_of(executor);
  const std::size_t rows = walk.size(Walk::row);
  const std::size_t width = walk.size(Walk::column);
  const std::size_t planes = walk.size(Walk::outer) * walk.size(Walk::middle);
  std::size_t across = divide_up(width, tiling.width);
  std::size_t down = divide_up(rows, tiling.rows);
  const bool wasteful = 4 * rows * width < across * down * tiling.rows * tiling.width ||
                        (!device.gpu && rows * width < least_cpu_tile && !has_loops(trace));
  // A heavy body may yet get a smaller depth, and so more tiles.
  if (wasteful || planes * down * across * tiling.depth > UINT32_MAX) return false;

  AxisUse column = walk.bounds(Walk::column);
  const std::size_t pack = device.gpu ? 1 : pack_for_rows(column.high - column.low, device.lanes);
  SkeletonProgram program(executor, trace,
                          {.name = "tiles",
                           .sources = {embedded::shapes_tiles},
                           .types = {{"Item", &job.type}},
                           .constants = {{"GROUP", tiling.group},
                                         {"EDGES", walk.has_edges()},
                                         {"MIDDLES", walk.size(Walk::middle) != 1},
                                         {"SPAN", tiling.span},
                                         {"DEPTH", tiling.depth},
                                         {"SIDEWAYS", tiling.sideways},
                                         {"TURNED", tiling.turned()},
                                         {"TILE_ROWS", tiling.turned() ? tiling.rows : 0},
                                         {"TILE_WIDTH", tiling.turned() ? tiling.width : 0},
                                         {"LOADS_DOWN", tiling.loads_down},
                                         {"STORES_DOWN", tiling.stores_down}},
                           .pack = pack,
                           .in_place = true,
                           .may_overlap = job.overlap == Overlap::allowed,
                           .writes_through_hooks = true,
                           .work = planes * rows * width,
                           .seldom_hook = walk.has_edges() ? "load" : "",
                           .sizes = sizes_of(walk),
                           .adapt = adapt_tiles,
                           .site = job.site});
  if (const std::size_t groups = program.constant("GROUPS"); groups != 0) {
    program.run("blocks", groups, tiling.group, std::uint32_t{0});
    return true;
  }
  if (const std::size_t depth = program.constant("DEPTH"); depth != tiling.depth) {
    tiling.set_depth(depth);
    across = divide_up(width, tiling.width);
    down = divide_up(rows, tiling.rows);
  }
  const std::size_t tiles = planes * down * across;
  const AxisUse outer = walk.bounds(Walk::outer);
  const AxisUse row = walk.bounds(Walk::row);
  // In a long row, aligned packs are worth a few more elements at the edge.
  if (width >= 64 * pack)
    column.low = static_cast<std::int64_t>(divide_up(column.low, pack) * pack);
  // If nearly every warp holds an edge, it had better run the tested form alone than both.
  if (tiling.group > 1 && tiling.span <= 32 &&
      column.high - column.low < static_cast<std::int64_t>(width)) {
    column.high = 0;
  }
  const std::size_t most = max_items_per_launch / tiling.group;
  for (std::size_t first = 0; first < tiles; first += most) {
    program.run("tiles", std::min(tiles - first, most), tiling.group, rows, walk.size(Walk::middle),
                width, tiling.rows, tiling.width, static_cast<std::uint32_t>(across),
                static_cast<std::uint32_t>(down), static_cast<std::uint32_t>(first), outer.low,
                outer.high, row.low, row.high, column.low, column.high);
  }
  return true;
}

bool run_turned(const ShapedJob& job, const DeviceTraits& device, std::optional<std::size_t> loads,
                std::optional<std::size_t> stores) {
  const std::size_t axis = loads ? *loads : *stores;
  Walk walk(job.extents, axis, axis + 1, job.extents.size() - 1);
  Trace trace;
  walk.trace_load(trace, device.gpu ? "load" : "load_inner", job.type, job.load);
  walk.trace_store(trace, job.type, job.store);
  if (!device.gpu) return run_tiles(job, walk, trace, band_tiling(walk, trace, device, job.type));
  if (2 * job.type.size > device.local_memory_bytes) return false;
  Tiling tiling = turned_tiling(walk, device, job.type);
  tiling.loads_down = loads == axis;
  tiling.stores_down = stores == axis;
  return run_tiles(job, walk, trace, tiling);
}

bool run_in_tiles(const ShapedJob& job) {
  const std::size_t last = job.extents.size() - 1;
  Walk walk(job.extents, last == 0 ? 0 : last - 1, last, last);
  Trace trace;
  walk.trace_load(trace, "load_inner", job.type, job.load, true);
  const auto loads = walk.contiguous_axis(trace);
  walk.trace_store(trace, job.type, job.store);
  const auto stores = walk.contiguous_axis(trace);
  // Only the flat form combines atomic updates.
  if (!walk.needs_coordinates() || trace.recording().has_atomics) return false;
  const Executor executor = executor_of(trace);
  const DeviceTraits& device = traits_of(executor);
  if ((loads || stores) && run_turned(job, device, loads, stores)) return true;
  if (walk.has_edges()) walk.trace_load(trace, "load", job.type, job.load);
  return run_tiles(job, walk, trace, plain_tiling(walk, trace, device, job.type));
}

void run_job(const ShapedJob& job) {
  if (volume_of(job.extents) == 0 || !run_in_tiles(job)) run_flat(job);
}

}  // namespace

void run_shaped(AnyExtents extents, const Type& type, Loader load, Storer store, CallSite site) {
  run_job({extents, type, load, store, site, Overlap::input_first});
}

void visit_shaped(AnyExtents extents, FunctionRef<void(const IndexValue&)> body, CallSite site) {
  const auto nothing = [](const IndexValue&, std::span<Term> leaves) { leaves[0] = zero_term; };
  const auto visit = [&](const IndexValue& i, std::span<const Term>) { body(i); };
  run_job({extents, type_of<bool>(), nothing, visit, site, Overlap::allowed});
}

}  // namespace kiln::detail
