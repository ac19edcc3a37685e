// Checks a sort's arguments and chooses its method.
#include <fmt/core.h>

#include <algorithm>

#include <kiln/core/error.hpp>

#include "algorithms/sort/merge/merge.hpp"
#include "algorithms/sort/radix/radix.hpp"
#include "algorithms/sort/sorts.hpp"
#include "engine/overlap.hpp"
#include "engine/submit.hpp"
#include "ranges/hooks.hpp"
#include "ranges/shapes/strides.hpp"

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

// Writes both ranges back in one step, for when one holds the other's indices.
void change_copies(const AnyRange& keys, const AnyRange& values, CallSite site,
                   FunctionRef<void(const Span&, const Span&)> change) {
  const Span own_keys = copy_of(keys, executor_of(keys), site);
  const Span own_values = copy_of(values, executor_of(values), site);
  change(own_keys, own_values);
  const auto write_back = [&](const IndexValue& i) {
    keys.store(i, leaves_at(AnyRange(own_keys), i));
    values.store(i, leaves_at(AnyRange(own_values), i));
  };
  for_each_index(keys.size(), write_back, site);
}

}  // namespace

const TuningTable::Sorts::Tiles& tiles_for(const TuningTable::Sorts& tuning, PairBytes pair) {
  return *std::ranges::find_if(tuning.tiles, [&](const TuningTable::Sorts::Tiles& row) {
    return row.bytes == 0 || row.bytes >= std::max(pair.key, pair.value);
  });
}

SortArrays::SortArrays(Call& call, const SortJob& job, bool with_spares)
    : call_(call),
      job_(job),
      keys_(call.writes(job.keys)),
      values_(call.writes(job.values)),
      spare_keys_(call.scratch(with_spares ? job.keys.bytes() : 0)),
      spare_values_(call.scratch(with_spares ? job.keys.count * pair_bytes(job).value : 0)) {}

void SortArrays::copy_from_spares() {
  call_.copy(spare_keys_, keys_);
  if (spare_values_) call_.copy(spare_values_, values_);
}

std::size_t least_radix_keys(const DeviceTraits& device, PairBytes pair) {
  if (!device.gpu) return 2;
  const TuningTable::Sorts tuning = tuning_for(device).sorts;
  return tuning.merged_tiles * merge_tile(device, tuning, pair).size() + 1;
}

Call plan_sort(const Trace& trace, const SortJob& job, const DeviceTraits& device,
               std::uint64_t tokens) {
  if (job.bits == nullptr || job.keys.count < least_radix_keys(device, pair_bytes(job))) {
    return plan_merge_sort(trace, job, device, tokens);
  }
  return device.gpu ? plan_gpu_radix_sort(trace, job, device)
                    : plan_cpu_radix_sort(trace, job, device);
}

SortJob trace_sort(Trace& trace, const Span& keys, const Span& values, const AnyOrder& order,
                   CallSite site) {
  SortJob job = {.keys = keys, .values = values, .site = site};
  if (order.radix_key) {
    job.bits = order.radix_key->result();
    job.plain = order.plain && values.type == nullptr;
    job.floats = order.plain && keys.type->leaves.front().kind == Kind::f32;
    job.descending = order.descending;
    trace_hook(trace, "radix_key", *order.radix_key);
  } else {
    trace_hook(trace, "less", order.less);
  }
  if (job.plain) {
    const auto ties = [](Leaves key, std::span<Term> result) {
      result[0] = ties_with_other(key[0]);
    };
    trace_hook(trace, "ties_with_other",
               AnyFunction::on_leaves(&type_of<bool>(), {&keys.type, 1}, ties));
  }
  note_sorted(trace, job.keys);
  note_sorted(trace, job.values);
  if (share_bytes(job.keys, job.values)) {
    throw UsageError(
        "The keys and the values of sort_by_key overlap, and one place cannot hold both. Pass a "
        "clone() of one of them.");
  }
  return job;
}

void sort_spans(const Span& keys, const Span& values, const AnyOrder& order, CallSite site) {
  Trace trace;
  const SortJob job = trace_sort(trace, keys, values, order, site);
  const Executor executor = executor_of(trace);
  if (job.keys.count < 2) return;
  submit_fitted(executor, [&](const DeviceTraits& device) {
    return plan_sort(trace, job, device, fresh_merge_tokens());
  });
}

void change_side_by_side(const AnyRange& range, CallSite site,
                         FunctionRef<void(const Span&)> change) {
  if (range.span() != nullptr) return change(*range.span());
  if (range.rank() != 0 && range.size() != 0) {
    SmallVector<std::size_t, 8> extents(range.rank());
    range.copy_extents(extents.data());
    if (const auto own = contiguous_span(range, {extents.data(), extents.size()}))
      return change(*own);
  }
  require_apart("A sort", {range, range.size()}, {range, range.size()}, Sharing::at_one_index);
  change_copy(range, site, change);
}

void change_pairs(const char* algorithm, const AnyRange& keys, const AnyRange* values,
                  CallSite site, FunctionRef<void(const Span&, const Span&)> change) {
  if (values == nullptr) {
    return change_side_by_side(keys, site, [&](const Span& own) { change(own, {}); });
  }
  const std::size_t n = keys.size();
  require_same_size(algorithm, n, values->size());
  if (keys.span() == nullptr || values->span() == nullptr) {
    require_apart(algorithm, {keys, n}, {*values, n}, Sharing::never, true, site);
    if (moves_when_written(keys, values)) return change_copies(keys, *values, site, change);
  }
  change_side_by_side(keys, site, [&](const Span& own_keys) {
    change_side_by_side(*values, site,
                        [&](const Span& own_values) { change(own_keys, own_values); });
  });
}

void run_sort(const AnyRange& range, const AnyOrder& order, CallSite site) {
  change_side_by_side(range, site, [&](const Span& keys) { sort_spans(keys, {}, order, site); });
}

void run_sort_by_key(const AnyRange& keys, const AnyRange& values, const AnyOrder& order,
                     CallSite site) {
  change_pairs("sort_by_key", keys, &values, site,
               [&](const Span& own_keys, const Span& own_values) {
                 sort_spans(own_keys, own_values, order, site);
               });
}

void require_index_room(std::size_t count, std::uint64_t largest) {
  if (count == 0 || count - 1 <= largest) return;
  throw UsageError(
      fmt::format("argsort cannot number {} elements with an index type that ends at {}. Choose a "
                  "wider one, as in argsort<std::int64_t>.",
                  count, largest));
}

}  // namespace kiln::detail
