// The numbers behind the sorts and merges, cut down to what a device allows.
#include "algorithms/sort/tuning.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>  // KNOB

namespace kiln::detail {
namespace {

// The cache that one CPU core is taken to have to itself.
constexpr std::size_t core_cache_bytes = 1 << 20;

TileShape wanted_radix_tile(const DeviceTraits& device, std::size_t held, bool values) {
  if (device.group_form != DeviceTraits::GroupForm::ptx) return {256, held <= 4 ? 12U : 6U};
  if (held <= 4) return {384, values ? 16U : 20U};
  return {384, held <= 8 ? 10U : 5U};
}

// The size of radix_tile.cl's Shared, or a little more.
std::size_t radix_local_bytes(const DeviceTraits& device, TileShape tile, std::size_t held) {
  const std::size_t rows = device.group_form == DeviceTraits::GroupForm::ptx ? 1 : 2;
  if (knob("ALIAS", 0)) return 0;  // KNOB
  return radix * (8 + 4 * rows * divide_up(tile.group, 32)) + tile.size() * held + 128;
}

}  // namespace

std::size_t knob(const char* name, std::size_t otherwise) {  // KNOB
  const char* text = std::getenv(name);                      // KNOB
  return text != nullptr ? std::atol(text) : otherwise;      // KNOB
}  // KNOB

const Type& count_type(const SortJob& job) {
  return job.keys.count >> 31 == 0 ? type_of<std::uint32_t>() : type_of<std::uint64_t>();
}

TileShape radix_tile(const DeviceTraits& device, std::size_t key_bytes, std::size_t value_bytes) {
  const std::size_t largest = std::max(key_bytes, value_bytes);
  const bool indirect = largest > 16;
  const std::size_t held = indirect ? 4 : largest;
  TileShape tile = wanted_radix_tile(device, held, value_bytes != 0);
  tile = {knob("RG", tile.group), knob("RI", tile.items)};  // KNOB
  if (tile.group > group_for(device, 1024)) tile.group = group_for(device, tile.group);
  while (tile.group > 1 && radix_local_bytes(device, tile, held) > device.local_memory_bytes) {
    tile.group = std::bit_floor(tile.group - 1);
  }
  // Each tile costs a step for each digit, however few its work-items.
  tile.items = std::max(tile.items, radix / tile.group);
  return tile;
}

GpuRadixShape gpu_radix_shape(const DeviceTraits& device, const SortJob& job) {
  const TileShape tile = radix_tile(device, job.keys.type->size, value_bytes(job));
  const bool indirect = std::max(job.keys.type->size, value_bytes(job)) > 16;
  const std::size_t room = std::min<std::size_t>(device.local_memory_bytes / 2, 16 << 10);
  std::size_t copies = room / (4 * radix * job.bits->size);
  copies = knob("COPIES", copies);  // KNOB
  const bool simulated = device.driver == DeviceTraits::Driver::oclgrind;
  return {.tile = tile,
          .indirect = indirect,
          .window = knob("WINDOW", 8),
          .crowd = job.plain && (device.group_form == DeviceTraits::GroupForm::ptx || simulated)
                       ? knob("CROWD", 8)
                       : 0,
          .mirrored = simulated || knob("MIRROR", 0),
          .copies = std::clamp<std::size_t>(copies, 1, tile.group),
          .groups = knob("HG", 4) * device.compute_units};
}

CpuRadixShape cpu_radix_shape(const DeviceTraits& device, const SortJob& job) {
  const std::size_t n = job.keys.count;
  const std::size_t cached = std::max<std::size_t>(
      knob("CB", core_cache_bytes) / (job.keys.type->size + value_bytes(job)), 256);
  const std::size_t least_share = 1 << 14;
  if (n < 4 * least_share) return {cached, 1, 1};
  const std::size_t buckets = std::max(knob("BF", 8) * n / cached, 8 * device.compute_units);
  return {cached, std::min(buckets, knob("MB", 512)),
          std::max(std::min(n / least_share, 4 * device.compute_units), (n >> 31) + 1)};
}

std::size_t least_radix_keys(const DeviceTraits& device, std::size_t key_bytes,
                             std::size_t value_bytes) {
  return device.gpu ? knob("LEAST", merge_shape(device, key_bytes, value_bytes).size() + 1) : 2;
}

TileShape merge_shape(const DeviceTraits& device, std::size_t key_bytes, std::size_t value_bytes) {
  if (!device.gpu) {
    const std::size_t fitting = core_cache_bytes / 16 / (key_bytes + value_bytes);
    return {1, std::bit_floor(std::max<std::size_t>(fitting, 64))};
  }
  // Odd, so that the items' runs start in different banks.
  const std::size_t most = device.group_form == DeviceTraits::GroupForm::ptx ? 17 : 7;
  const std::size_t items = std::min(68 / std::max(key_bytes, value_bytes) | 1, most);
  TileShape tile = {group_for(device, 256), items};
  tile = {knob("MG", tile.group), knob("MI", tile.items)};  // KNOB
  const std::size_t each = key_bytes + (value_bytes != 0 ? 2 : 0);
  while (tile.group > 1 &&
         (tile.size() + 2) * each + 2 * tile.group + 64 > device.local_memory_bytes) {
    tile.group /= 2;
  }
  return tile;
}

std::size_t merge_split_group(const DeviceTraits& device) {
  return device.gpu ? group_for(device, knob("SG", 64)) : 1;
}

std::size_t selection_samples(std::size_t size) {
  return size < (1 << 17) ? 0 : std::clamp<std::size_t>(size >> 10, 1 << 11, 1 << 16);
}

}  // namespace kiln::detail
