// Runs reductions and scans along an axis. Lines that are too few to fill the device are cut into
// parts, whose totals are folded the same way.
#include <kiln/algorithms/axis.hpp>

#include <kiln/algorithms/by_key.hpp>
#include <kiln/engine/holding.hpp>

#include "algorithms/axis/plan.hpp"
#include "algorithms/contraction/reductions.hpp"
#include "algorithms/fold/operator.hpp"
#include "algorithms/gradient/watched.hpp"
#include "engine/hold.hpp"
#include "engine/submit.hpp"
#include "ranges/shapes/walk.hpp"
#include "ranges/whole.hpp"

namespace kiln::detail {
namespace {

// The totals of the parts of all lines.
class PartTotals {
 public:
  PartTotals(const Executor& executor, const Lines& lines, const LineCut& cut, const Type& type)
      : extents_{lines.outer, cut.splits, lines.inner},
        totals_(allocate_span(executor, type, lines.count() * cut.splits)) {}

  [[nodiscard]] Lines lines() const { return {extents_, Axis(1)}; }
  [[nodiscard]] AnyRange range() const { return AnyRange(totals_); }

 private:
  Extents<3> extents_;
  Span totals_;
};

void run_line_pass(const Lines& lines, const LineCut& cut, const Fold& fold, LinePass pass,
                   const PartTotals* carries = nullptr) {
  const bool inner_one = lines.inner == 1;
  const std::size_t first_column = inner_one ? lines.axis : lines.axis + 1;
  Walk walk(lines.extents, inner_one ? 0 : lines.axis, first_column, first_column);
  Trace trace;
  walk.trace_load(trace, "load", fold.in);
  trace_operator(trace, fold);
  if (pass == LinePass::reduce) {
    trace_store(trace, "store", fold.out);
  } else {
    walk.trace_store(trace, fold.out);
  }
  if (carries != nullptr) trace_load(trace, "carry", carries->range());
  const Executor executor = executor_of(trace);
  const LineJob job = {lines,    cut, fold.accumulator(), fold.order, pass, carries != nullptr,
                       fold.site};
  submit(executor, plan_lines(trace, job, traits_of(executor)));
}

bool try_to_hold_rows(const Executor& executor, const Lines& lines, const Fold& fold) {
  if (!holding_calls || lines.inner != 1 || fold.order != FoldOrder::any) return false;
  Walk walk(lines.extents, 0, lines.axis, lines.axis);
  Trace trace;
  walk.trace_load(trace, "load", fold.in);
  trace_operator(trace, fold);
  trace_store(trace, "store", fold.out);
  return try_to_hold(executor, trace, {Work::line_fold, walk.shape(), true, fold.site});
}

// Neighbours in memory make a line, so a GPU scans by key, with the line's number as the key.
void scan_rows(const char* algorithm, const Lines& lines, const Fold& fold) {
  using Key = std::uint32_t;  // Enough to tell neighbours apart.
  const Extents<2> extents = {lines.outer, lines.length};
  const auto line = [&](const IndexValue& i, std::span<Term> key) {
    key[0] = split_index(term(i), extents)[0].value;
  };
  const std::equal_to<> same;
  run_by_key({algorithm, AnyRange::source(type_of<Key>(), fold.in.size(), line),
              AnyFunction::of<bool(Key, Key)>(same), fold});
}

}  // namespace

Lines::Lines(AnyExtents shape, Axis chosen)
    : extents(shape),
      axis(axis_of(chosen.number, shape)),
      outer(volume_of(shape.first(axis))),
      length(shape[axis]),
      inner(volume_of(shape.subspan(axis + 1))) {}

IndexValue Lines::coordinate(const IndexValue& i) const {
  return from_term<IndexValue>(split_index(term(i), extents)[axis].value);
}

void run_axis_reduce(const Executor& executor, const Lines& lines, const Fold& fold) {
  const SharedWholes for_all_traces;
  if (watcher() != nullptr && lines.count() != 0)
    return gradient::watch_axis_reduce(executor, lines, fold);
  if (lines.count() == 0 || contraction::try_to_reduce(executor, lines, fold) ||
      try_to_hold_rows(executor, lines, fold)) {
    return;
  }
  fit_to_kernels(traits_of(executor), [&](const DeviceTraits& device) {
    const LineCut cut(lines, fold.accumulator(), fold.order, false, device);
    if (cut.splits == 1) return run_line_pass(lines, cut, fold, LinePass::reduce);
    const NotHolding at_once;
    const PartTotals parts(executor, lines, cut, fold.accumulator());
    Fold first = fold;
    Fold second = fold;
    first.out = second.in = parts.range();
    run_line_pass(lines, cut, first, LinePass::reduce);
    run_axis_reduce(executor, parts.lines(), second);
  });
}

void run_axis_scan(const Lines& lines, const Fold& fold) {
  const bool exclusive = fold.initial != nullptr;
  const char* algorithm = exclusive ? "exclusive_scan" : "inclusive_scan";
  require_same_size(algorithm, fold.in.size(), fold.out.size());
  if (fold.in.size() == 0) return;
  if (watcher() != nullptr)
    return gradient::watch_scan(&lines, fold,
                                exclusive ? ScanForm::exclusive : ScanForm::inclusive);
  const Executor executor = executor_of(fold.out);
  if (lines.inner == 1 && traits_of(executor).gpu && fold.order != FoldOrder::serial)
    return scan_rows(algorithm, lines, fold);
  const LinePass pass = exclusive ? LinePass::exclusive_scan : LinePass::inclusive_scan;
  fit_to_kernels(traits_of(executor), [&](const DeviceTraits& device) {
    const LineCut cut(lines, fold.accumulator(), fold.order, true, device);
    if (cut.splits == 1) return run_line_pass(lines, cut, fold, pass);
    const PartTotals parts(executor, lines, cut, fold.accumulator());
    Fold totals = fold;
    totals.initial = nullptr;
    totals.out = parts.range();
    run_line_pass(lines, cut, totals, LinePass::reduce);
    totals.in = parts.range();
    run_axis_scan(parts.lines(), totals);
    run_line_pass(lines, cut, fold, pass, &parts);
  });
}

}  // namespace kiln::detail
