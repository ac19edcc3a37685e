// Plans merges and the merge sort, and runs merges.
#include "algorithms/sort/merge/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <embedded/algorithms/sort/common.hpp>
#include <embedded/algorithms/sort/merge/common.hpp>
#include <embedded/algorithms/sort/merge/cpu.hpp>
#include <embedded/algorithms/sort/merge/cpu_sort.hpp>
#include <embedded/algorithms/sort/merge/gpu.hpp>
#include <embedded/algorithms/sort/merge/gpu_fused.hpp>
#include <embedded/algorithms/sort/merge/gpu_sort.hpp>
#include <limits>
#include <random>

#include <kiln/algorithms/merge.hpp>
#include <kiln/core/error.hpp>

#include "engine/chunks.hpp"
#include "engine/primitives/primitives.hpp"
#include "engine/submit.hpp"

namespace kiln::detail {
namespace {

// No tile has more than 2^13 results, so this keeps to the limits of gpu_fused.cl.
constexpr std::size_t max_fused_tiles = 1 << 14;

// An upper bound, which gpu.cl checks as it is compiled. It leaves room for gpu_fused.cl's search.
std::size_t merge_local_bytes(TuningTable::Sorts::Tile tile, PairBytes pair, MergeUse use) {
  const std::size_t each_item = use == MergeUse::segments ? 10 : 2;
  return (tile.size() + 2) * (pair.key + (pair.value != 0 ? 2 : 0)) + each_item * tile.group + 128;
}

// How `n` results are cut into tiles, and how each tile learns where its inputs start.
struct MergeShape {
  MergeShape(const DeviceTraits& device, const TuningTable::Sorts& tuning, PairBytes bytes,
             std::size_t n, MergeUse purpose)
      : pair(bytes),
        use(purpose),
        tile(merge_tile(device, tuning, pair, use)),
        tiles(divide_up(n, tile.size())) {
    if (!device.gpu) return;
    const TuningTable::Sorts::GpuMerge& tuned = tuning.gpu_merge;
    few = tiles <= tuned.few_tiles_per_unit * device.compute_units;
    split_group = group_for(device, few ? tuned.few_tiles_group : tuned.split_group);
    may_fuse =
        use != MergeUse::segments && device.device_fence && tile.group >= 2 * tuned.fused_ways;
    fused = may_fuse && tiles > 1 &&
            tiles <= std::min(tuned.fused_tiles_per_unit * device.compute_units, max_fused_tiles);
  }

  PairBytes pair;
  MergeUse use;
  TuningTable::Sorts::Tile tile;
  std::size_t tiles;
  std::size_t split_group = 1;  // Of the kernel merge_split.
  bool few = false;             // Whether that is bound by latency, rather than by its reads.
  bool may_fuse = false;  // Whether the device can run merge_fused, which needs no such kernel.
  bool fused = false;     // Whether it runs at this size.
};

// Completes a skeleton that has its name, hooks and types. One program serves all sizes.
Skeleton with_merges(Skeleton skeleton, const Trace& trace, const MergeShape& shape,
                     const DeviceTraits& device, const TuningTable::Sorts& tuning) {
  const bool sorting = shape.use != MergeUse::merge;
  auto& sources = skeleton.sources;
  auto& constants = skeleton.constants;
  skeleton.max_registers = has_loops(trace) ? 0 : shape.tile.registers;
  constants.insert(constants.end(), {{"GROUP", shape.tile.group},
                                     {"ITEMS", shape.tile.items},
                                     {"VALUES", shape.pair.value != 0},
                                     {"SORTING", sorting},
                                     {"SEGMENTED", shape.use == MergeUse::segments}});
  add_compiler_hints(skeleton, device);
  sources.insert(sources.end(), {embedded::sort_common, embedded::sort_merge_common});
  if (!device.gpu) {
    constants.emplace_back("FIRST_RUN", tuning.cpu_merge.first_run);
    sources.push_back(embedded::sort_merge_cpu);
    if (sorting) sources.push_back(embedded::sort_merge_cpu_sort);
    return skeleton;
  }
  constants.insert(constants.end(),
                   {{"SPLIT_GROUP", group_for(device, tuning.gpu_merge.split_group)},
                    {"FEW_WAYS", tuning.gpu_merge.few_tiles_ways},
                    {"LOCAL_BYTES", merge_local_bytes(shape.tile, shape.pair, shape.use)}});
  sources.push_back(embedded::sort_merge_gpu);
  if (shape.may_fuse) {
    add_device_sync(skeleton);
    constants.emplace_back("WAYS", tuning.gpu_merge.fused_ways);
    sources.push_back(embedded::sort_merge_gpu_fused);
  }
  if (sorting) sources.push_back(embedded::sort_merge_gpu_sort);
  return skeleton;
}

// What the groups of a pass share: a count of those that are done, or else each tile's split.
MemoryId pass_memory(Call& call, const MergeShape& shape) {
  if (shape.fused) return call.workspace("merge");
  return call.scratch(shape.tiles > 1 ? sizeof(std::int64_t) * shape.tiles : 0);
}

// Adds the steps that make all results once, and returns the one that moves them.
// `launch(kernel, groups, group, own...)` puts the MERGE_PARAMS before `own`.
Step& add_pass(const MergeShape& shape, MemoryId memory, std::uint64_t token, const auto& launch) {
  if (shape.fused) return launch("merge_fused", shape.tiles, shape.tile.group, memory);
  if (shape.tiles > 1) {
    const std::size_t tiles_per_group = std::max<std::size_t>(shape.split_group - 1, 1);
    launch("merge_split", divide_up(shape.tiles, tiles_per_group), shape.split_group, memory, token,
           Word32(shape.few));
  }
  return launch("merge_tiles", shape.tiles, shape.tile.group, memory, token);
}

}  // namespace

std::uint64_t fresh_merge_tokens() {
  constexpr std::uint64_t most_passes = std::numeric_limits<std::size_t>::digits;
  static std::atomic<std::uint64_t> next = [] {
    std::random_device entropy;
    return std::uint64_t{entropy()} << 32 | entropy();
  }();
  return next.fetch_add(most_passes, std::memory_order_relaxed);
}

TuningTable::Sorts::Tile merge_tile(const DeviceTraits& device, const TuningTable::Sorts& tuning,
                                    PairBytes pair, MergeUse use) {
  if (!device.gpu) {
    const std::size_t items = tuning.cpu_merge.tile_bytes / (pair.key + pair.value);
    return {1, std::bit_floor(std::max(items, tuning.cpu_merge.least_tile))};
  }
  const TuningTable::Sorts::Tiles& row = tiles_for(tuning, pair);
  TuningTable::Sorts::Tile tile = pair.value != 0 ? row.merge_pairs : row.merge_keys;
  tile.group = group_for(device, tile.group);
  while (tile.items > 3 && merge_local_bytes(tile, pair, use) > tile_memory(device))
    tile.items -= 2;
  while (tile.group > 1 && merge_local_bytes(tile, pair, use) > device.local_memory_bytes) {
    tile.group /= 2;
  }
  return tile;
}

Call plan_merge(const Trace& trace, const MergeJob& job, const DeviceTraits& device,
                std::uint64_t tokens) {
  const TuningTable::Sorts tuning = tuning_for(device).sorts;
  const std::size_t n = job.first_count + job.second_count;
  // An element's source is tracked as a sort tracks its value.
  const MergeShape shape(device, tuning, {job.key->size, job.tracks_sources ? job.key->size : 0}, n,
                         MergeUse::merge);
  Call call(trace, with_merges({.name = "merge",
                                .sources = {},
                                .hooks = {"load_first", "load_second", "less", "emit"},
                                .types = {{"Key", job.key}, {"Item", job.key}},
                                .work = n,
                                .site = job.site},
                               trace, shape, device, tuning));
  const auto launch = [&](auto kernel, auto groups, auto group, auto... own) -> Step& {
    return call.launch(kernel, groups, group, n, job.first_count, own...);
  };
  add_pass(shape, pass_memory(call, shape), tokens, launch).bytes_moved = streamed_bytes(trace);
  return call;
}

Skeleton merge_sort_skeleton(const Trace& trace, const SortJob& job, MergeUse use,
                             const DeviceTraits& device) {
  const TuningTable::Sorts& tuning = tuning_for(device).sorts;
  const std::size_t n = job.keys.count;
  const bool by_floats = job.floats && device.gpu && !device.flushes_subnormals;
  return with_merges({.name = "merge_sort",
                      .sources = {},
                      .hooks = {"less", "radix_key", "ties_with_other"},
                      .types = {{"Key", job.keys.type}, {"Item", item_type(job)}},
                      .constants = {{"BY_BITS", job.bits != nullptr},
                                    {"BY_FLOATS", by_floats},
                                    {"DESCENDING", by_floats && job.descending}},
                      .work = n * std::bit_width(n),
                      .site = job.site},
                     trace, {device, tuning, pair_bytes(job), n, use}, device, tuning);
}

Call plan_merge_sort(const Trace& trace, const SortJob& job, const DeviceTraits& device,
                     std::uint64_t tokens) {
  const MergeShape shape(device, tuning_for(device).sorts, pair_bytes(job), job.keys.count,
                         MergeUse::sort);
  Call call(trace, merge_sort_skeleton(trace, job, MergeUse::sort, device));
  // A GPU sorts a lone tile in local memory.
  SortArrays arrays(call, job, shape.tiles > 1 || !device.gpu);
  const MemoryId memory = pass_memory(call, shape);
  // The tiles start on the side from which the last pass ends at home.
  const auto passes = static_cast<std::uint32_t>(std::bit_width(shape.tiles - 1));
  arrays.launch("sort_tiles", shape.tiles, shape.tile.group, Word32(passes % 2)).bytes_moved =
      pass_bytes(job);
  for (std::uint32_t pass = 0; pass < passes; ++pass) {
    const Word32 from_spare((passes - pass) % 2);
    const std::size_t width = std::size_t{1} << pass;
    const auto launch = [&](auto kernel, auto groups, auto group, auto... own) -> Step& {
      return arrays.launch(kernel, groups, group, from_spare, width, own...);
    };
    add_pass(shape, memory, tokens + pass, launch).bytes_moved = pass_bytes(job);
  }
  return call;
}

}  // namespace kiln::detail
