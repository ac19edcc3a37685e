// Plans the passes of reductions and scans along an axis.
#include "algorithms/axis/plan.hpp"

#include <embedded/algorithms/axis/common.hpp>
#include <embedded/algorithms/axis/cpu.hpp>
#include <embedded/algorithms/axis/cpu_columns.hpp>
#include <embedded/algorithms/axis/cpu_row.hpp>
#include <embedded/algorithms/axis/gpu.hpp>

#include "algorithms/fold/operator.hpp"
#include "engine/chunks.hpp"
#include "engine/primitives/primitives.hpp"
#include "engine/tuning.hpp"

namespace kiln::detail {
namespace {

// Cuts each line into about `wanted` parts, each a multiple of `unit`.
void cut_into(LineCut& cut, std::size_t length, std::size_t wanted, std::size_t unit) {
  cut.span = round_up(divide_up(length, wanted), unit);
  cut.splits = divide_up(length, cut.span);
}

std::size_t most_columns(const Type& type, const TuningTable::Axes& tuning) {
  return std::max<std::size_t>(tuning.block_bytes / type.size, 1);
}

void add_line_kernel(Skeleton& skeleton, const DeviceTraits& device, bool inner_one) {
  auto& sources = skeleton.sources;
  if (device.gpu) return sources.push_back(embedded::axis_gpu);
  if (inner_one) add_stretch(skeleton);
  sources.push_back(inner_one ? embedded::axis_cpu_row : embedded::axis_cpu_columns);
  sources.push_back(embedded::axis_cpu);
}

}  // namespace

LineCut::LineCut(const Lines& lines, const Type& accumulator, FoldOrder order, bool scan,
                 const DeviceTraits& device) {
  const TuningTable::Axes tuning = tuning_for(device).axes;
  const bool serial = order == FoldOrder::serial;
  const std::size_t wanted_groups =
      device.compute_units * (scan ? tuning.scan_groups_per_unit : tuning.groups_per_unit);
  if (!device.gpu) {
    const std::size_t most = most_columns(accumulator, tuning);
    const std::size_t even = divide_up(lines.inner, divide_up(lines.inner, most));
    block = std::min({round_up(even, device.lanes), most, lines.inner});
    bundle = divide_up(tuning.least_chunk, lines.length * block);
    const std::size_t items = divide_up(lines.outer, bundle) * divide_up(lines.inner, block);
    cut_into(*this, lines.length, serial ? 1 : divide_up(wanted_groups, items),
             std::max(tuning.least_chunk / block, tuning.least_share));
    groups = items * splits;
    return;
  }
  group = group_for(device, std::min(tuning.group, device.local_memory_bytes / accumulator.size));
  if (!scan && lines.inner == 1 && lines.length % tuning.pack == 0 &&
      accumulator.size <= tuning.most_packed_bytes) {
    pack = tuning.pack;
  }
  neighbours = std::min({std::bit_ceil(lines.inner), tuning.most_neighbours, group});
  const std::size_t length = lines.length / pack;
  const std::size_t share = tuning.least_share / pack;
  const std::size_t wanted = std::max(
      length / share, std::min(length / tuning.least_loads, tuning.sector / pack / neighbours));
  // In a scan, an item walks its part alone.
  team = scan ? 1 : std::bit_floor(std::clamp<std::size_t>(wanted, 1, group / neighbours));
  const std::size_t per_group = group / team;
  cut_into(*this, length, serial ? 1 : divide_up(wanted_groups * per_group, lines.count()),
           team * share);
  groups = divide_up(lines.count() * splits, per_group);
}

Call plan_lines(const Trace& trace, const LineJob& job, const DeviceTraits& device) {
  const TuningTable::Axes tuning = tuning_for(device).axes;
  const Lines& lines = job.lines;
  const LineCut& cut = job.cut;
  const Type& type = job.accumulator;
  const bool scan = job.pass != LinePass::reduce;
  const bool inner_one = lines.inner == 1;
  const bool commutative = job.order == FoldOrder::any;
  const bool in_lanes = inner_one && commutative && !scan;
  const std::size_t most_in_flight =
      cut.pack > 1 ? tuning.most_packs_in_flight : tuning.most_in_flight;
  const std::size_t unroll =
      has_loops(trace)
          ? 1
          : std::clamp<std::size_t>(tuning.bytes_in_flight / type.size, 1, most_in_flight);
  Call call(trace, {.name = "lines",
                    .sources = {embedded::axis_common},
                    .hooks = {{"load", DeclaredHook::packed},
                              {"combine", DeclaredHook::packed_if(!device.gpu)},
                              {"store", DeclaredHook::packed_if(!device.gpu && scan && !inner_one)},
                              "initial",
                              "carry"},
                    .types = {{"Acc", &type}},
                    .constants = {{"GROUP", cut.group},
                                  {"UNROLL", unroll},
                                  {"BLOCK", most_columns(type, tuning)},
                                  {"SCALAR", type.shape == Type::Shape::scalar},
                                  {"INNER_ONE", inner_one},
                                  {"COMMUTATIVE", commutative},
                                  {"SCAN", scan},
                                  {"EXCLUSIVE", job.pass == LinePass::exclusive_scan},
                                  {"CARRIES", job.carries}},
                    .pack = device.gpu ? cut.pack : device.lanes,
                    .in_place = scan,
                    .work = lines.outer * lines.length * lines.inner,
                    .site = job.site});
  // Where lines are cut at all, a GPU has at least this many items, and one cascade for each.
  const std::size_t items = device.compute_units * tuning.scan_groups_per_unit * cut.group;
  const bool short_chains =
      !device.gpu && lines.length <= tuning.longest_chain * (in_lanes ? device.lanes : 1);
  Skeleton& skeleton = call.skeletons.front();
  if (in_lanes) skeleton.planar = {{"from_planes", &type}};
  add_cascade(skeleton, job.order != FoldOrder::serial && !short_chains && sums_floats(trace),
              cut.group == 1 ? cpu_cascade : gpu_cascade(accurate_count / items / unroll));
  add_line_kernel(skeleton, device, inner_one);

  const std::size_t most = max_items_per_launch / cut.group;
  for (std::size_t first = 0; first < cut.groups; first += most) {
    const auto launch = [&](auto... own) {
      call.launch("lines", std::min(cut.groups - first, most), cut.group, lines.outer, lines.length,
                  lines.inner, cut.splits, cut.span, first, own...);
    };
    if (device.gpu) {
      launch(Word32(std::countr_zero(cut.neighbours)), Word32(std::countr_zero(cut.team)));
    } else {
      launch(cut.bundle, cut.block);
    }
  }
  return call;
}

}  // namespace kiln::detail
