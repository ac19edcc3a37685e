// Plans a fold by key in each of its forms.
#include "algorithms/groups/plan.hpp"

#include <algorithm>
#include <bit>
#include <embedded/algorithms/groups/common.hpp>
#include <embedded/algorithms/groups/cpu.hpp>
#include <embedded/algorithms/groups/gpu_atomic.hpp>
#include <embedded/algorithms/groups/gpu_atomic_kernel.hpp>
#include <embedded/algorithms/groups/gpu_few.hpp>
#include <embedded/algorithms/groups/gpu_few_kernels.hpp>
#include <embedded/algorithms/groups/gpu_marks.hpp>
#include <embedded/algorithms/groups/gpu_rows.hpp>
#include <embedded/algorithms/groups/table.hpp>

#include "algorithms/fold/operator.hpp"
#include "dsl/optimise/cost.hpp"
#include "engine/chunks.hpp"
#include "engine/made_types.hpp"
#include "engine/primitives/primitives.hpp"

namespace kiln::detail {
namespace {

using GroupTuning = TuningTable::Groups;

// Slots are numbered in 32 bits.
constexpr std::size_t most_group_slots = std::size_t{1} << 31;
// An item notes the keys that it has met in one word.
constexpr std::size_t most_few_keys = 32;
// The floats that an item adds in a row, which leaves the later steps room: see cascade.hpp.
constexpr std::size_t longest_item_chain = 64;
// A table that is loaded as planned needs that many probes less than once in 10^9 keys.
constexpr std::size_t most_group_probes = 256;

constexpr Operator total_hook("Total", "combine(a, b)");

struct FewShape {
  std::size_t group, keys;
};

// Smaller groups leave room for more keys.
FewShape few_shape(const GroupTypes& types, const DeviceTraits& device) {
  const GroupTuning tuning = tuning_for(device).groups;
  for (std::size_t group = group_for(device, tuning.few_group);; group /= 2) {
    const std::size_t beside = 4 * group + 1024 + most_few_keys * types.key.size + 256;
    const std::size_t room = tile_memory(device) - std::min(beside, tile_memory(device));
    const std::size_t keys =
        std::bit_floor(std::min({room / (group * types.total.size), most_few_keys, group}));
    if (keys >= tuning.least_few_keys || group <= full_warp) return {group, keys};
  }
}

std::size_t private_tables_for(std::size_t n, const DeviceTraits& device) {
  return std::clamp<std::size_t>(n / tuning_for(device).groups.least_chunk, 1,
                                 device.compute_units);
}

// The packs that an item of a GPU loads at a time.
std::size_t rows_in_flight(const Call& call, const GroupTypes& types, std::size_t bytes) {
  if (has_loops(call.trace)) return 1;
  return std::bit_floor(
      std::clamp<std::size_t>(bytes / (types.slot.size * call.skeletons.front().pack), 1, 4));
}

void add_emit(Call& call, MemoryId table, std::size_t slots, std::size_t group, std::size_t share) {
  call.launch("emit_groups", divide_up(slots, group * share), group, group_outcome, table, slots,
              Word32(share));
}

void plan_private_tables(Call& call, std::size_t n, std::size_t slots, const GroupTypes& types,
                         const DeviceTraits& device) {
  const GroupTuning tuning = tuning_for(device).groups;
  Skeleton& skeleton = call.skeletons.front();
  add_prefetch(skeleton, device);
  skeleton.sources.insert(skeleton.sources.end(),
                          {embedded::groups_common, embedded::groups_cpu, embedded::groups_table});
  skeleton.constants.insert(
      skeleton.constants.end(),
      {{"GROUP", 1}, {"BATCH", tuning.batch}, {"CACHED_KEYS", tuning.cached_keys}});
  const std::size_t count = private_tables_for(n, device);
  const std::size_t region = std::min(slots, tuning.region);
  const MemoryId tables = call.scratch(count * slots * types.slot.size);
  call.launch("start_groups", 1, 1, group_outcome, tables, std::size_t{0}, Word32(0));
  const std::size_t chunk = divide_up(n, count * tuning.batch) * tuning.batch;
  call.launch("fold_privately", count, 1, n, chunk, tables, Word32(slots), Word32(region),
              group_outcome)
      .bytes_moved = streamed_bytes(call.trace);
  if (count > 1) {
    call.launch("join_tables", slots / region, 1, tables, Word32(count), Word32(slots),
                Word32(region), group_outcome);
  }
  add_emit(call, tables, slots, 1, region);
}

void plan_few_keys(Call& call, std::size_t n, const GroupTypes& types, const DeviceTraits& device) {
  const GroupTuning tuning = tuning_for(device).groups;
  const auto [group, keys] = few_shape(types, device);
  const std::size_t rows = rows_in_flight(call, types, tuning.few_held_bytes);
  Skeleton& skeleton = call.skeletons.front();
  add_compiler_hints(skeleton, device);
  add_device_sync(skeleton);
  add_cascade(skeleton, sums_floats(call.trace),
              gpu_cascade(accurate_count / longest_item_chain / group / group), total_hook);
  skeleton.sources.insert(skeleton.sources.end(),
                          {embedded::groups_common, embedded::groups_gpu_few,
                           embedded::groups_gpu_rows, embedded::groups_gpu_few_kernels});
  skeleton.constants.insert(
      skeleton.constants.end(),
      {{"GROUP", group}, {"FEW", keys}, {"ROWS", rows}, {"SAMPLES", tuning.samples}});
  const std::size_t tile = group * rows * skeleton.pack;
  const std::size_t even = divide_up(n, device.compute_units * tuning.few_groups_per_unit);
  const std::size_t chunk = round_up(std::min(even, group * longest_item_chain), tile);
  const std::size_t groups = divide_up(n, chunk);
  const MemoryId known = call.scratch(keys * types.key.size);
  const MemoryId partials = call.scratch(keys * groups * types.slot.size);
  call.launch("sample_keys", 1, group, n, known, group_outcome);
  call.launch("fold_few", groups, group, n, chunk, known, partials, group_outcome).bytes_moved =
      streamed_bytes(call.trace);
  call.launch("emit_few", keys, group, groups, known, partials, group_outcome);
}

void plan_atomic_table(Call& call, std::size_t n, const GroupMethod& method,
                       const GroupTypes& types, const DeviceTraits& device) {
  const GroupTuning tuning = tuning_for(device).groups;
  const Counters& counters = *method.counters;
  const std::size_t group = group_for(device, tuning.atomic_group);
  const bool packed = device.int64_atomics && types.key.leaves.size() > 1 && types.key_bits <= 64;
  const std::size_t slot_bytes = (packed ? 8 : types.key.size) + types.total.size;
  const auto entries_in = [&](std::size_t bytes) {
    const std::size_t room = std::min(bytes, tile_memory(device));
    return std::bit_floor(std::max<std::size_t>(room / slot_bytes, 1));
  };
  // Keys that all fit the cache share it out. Among more, only popular ones gain by it.
  const bool all_cached = method.keys <= entries_in(tuning.cache_bytes) / 4 * 3;
  const std::size_t entries = entries_in(all_cached ? tuning.cache_bytes : tuning.cache_bytes / 2);
  const std::size_t copies =
      std::bit_floor(std::clamp<std::size_t>(entries / (2 * method.keys), 1, full_warp));
  Skeleton& skeleton = call.skeletons.front();
  skeleton.pack = std::min(skeleton.pack, tuning.atomic_lanes);
  add_compiler_hints(skeleton, device);
  if (counters.adds_reals()) add_real_atomics(skeleton);
  skeleton.sources.insert(
      skeleton.sources.end(),
      {embedded::groups_common, embedded::groups_gpu_marks, embedded::groups_gpu_atomic,
       embedded::groups_gpu_rows, embedded::groups_gpu_atomic_kernel, embedded::groups_table});
  skeleton.constants.insert(skeleton.constants.end(), {{"GROUP", group},
                                                       {"ROWS", 1},
                                                       {"PACKED", packed},
                                                       {"WORD_BITS", KeyCode::word_bits},
                                                       {"ENTRIES", entries},
                                                       {"COUNTERS", types.total.leaves.size()},
                                                       {"UPDATES", counters.updates()},
                                                       {"UPDATE_BITS", Counters::update_bits},
                                                       {"WIDE", counters.wide()},
                                                       {"REALS", counters.adds_reals()}});
  const std::size_t slots = slots_of(method, device);
  const std::size_t words = slots * slot_bytes / 4;
  const std::size_t tile = group * skeleton.pack;
  const std::size_t chunk =
      divide_up(n, device.compute_units * tuning.atomic_groups_per_unit * tile) * tile;
  const MemoryId table = call.scratch(4 * words);
  call.launch("start_groups", divide_up(words, group * tuning.share), group, group_outcome, table,
              words, Word32(tuning.share));
  call.launch("fold_atomically", divide_up(n, chunk), group, n, chunk, table, Word32(slots),
              Word32(copies), Word32(all_cached ? tuning.most_tries : tuning.tries_among_many),
              group_outcome)
      .bytes_moved = streamed_bytes(call.trace);
  add_emit(call, table, slots, group, tuning.share);
}

}  // namespace

GroupTypes::GroupTypes(const KeyCode& code, const Type& total_type)
    : key_bits(code.bits()),
      key(code.type()),
      total(total_type),
      slot(record_of("GroupSlot", {{"key", &key}, {"total", &total}})),
      row(record_of("GroupRow",
                    {{"hash", &type_of<std::uint32_t>()}, {"key", &key}, {"total", &total}})) {}

std::size_t few_keys_for(const GroupTypes& types, const DeviceTraits& device) {
  return few_shape(types, device).keys;
}

std::size_t slots_of(const GroupMethod& method, const DeviceTraits& device) {
  if (method.form == GroupMethod::Form::few_keys) return method.keys;
  if (!device.gpu) return std::bit_ceil(method.direct ? method.keys : method.keys / 5 * 8 + 64);
  // A warp waits for its longest search, which is shorter in an emptier table.
  const std::size_t roomy = std::min(8 * method.keys, tuning_for(device).groups.most_roomy_slots);
  const std::size_t slots = method.direct ? method.keys : std::max(2 * method.keys + 64, roomy);
  // One more is kept for a key of its own, and an even number aligns the totals.
  return round_up(slots + 1, 2);
}

bool suits_table(const GroupMethod& method, std::size_t n, const GroupTypes& types,
                 const DeviceTraits& device) {
  if (method.keys > most_group_slots / 2) return false;
  const GroupTuning tuning = tuning_for(device).groups;
  const std::size_t tables = device.gpu ? 1 : private_tables_for(n, device);
  const std::size_t slots = slots_of(method, device);
  // With more slots than rows, a sort is faster.
  return slots <= device.max_allocation_bytes / types.slot.size / tables &&
         (method.keys <= tuning.most_unestimated || slots <= n / tables);
}

Call plan_groups(std::string_view name, const Trace& trace, std::size_t n,
                 const GroupMethod& method, const GroupTypes& types, const DeviceTraits& device,
                 CallSite site) {
  // On a CPU, only slow math repays taking vectors apart into rows.
  const bool packed = device.gpu || std::ranges::any_of(trace.recording().tape, is_slow_math);
  const std::size_t lanes = packed ? tuning_for(device).groups.most_lanes : 1;
  Call call(trace, {.name = name,
                    .sources = {},
                    .hooks = {{"load", DeclaredHook::packed}, "combine", "rehash", "emit"},
                    .types = {{"Key", &types.key},
                              {"Total", &types.total},
                              {"Slot", &types.slot},
                              {"Row", &types.row},
                              {"Outcome", &type_of<GroupOutcome>()}},
                    .constants = {{"WORDS", types.key.leaves.size()},
                                  {"DIRECT", method.direct},
                                  {"MOST_PROBES", most_group_probes},
                                  // A race detector would report a plain load of a key.
                                  {"PEEKS", !device.simulated}},
                    .pack = std::min(pack_for(trace, device), lanes),
                    // Nothing is emitted until all is read.
                    .may_overlap = true,
                    .work = n,
                    .seldom_hook = "emit",
                    .site = site});
  call.scratch(sizeof(GroupOutcome));
  switch (method.form) {
    case GroupMethod::Form::private_tables:
      plan_private_tables(call, n, slots_of(method, device), types, device);
      break;
    case GroupMethod::Form::few_keys: plan_few_keys(call, n, types, device); break;
    case GroupMethod::Form::atomic_table: plan_atomic_table(call, n, method, types, device);
  }
  return call;
}

}  // namespace kiln::detail
