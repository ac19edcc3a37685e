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
    if (plan.varying[id] && is_inexact_math(code[id], code)) code[id].leaf |= MathFlags::on_all_lanes;
  }
}

bool rounds_exactly(const Target& target) { return !target.contract && target.rounded_divide; }

}  // namespace

Cost LoweredProgram::cost(const Facts& lengths) const {
  Cost total;
  for (const LoweredHook& hook : hooks) total += cost_of(hook.code, lengths);
  return total;
}

LoweredProgram lower_program(const Recording& recording, const Target& target,
                             std::vector<Alignment> alignments) {
  LoweredProgram program = {&recording, {}, {}};
  program.facts.alignments = std::move(alignments);
  for (const Hook& hook : recording.hooks) {
    Code code = lower(recording, hook,
                      {target.checked, target.widen ? least_rolled_widened : least_rolled});
    // Whether a driver unrolls a loop, and so finds a table's constants, differs between programs.
    if (!code.tables.empty()) {
      mark_unknown_operands(code, recording);
      hide_constants(code, recording);
      code = schedule(code, recording);
    }
    std::string obstacle = target.widen ? find_obstacle(code, recording) : "";
    if (target.widen && obstacle.empty()) keep_math_on_lanes(code, plan_widening(code, recording));
    program.hooks.push_back({&hook, std::move(code), std::move(obstacle)});
  }
  return program;
}

LoweredProgram specialise_program(const LoweredProgram& general, const Target& target, Facts facts) {
  const Recording& recording = *general.recording;
  LoweredProgram program = {&recording, {}, std::move(facts), true};
  const std::size_t unrolled = target.widen ? most_unrolled_widened : most_unrolled;
  for (const LoweredHook& hook : general.hooks) {
    program.hooks.push_back(
        {hook.hook,
         specialise(hook.code, recording, program.facts, {rounds_exactly(target), target.relaxed ? 0 : unrolled}),
         hook.obstacle});
  }
  return program;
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
  if (rounds_exactly(target)) return used;
  std::vector<bool> pinned(used.size());
  for (const LoweredHook& hook : general.hooks) {
    mark_slots_behind_floats(hook.code, target.relaxed, pinned);
  }
  for (std::size_t slot = 0; slot < used.size(); ++slot) used[slot] = used[slot] && !pinned[slot];
  return used;
}

}  // namespace kiln::detail
