// The ways to sort, between which run_sort chooses, and what they share.
#pragma once

#include <kiln/algorithms/sort.hpp>

#include "algorithms/sort/tuning.hpp"
#include "engine/chunks.hpp"

namespace kiln::detail {

/// A job's arrays, and a spare of each. Where there are no values, they have the keys' type and
/// no storage.
struct SortArrays {
  SortArrays(const Executor& executor, const SortJob& job, bool with_spares);

  /// Queues a kernel whose first parameters are common.cl's ARRAY_PARAMS.
  template <class... Own>
  void run(SkeletonProgram& program, std::string_view kernel, std::size_t groups,
           std::size_t group_size, Own&&... own) const {
    program.run(kernel, groups, group_size, *keys.storage, keys.first, *spare_keys.storage,
                values.storage, values.first, spare_values.storage, keys.count, own...);
  }

  bool has_values;
  Span keys, values, spare_keys, spare_values;
};

inline PairBytes pair_bytes(const SortJob& job) {
  return {job.keys.type->size, job.values.type != nullptr ? job.values.type->size : 0};
}

/// What one pass over all keys and values reads and writes.
inline std::size_t pass_bytes(const SortJob& job) {
  return 2 * job.keys.count * (pair_bytes(job).key + pair_bytes(job).value);
}

void radix_sort_gpu(const Executor& executor, Trace& trace, const SortJob& job);
void radix_sort_cpu(const Executor& executor, Trace& trace, const SortJob& job);
void merge_sort(const Executor& executor, Trace& trace, const SortJob& job);

}  // namespace kiln::detail
