// Launches reductions and scans along an axis. Lines that are too few to fill the device are cut
// into parts, whose totals are folded the same way.
#include <kiln/algorithms/axis.hpp>

#include <embedded/algorithms/axis/lines.hpp>
#include <embedded/algorithms/axis/lines_columns.hpp>
#include <embedded/algorithms/axis/lines_cpu.hpp>
#include <embedded/algorithms/axis/lines_gpu.hpp>
#include <embedded/algorithms/axis/lines_row.hpp>

#include <kiln/algorithms/by_key.hpp>

#include "algorithms/fold/operator.hpp"
#include "engine/chunks.hpp"
#include "engine/primitives/primitives.hpp"
#include "ranges/shapes/walk.hpp"

namespace kiln::detail {
namespace {

// Measured on an H200.
constexpr std::size_t line_group = 256;
constexpr std::size_t line_span = 64;
constexpr std::size_t line_bytes_in_flight = 32;
constexpr std::size_t line_groups_per_unit = 8;
constexpr std::size_t line_share = 32;  // The elements that make an item worth its start.
// The running totals of a CPU's item stay in its own cache, and long rows are read unbroken.
constexpr std::size_t line_block_bytes = 65536;
constexpr std::size_t line_cpu_share = 1 << 15;
// Up to so many floats in a row, a CPU adds them without a cascade.
constexpr std::size_t line_cpu_chain = 64;

enum class Pass { reduce, inclusive_scan, exclusive_scan };

struct LinePlan {
  std::size_t group = 1;
  std::size_t groups = 1;
  std::size_t splits = 1;
  std::size_t span = 0;
  // On a GPU, where `span` counts packs.
  std::size_t pack = 1;
  std::size_t neighbours = 1;
  std::size_t team = 1;
  // On a CPU.
  std::size_t bundle = 1;
  std::size_t block = 1;

  // Cuts each line into about `wanted` parts, each a multiple of `unit`.
  void cut(std::size_t length, std::size_t wanted, std::size_t unit) {
    span = divide_up(divide_up(length, wanted), unit) * unit;
    splits = divide_up(length, span);
  }
};

std::size_t block_limit(const Type& type) {
  return std::max<std::size_t>(line_block_bytes / type.size, 1);
}

// In a scan, an item walks its part alone.
LinePlan plan_for_gpu(const Lines& lines, const DeviceTraits& device, const AxisFold& fold,
                      bool scan) {
  const Type& type = fold.accumulator;
  const bool serial = fold.order == FoldOrder::serial;
  LinePlan plan;
  plan.group = group_for(device, std::min(line_group, device.local_memory_bytes / type.size));
  plan.pack = !scan && lines.inner == 1 && lines.length % 4 == 0 && type.size <= 8 ? 4 : 1;
  plan.neighbours = std::min({std::bit_ceil(lines.inner), line_span, plan.group});
  const std::size_t length = lines.length / plan.pack;
  const std::size_t share = line_share / plan.pack;
  // A short row gets enough items to read whole sectors.
  const std::size_t wanted =
      std::max(length / share, std::min(length / 4, 8 / plan.pack / plan.neighbours));
  plan.team =
      scan ? 1 : std::bit_floor(std::clamp<std::size_t>(wanted, 1, plan.group / plan.neighbours));
  const std::size_t per_group = plan.group / plan.team;
  // A scan that is cut reads its input twice, so it puts up with fewer groups.
  const std::size_t groups = device.compute_units * line_groups_per_unit / (scan ? 2 : 1);
  plan.cut(length, serial ? 1 : divide_up(groups * per_group, lines.count()), plan.team * share);
  plan.groups = divide_up(lines.count() * plan.splits, per_group);
  return plan;
}

LinePlan plan_for_cpu(const Lines& lines, const DeviceTraits& device, const AxisFold& fold,
                      bool scan) {
  const Type& type = fold.accumulator;
  const bool serial = fold.order == FoldOrder::serial;
  LinePlan plan;
  const std::size_t even = divide_up(lines.inner, divide_up(lines.inner, block_limit(type)));
  plan.block =
      std::min({divide_up(even, device.lanes) * device.lanes, block_limit(type), lines.inner});
  plan.bundle = divide_up(line_cpu_share, lines.length * plan.block);
  const std::size_t items =
      divide_up(lines.outer, plan.bundle) * divide_up(lines.inner, plan.block);
  plan.cut(lines.length, serial ? 1 : divide_up(device.compute_units * (scan ? 1 : 4), items),
           std::max(line_cpu_share / plan.block, line_share));
  plan.groups = items * plan.splits;
  return plan;
}

// The cut depends on the shape and the device alone, so float results repeat.
LinePlan plan_lines(const Lines& lines, const DeviceTraits& device, const AxisFold& fold,
                    bool scan) {
  return (device.gpu ? plan_for_gpu : plan_for_cpu)(lines, device, fold, scan);
}

// The totals of the parts, as a fold of its own would load and store them.
class Parts {
 public:
  Parts(const Executor& executor, const Lines& lines, const LinePlan& plan, const Type& type)
      : extents_{lines.outer, plan.splits, lines.inner},
        totals_(allocate_span(executor, type, lines.count() * plan.splits)) {}

  [[nodiscard]] Lines lines() const { return {extents_, Axis(1)}; }

  void operator()(const IndexValue& i, const IndexValue&, std::span<Term> leaves) const {
    load_from(totals_, read_write, term(i), leaves);
  }
  void operator()(const IndexValue& i, std::span<const Term> leaves) const {
    store_to(totals_, term(i), leaves);
  }

 private:
  Extents<3> extents_;
  Span totals_;
};

void add_kernel(Skeleton& skeleton, const DeviceTraits& device, bool inner_one) {
  auto& sources = skeleton.sources;
  if (device.gpu) return sources.push_back(embedded::axis_lines_gpu);
  if (inner_one) add_stretch(skeleton);
  sources.push_back(inner_one ? embedded::axis_lines_row : embedded::axis_lines_columns);
  sources.push_back(embedded::axis_lines_cpu);
}

void run_pass(const Lines& lines, const LinePlan& plan, const AxisFold& fold, Pass pass,
              const Parts* carries = nullptr) {
  const Type& type = fold.accumulator;
  const std::size_t axis = lines.axis;
  const bool inner_one = lines.inner == 1;
  const std::size_t first_column = inner_one ? axis : axis + 1;
  Walk walk(lines.extents, inner_one ? 0 : axis, first_column, first_column);
  Trace trace;
  walk.trace_load(trace, "load", type, [&](const IndexValue& i, std::span<Term> leaves) {
    fold.load(i, from_term<IndexValue>(walk.coordinate(axis)), leaves);
  });
  fold.trace_operator(trace);
  if (pass == Pass::reduce) {
    trace_flat_store(trace, type, fold.store);
  } else {
    walk.trace_store(trace, type, fold.store);
  }
  if (carries != nullptr) {
    trace_flat_load(trace, "carry", type,
                    [&](const IndexValue& i, std::span<Term> leaves) { (*carries)(i, i, leaves); });
  }

  const Executor executor = executor_of(trace);
  const DeviceTraits& device = traits_of(executor);
  const std::size_t unroll =
      has_loops(trace)
          ? 1
          : std::clamp<std::size_t>(line_bytes_in_flight / type.size, 1, plan.pack > 1 ? 4 : 8);
  const bool commutative = fold.order == FoldOrder::any;
  const bool in_lanes = inner_one && commutative && pass == Pass::reduce;
  Skeleton skeleton = {.name = "lines",
                       .sources = {embedded::axis_lines},
                       .types = {{"Acc", &type}},
                       .constants = {{"GROUP", plan.group},
                                     {"UNROLL", unroll},
                                     {"BLOCK", block_limit(type)},
                                     {"SCALAR", type.shape == Type::Shape::scalar},
                                     {"INNER_ONE", inner_one},
                                     {"COMMUTATIVE", commutative},
                                     {"SCAN", pass != Pass::reduce},
                                     {"EXCLUSIVE", pass == Pass::exclusive_scan},
                                     {"CARRIES", carries != nullptr}},
                       .pack = device.gpu ? plan.pack : device.lanes,
                       .planar = in_lanes ? &type : nullptr,
                       .in_place = pass != Pass::reduce,
                       .work = lines.outer * lines.length * lines.inner,
                       .site = fold.site};
  // Where lines are cut at all, a GPU has at least this many items, and one cascade for each.
  const std::size_t items = device.compute_units * line_groups_per_unit / 2 * plan.group;
  const bool short_chains =
      !device.gpu && lines.length <= line_cpu_chain * (in_lanes ? device.lanes : 1);
  add_cascade(skeleton, fold.order != FoldOrder::serial && !short_chains && sums_floats(trace),
              plan.group == 1 ? cpu_cascade : gpu_cascade(accurate_count / items / unroll));
  add_kernel(skeleton, device, inner_one);
  SkeletonProgram program(executor, trace, skeleton);
  const std::size_t groups = plan.groups;
  const std::size_t most = max_items_per_launch / plan.group;
  for (std::size_t first = 0; first < groups; first += most) {
    const auto run = [&](auto... own) {
      program.run("lines", std::min(groups - first, most), plan.group, lines.outer, lines.length,
                  lines.inner, plan.splits, plan.span, first, own...);
    };
    if (device.gpu) {
      run(std::countr_zero(plan.neighbours), std::countr_zero(plan.team));
    } else {
      run(plan.bundle, plan.block);
    }
  }
}

// Neighbours in memory make a line, so a GPU scans by key, with the line's number as the key.
void scan_rows(const Lines& lines, const AxisFold& fold, bool exclusive) {
  using Key = std::uint32_t;  // Enough to tell neighbours apart.
  const Extents<2> extents = {lines.outer, lines.length};
  Trace trace;
  trace_hook<Key(Index)>(trace, "load_key", [&](const IndexValue& i) {
    return from_term<IndexValue>(split_index(term(i), extents)[0].value);
  });
  trace_hook<bool(Key, Key)>(trace, "same_key", std::equal_to<>{});
  trace_flat_load(trace, "load", fold.accumulator,
                  [&](const IndexValue& i, std::span<Term> leaves) { fold.load(i, i, leaves); });
  fold.trace_operator(trace);
  trace_flat_store(trace, fold.accumulator, fold.store);
  const ByKey job = {exclusive ? "exclusive_scan" : "inclusive_scan", &type_of<Key>(),
                     &fold.accumulator,
                     exclusive ? ByKey::Form::exclusive_scan : ByKey::Form::inclusive_scan};
  run_by_key(trace, lines.outer * lines.length, job, fold.site);
}

}  // namespace

Lines::Lines(AnyExtents shape, Axis chosen)
    : extents(shape),
      axis(axis_of(chosen.number, shape)),
      outer(volume_of(shape.first(axis))),
      length(shape[axis]),
      inner(volume_of(shape.subspan(axis + 1))) {}

void run_axis_reduce(const Executor& executor, const Lines& lines, const AxisFold& fold) {
  if (lines.count() == 0) return;
  const LinePlan plan = plan_lines(lines, traits_of(executor), fold, false);
  if (plan.splits == 1) return run_pass(lines, plan, fold, Pass::reduce);
  const Parts parts(executor, lines, plan, fold.accumulator);
  AxisFold first = fold;
  AxisFold second = fold;
  first.store = parts;
  second.load = parts;
  run_pass(lines, plan, first, Pass::reduce);
  run_axis_reduce(executor, parts.lines(), second);
}

void run_axis_scan(const Executor& executor, const Lines& lines, const AxisFold& fold,
                   bool exclusive) {
  if (lines.count() == 0 || lines.length == 0) return;
  if (lines.inner == 1 && traits_of(executor).gpu && fold.order != FoldOrder::serial) {
    return scan_rows(lines, fold, exclusive);
  }
  const Pass pass = exclusive ? Pass::exclusive_scan : Pass::inclusive_scan;
  const LinePlan plan = plan_lines(lines, traits_of(executor), fold, true);
  if (plan.splits == 1) return run_pass(lines, plan, fold, pass);
  const Parts parts(executor, lines, plan, fold.accumulator);
  AxisFold totals = fold;
  totals.store = parts;
  run_pass(lines, plan, totals, Pass::reduce);
  totals.load = parts;
  run_axis_scan(executor, parts.lines(), totals, false);
  run_pass(lines, plan, fold, pass, &parts);
}

}  // namespace kiln::detail
