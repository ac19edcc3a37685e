// Runs many small groups in one launch, which takes their numbers and buffers from a table.
#include <fmt/core.h>

#include <embedded/algorithms/fusion/kernels/cpu_step.hpp>
#include <embedded/algorithms/fusion/kernels/cpu_steps.hpp>
#include <embedded/algorithms/fusion/kernels/gpu_dispatch.hpp>
#include <embedded/algorithms/fusion/kernels/gpu_step.hpp>
#include <embedded/algorithms/fusion/kernels/gpu_steps.hpp>
#include <embedded/algorithms/fusion/kernels/table.hpp>
#include <map>

#include <kiln/core/element.hpp>

#include "algorithms/fusion/kernels/forms.hpp"
#include "algorithms/fusion/kernels/passes.hpp"
#include "engine/chunks.hpp"

namespace kiln::detail::fusion {
namespace {

// See table.cl.
constexpr std::size_t control_words = 16;
constexpr std::size_t header_words = 2;
constexpr int memory_bits = 8;
constexpr std::size_t temporary_alignment = 128;
// The rows before it that a step's row is compared with.
constexpr std::size_t rows_looked_back = 2 * most_stages;

constexpr Operator any_total("Total", "join_totals(words, memories, a, b)");

// Where the buffers that begin and end within a run lie, in one scratch memory.
class Arena {
 public:
  Arena(const Plan& plan, const Run& run) : plan_(plan) {
    for (const Group& group : std::span(plan.groups).subspan(run.first, run.count)) {
      for (const Operand& o : group.operands) {
        if (!o.in_memory || std::ranges::count(run.memories, o.buffer) != 0) continue;
        Room& room = rooms_[o.buffer];
        room.bytes = std::max(room.bytes, round_up(o.end(), temporary_alignment));
      }
    }
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  std::size_t offset_of(std::uint32_t buffer) {
    Room& room = rooms_.at(buffer);
    if (room.offset != unplaced) return room.offset;
    const auto freed = free_.find(room.bytes);
    if (freed == free_.end()) return room.offset = std::exchange(bytes_, bytes_ + room.bytes);
    return room.offset = free_.extract(freed).mapped();
  }

  // Frees the rooms that the group number `g` was the last to use.
  void pass(std::size_t g) {
    for (const Operand& o : plan_.groups[g].operands) {
      const auto room = plan_.last_use[o.buffer] == g + 1 ? rooms_.find(o.buffer) : rooms_.end();
      if (room == rooms_.end()) continue;
      if (room->second.offset != unplaced) free_.emplace(room->second.bytes, room->second.offset);
      rooms_.erase(room);
    }
  }

 private:
  static constexpr std::size_t unplaced = SIZE_MAX;
  struct Room {
    std::size_t bytes = 0;
    std::size_t offset = unplaced;
  };

  const Plan& plan_;
  std::map<std::uint32_t, Room> rooms_;
  std::multimap<std::size_t, std::size_t> free_;  // Offsets by size.
  std::size_t bytes_ = 0;
};

// The slots and resources of one stage.
struct StageWords {
  StageWords(const Fused& fused, std::size_t stage)
      : first_slot(stage == 0 ? 0 : fused.stages[stage - 1].slots),
        slots(fused.stages[stage].slots - first_slot),
        first_resource(stage == 0 ? 0 : fused.stages[stage - 1].resources),
        resources(fused.stages[stage].resources - first_resource) {}

  std::size_t first_slot, slots, first_resource, resources;
};

std::size_t words_of_a_step(const Fused& fused) {
  std::size_t most = 0;
  for (std::size_t k = 0; k < fused.stages.size(); ++k) {
    const StageWords words(fused, k);
    most = std::max(most, words.slots + words.resources);
  }
  return header_words + most;
}

// Drops the table's last row if a recent one equals it, and returns where the row then starts. A
// small table goes to a GPU inside the command that uploads it.
std::size_t share_last_row(std::vector<std::uint64_t>& table, std::size_t first_row,
                           std::size_t stride) {
  const std::size_t last = table.size() - stride;
  const std::size_t earlier = std::min((last - first_row) / stride, rows_looked_back);
  for (std::size_t row = last - earlier * stride; row < last; row += stride) {
    if (!std::equal(&table[row], &table[row + stride], &table[last])) continue;
    table.resize(last);
    return row;
  }
  return last;
}

// Returns the bytes of the arena.
std::size_t fill_table(const Fused& fused, std::span<const Group* const> stages, const Plan& plan,
                       const Run& run, const Held& held, std::vector<std::uint64_t>& table) {
  const std::size_t stride = words_of_a_step(fused);
  const std::size_t first_row = control_words + run.count;
  table.assign(first_row, 0);
  Arena arena(plan, run);
  for (std::size_t k = 0; k < run.count; ++k) {
    const Group& group = plan.groups[run.first + k];
    const std::size_t stage = std::ranges::find(stages, group.code, &Group::code) - stages.begin();
    const StageWords words(fused, stage);
    table.resize(table.size() + stride);
    std::uint64_t* word = &table[table.size() - stride];
    *word++ = stage;
    *word++ = group.shape.volume();
    for (const SlotSource& source : std::span(fused.slots).subspan(words.first_slot, words.slots))
      *word++ = held.value_of(group, source);
    for (std::size_t r = 0; r < words.resources; ++r) {
      const std::size_t operand = fused.operands[words.first_resource + r];
      if (operand == Fused::no_operand) continue;
      const Operand& o = group.operands[operand];
      const auto listed = std::ranges::find(run.memories, o.buffer);
      word[r] = listed != run.memories.end()
                    ? o.begin() << memory_bits | (listed - run.memories.begin() + 1)
                    : (arena.offset_of(o.buffer) + o.begin()) << memory_bits;
    }
    const std::size_t row = share_last_row(table, first_row, stride);
    table[control_words + k] = row;
    arena.pass(run.first + k);
  }
  return arena.bytes();
}

void add_step_sources(Skeleton& skeleton, const Fused& fused, const DeviceTraits& device) {
  auto& sources = skeleton.sources;
  sources.insert(sources.end(), {fused.lists, embedded::fusion_kernels_table});
  if (!device.gpu) {
    for (const Fused::Stage& stage : fused.stages) {
      add_cpu_stage(skeleton, stage);
      sources.insert(sources.end(), {embedded::fusion_kernels_cpu_step, stage.epilogue});
    }
    sources.push_back(embedded::fusion_kernels_cpu_steps);
    return;
  }
  add_warps(skeleton);
  add_grid_barrier(skeleton, has_grid_barrier(device));
  for (const Fused::Stage& stage : fused.stages)
    sources.insert(sources.end(),
                   {stage.prologue, embedded::fusion_kernels_gpu_step, stage.epilogue});
  sources.push_back(embedded::fusion_kernels_gpu_dispatch);
  add_collectives(skeleton, any_total);
  sources.push_back(embedded::fusion_kernels_gpu_steps);
}

}  // namespace

SmallVector<const Group*, most_stages> stages_of(std::span<const Group> steps) {
  SmallVector<const Group*, most_stages> stages;
  for (const Group& step : steps) {
    if (std::ranges::count(stages, step.code, &Group::code) == 0) stages.push_back(&step);
  }
  std::ranges::sort(stages, {}, &Group::code);
  return stages;
}

void splice_steps(Fused& fused, std::span<const Group* const> stages, const Held& held) {
  fused.trace.recording().unpacks = true;
  std::string all = "#define EACH_STAGE(visit)";
  std::string folding = "#define EACH_FOLDING_STAGE(visit)";
  for (const Group* group : stages) {
    const std::string suffix = std::to_string(fused.stages.size());
    const std::size_t first_slot = fused.slots.size();
    const std::size_t first_resource = fused.operands.size();
    Splicer splicer(fused, *group, held);
    Pass pass(fused, splicer, *group, held);
    pass.name_types(suffix);
    if (held.device.gpu) {
      pass.add_load_hook("load" + suffix, Splicer::Given::index, false, is_stored);
      fused.hooks.back().forms = DeclaredHook::scalar;
    } else {
      pass.add_walking_hooks(suffix);
      const Type& extents = splicer.add_extents_hook("extents" + suffix);
      if (fused.stages.empty()) fused.named_types.push_back({"Extents", &extents});
    }
    pass.add_combine_hook("combine" + suffix, !held.device.gpu);
    all += fmt::format(" visit({})", suffix);
    if (pass.accumulator() != nullptr) {
      folding += fmt::format(" visit({})", suffix);
      pass.open_finish_hook("finish" + suffix);
      splicer.close();
    }
    fused.add_stage(suffix, pass.accumulator() != nullptr,
                    {{"EDGES", group->shape.has_edges()},
                     {"REPEATABLE", is_repeatable(*group)},
                     {"SLOT0", first_slot},
                     {"SLOTS", fused.slots.size() - first_slot},
                     {"SPAN0", first_resource},
                     {"SPANS", fused.operands.size() - first_resource}});
  }
  fused.lists = fmt::format("{}\n{}\n", all, folding);
}

Call plan_steps(const Fused& fused, std::span<const Group* const> stages, const Plan& plan,
                const Run& run, const Held& held, std::vector<std::uint64_t>& table,
                CallSite site) {
  const DeviceTraits& device = held.device;
  const std::size_t total_bytes = fused.accumulator != nullptr ? fused.accumulator->size : 1;
  const std::size_t group =
      device.gpu ? group_for(device, std::min(tuning_for(device).fusion.step_group,
                                              device.local_memory_bytes / 4 / total_bytes))
                 : 1;
  const std::size_t tiles = has_grid_barrier(device) ? std::min(device.compute_units, group) : 1;
  Call call = fused.call("steps", site);
  Skeleton& skeleton = call.skeletons.front();
  skeleton.pack = device.gpu ? 1 : device.lanes;
  skeleton.constants = {{"GPU", device.gpu},
                        {"GROUP", group},
                        {"TILES", tiles},
                        {"ANY_FOLDS", fused.accumulator != nullptr},
                        {"CONTROL_WORDS", control_words},
                        {"HEADER_WORDS", header_words},
                        {"STEP_WORDS", words_of_a_step(fused)},
                        {"MEMORY_BITS", memory_bits},
                        {"HAS_EXTENTS", true}};
  add_step_sources(skeleton, fused, device);

  const std::size_t arena_bytes = fill_table(fused, stages, plan, run, held, table);
  std::size_t most = 0;
  for (const Group& step : std::span(plan.groups).subspan(run.first, run.count))
    most = std::max(most, step.shape.volume());
  // A union is padded by less than its size.
  const bool has_partials = fused.accumulator != nullptr && device.gpu;
  const MemoryId words = call.scratch(table.size() * sizeof table[0], table.data());
  const MemoryId partials = call.scratch(has_partials ? 2 * total_bytes * tiles : 0);
  const MemoryId arena = call.scratch(arena_bytes);
  Step& step = call.launch("steps", std::min(tiles, divide_up(most, group)), group, words,
                           Word32(run.count), partials, arena);
  for (std::size_t k = 0; k < most_memories; ++k) {
    step.arguments.emplace_back(
        k < run.memories.size()
            ? call.writes({held.buffers[run.memories[k]], 0, 0, &type_of<char>()})
            : MemoryId{});
  }
  return call;
}

}  // namespace kiln::detail::fusion
