// Runs a segmented reduction, in as few launches as its offsets allow.
#include <kiln/algorithms/segmented_reduce.hpp>

#include <fmt/core.h>

#include <atomic>

#include <kiln/core/error.hpp>

#include "algorithms/fold/operator.hpp"
#include "algorithms/segments/offsets.hpp"
#include "algorithms/segments/plan.hpp"
#include "engine/submit.hpp"
#include "ranges/hooks.hpp"

namespace kiln::detail {
namespace {

std::atomic<std::uint64_t> last_segment_token = 0;

// Submits the steps so far, and waits for what they leave in `memory`.
template <class T>
T submit_and_read(const Executor& executor, Call& call, MemoryId memory) {
  submit(executor, call);
  T value = {};
  read_bytes(call.storage(memory), 0, &value, sizeof value);
  return value;
}

void reduce_segments(const Executor& executor, const Trace& trace, const Fold& fold, bool check,
                     const DeviceTraits& device) {
  SegmentCall call(trace, fold.in.size(), fold.out.size(), fold.accumulator(), fold.order, device,
                   fold.site);
  const auto reduce = [&](bool any_long, bool only_long) {
    call.add_reduction(any_long, only_long);
    submit(executor, call);
  };
  if (!check) return reduce(true, false);
  if (const MemoryId result = call.add_single_pass(++last_segment_token)) {
    const auto flags = submit_and_read<std::uint32_t>(executor, call, result);
    if (flags == 0) return;
    if (flags == long_segment) return reduce(true, true);
  }
  const auto found = submit_and_read<OffsetFindings>(executor, call, call.add_check());
  if (found.any_bad == 0) return reduce(found.any_long != 0, false);
  refuse_offset("segmented_reduce", found.bad, fold.in.size());
}

}  // namespace

void run_segmented_reduce(const AnyRange& offsets, const Fold& fold, bool check) {
  Trace trace;
  trace_load(trace, "offset", offsets);
  trace_fold(trace, fold);
  const Executor executor = executor_of(trace);
  const std::size_t segments = fold.out.size();
  if (segments == 0 && offsets.size() <= 1) return;
  if (offsets.size() != segments + 1) {
    throw UsageError(
        fmt::format("segmented_reduce got {} offsets for {} results. It needs one more offset than "
                    "results: the start of each segment, and the end of the last.",
                    offsets.size(), segments));
  }
  fit_to_kernels(traits_of(executor), [&](const DeviceTraits& device) {
    reduce_segments(executor, trace, fold, check, device);
  });
}

}  // namespace kiln::detail
