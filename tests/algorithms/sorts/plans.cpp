// The calls that sorts and merges plan, for devices that are not there.
#include <string>

#include "support.hpp"

namespace sorts {
namespace {

using kiln::detail::Call;
using kiln::detail::CallMemory;
using kiln::detail::DeviceTraits;
using kiln::detail::SortJob;
using kiln::detail::Step;
using kiln::detail::type_of;

constexpr std::uint64_t first_token = 1000;

DeviceTraits made_up_cpu() {
  DeviceTraits device;
  device.compute_units = 4;
  return device;
}

DeviceTraits made_up_gpu(bool native_warps) {
  DeviceTraits device;
  device.gpu = true;
  if (native_warps) device.group_form = DeviceTraits::GroupForm::ptx;
  device.group_progress = device.device_fence = native_warps;
  device.compute_units = 100;
  device.max_group_size = device.max_item_sizes[0] = 1024;
  device.local_memory_bytes = 48 << 10;
  return device;
}

template <class Key>
SortJob by_bits(std::size_t n) {
  return {.keys = {nullptr, 0, n, &type_of<Key>()}, .bits = &type_of<Key>(), .plain = true};
}

Call plan(const SortJob& job, const DeviceTraits& device) {
  return kiln::detail::plan_sort({}, job, device, first_token);
}

std::string steps_of(const Call& call) {
  std::string names;
  for (const Step& step : call.steps) {
    names.append(names.empty() ? "" : " ").append(step.kernel.empty() ? "copy" : step.kernel);
  }
  return names;
}

std::size_t groups_of(const Step& step) { return step.global[0] / step.group[0]; }

std::size_t scratch_of(const Call& call) {
  std::size_t bytes = 0;
  for (const CallMemory& memory : call.memories) {
    if (memory.use == CallMemory::Use::scratch) bytes += memory.bytes;
  }
  return bytes;
}

TEST_CASE("a GPU's radix sort looks back only where groups make progress") {
  constexpr std::size_t n = 1 << 24;
  const std::string start = "radix_clear radix_histogram radix_plan ";
  const Call sweeps = plan(by_bits<std::uint16_t>(n), made_up_gpu(true));
  CHECK(steps_of(sweeps) == start + "radix_sweep radix_sweep");
  CHECK(scratch_of(sweeps) > 2 * n);
  CHECK(scratch_of(sweeps) < 2 * n * 110 / 100);
  CHECK(steps_of(plan(by_bits<std::uint16_t>(n), made_up_gpu(false))) ==
        start + "radix_count radix_scan radix_scatter radix_count radix_scan radix_scatter");

  SortJob bytes = by_bits<std::uint8_t>(n);
  const Call counted = plan(bytes, made_up_gpu(true));
  CHECK(steps_of(counted) == start + "radix_fill");
  CHECK(scratch_of(counted) < 4096);
  bytes.values = {nullptr, 0, n, &type_of<Word>()};
  bytes.plain = false;
  CHECK(steps_of(plan(bytes, made_up_gpu(true))) == start + "radix_sweep copy copy");
}

TEST_CASE("no sweep has more keys than a status word can count") {
  if (sizeof(std::size_t) < 8) SKIP("a 32-bit host cannot hold so many");
  constexpr std::size_t n = std::size_t{5} << 29;
  const Call call = plan(by_bits<Word>(n), made_up_gpu(true));
  const std::size_t tile =
      call.skeletons[0].constant("GROUP") * call.skeletons[0].constant("ITEMS");
  std::size_t tiles = 0;
  for (const Step& step : call.steps) {
    if (step.kernel != "radix_sweep") continue;
    CHECK(groups_of(step) * tile < 1 << 30);
    tiles += groups_of(step);
  }
  CHECK(tiles == 4 * ((n + tile - 1) / tile));
}

TEST_CASE("the tiles of a sort fit the device") {
  DeviceTraits device = made_up_gpu(true);
  device.local_memory_bytes = 16 << 10;
  device.max_group_size = 200;
  for (const SortJob& job : {by_bits<std::uint64_t>(1 << 20), by_bits<std::uint64_t>(100)}) {
    const Call call = plan(job, device);
    CHECK(call.skeletons[0].constant("LOCAL_BYTES") <= device.local_memory_bytes);
    for (const Step& step : call.steps) CHECK(step.group[0] == 128);
  }
}

TEST_CASE("a CPU partitions only many keys, in a program of its own") {
  CHECK(scratch_of(plan(by_bits<Word>(10), made_up_cpu())) == 0);
  const Call whole = plan(by_bits<Word>(1000), made_up_cpu());
  CHECK(steps_of(whole) == "radix_buckets");
  CHECK(whole.skeletons.size() == 1);
  CHECK(scratch_of(whole) == 4000);

  const Call parts = plan(by_bits<Word>(1 << 20), made_up_cpu());
  REQUIRE(steps_of(parts) == "radix_sample radix_count radix_scatter radix_buckets");
  CHECK(parts.steps[2].skeleton != parts.steps[3].skeleton);
  CHECK(groups_of(parts.steps[3]) >= made_up_cpu().compute_units);
}

TEST_CASE("a merge sort has a pass for each doubling, each with a token of its own") {
  const auto tiles = [](std::size_t count, const DeviceTraits& device) {
    const auto tuning = kiln::detail::tuning_for(device).sorts;
    const std::size_t n = count * kiln::detail::merge_tile(device, tuning, {4}).size();
    return plan({.keys = {nullptr, 0, n, &type_of<Word>()}}, device);
  };
  const Call lone = tiles(1, made_up_gpu(true));
  CHECK(steps_of(lone) == "sort_tiles");
  CHECK(scratch_of(lone) == 0);
  CHECK(steps_of(tiles(3, made_up_gpu(true))) == "sort_tiles merge_fused merge_fused");
  for (const DeviceTraits& device : {made_up_gpu(false), made_up_cpu()}) {
    const Call call = tiles(3, device);
    REQUIRE(steps_of(call) == "sort_tiles merge_split merge_tiles merge_split merge_tiles");
    CHECK(call.steps[2].arguments.back().bits == first_token);
    CHECK(call.steps[4].arguments.back().bits == first_token + 1);
  }
}

TEST_CASE("a long merge finds its splits in a kernel of its own") {
  const auto merge = [](std::size_t n) {
    return kiln::detail::plan_merge({}, {&type_of<Word>(), n, n}, made_up_gpu(true), first_token);
  };
  CHECK(steps_of(merge(100)) == "merge_tiles");
  CHECK(steps_of(merge(100'000)) == "merge_fused");
  CHECK(scratch_of(merge(100'000)) == 0);
  const Call large = merge(1 << 26);
  REQUIRE(steps_of(large) == "merge_split merge_tiles");
  CHECK(scratch_of(large) == 8 * groups_of(large.steps[1]));
}

TEST_CASE("a sort says which part of a buffer it writes") {
  Buffer<Word> keys(100);
  SortJob job = by_bits<Word>(0);
  job.keys = keys.slice(10, 50).detail_span();
  const Call call = plan(job, made_up_cpu());
  const auto written = std::ranges::find(call.memories, CallMemory::Use::written, &CallMemory::use);
  REQUIRE(written != call.memories.end());
  CHECK(written->storage == job.keys.storage);
  CHECK(written->offset == 40);
  CHECK(written->bytes == 200);
}

}  // namespace
}  // namespace sorts
