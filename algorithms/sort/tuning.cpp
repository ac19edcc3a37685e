// The numbers behind the sorts and merges, cut down to what a device allows.
#include "algorithms/sort/tuning.hpp"

#include <algorithm>
#include <bit>

#include "engine/chunks.hpp"

namespace kiln::detail {
namespace {

struct TileRow {
  std::size_t bytes;  // The row serves keys and values up to this size.
  TileShape radix_keys, radix_pairs, merge_keys, merge_pairs;
};

// A tile is {work-items, elements for each, registers for each}. A merge's count of elements is
// odd, so that the items' runs start in different banks.
// clang-format off
constexpr TileRow nvidia_tiles[] = {
    // Measured on an H200, with 2^28 elements.
    {4,  {256, 36, 80}, {384, 21, 80}, {256, 17, 48}, {256, 11, 40}},
    {8,  {256, 18, 80}, {256, 18, 80}, {256, 9},      {256, 9}},
    // Scaled from those.
    {16, {256, 9, 80},  {256, 9, 80},  {256, 5},      {256, 5}},
    {32, {256, 12, 80}, {256, 12, 80}, {256, 3},      {256, 3}},
    {0,  {256, 12, 80}, {256, 12, 80}, {256, 1},      {256, 1}}};

// Not measured: these fit 32 KiB of local memory.
constexpr TileRow other_gpu_tiles[] = {
    {4,  {256, 12}, {256, 12}, {256, 7}, {256, 7}},
    {8,  {256, 6},  {256, 6},  {256, 7}, {256, 7}},
    {16, {256, 3},  {256, 3},  {256, 5}, {256, 5}},
    {32, {256, 12}, {256, 12}, {256, 3}, {256, 3}},
    {0,  {256, 12}, {256, 12}, {256, 1}, {256, 1}}};

// Measured on an H200.
constexpr std::size_t look_back_window     = 4;
constexpr std::size_t crowded_lanes        = 8;
constexpr std::size_t histogram_bytes      = 32 << 10;
constexpr std::size_t groups_per_unit      = 4;
constexpr std::size_t merged_tiles         = 4;   // Up to so many, merging beats the radix sort.
constexpr std::size_t few_tiles_per_unit   = 16;
constexpr std::size_t few_tiles_split_group = 8;
constexpr std::size_t split_group          = 64;
constexpr std::size_t search_ways          = 32;
constexpr std::size_t alone_tiles_per_unit = 16;

// Chosen with PoCL on two cores of a Zen 4 EPYC and of a Xeon, both shared with other work.
constexpr std::size_t core_cache_bytes  = 1 << 20;
constexpr std::size_t cpu_digit_bits    = 12;
constexpr std::size_t deal_cells        = 8192;
constexpr std::size_t most_buckets      = 512;
constexpr std::size_t buckets_per_cache = 8;
constexpr std::size_t least_chunk       = 1 << 14;
constexpr std::size_t cpu_merge_bytes   = 64 << 10;
// clang-format on

// No tile has more than 2^13 results, so this keeps to the limits of merge_alone.cl.
constexpr std::size_t max_alone_tiles = 1 << 14;

// Larger keys or values stay in global memory during a pass of the radix sort.
constexpr std::size_t largest_held = 16;

bool has_ptx(const DeviceTraits& device) {
  return device.group_form == DeviceTraits::GroupForm::ptx;
}

const TileRow& row_for(const DeviceTraits& device, PairBytes pair) {
  const TileRow* row = has_ptx(device) ? nvidia_tiles : other_gpu_tiles;
  while (row->bytes != 0 && row->bytes < std::max(pair.key, pair.value)) ++row;
  return *row;
}

// The size of radix_rank.cl's Shared, or a little more.
std::size_t radix_local_bytes(const DeviceTraits& device, TileShape tile, std::size_t held) {
  const std::size_t counter_rows = (has_ptx(device) ? 1 : 2) * divide_up(tile.group, 32);
  return radix * (12 + 4 * counter_rows) + tile.size() * held + 128;
}

TileShape radix_tile(const DeviceTraits& device, PairBytes pair, std::size_t held) {
  const TileRow& row = row_for(device, pair);
  TileShape tile = pair.value != 0 ? row.radix_pairs : row.radix_keys;
  // kiln-tune measures four-byte keys alone.
  if (pair.key <= 4 && pair.value == 0) {
    tile.group = device.tuning.value(Knob::sort_group, tile.group);
    tile.items = device.tuning.value(Knob::sort_items, tile.items);
  }
  if (tile.group > group_for(device, 1024)) tile.group = group_for(device, tile.group);
  while (tile.group > 1 && radix_local_bytes(device, tile, held) > device.local_memory_bytes) {
    if (tile.items > 8) {
      --tile.items;
    } else {
      tile.group = std::bit_floor(tile.group - 1);
    }
  }
  // Each tile costs a step for each digit, however few its work-items.
  tile.items = std::max(tile.items, radix / tile.group);
  return tile;
}

}  // namespace

std::size_t least_radix_keys(const DeviceTraits& device, PairBytes pair) {
  if (!device.gpu) return 2;
  return (has_ptx(device) ? merged_tiles : 1) * merge_shape(device, pair).size() + 1;
}

GpuRadixShape gpu_radix_shape(const DeviceTraits& device, PairBytes pair, std::size_t passes) {
  const std::size_t largest = std::max(pair.key, pair.value);
  const bool indirect = largest > largest_held;
  const TileShape tile = radix_tile(device, pair, indirect ? 4 : largest);
  const std::size_t room = std::min(device.local_memory_bytes / 3 * 2, histogram_bytes);
  // Oclgrind is made to guess wrongly, so that the tests run the correction.
  const bool simulated = device.driver == DeviceTraits::Driver::oclgrind;
  return {
      .tile = tile,
      .indirect = indirect,
      .window = look_back_window,
      .crowd = has_ptx(device) || simulated ? crowded_lanes : 0,
      .mirrored = simulated,
      .copies = std::clamp<std::size_t>(std::bit_floor(room / (4 * radix * passes)), 1, tile.group),
      .groups = groups_per_unit * device.compute_units};
}

CpuRadixShape cpu_radix_shape(const DeviceTraits& device, PairBytes pair, std::size_t n) {
  CpuRadixShape shape = {
      .cached = std::max<std::size_t>(core_cache_bytes / (pair.key + pair.value), 256),
      .digit_bits = cpu_digit_bits,
      .cells = deal_cells,
      .most_buckets = std::max(device.tuning.value(Knob::sort_buckets, most_buckets), radix),
      .buckets = 1,
      .chunks = 1};
  if (n < 4 * least_chunk) return shape;
  const std::size_t wanted =
      std::max(buckets_per_cache * n / shape.cached, 8 * device.compute_units);
  shape.buckets = std::min(wanted, shape.most_buckets);
  shape.chunks = std::min(n / least_chunk, 4 * device.compute_units);
  return shape;
}

TileShape merge_shape(const DeviceTraits& device, PairBytes pair) {
  if (!device.gpu) {
    return {1,
            std::bit_floor(std::max<std::size_t>(cpu_merge_bytes / (pair.key + pair.value), 64))};
  }
  const TileRow& row = row_for(device, pair);
  TileShape tile = pair.value != 0 ? row.merge_pairs : row.merge_keys;
  if (pair.key <= 4 && pair.value == 0) {
    tile.items = device.tuning.value(Knob::merge_items, tile.items);
  }
  tile.group = group_for(device, tile.group);
  // The size of merge_gpu.cl's Shared and a Search, or a little more.
  const std::size_t each = pair.key + (pair.value != 0 ? 2 : 0);
  while (tile.group > 1 &&
         (tile.size() + 2) * each + 2 * tile.group + 128 > device.local_memory_bytes) {
    tile.group /= 2;
  }
  return tile;
}

SplitShape split_shape(const DeviceTraits& device, TileShape tile, std::size_t tiles) {
  if (!device.gpu) return {1, 1, false, 0, false};
  const bool few = has_ptx(device) && tiles <= few_tiles_per_unit * device.compute_units;
  const std::size_t largest = group_for(device, split_group);
  const std::size_t ways = device.device_fence && tile.group >= 2 * search_ways ? search_ways : 0;
  const std::size_t most_alone =
      std::min(alone_tiles_per_unit * device.compute_units, max_alone_tiles);
  return {largest, few ? std::min(few_tiles_split_group, largest) : largest, few, ways,
          ways != 0 && tiles > 1 && tiles <= most_alone};
}

std::size_t selection_samples(std::size_t size) {
  return size < (1 << 17) ? 0 : std::clamp<std::size_t>(size >> 10, 1 << 11, 1 << 16);
}

}  // namespace kiln::detail
