// Finds the small steps that repeat, and so are worth a kernel that runs many of them.
#include <map>

#include "algorithms/fusion/plan.hpp"

namespace kiln::detail::fusion {
namespace {

constexpr std::size_t least_repeats = 4;
constexpr std::size_t least_steps = 6;
constexpr std::size_t most_step_size = 600;
// One group outruns several launches on as much work as this many units have when they are small.
constexpr std::size_t units_of_a_lone_group = 2;

bool can_be_step(const Group& group, const DeviceTraits& device) {
  const std::size_t units = has_grid_barrier(device) ? device.compute_units
                            : device.gpu             ? units_of_a_lone_group
                                                     : 1;
  return group.form != Group::Form::rows && group.commutative && !group.weight.has_calls &&
         group.weight.size <= most_step_size &&
         is_small(group.shape.volume(), group.weight, device, units);
}

// Lists the run's memories. False if they are too many.
bool list_memories(const Plan& plan, std::span<const BufferState> buffers,
                   std::span<const std::size_t> first_use, Run& run) {
  run.memories.clear();
  for (const Group& group : std::span(plan.groups).subspan(run.first, run.count)) {
    for (const Operand& operand : group.operands) {
      const std::uint32_t b = operand.buffer;
      const bool within = !buffers[b].alive && buffers[b].fresh && first_use[b] >= run.first &&
                          plan.last_use[b] <= run.first + run.count;
      if (!operand.in_memory || within || std::ranges::count(run.memories, b) != 0) continue;
      if (run.memories.size() == most_memories) return false;
      run.memories.push_back(b);
    }
  }
  return true;
}

}  // namespace

std::vector<Run> plan_runs(const Plan& plan, std::size_t count,
                           std::span<const BufferState> buffers, const DeviceTraits& device) {
  std::map<Digest, std::size_t> repeats;
  std::vector<std::size_t> first_use(buffers.size(), SIZE_MAX);
  std::vector<const std::size_t*> repeats_of(count);
  for (std::size_t g = 0; g < count; ++g) {
    const Group& group = plan.groups[g];
    if (count >= least_steps && can_be_step(group, device)) repeats_of[g] = &++repeats[group.code];
    for (const Operand& o : group.operands) first_use[o.buffer] = std::min(first_use[o.buffer], g);
  }

  std::vector<Run> runs;
  for (std::size_t g = 0; g < count; g += runs.back().count) {
    Run& run = runs.emplace_back(Run{g, 0});
    SmallVector<const std::size_t*, most_stages> stages;
    for (; g + run.count < count; ++run.count) {
      const std::size_t* const stage = repeats_of[g + run.count];
      if (stage == nullptr || *stage < least_repeats) break;
      if (std::ranges::count(stages, stage) != 0) continue;
      if (stages.size() == most_stages) break;
      stages.push_back(stage);
    }
    while (run.count >= least_steps && !list_memories(plan, buffers, first_use, run))
      run.count -= std::max<std::size_t>(run.count / 4, 1);
    if (run.count < least_steps) run = {g};
  }
  return runs;
}

}  // namespace kiln::detail::fusion
