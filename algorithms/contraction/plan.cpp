// Puts the skeleton of a contraction together, and lays out its launch.
#include "algorithms/contraction/plan.hpp"

#include <embedded/algorithms/contraction/kernels/common.hpp>
#include <embedded/algorithms/contraction/kernels/cpu.hpp>
#include <embedded/algorithms/contraction/kernels/gpu.hpp>
#include <embedded/algorithms/contraction/kernels/gpu_items.hpp>
#include <embedded/algorithms/contraction/kernels/gpu_pipeline.hpp>
#include <embedded/algorithms/contraction/kernels/gpu_side.hpp>
#include <embedded/algorithms/contraction/kernels/gpu_warps.hpp>

#include <numeric>

#include "dsl/optimise/cost.hpp"
#include "engine/chunks.hpp"
#include "engine/primitives/matrix.hpp"
#include "engine/primitives/primitives.hpp"

namespace kiln::detail::contraction {
namespace {

constexpr std::size_t widest_access = 16;
constexpr std::size_t rows_in_a_band = 8;
// From this many operations, the code that stores a total is not repeated for each row.
constexpr std::size_t heavy_result = 24;

// The names that gpu_side.cl knows one side by.
struct SideNames {
  std::string_view prelude, pitch, direct, vector, run, run_alignment;
};

#define KILN_SIDE_NAMES(UPPER, lower)                                                             \
  SideNames {                                                                                     \
    "#define SIDE(name) " #UPPER "_##name\n#define OWN(name) " #lower "_##name", #UPPER "_PITCH", \
        #UPPER "_DIRECT", #UPPER "_VECTOR", #UPPER "_RUN", #UPPER "_RUN_ALIGNMENT"                \
  }
constexpr SideNames left_names = KILN_SIDE_NAMES(LEFT, left);
constexpr SideNames right_names = KILN_SIDE_NAMES(RIGHT, right);
#undef KILN_SIDE_NAMES

std::size_t alignment_for(std::size_t bytes) {
  return std::min(widest_access, std::size_t{1} << std::countr_zero(bytes));
}

// Returns the side's run.
std::size_t add_side(Skeleton& skeleton, const SideNames& names, const Type& value,
                     const Reading& reading, Form form, std::size_t tile, std::size_t most_run) {
  const std::size_t word = word_bytes_of(value, form);
  const std::size_t vector = reading.memory ? widest_access / word : 1;
  const std::size_t run =
      std::bit_floor(std::clamp<std::size_t>(widest_access / word, 1, most_run));
  skeleton.constants.insert(skeleton.constants.end(),
                            {{names.pitch, pitch_of(value, form, tile)},
                             {names.direct, reading.memory.has_value()},
                             {names.vector, vector},
                             {names.run, run},
                             {names.run_alignment, alignment_for(run * word)}});
  skeleton.sources.insert(skeleton.sources.end(),
                          {names.prelude, embedded::contraction_kernels_gpu_side});
  return run;
}

void add_gpu_kernel(Skeleton& skeleton, const Trace& trace, const Problem& problem, const Tiling& t,
                    const Reading& left, const Reading& right, const DeviceTraits& device) {
  constexpr std::size_t longest_run = 4;
  const TuningTable::Contractions& tuned = tuning_for(device).contractions;
  const std::size_t per_word = values_per_word(*problem.left, t.form);
  add_compiler_hints(skeleton, device);
  add_side(skeleton, left_names, *problem.left, left, t.form, t.rows,
           std::min(t.rows_each, longest_run));
  std::size_t run = add_side(skeleton, right_names, *problem.right, right, t.form, t.columns,
                             problem.right_fixed ? 1 : std::min(t.columns_each, longest_run));
  if (t.form == Form::warps) {
    add_matrix_blocks(skeleton, problem.left->leaves[0].kind, device);
    run = MatrixBlock::columns_each;
  }
  skeleton.pack = problem.best == nullptr && problem.shape.columns % run == 0 ? run : 1;
  const std::size_t totals = t.rows_each * t.columns_each;
  const std::size_t unroll = std::clamp<std::size_t>(
      tuned.most_unrolled / (totals * problem.operations), 1, problem.right_fixed ? 8 : t.depth);
  const std::size_t chain = problem.product ? tuned.product_chain : tuned.chain;
  skeleton.constants.insert(
      skeleton.constants.end(),
      {{"DOWN", t.down},
       {"ACROSS", t.across},
       {"COLUMNS_EACH", t.columns_each},
       {"PAIRED", per_word == 2},
       {"PER_WORD", per_word},
       {"UNROLL", skeleton.constant("UNROLLS") != 0 && !has_loops(trace) ? unroll : 1},
       {"BLOCK_STEPS", chain / (t.depth * per_word)},
       {"WHOLE_ROWS", problem.best != nullptr && problem.shape.rows % t.rows == 0},
       {"HEAVY_RESULT", operations_of(trace, "store") >= heavy_result}});
  skeleton.max_registers = t.max_registers;
  skeleton.sources.insert(skeleton.sources.end(),
                          {t.form == Form::warps ? embedded::contraction_kernels_gpu_warps
                                                 : embedded::contraction_kernels_gpu_items,
                           embedded::contraction_kernels_gpu});
}

void add_pipeline_kernel(Skeleton& skeleton, const Problem& problem, const Tiling& t,
                         const Reading& left, const Reading& right, const DeviceTraits& device) {
  constexpr std::size_t halves_in_an_access = widest_access / 2;
  add_matrix_teams(skeleton, {t.columns, left.deep, right.deep}, device);
  skeleton.pack = std::gcd(problem.shape.columns, halves_in_an_access);
  skeleton.define({"STAGES", MatrixTeam::wide_bytes / ((t.rows + t.columns) * t.depth * 2)});
  skeleton.sources.push_back(embedded::contraction_kernels_gpu_pipeline);
}

void add_cpu_kernel(Skeleton& skeleton, const Problem& problem, const Tiling& t,
                    const Reading& left) {
  skeleton.pack = t.pack;
  skeleton.planar = {{"right_from_planes", problem.right}};
  if (problem.best != nullptr) skeleton.planar.push_back({"totals_from_planes", problem.total});
  skeleton.planar.push_back(
      {"from_planes", problem.best != nullptr ? problem.best : problem.total});
  skeleton.define({"PACKS_EACH", t.columns_each});
  skeleton.define({"LEFT_PITCH", (divide_up(left.deep ? t.depth : t.rows, t.pack) | 1) * t.pack});
  skeleton.sources.push_back(embedded::contraction_kernels_cpu);
}

}  // namespace

std::size_t operations_of(const Trace& trace, std::string_view hook) {
  constexpr std::size_t slow = 20, division = 8;
  const Recording& recording = trace.recording();
  const Id scope = std::ranges::find(recording.hooks, hook, &Hook::name)->scope;
  std::size_t count = 0;
  for (const Node& node : std::span(&recording.tape[scope], recording.tape[scope].imm - scope)) {
    if (is_slow_math(node) || node.op == Op::call || opens_loop(node.op)) {
      count += slow;
    } else if (is_pure(node.op)) {
      count += node.op == Op::divide || node.op == Op::remainder ? division : 1;
    }
  }
  return std::max<std::size_t>(count, 1);
}

Call plan(const Trace& trace, const Problem& problem, const Tiling& t, const Reading& left,
          const Reading& right, const DeviceTraits& device, CallSite site) {
  const Geometry& shape = problem.shape;
  const bool folds = problem.best != nullptr;
  const auto on_cpu = DeclaredHook::packed_if(t.form == Form::cpu);
  // A driver that emulates a group's items takes very long over unrolled code, and gains nothing.
  const bool unrolls = device.optimises && (t.form == Form::cpu || !device.inverts_loops);
  Call call(trace, {.name = "contraction",
                    .sources = {embedded::contraction_kernels_common},
                    .hooks = {{"pair", on_cpu},
                              {"add_pair", on_cpu},
                              {"combine", on_cpu},
                              {"left_load", on_cpu},
                              {"right_load", on_cpu},
                              "left_start",
                              "right_start",
                              {"candidate", on_cpu},
                              {"choose", on_cpu},
                              {"store", DeclaredHook::packed}},
                    .types = {{"Acc", problem.total},
                              {"LEFT_VALUE", problem.left},
                              {"RIGHT_VALUE", problem.right}},
                    .constants = {{"GROUP", t.group()},
                                  {"LEFT_TILE", t.rows},
                                  {"RIGHT_TILE", t.columns},
                                  {"DEPTH", t.depth},
                                  {"ROWS_EACH", t.rows_each},
                                  {"LEFT_DEEP", left.deep},
                                  {"RIGHT_DEEP", right.deep},
                                  {"RIGHT_FIXED", problem.right_fixed},
                                  {"PRODUCT", problem.product},
                                  {"FOLDS", folds},
                                  {"LEVELS", t.levels},
                                  {"LEVEL_BITS", level_bits},
                                  {"BAND", rows_in_a_band},
                                  {"UNROLLS", unrolls}},
                    .in_place = true,
                    .writes_through_hooks = true,
                    .site = site});
  Skeleton& skeleton = call.skeletons.front();
  if (folds) skeleton.types.push_back({"Best", problem.best});
  if (t.form == Form::cpu) {
    add_cpu_kernel(skeleton, problem, t, left);
  } else if (t.form == Form::pipeline) {
    add_pipeline_kernel(skeleton, problem, t, left, right, device);
  } else {
    add_gpu_kernel(skeleton, trace, problem, t, left, right, device);
  }

  const std::size_t row_tiles = folds ? 1 : divide_up(shape.rows, t.used_rows);
  const std::size_t column_tiles = divide_up(shape.columns, t.used_columns);
  const std::size_t tiles = t.parts * shape.batches * row_tiles * column_tiles;
  const auto launch = [&](std::size_t groups, auto... own) {
    call.launch("contract", groups, t.group(), shape.batches, shape.rows, shape.columns,
                shape.depth, t.span, own..., Word32(row_tiles), Word32(column_tiles));
  };
  const MemoryId lefts = left.memory ? call.reads(*left.memory) : MemoryId{};
  const MemoryId rights = right.memory ? call.reads(*right.memory) : MemoryId{};
  if (t.form == Form::pipeline) {
    launch(std::min(tiles, device.compute_units), lefts, left.stride, rights, right.stride,
           Word32(tiles));
    return call;
  }
  const std::size_t most = max_items_per_launch / t.group();
  for (std::size_t first = 0; first < tiles; first += most) {
    const std::size_t groups = std::min(tiles - first, most);
    if (t.form == Form::cpu) {
      launch(groups, Word32(t.used_rows), Word32(t.used_columns), Word32(first));
    } else {
      launch(groups, lefts, left.stride, rights, right.stride, Word32(first));
    }
  }
  return call;
}

}  // namespace kiln::detail::contraction
