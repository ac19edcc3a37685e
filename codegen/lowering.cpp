// Runs the passes that suit a target over each hook.
#include "codegen/lowering.hpp"

#include "codegen/lanes.hpp"
#include "dsl/optimise/optimise.hpp"
#include "dsl/passes.hpp"

namespace kiln::detail {
namespace {

// In units of `size_of`. A widened operation takes a CPU's driver several times as long as a plain
// one takes a GPU's.
constexpr std::size_t least_rolled_widened = 200;
constexpr std::size_t least_rolled = 500;
constexpr std::size_t most_unrolled_widened = 400;
constexpr std::size_t most_unrolled = 2400;

// A driver's vector functions round differently from its scalar ones. So a call that is widened
// stays so, even if specialising leaves its lanes alike.
void keep_math_on_lanes(Code& code, const Widening& plan) {
  for (const Id id : code.order) {
    if (plan.varying[id] && is_inexact_math(code[id], code))
      code[id].leaf |= MathFlags::on_all_lanes;
  }
}

}  // namespace

Cost cost_of(std::span<const LoweredHook> hooks, const Facts& facts) {
  Cost cost;
  for (const LoweredHook& hook : hooks) cost += cost_of(hook.code, facts);
  return cost;
}

LoweredProgram lower_program(const Recording& recording, const Target& target,
                             std::vector<Alignment> alignments) {
  LoweredProgram program = {&recording, {}, {}};
  program.facts.alignments = std::move(alignments);
  // A rolled loop has a table of slots, which only a kernel's parameters lead to.
  const std::size_t rolled = recording.unpacks ? 0
                             : target.widen    ? least_rolled_widened
                                               : least_rolled;
  for (const Hook& hook : recording.hooks) {
    Code code = lower(recording, hook, {target.checked, rolled});
    // Whether a driver unrolls a loop, and so finds a table's constants, differs between programs.
    if (!code.tables.empty()) {
      mark_unknown_operands(code, recording);
      hide_constants(code, recording);
      code = schedule(code, recording);
    }
    Obstacle obstacle = target.widen ? find_obstacle(code, recording) : Obstacle{};
    if (target.widen && obstacle.empty()) keep_math_on_lanes(code, plan_ungrouped(code, recording));
    program.hooks.push_back({hook, std::move(code), std::move(obstacle)});
  }
  return program;
}

LoweredProgram specialise_program(const LoweredProgram& general, const Target& target,
                                  Facts facts) {
  LoweredProgram program = {general.recording, {}, std::move(facts), &general, &target};
  if (program.keeps_form()) program.facts.alignments = general.facts.alignments;
  for (std::size_t k = 0; k < general.hooks.size(); ++k) {
    program.hooks.push_back(specialise_inside(program, k, {}));
  }
  return program;
}

LoweredHook specialise_inside(const LoweredProgram& program, std::size_t k,
                              const std::array<std::uint32_t, 3>& margins) {
  const Target& target = *program.target;
  const std::size_t unrolled = target.relaxed ? 0
                               : target.widen ? most_unrolled_widened
                                              : most_unrolled;
  Facts facts = program.facts;
  facts.margins = margins;
  LoweredHook hook = program.general->hooks[k];
  hook.code =
      specialise(std::move(hook.code), *program.recording, facts, {!target.contract, unrolled});
  return hook;
}

std::vector<bool> open_slots(const LoweredProgram& general, const Target& target) {
  std::vector<bool> used(general.recording->slots.size());
  const auto note = [&](const std::vector<Node>& nodes) {
    for (const Node& node : nodes) {
      if (node.op == Op::slot) used[node.imm] = true;
    }
  };
  for (const LoweredHook& hook : general.hooks) {
    note(hook.code.nodes);
    for (const std::vector<Node>& entries : hook.code.tables) note(entries);
  }
  if (!target.contract && target.rounded_divide && !target.flushes_subnormals) return used;
  const Liberty liberty = target.relaxed              ? Liberty::reorder
                          : target.contract           ? Liberty::fuse
                          : target.flushes_subnormals ? Liberty::flush
                                                      : Liberty::divide_roughly;
  std::vector<bool> pinned(used.size());
  for (const LoweredHook& hook : general.hooks) {
    mark_slots_behind_floats(hook.code, liberty, pinned);
  }
  for (std::size_t slot = 0; slot < used.size(); ++slot) used[slot] = used[slot] && !pinned[slot];
  return used;
}

}  // namespace kiln::detail
