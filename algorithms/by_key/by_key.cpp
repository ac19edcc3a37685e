// Plans and runs a reduction or a scan by key.
#include "algorithms/by_key/by_key.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <embedded/algorithms/by_key/common.hpp>
#include <embedded/algorithms/by_key/cpu.hpp>
#include <embedded/algorithms/by_key/gpu.hpp>
#include <span>

#include <kiln/core/error.hpp>

#include "algorithms/fold/operator.hpp"
#include "algorithms/gradient/watched.hpp"
#include "dsl/recording.hpp"
#include "engine/submit.hpp"
#include "ranges/hooks.hpp"

namespace kiln::detail {
namespace {

// Whether an output shares storage with what the first hook, that of the keys, reads.
bool writes_near_keys(const Recording& recording) {
  const std::span key_nodes(recording.tape.data(), recording.hooks[1].scope);
  return std::ranges::any_of(key_nodes, [&](const Node& node) {
    return node.op == Op::load && std::ranges::any_of(recording.resources, [&](const Resource& r) {
             return r.written && r.owner == recording.resources[resource_of(node)].owner;
           });
  });
}

}  // namespace

bool is_key_test(FunctionRef<bool(bool, bool)> test) {
  bool table[2][2] = {};
  try {
    for (const int k : {0, 1, 2, 3}) table[k / 2][k % 2] = test(k / 2 != 0, k % 2 != 0);
  } catch (const UsageError&) {
    return false;  // It runs only on a device.
  }
  // The two tables that are false for zeros and not associative are those of `<` and `>`.
  return table[0][0] || (table[0][1] != table[1][0] && !table[1][1]);
}

void refuse_swapped_operators(const char* algorithm) {
  throw UsageError(fmt::format(
      "{} got a test of the keys in place of its operator. Unlike in Thrust, the operator comes "
      "first: end the call with (op, same), as in std::plus<>{{}}, std::equal_to<>{{}}.",
      algorithm));
}

SweepCall plan_by_key(const Trace& trace, std::size_t n, const ByKeyShape& job,
                      const DeviceTraits& device, CallSite site) {
  const bool reduce = job.form == ByKeyShape::Form::reduce;
  const bool serial = job.order == FoldOrder::serial;
  const bool in_packs = device.gpu && !serial;
  const Type& place = type_of<std::uint16_t>();  // Of an element in its tile.
  SweepKind kind = {
      .skeleton = {.name = "by_key",
                   .sources = {embedded::by_key_common},
                   .hooks = {{"load_key", DeclaredHook::packed_if(in_packs)},
                             {"load", DeclaredHook::packed_if(in_packs)},
                             {"store", DeclaredHook::packed_if(in_packs && !reduce)},
                             "same_key",
                             "combine",
                             "initial",
                             "store_key"},
                   .types = {{"Key", job.key}, {"Acc", job.accumulator}, {"TilePlace", &place}},
                   .constants = {{"REDUCE", reduce},
                                 {"SPARE_BYTES", -job.accumulator->size % 4},
                                 {"EXCLUSIVE", job.form == ByKeyShape::Form::exclusive_scan}},
                   // A key is read again for the element after it.
                   .in_place = !reduce && !writes_near_keys(trace.recording()),
                   .site = site},
      .gpu_tile = embedded::by_key_gpu,
      .cpu_tile = embedded::by_key_cpu,
      .needs = {.tuning = reduce ? &TuningTable::Sweep::reduce_by_key
                                 : &TuningTable::Sweep::scan_by_key,
                .counted = true,
                .carried = job.accumulator,
                .widest_bytes = std::max(job.key->size, job.accumulator->size),
                .held_bytes = job.key->size + job.accumulator->size,
                .staged_bytes = reduce ? job.accumulator->size + place.size : 0,
                .sums = !serial && sums_floats(trace)},
      .serial = serial,
      .counts_first = job.may_overflow};
  return plan_sweep(trace, n, std::move(kind), device);
}

std::size_t run_by_key(const ByKey& job) {
  using enum ByKeyShape::Form;
  const Fold& fold = job.fold;
  const std::size_t n = job.keys.size();
  const bool reduces = job.keys_out != nullptr;
  if (!reduces) require_same_size(job.algorithm, fold.in.size(), fold.out.size());
  require_same_size(job.algorithm, n, fold.in.size());
  if (n != 0 && gradient::is_followed()) {
    if (const std::optional<std::size_t> runs = gradient::watch_by_key(job)) return *runs;
  }
  Trace trace;
  trace_load(trace, "load_key", job.keys);
  trace_hook(trace, "same_key", job.same);
  trace_fold(trace, fold);
  if (reduces) trace_store(trace, "store_key", *job.keys_out);
  const Executor executor = executor_of(trace);
  if (n == 0) return 0;

  const std::size_t room = reduces ? std::min(job.keys_out->size(), fold.out.size()) : n;
  const auto scan = fold.initial != nullptr ? exclusive_scan : inclusive_scan;
  const ByKeyShape shape = {&job.keys.type(), &fold.accumulator(), reduces ? reduce : scan,
                            room < n, fold.order};
  const auto plan = [&](const DeviceTraits& device) {
    return plan_by_key(trace, n, shape, device, fold.site);
  };
  if (!reduces) {
    submit_fitted(executor, plan);
    return 0;
  }
  const std::size_t runs = submit_counted(
      executor, plan, [&](std::size_t count) { require_room(job.algorithm, count, room); });
  require_apart(job.algorithm, {*job.keys_out, runs}, {fold.out, runs});
  return runs;
}

}  // namespace kiln::detail
