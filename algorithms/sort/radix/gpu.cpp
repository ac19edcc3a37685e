// Plans the radix sort of a GPU: one histogram of all digits, and then a pass for each.
#include <algorithm>
#include <bit>
#include <embedded/algorithms/sort/common.hpp>
#include <embedded/algorithms/sort/radix/gpu_chunks.hpp>
#include <embedded/algorithms/sort/radix/gpu_fill.hpp>
#include <embedded/algorithms/sort/radix/gpu_held.hpp>
#include <embedded/algorithms/sort/radix/gpu_look_back.hpp>
#include <embedded/algorithms/sort/radix/gpu_plan.hpp>
#include <embedded/algorithms/sort/radix/gpu_rank.hpp>
#include <embedded/algorithms/sort/radix/gpu_split.hpp>
#include <embedded/algorithms/sort/radix/gpu_sweep.hpp>
#include <embedded/algorithms/sort/radix/gpu_tile.hpp>

#include "algorithms/sort/radix/radix.hpp"
#include "engine/chunks.hpp"
#include "engine/primitives/primitives.hpp"

namespace kiln::detail {
namespace {

using Tile = TuningTable::Sorts::Tile;

// What a status word has for its count, beside two flags. Longer inputs are swept in portions.
constexpr std::size_t status_count_bits = 30;

constexpr Operator count_sum("Count", "a + b");
constexpr Operator word_sum("uint", "a + b", "_words");

// The memory in which the first kernels plan the passes, in 32-bit words. It begins with a `Count`
// for each digit of each pass: where that digit's keys start.
struct PlanLayout {
  explicit PlanLayout(const SortJob& job)
      : passes(job.bits->size), low(passes * radix * count_type(job).size / 4) {}

  std::size_t passes;
  // The count of each digit of each pass, in halves, since 64-bit atomics are optional.
  std::size_t low;
  std::size_t high = low + passes * radix;
  // For each pass, the tiles that groups have taken, and what it does.
  std::size_t tickets = high + passes * radix;
  std::size_t flags = tickets + passes;
  // Whether some key may tie with a different one.
  std::size_t visible_ties = flags + passes;
  std::size_t words = visible_ties + 1;
};

// Whether the keys or values are too large to pass through local memory.
bool is_large(const TuningTable::Sorts& tuning, PairBytes pair) {
  return std::max(pair.key, pair.value) > tuning.gpu_radix.largest_held;
}

// Whether words with a digit and a position are ordered, rather than the keys. Splits would move a
// key and its value three times.
bool is_indirect(const DeviceTraits& device, const TuningTable::Sorts& tuning, PairBytes pair) {
  return device.group_progress ? is_large(tuning, pair) : pair.key > 4 || pair.value != 0;
}

// An upper bound, which the kernels check as they are compiled.
std::size_t tile_local_bytes(const DeviceTraits& device, const TuningTable::Sorts& tuning,
                             PairBytes pair, Tile tile) {
  const std::size_t held = is_large(tuning, pair) ? 4 : std::max(pair.key, pair.value);
  if (!device.group_progress) {
    const std::size_t item_bytes = tile.items * std::max<std::size_t>(held, 4);
    return 8 * radix + tile.group * (4 + std::max<std::size_t>(item_bytes, 32)) + 64;
  }
  const std::size_t counter_rows =
      (has_native_warps(device) ? 1 : 2) * divide_up(tile.group, full_warp);
  return radix * (12 + 4 * counter_rows) + tile.size() * held + 128;
}

// How a job is cut up.
struct PassShape {
  PassShape(const SortJob& job, const DeviceTraits& device, const TuningTable::Sorts& tuning)
      : tile(radix_tile(device, tuning, pair_bytes(job))),
        tiles(divide_up(job.keys.count, tile.size())),
        // Enough of them that none counts to 2^32.
        groups(std::min(tiles, std::max(tuning.gpu_radix.groups_per_unit * device.compute_units,
                                        (job.keys.count >> 31) + 1))) {}

  Tile tile;
  std::size_t tiles;
  std::size_t groups;  // Of the kernels in which a group takes many tiles.
};

Skeleton gpu_radix_skeleton(const SortJob& job, const DeviceTraits& device,
                            const TuningTable::Sorts& tuning, Tile tile) {
  const TuningTable::Sorts::GpuRadix& tuned = tuning.gpu_radix;
  const PairBytes pair = pair_bytes(job);
  const PlanLayout plan(job);
  const std::size_t room = std::min(device.local_memory_bytes / 3 * 2,
                                    std::min(tile_memory(device), tuned.histogram_bytes));
  const std::size_t copies = std::bit_floor(room / (4 * radix * plan.passes));
  const std::size_t wide_loads = pair.key <= tuned.largest_held ? tuned.wide_loads : 1;

  Skeleton skeleton = radix_skeleton(job);
  skeleton.max_registers = tile.registers;
  skeleton.constants = {{"GROUP", tile.group},
                        {"RADIX", radix},
                        {"VALUES", pair.value != 0},
                        {"PLAIN", job.plain},
                        {"COPIES", std::clamp<std::size_t>(copies, 1, tile.group)},
                        {"LOADS", pair.key <= 4 ? tuned.narrow_loads : wide_loads},
                        {"PLAN_LOW", plan.low},
                        {"PLAN_HIGH", plan.high},
                        {"PLAN_TICKETS", plan.tickets},
                        {"PLAN_FLAGS", plan.flags},
                        {"PLAN_VISIBLE_TIES", plan.visible_ties}};
  add_compiler_hints(skeleton, device);
  add_collectives(skeleton, count_sum);
  skeleton.sources.insert(skeleton.sources.end(),
                          {embedded::sort_common, embedded::sort_radix_gpu_plan});
  if (counts_suffice(job)) {
    skeleton.sources.push_back(embedded::sort_radix_gpu_fill);
    return skeleton;
  }
  const bool indirect = is_indirect(device, tuning, pair);
  skeleton.sources.push_back(embedded::sort_radix_gpu_held);
  skeleton.constants.insert(skeleton.constants.end(),
                            {{"ITEMS", tile.items},
                             {"INDIRECT", indirect},
                             {"LOCAL_BYTES", tile_local_bytes(device, tuning, pair, tile)}});
  if (!device.group_progress) {
    add_collectives(skeleton, word_sum);
    skeleton.sources.insert(skeleton.sources.end(),
                            {embedded::sort_radix_gpu_split, embedded::sort_radix_gpu_chunks});
    skeleton.define({"TILE_COPIES", tuned.tile_copies});
    skeleton.define({"STAGED", indirect && !is_large(tuning, pair)});
    return skeleton;
  }
  add_counters(skeleton);
  add_device_sync(skeleton);
  skeleton.sources.insert(skeleton.sources.end(),
                          {embedded::sort_radix_gpu_rank, embedded::sort_radix_gpu_look_back,
                           embedded::sort_radix_gpu_tile, embedded::sort_radix_gpu_sweep});
  skeleton.constants.insert(skeleton.constants.end(),
                            {{"WINDOW", tuned.look_back_tiles},
                             {"COUNT_BITS", status_count_bits},
                             {"MOST_CONFLICTS", tuned.most_conflicts},
                             // A simulator guesses wrongly, so that tests run the correction.
                             {"MIRRORED", device.simulated}});
  return skeleton;
}

// Each pass is one sweep with look-back, over a row of `status` words for each tile.
void add_sweeps(Call& call, SortArrays& arrays, const SortJob& job, const PassShape& shape,
                MemoryId plan, MemoryId status) {
  const std::size_t portion_tiles = ((std::size_t{1} << status_count_bits) - 1) / shape.tile.size();
  const auto portions = static_cast<std::uint32_t>(divide_up(shape.tiles, portion_tiles));
  const MemoryId carries = call.scratch(count_type(job).size * radix * portions);
  for (std::uint32_t pass = 0; pass < job.bits->size; ++pass) {
    for (std::uint32_t portion = 0; portion < portions; ++portion) {
      const std::size_t first = portion * portion_tiles;
      Step& step = arrays.launch("radix_sweep", std::min(shape.tiles - first, portion_tiles),
                                 shape.tile.group, Word32(pass), plan, status, Word32(portion),
                                 Word32(first), carries);
      if (portion == 0) step.bytes_moved = pass_bytes(job);
    }
  }
}

// Each pass counts, scans and scatters, over a row of counts for each tile and each chunk of tiles.
void add_scatters(Call& call, SortArrays& arrays, const SortJob& job, const PassShape& shape,
                  MemoryId plan) {
  const std::size_t group = shape.tile.group;
  const std::size_t chunk = divide_up(shape.tiles, shape.groups);
  const std::size_t chunks = divide_up(shape.tiles, chunk);
  const std::size_t most_tiles = max_items_per_launch / group;
  const MemoryId earlier = call.scratch(4 * radix * shape.tiles);
  const MemoryId rows = call.scratch(count_type(job).size * radix * chunks);
  for (std::uint32_t pass = 0; pass < job.bits->size; ++pass) {
    arrays.launch("radix_count", chunks, group, Word32(pass), plan, Word32(chunk), earlier, rows)
        .bytes_moved = job.keys.bytes();
    call.launch("radix_scan", radix, group, Word32(pass), plan, Word32(chunks), rows);
    for (std::size_t first = 0; first < shape.tiles; first += most_tiles) {
      Step& step = arrays.launch("radix_scatter", std::min(shape.tiles - first, most_tiles), group,
                                 Word32(pass), plan, Word32(chunk), earlier, rows, Word32(first));
      if (first == 0) step.bytes_moved = pass_bytes(job);
    }
  }
}

}  // namespace

Tile radix_tile(const DeviceTraits& device, const TuningTable::Sorts& tuning, PairBytes pair) {
  const TuningTable::Sorts::Tiles& row = tiles_for(tuning, pair);
  Tile tile = pair.value != 0 ? row.radix_pairs : row.radix_keys;
  if (tile.group > group_for(device, 1024)) tile.group = group_for(device, tile.group);
  const bool splits = !device.group_progress;
  const auto bytes = [&] { return tile_local_bytes(device, tuning, pair, tile); };
  if (splits) {
    tile.items = (tile.items - 1) | 1;
    while (tile.items > 3 && bytes() > tile_memory(device)) tile.items -= 2;
  }
  while (tile.group > 1 && bytes() > device.local_memory_bytes) {
    if (tile.items > 8) {
      --tile.items;
    } else {
      tile.group = std::bit_floor(tile.group - 1);
    }
  }
  // Each tile costs a step and a row of counts for each digit, however few its work-items.
  tile.items = std::max(tile.items, radix / tile.group);
  return tile;
}

Call plan_gpu_radix_sort(const Trace& trace, const SortJob& job, const DeviceTraits& device) {
  const TuningTable::Sorts tuning = tuning_for(device).sorts;
  const PassShape shape(job, device, tuning);
  const std::size_t group = shape.tile.group;
  const Span& keys = job.keys;
  const bool moves = !counts_suffice(job);

  Call call(trace, gpu_radix_skeleton(job, device, tuning, shape.tile));
  SortArrays arrays(call, job, moves);
  const MemoryId plan = call.scratch(4 * PlanLayout(job).words);
  const std::size_t status_words = moves && device.group_progress ? radix * shape.tiles : 0;
  const MemoryId status = call.scratch(4 * status_words);

  call.launch("radix_clear", 1, group, plan);
  call.launch("radix_histogram", shape.groups, group, arrays.keys(), keys.first, keys.count, plan,
              status, status_words)
      .bytes_moved = keys.bytes();
  call.launch("radix_plan", 1, group, keys.count, plan);
  if (!moves) {
    call.launch("radix_fill", shape.groups, group, arrays.keys(), keys.first, keys.count, plan)
        .bytes_moved = keys.bytes();
  } else if (device.group_progress) {
    add_sweeps(call, arrays, job, shape, plan, status);
  } else {
    add_scatters(call, arrays, job, shape, plan);
  }
  // A single pass ends in the spares.
  if (moves && job.bits->size == 1) arrays.copy_from_spares();
  return call;
}

}  // namespace kiln::detail
