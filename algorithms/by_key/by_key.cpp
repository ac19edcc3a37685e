// Launches a reduction or a scan by key.
#include <kiln/algorithms/by_key.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <embedded/algorithms/by_key/carry.hpp>
#include <embedded/algorithms/by_key/cpu.hpp>
#include <embedded/algorithms/by_key/gpu.hpp>
#include <span>

#include <kiln/core/error.hpp>

#include "algorithms/fold/operator.hpp"
#include "algorithms/sweep/sweep.hpp"
#include "dsl/recording.hpp"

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

std::size_t run_by_key(Trace& trace, std::size_t n, const ByKey& job, CallSite site) {
  const Executor executor = executor_of(trace);
  if (n == 0) return 0;
  const bool reduce = job.form == ByKey::Form::reduce;
  const std::size_t pair_bytes = job.key->size + job.accumulator->size;
  const bool serial = job.order == FoldOrder::serial;
  const SweepKind kind = {
      .skeleton = {.name = "by_key",
                   .sources = {embedded::by_key_carry},
                   .types = {{"Key", job.key}, {"Acc", job.accumulator}},
                   .constants = {{"REDUCE", reduce},
                                 {"EXCLUSIVE", job.form == ByKey::Form::exclusive_scan},
                                 {"WIDE_ACC", job.accumulator->align > 4}},
                   // A key is read again for the element after it.
                   .in_place = !reduce && !writes_near_keys(trace.recording()),
                   .site = site},
      .gpu_tile = embedded::by_key_gpu,
      .cpu_tile = embedded::by_key_cpu,
      .tuning = reduce ? reduce_by_key_tuning : scan_by_key_tuning,
      .counted = true,
      .carried = job.accumulator,
      .widest_bytes = std::max(job.key->size, job.accumulator->size),
      .held_bytes = pair_bytes,
      .staged_bytes = reduce ? job.accumulator->size + 2 : 0,
      .sums = !serial && sums_floats(trace),
      .serial = serial};
  Sweep sweep(executor, trace, n, kind);
  if (reduce && job.room >= n) return sweep.write_and_count();

  const std::size_t runs = reduce ? sweep.count() : 0;
  require_room(job.algorithm, runs, job.room);
  sweep.write();
  return runs;
}

}  // namespace kiln::detail
