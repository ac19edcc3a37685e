// Sorts segments that offsets mark, and the lines along an axis.
#include <kiln/algorithms/segmented_sort.hpp>

#include <algorithm>

#include <kiln/algorithms/compaction.hpp>

#include "algorithms/compaction/kept.hpp"
#include "algorithms/sort/merge/merge.hpp"
#include "algorithms/sort/segmented/front.hpp"
#include "algorithms/sort/segmented/plan.hpp"
#include "engine/submit.hpp"
#include "ranges/hooks.hpp"
#include "runtime/exec/watcher.hpp"

namespace kiln::detail {
namespace {

struct Segmentation {
  const AnyRange& offsets;
  OffsetSummary summary;
  bool even;
};

std::vector<LongSegment> segments_above(std::size_t longest, const Segmentation& cut,
                                        const Executor& executor, CallSite site) {
  const auto [first, last, length] = cut.summary;
  std::vector<LongSegment> found;
  if (static_cast<std::size_t>(length) <= longest) return found;
  if (cut.even) {
    for (std::int64_t start = first; start < last; start += length)
      found.push_back({start, length});
    return found;
  }
  const auto load = [&](const IndexValue& s, std::span<Term> segment) {
    const auto start = from_term<IndexValue>(leaves_at(cut.offsets, s)[0]);
    const auto size = from_term<IndexValue>(leaves_at(cut.offsets, s + constant(1))[0]) - start;
    segment[0] = term(start);
    segment[1] = term(size);
    return term(size > index_value(longest));
  };
  const std::size_t segments = cut.offsets.size() - 1;
  const Buffer<LongSegment> listed(executor,
                                   std::min<std::size_t>(segments, (last - first) / longest));
  return listed.slice(0, store_kept(segments, load, AnyRange(listed.detail_span()), site))
      .to_vector(site);
}

void sort_cut_spans(const Span& keys, const Span& values, const Segmentation& cut,
                    const AnyOrder& order, CallSite site) {
  if (cut.summary.longest < 2) return;
  Trace trace;
  const SortJob job = trace_sort(trace, keys, values, order, site);
  if (reads_from(trace, keys) || reads_from(trace, values)) {
    // Each launch would change what an order that captures them says in the next.
    const auto copy = [&](const Span& all) {
      return all.type != nullptr ? copy_of(AnyRange(all), executor_of(all), site) : all;
    };
    const Span own_keys = copy(keys), own_values = copy(values);
    sort_cut_spans(own_keys, own_values, cut, order, site);
    copy_span(own_keys, keys, site);
    return copy_span(own_values, values, site);
  }
  trace_load(trace, "offset", cut.offsets);
  const Executor executor = executor_of(trace);

  std::vector<LongSegment> alone;
  fit_to_kernels(traits_of(executor), [&](const DeviceTraits& device) {
    const SortWindows windows(job, cut.summary, cut.even, device);
    std::vector<LongSegment> merged = segments_above(windows.longest, cut, executor, site);
    const auto suits_radix = [&](const LongSegment& segment) {
      return job.bits != nullptr &&
             std::cmp_greater_equal(segment.y, tuning_for(device).sorts.least_radix_segment);
    };
    alone.clear();
    std::ranges::copy_if(merged, std::back_inserter(alone), suits_radix);
    std::erase_if(merged, suits_radix);
    const std::vector<SortPiece> pieces = pieces_of(std::move(merged), windows.tile);
    submit(executor, plan_segmented_sort(trace, job, cut.offsets.size() - 1, windows, pieces,
                                         device, fresh_merge_tokens()));
  });
  for (const LongSegment& segment : alone) {
    const auto part = [&](const Span& all) {
      return all.type != nullptr ? subspan(all, segment.x, segment.y) : all;
    };
    sort_spans(part(keys), part(values), order, site);
  }
}

// `count` lines of `length` elements that lie one after another.
void sort_even_spans(const Span& keys, const Span& values, std::size_t count, std::size_t length,
                     const AnyOrder& order, CallSite site) {
  const auto start = [&](const IndexValue& s, std::span<Term> offset) {
    offset[0] = term(s * index_value(length));
  };
  const OffsetSummary summary = {0, static_cast<std::int64_t>(keys.count),
                                 static_cast<std::int64_t>(count != 0 ? length : 0)};
  sort_cut_spans(keys, values,
                 {AnyRange::source(type_of<std::int64_t>(), count + 1, start), summary, true},
                 order, site);
}

// In a shape of `outer` x `rows` x `columns`, the index of the element that is the `i`-th once rows
// and columns have changed places.
IndexValue before_turning(const IndexValue& i, std::size_t rows, std::size_t columns) {
  if (rows == 1 || columns == 1) return i;
  const IndexValue plane = index_value(rows * columns), in_plane = i % plane;
  return i - in_plane + in_plane % index_value(rows) * index_value(columns) +
         in_plane / index_value(rows);
}

Span turned_copy(const AnyRange& range, std::size_t rows, std::size_t columns, CallSite site) {
  const auto load = [&](const IndexValue& i, std::span<Term> element) {
    range.load(before_turning(i, rows, columns), element);
  };
  return copy_of(AnyRange::source(range.type(), range.size(), load), executor_of(range), site);
}

}  // namespace

void run_segmented_sort(const AnyRange& keys, const AnyRange* values, const AnyRange& offsets,
                        const AnyOrder& order, CallSite site) {
  const char* const algorithm = values != nullptr ? "segmented_sort_by_key" : "segmented_sort";
  const Segmentation cut = {
      offsets, check_offsets(algorithm, executor_of(keys, offsets), offsets, keys.size(), site),
      false};
  change_pairs(algorithm, keys, values, site, [&](const Span& own_keys, const Span& own_values) {
    sort_cut_spans(own_keys, own_values, cut, order, site);
  });
}

void run_axis_sort(const Lines& lines, const AnyRange& keys, const AnyRange* values,
                   const AnyOrder& order, CallSite site) {
  change_pairs(
      "sort_by_key", keys, values, site, [&](const Span& own_keys, const Span& own_values) {
        if (lines.inner == 1 || own_keys.count == 0) {
          return sort_even_spans(own_keys, own_values, lines.count(), lines.length, order, site);
        }
        const auto in_lines = [&](const Span& all) {
          return all.type != nullptr ? turned_copy(AnyRange(all), lines.length, lines.inner, site)
                                     : all;
        };
        const Span key_lines = in_lines(own_keys), value_lines = in_lines(own_values);
        sort_even_spans(key_lines, value_lines, lines.count(), lines.length, order, site);
        const auto turn_back = [&](const IndexValue& i) {
          const IndexValue from = before_turning(i, lines.inner, lines.length);
          AnyRange(own_keys).store(i, leaves_at(AnyRange(key_lines), from));
          if (values != nullptr)
            AnyRange(own_values).store(i, leaves_at(AnyRange(value_lines), from));
        };
        for_each_index(own_keys.count, turn_back, site);
      });
}

Span run_axis_top_k(const Lines& lines, const AnyRange& in, std::size_t k, const AnyOrder& order,
                    CallSite site) {
  const std::size_t kept = std::min(k, lines.length);
  const Executor executor = executor_of(in);
  if (kept == 0 || lines.count() == 0) return allocate_span(executor, in.type(), 0);
  // `value_and_grad` must refuse the same calls on every device.
  if (watcher() == nullptr && suits_front_of_lines(lines, in.type(), kept, traits_of(executor)))
    return front_of_lines(lines, in, kept, order, site);
  const Span sorted = turned_copy(in, lines.length, lines.inner, site);
  sort_even_spans(sorted, {}, lines.count(), lines.length, order, site);
  const auto front = [&](const IndexValue& i, std::span<Term> element) {
    const IndexValue place = before_turning(i, lines.inner, kept), each = index_value(kept);
    AnyRange(sorted).load(place / each * index_value(lines.length) + place % each, element);
  };
  return copy_of(AnyRange::source(in.type(), lines.count() * kept, front), executor, site);
}

}  // namespace kiln::detail
