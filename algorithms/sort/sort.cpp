// Checks a sort's arguments and chooses its method.
#include <fmt/core.h>

#include <kiln/core/error.hpp>

#include "algorithms/sort/sorts.hpp"
#include "engine/overlap.hpp"

namespace kiln::detail {
namespace {

// The kernels take these arrays by themselves. Listing them as outputs has their executor checked,
// and has them copied for a comparator that captures them.
void note_sorted(Trace& trace, const Span& span) {
  if (span.type == nullptr) return;
  trace.recording().resources.push_back({.type = span.type,
                                         .owner = span.storage,
                                         .first = span.first,
                                         .count = span.count,
                                         .output = true,
                                         .written = true,
                                         .irregular = true});
}

}  // namespace

SortArrays::SortArrays(const Executor& executor, const SortJob& job, bool with_spares)
    : has_values(job.values.type != nullptr),
      keys(job.keys),
      values(has_values ? job.values : Span{nullptr, 0, 0, keys.type}),
      spare_keys(with_spares ? allocate_span(executor, *keys.type, keys.count) : keys),
      spare_values(values) {
  if (has_values && with_spares) spare_values = allocate_span(executor, *values.type, keys.count);
}

void run_sort(Trace& trace, const SortJob& job) {
  note_sorted(trace, job.keys);
  note_sorted(trace, job.values);
  const Executor executor = executor_of(trace);
  if (share_bytes(job.keys, job.values)) {
    throw UsageError(
        "The keys and the values of sort_by_key overlap, and one place cannot hold both. Pass a "
        "clone() of one of them.");
  }
  if (job.keys.count < 2) return;
  const DeviceTraits& device = traits_of(executor);
  if (job.bits == nullptr || job.keys.count < least_radix_keys(device, pair_bytes(job))) {
    merge_sort(executor, trace, job);
  } else if (device.gpu) {
    radix_sort_gpu(executor, trace, job);
  } else {
    radix_sort_cpu(executor, trace, job);
  }
}

void require_index_room(std::size_t count, std::uint64_t largest) {
  if (count == 0 || count - 1 <= largest) return;
  throw UsageError(
      fmt::format("argsort cannot number {} elements with an index type that ends at {}. Choose a "
                  "wider one, as in argsort<std::int64_t>.",
                  count, largest));
}

}  // namespace kiln::detail
