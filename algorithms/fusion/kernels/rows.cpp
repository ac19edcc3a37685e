// Runs a group with folds of lines, so that each line comes from memory once.
#include <fmt/core.h>

#include <embedded/algorithms/fusion/kernels/cpu_pass.hpp>
#include <embedded/algorithms/fusion/kernels/cpu_rows.hpp>
#include <embedded/algorithms/fusion/kernels/gpu_pass.hpp>
#include <embedded/algorithms/fusion/kernels/gpu_rows.hpp>

#include <kiln/core/element.hpp>

#include "algorithms/fusion/kernels/forms.hpp"
#include "algorithms/fusion/kernels/passes.hpp"
#include "engine/chunks.hpp"

namespace kiln::detail::fusion {
namespace {

using Carried = std::vector<Splicer::Carried>;

// The most packs that an item takes in code without a loop.
constexpr std::size_t most_unrolled_packs = 16;
// On a CPU. Each group spills to a line of scratch, which shares no cache line with another.
constexpr std::size_t row_groups_per_unit = 8;
constexpr std::size_t spill_alignment = 32;
// The chains of cpu_stage.cl need no cascade in a line up to this long.
constexpr std::size_t longest_plain_row = 2048;

class RowSplicer {
 public:
  RowSplicer(Fused& fused, const Group& group, const Held& held, Version version)
      : fused_(fused),
        group_(group),
        held_(held),
        splicer_(fused, group, held),
        keeps_(version == Version::kept_rows) {}

  void add_pass(std::size_t number) {
    const std::string suffix = std::to_string(number);
    time_ = 2 * number;
    Pass pass(fused_, splicer_, group_, held_, time_);
    pass.name_types(suffix);
    const Type& line_type = splicer_.type_of(line_);
    name_type("Line", suffix, line_type);
    held_.device.gpu ? add_gpu_visit(pass, suffix, line_type)
                     : add_cpu_visit(pass, suffix, line_type);
    add_finish(pass, suffix, line_type);
    pass.add_combine_hook("combine" + suffix, true);
    const bool last = number + 1 == group_.passes();
    if (last) splicer_.drop_unused_spills();
    Fused::Stage& stage =
        fused_.add_stage(suffix, pass.accumulator() != nullptr,
                         {{"EDGES", false}, {"REPEATABLE", false}, {"LAST", last}});
    stage.prologue =
        fused_.keep(fmt::format("{}#define NEXT(name) name##{}\n", stage.prologue, number + 1));
    stage.epilogue = fused_.keep(fmt::format("{}#undef NEXT\n", stage.epilogue));
  }

 private:
  // Whether it holds elements that a later pass uses.
  [[nodiscard]] bool passes_on(const Operand& operand) const {
    const auto uses = [&](const Member& m) {
      return m.time > time_ && std::ranges::any_of(held_.of(m).touches, [&](const Touch& t) {
               return t.in_step(operand);
             });
    };
    return operand.reach == Reach::element && std::ranges::any_of(group_.members, uses);
  }

  void name_type(const char* name, const std::string& suffix, const Type& type) {
    fused_.named_types.push_back({fused_.keep(name + suffix), &type});
  }

  [[nodiscard]] Types with_total(Types types, const Pass& pass) const {
    if (pass.accumulator() != nullptr) types.push_back(pass.accumulator());
    return types;
  }

  // Elements go through memory, which is the cache, since one item takes the whole line.
  void add_cpu_visit(Pass& pass, const std::string& suffix, const Type& line_type) {
    const std::vector<Ids> given = splicer_.open("load_inner" + suffix, Splicer::Given::row,
                                                 {nullptr, &line_type}, DeclaredHook::packed);
    splicer_.restore(line_, given[1]);
    splicer_.reload_slow_math();
    const Ids total = pass.run();
    splicer_.store(splicer_.unstored([&](const Operand& o) { return o.stored || passes_on(o); }));
    splicer_.spill_slow_math();
    splicer_.close(pass.accumulator(), total);
  }

  void add_gpu_visit(Pass& pass, const std::string& suffix, const Type& line_type) {
    const Type& kept_type = splicer_.type_of(kept_);
    name_type("Kept", suffix, kept_type);
    const std::vector<Ids> given = splicer_.open("visit" + suffix, Splicer::Given::row,
                                                 {&kept_type, &line_type}, DeclaredHook::packed);
    splicer_.restore(kept_, given[0]);
    splicer_.restore(line_, given[1]);
    const Ids total = pass.run();
    splicer_.store(
        splicer_.unstored([&](const Operand& o) { return o.stored || (!keeps_ && passes_on(o)); }));
    kept_ = keeps_ ? kept_values(splicer_.known([&](const Operand& o) { return passes_on(o); }))
                   : Carried{};
    Ids leaves = splicer_.leaves_of(kept_);
    leaves.insert(leaves.end(), total.begin(), total.end());
    static constexpr std::string_view names[] = {"kept", "total"};
    const Type& visited = fused_.record_of(with_total({&splicer_.type_of(kept_)}, pass), names);
    splicer_.close(&visited, leaves);
    name_type("Visited", suffix, visited);
    name_type("KeptAfter", suffix, *visited.fields[0].type);
  }

  void add_finish(Pass& pass, const std::string& suffix, const Type& line_type) {
    const std::vector<Ids> given = splicer_.open("finish" + suffix, Splicer::Given::line,
                                                 with_total({&type_of<bool>(), &line_type}, pass));
    splicer_.restore(line_, given[1]);
    pass.finish(given.size() > 2 ? given[2] : Ids{});
    splicer_.store(splicer_.unstored(is_stored), given[0][0]);
    line_ = splicer_.known([](const Operand& o) { return o.reach == Reach::line && o.written; });
    const Type& after = splicer_.type_of(line_);
    splicer_.close(&after, splicer_.leaves_of(line_));
    name_type("LineAfter", suffix, after);
  }

  // Slow math is kept in case it comes again. It then mostly takes the place of its operand.
  Carried kept_values(Carried kept) {
    std::size_t bytes = 0;
    for (const Splicer::Carried& c : kept) bytes += std::max<std::size_t>(size_of(c.kind), 4);
    fused_.kept_bytes = std::max(fused_.kept_bytes, bytes);
    for (const Splicer::Carried& c : splicer_.slow_math()) kept.push_back(c);
    return kept;
  }

  Fused& fused_;
  const Group& group_;
  const Held& held_;
  Splicer splicer_;
  bool keeps_;
  std::size_t time_ = 0;
  Carried kept_;
  Carried line_;
};

void lay_out_cpu_rows(Call& call, const Fused& fused, const WalkShape& shape,
                      const Executor& executor) {
  const DeviceTraits& device = traits_of(executor);
  Skeleton& skeleton = call.skeletons.front();
  skeleton.pack = shape.width < device.lanes ? std::min(device.lanes, few_lanes) : device.lanes;
  for (auto stage = fused.stages.rbegin(); stage != fused.stages.rend(); ++stage) {
    add_cpu_stage(skeleton, *stage, shape.width > longest_plain_row);
    skeleton.sources.insert(skeleton.sources.end(),
                            {embedded::fusion_kernels_cpu_pass, stage->epilogue});
  }
  skeleton.sources.push_back(embedded::fusion_kernels_cpu_rows);
  const std::size_t bundle =
      std::max(divide_up(chunk_for(fused.trace, device, shape.volume(), 1), shape.width),
               shape.lines() / (row_groups_per_unit * device.compute_units));
  const std::size_t groups = divide_up(shape.lines(), bundle);
  const std::size_t spill = round_up(shape.width, spill_alignment);
  skeleton.define({"IN_ROWS", true});
  for (const std::size_t r : fused.spills) {
    Resource& resource = fused.trace.recording().resources[r];
    resource.count = groups * spill;
    resource.owner = allocate(executor, resource.count * resource.type->size);
  }
  call.launch("rows", groups, 1, shape.lines(), shape.width, bundle, spill);
}

// The items that share a line: a power of two, of which each has a pack at least.
std::size_t team_for(const WalkShape& shape, std::size_t pack, std::size_t most,
                     const DeviceTraits& device) {
  const TuningTable::Fusion& tuning = tuning_for(device).fusion;
  const std::size_t packs = shape.width / pack;
  const std::size_t coalesced = std::min(packs / 2, full_warp / pack);
  const std::size_t filling = tuning.least_row_items * device.compute_units / shape.lines();
  std::size_t sharing = std::bit_ceil(divide_up(shape.width, tuning.row_share));
  // Two groups on a unit load while the other computes.
  if (sharing == tuning.most_row_team && pack > 1) sharing /= 2;
  const std::size_t wanted = std::max({sharing, coalesced, filling});
  return std::bit_floor(std::clamp<std::size_t>(wanted, 1, std::min(packs, most)));
}

bool lay_out_gpu_rows(Call& call, const Fused& fused, const WalkShape& shape, bool keeps,
                      const DeviceTraits& device) {
  const TuningTable::Fusion& tuning = tuning_for(device).fusion;
  Skeleton& skeleton = call.skeletons.front();
  skeleton.pack = std::min(pack_for(fused.trace, device), shape.width & -shape.width);
  const std::size_t most = group_for(
      device,
      std::min(tuning.most_row_team, device.local_memory_bytes / 2 / fused.accumulator->size));
  const std::size_t team = team_for(shape, skeleton.pack, most, device);
  const std::size_t packs = divide_up(shape.width / skeleton.pack, team);
  if (keeps && (packs > most_unrolled_packs ||
                packs * skeleton.pack * fused.kept_bytes > tuning.most_kept_bytes)) {
    return false;
  }
  const std::size_t group = std::max(team, std::min(tuning.row_group, most));
  skeleton.constants = {{"GROUP", group},
                        {"TEAM", team},
                        {"HELD", keeps ? packs : 0},
                        {"RAGGED", packs * team * skeleton.pack != shape.width},
                        {"ACC_BYTES", fused.accumulator->size}};
  add_warps(skeleton);
  for (auto stage = fused.stages.rbegin(); stage != fused.stages.rend(); ++stage) {
    if (stage->combine != nullptr) {
      add_collectives(skeleton, *stage->combine);
      add_cascade(skeleton, true, gpu_cascade(tuning.longest_row / most), *stage->combine);
    }
    skeleton.sources.insert(skeleton.sources.end(),
                            {stage->prologue, embedded::fusion_kernels_gpu_pass, stage->epilogue});
  }
  skeleton.sources.push_back(embedded::fusion_kernels_gpu_rows);
  const std::size_t lines_at_once = max_items_per_launch / team;
  for (std::size_t first = 0; first < shape.lines(); first += lines_at_once) {
    const std::size_t lines = std::min(shape.lines() - first, lines_at_once);
    call.launch("rows", divide_up(lines * team, group), group, first, shape.lines(), shape.width);
  }
  return true;
}

}  // namespace

void splice_rows(Fused& fused, const Group& group, const Held& held, Version version) {
  RowSplicer splicer(fused, group, held, version);
  for (std::size_t pass = 0; pass < group.passes(); ++pass) splicer.add_pass(pass);
}

std::optional<Call> plan_rows(const Fused& fused, const Group& group, const Held& held,
                              Version version, CallSite site) {
  const WalkShape shape = {.rows = group.shape.lines(),
                           .width = group.shape.width,
                           .row = {0, group.shape.lines()},
                           .column = {0, group.shape.width}};
  std::optional<Call> call = fused.call("rows", site);
  Skeleton& skeleton = call->skeletons.front();
  skeleton.may_overlap = skeleton.writes_through_hooks = true;
  skeleton.work = shape.volume();
  skeleton.sizes = shape.sizes();
  if (!held.device.gpu) {
    lay_out_cpu_rows(*call, fused, shape, held.executor);
  } else if (!lay_out_gpu_rows(*call, fused, shape, version == Version::kept_rows, held.device)) {
    return std::nullopt;
  }
  call->steps.front().bytes_moved = streamed_bytes(fused.trace);
  return call;
}

}  // namespace kiln::detail::fusion
