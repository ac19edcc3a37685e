// Runs a group with whole folds as one reduction, whose accumulator holds all of theirs.
#include <embedded/algorithms/fusion/kernels/cpu_fold.hpp>
#include <embedded/algorithms/fusion/kernels/gpu_fold.hpp>

#include "algorithms/fold/operator.hpp"
#include "algorithms/fusion/kernels/forms.hpp"
#include "algorithms/fusion/kernels/passes.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "engine/chunks.hpp"
#include "runtime/exec/storage_state.hpp"

namespace kiln::detail::fusion {
namespace {

// The blocks that an item of a GPU adds in a row. Each has a few additions of its own.
constexpr std::size_t blocks_in_a_chain = 32;

// A result that does not fit into the mailbox is read from its own storage.
std::vector<std::size_t> posted_operands(const Group& group) {
  std::vector<std::size_t> posted;
  std::size_t bytes = 0;
  for (std::size_t k = 0; k < group.operands.size(); ++k) {
    const Type& type = *group.operands[k].type;
    const std::size_t end = round_up(bytes, type.align) + type.size;
    if (!group.operands[k].posted || end > 4 * mailbox_words) continue;
    posted.push_back(k);
    bytes = end;
  }
  return posted;
}

void add_finish_hook(Fused& fused, Splicer& splicer, Pass& pass, const Group& group) {
  pass.open_finish_hook("finish");
  Types types;
  Ids leaves;
  for (const std::size_t k : posted_operands(group)) {
    types.push_back(group.operands[k].type);
    const Ids own = splicer.values_of(
        splicer.known([&](const Operand& o) { return &o == &group.operands[k]; }));
    leaves.insert(leaves.end(), own.begin(), own.end());
  }
  fused.result = types.empty() ? &splicer.type_of({}) : &fused.record_of(types);
  splicer.close(fused.result, types.empty() ? splicer.leaves_of({}) : leaves);
}

Call plan_walking_fold(const Fused& fused, const Group& group, const DeviceTraits& device,
                       CallSite site) {
  const TuningTable::Fusion& tuning = tuning_for(device).fusion;
  const WalkShape& walk = group.shape;
  ReduceShape shape = {.pack = pack_for(fused.trace, device, fused.accumulator->size),
                       .sums = sums_floats(fused.trace)};
  std::size_t count = walk.volume();
  if (device.gpu) {
    shape.pack = std::min(shape.pack, walk.width & -walk.width);
    shape.unroll = walk.rows >= 4 * tuning.block_depth ? tuning.block_depth : 1;
    shape.group = group_for(device, std::min(tuning.block_group, device.local_memory_bytes / 2 /
                                                                     fused.accumulator->size));
    count = walk.outers * divide_up(walk.rows, shape.unroll) * (walk.width / shape.pack);
    const std::size_t tiles = divide_up(count, shape.group);
    const std::size_t wave = device.compute_units * tuning.block_groups_per_unit;
    // With an odd number, the ends of the rows do not always fall to the same items.
    shape.groups = std::min(tiles, divide_up(tiles, wave * blocks_in_a_chain) * wave | 1);
    shape.cascade =
        gpu_cascade((accurate_count / blocks_in_a_chain / shape.group + wave) / shape.group);
  } else {
    shape.chunk = chunk_for(fused.trace, device, count, shape.pack);
    shape.groups = divide_up(count, shape.chunk);
  }
  Call call = start_reduce(fused.trace, shape, *fused.accumulator, *fused.result, true, site);
  Skeleton& skeleton = call.skeletons.front();
  skeleton.hooks = fused.hooks;
  skeleton.types.push_back(fused.named_types.front());
  skeleton.work = walk.volume();
  skeleton.sizes = walk.sizes();
  if (walk.has_edges()) skeleton.seldom_hook = "load";
  skeleton.define({"HAS_EXTENTS", true});
  if (device.gpu) {
    skeleton.sources.insert(skeleton.sources.end(),
                            {fused.stages[0].prologue, embedded::fusion_kernels_gpu_fold});
  } else {
    add_cpu_stage(skeleton, {fused.stages[0].prologue, {}});
    skeleton.sources.push_back(embedded::fusion_kernels_cpu_fold);
  }
  finish_reduce(call, count, shape, device);
  return call;
}

void fit_loads_in_flight(Skeleton& skeleton, const Fused& fused, const Group& group,
                         const DeviceTraits& device) {
  const auto streamed_out = [](const Operand& o) { return o.stored && o.reach == Reach::element; };
  const std::size_t element_bytes = streamed_bytes(fused.trace) / group.shape.volume();
  if (std::ranges::any_of(group.operands, streamed_out)) {
    // No load can overtake a store, so unrolling would only take registers.
    skeleton.define({"UNROLL", 1});
  } else if (element_bytes != 0 && fused.accumulator->size > element_bytes &&
             !group.weight.has_loops) {
    skeleton.define({"ONE_TOTAL", true});
    skeleton.define({"UNROLL", packs_in_flight(device, skeleton.pack * element_bytes)});
  }
}

}  // namespace

Version fold_version(const Group& group, const DeviceTraits& device) {
  const bool brief = device.gpu && is_small(group.shape.volume(), group.weight, device);
  const bool in_blocks = group.walks && group.commutative && !brief &&
                         group.shape.width >= tuning_for(device).fusion.least_folded_width;
  return in_blocks ? Version::walking : Version::flat;
}

void splice_fold(Fused& fused, const Group& group, const Held& held, Version version) {
  Splicer splicer(fused, group, held);
  Pass pass(fused, splicer, group, held);
  fused.accumulator = pass.accumulator();
  if (version == Version::flat) {
    pass.add_load_hook("load", Splicer::Given::index, false, is_stored);
  } else {
    pass.add_walking_hooks("");
    fused.named_types.push_back({"Extents", &splicer.add_extents_hook("extents")});
    fused.add_stage("", true, {{"EDGES", group.shape.has_edges()}});
  }
  pass.add_combine_hook("combine", group.commutative);
  add_finish_hook(fused, splicer, pass, group);
}

Call plan_fold(const Fused& fused, const Group& group, const Held& held, Version version,
               CallSite site) {
  Call call = version == Version::walking
                  ? plan_walking_fold(fused, group, held.device, site)
                  : plan_reduce(fused.trace, group.shape.volume(), *fused.accumulator,
                                *fused.result, group.commutative, held.device, site);
  Skeleton& skeleton = call.skeletons.front();
  skeleton.may_overlap = skeleton.writes_through_hooks = true;
  if (version == Version::flat && group.commutative && skeleton.constant("GROUP") > 1)
    fit_loads_in_flight(skeleton, fused, group, held.device);
  return call;
}

void share_message(const Fused& fused, const Group& group, const Held& held, const Call& call) {
  if (std::ranges::none_of(group.operands, &Operand::posted)) return;
  auto field = fused.result->fields.begin();
  for (const std::size_t k : posted_operands(group)) {
    Message& message = held.buffers[group.operands[k].buffer]->message;
    message = call.storage(reduce_result).message;
    message.offset = field++->offset;
  }
}

}  // namespace kiln::detail::fusion
