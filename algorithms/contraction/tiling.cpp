// Chooses the tiles of a contraction, and cuts it into parts where those are too few.
#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/contraction/plan.hpp"
#include "engine/chunks.hpp"
#include "engine/primitives/matrix.hpp"

namespace kiln::detail::contraction {
namespace {

using Tuned = TuningTable::Contractions;

// A fold of rows joins the results of at most so many tiles in one chain.
constexpr std::size_t most_tiles_in_a_chain = 128;
// A kernel counts the depth of a part in 32 bits.
constexpr std::size_t longest_span = 1 << 30;

// Times on a GPU, in the operations that one compute unit could do instead. That of a word is for
// four bytes.
constexpr double staged_word_time = 12;  // From global into local memory.
constexpr double piped_word_time = 10.5;
constexpr double read_word_time = 1.25;  // From there into one item's registers.
constexpr double fragment_word_time = 0.3;
constexpr double stored_total_time = 6;
constexpr double folded_total_time = 80;  // From one item's registers, through local memory.
constexpr double joined_total_time = 48;
constexpr double second_launch_time = 1e6;
constexpr double piped_pair_time = 1.0 / 16;

double real(std::size_t n) { return static_cast<double>(n); }

std::size_t tiles_of(const Problem& problem, const Tiling& t) {
  const Geometry& shape = problem.shape;
  return shape.batches * divide_up(shape.columns, t.used_columns) *
         (problem.best != nullptr ? 1 : divide_up(shape.rows, t.used_rows));
}

// Into as many parts as give at most `wanted_groups`, or as the kernel needs.
void cut(Tiling& t, const Problem& problem, std::size_t wanted_groups, const Tuned& tuned) {
  const bool folds = problem.best != nullptr;
  const std::size_t length = folds ? problem.shape.rows : problem.shape.depth;
  const std::size_t unit = folds ? t.used_rows : t.depth * values_per_word(*problem.left, t.form);
  const std::size_t least = folds ? unit : tuned.least_span;
  const std::size_t most = folds ? unit * most_tiles_in_a_chain : longest_span;
  const std::size_t wanted = std::max(
      std::min(wanted_groups / tiles_of(problem, t), length / least), divide_up(length, most));
  t.span = round_up(divide_up(length, wanted), unit);
  t.parts = divide_up(length, t.span);
}

std::size_t levels_for(std::size_t blocks) {
  return divide_up(std::bit_width(blocks - 1), level_bits);
}

std::size_t depth_of_part(const Problem& problem, const Tiling& t) {
  return problem.best != nullptr ? problem.shape.depth : std::min(t.span, problem.shape.depth);
}

std::size_t local_bytes(const Problem& problem, const Tiling& t) {
  constexpr std::size_t for_alignment = 256;
  const std::size_t best = problem.best != nullptr ? problem.best->size : 0;
  if (t.form == Form::cpu) {
    return (t.rows + t.pack) * (t.depth + t.pack) * problem.left->size +
           t.depth * t.columns_each * t.pack * problem.right->size +
           t.levels * t.rows * t.columns * problem.total->size + 2 * t.columns * best +
           for_alignment;
  }
  const auto line = [&](const Type& value, std::size_t words) {
    return pitch_of(value, t.form, words) * word_bytes_of(value, t.form);
  };
  const std::size_t right = problem.right_fixed ? 0 : line(*problem.right, t.columns);
  return std::max(2 * t.depth * (line(*problem.left, t.rows) + right), t.down * t.columns * best) +
         for_alignment;
}

void choose_cpu_patch(Tiling& t, const Problem& problem, const DeviceTraits& device) {
  constexpr std::size_t widest = 64, most_lanes = 16, most_rows = 12, most_operations = 256;
  const Geometry& shape = problem.shape;
  const std::size_t scalar = size_of(problem.total->leaves[0].kind);
  t.pack = std::min({widest / scalar, most_lanes, std::bit_floor(shape.columns)});
  // Processors with the widest vectors have 32 of them, and others 16. Some stay for the operands.
  const std::size_t registers = device.vector_bytes >= widest ? 32 * widest : 16 * widest / 2;
  const std::size_t room = problem.operations == 1 ? registers * 3 / 4 : registers / 2;
  const std::size_t pack_bytes = std::max(t.pack * problem.total->size, device.vector_bytes);
  const std::size_t packs =
      std::max<std::size_t>(std::min(room / pack_bytes, most_operations / problem.operations), 1);
  const std::size_t across = problem.right_fixed ? 4 : packs >= 16 ? 4 : packs >= 8 ? 2 : 1;
  t.columns_each = std::min({across, packs, std::bit_ceil(divide_up(shape.columns, t.pack))});
  t.rows_each = std::min({packs / t.columns_each, most_rows, std::bit_ceil(shape.rows)});
}

Tiling tile_for_cpu(const Problem& problem, const DeviceTraits& device, const Tuned& tuned) {
  const Geometry& shape = problem.shape;
  Tiling t = {Form::cpu};
  choose_cpu_patch(t, problem, device);
  const std::size_t strip = t.columns_each * t.pack;
  const auto halve = [](std::size_t& side, std::size_t unit) { side = round_up(side / 2, unit); };
  const auto shrink = [&](std::size_t& rows, std::size_t& columns) {
    const bool taller = rows > t.rows_each && (rows > columns || columns == strip);
    if (!taller && columns == strip) return false;
    taller ? halve(rows, t.rows_each) : halve(columns, strip);
    return true;
  };
  t.depth = tuned.block_depth;
  t.rows = problem.right_fixed ? 1 : round_up(tuned.tile_side, t.rows_each);
  t.columns = round_up(tuned.tile_side, strip);
  for (bool fits = false; !fits;) {
    const std::size_t blocks = problem.sums_floats ? divide_up(shape.depth, t.depth) : 1;
    t.levels = std::max<std::size_t>(levels_for(blocks), 1);
    fits = local_bytes(problem, t) <= device.local_memory_bytes || t.depth == 1;
    const bool small = t.rows * t.columns <= t.depth * strip / 2;
    if (!fits && (small || !shrink(t.rows, t.columns))) t.depth /= 2;
  }
  const auto even = [](std::size_t extent, std::size_t most, std::size_t unit) {
    return round_up(divide_up(extent, divide_up(extent, most)), unit);
  };
  t.used_rows = even(shape.rows, t.rows, t.rows_each);
  t.used_columns = even(shape.columns, t.columns, strip);
  // Smaller tiles share the work out, down to where packing would cost as much as the pairs.
  const std::size_t wanted = device.compute_units * tuned.tiles_per_unit;
  const auto has_much_work = [&] {
    const std::size_t totals = t.used_rows * t.used_columns;
    return totals > tuned.tile_side * (problem.right_fixed ? 0 : strip / 2) &&
           totals * shape.depth > tuned.least_pairs;
  };
  while (tiles_of(problem, t) < wanted && has_much_work() && shrink(t.used_rows, t.used_columns)) {
  }
  const double worth = std::min(shape.pairs() / real(tuned.least_pairs), real(wanted));
  cut(t, problem, static_cast<std::size_t>(worth), tuned);
  return t;
}

// `tile`, cut down to what the problem's registers and the device's groups allow.
Tiling fit(const Tuned::Tile& tile, const Problem& problem, Form form, const DeviceTraits& device,
           const Tuned& tuned) {
  constexpr std::size_t most_operations = 400, least_depth = 8, most_depth = 32;
  Tiling t = {form};
  std::tie(t.down, t.across) = std::pair(tile.down, tile.across);
  std::tie(t.rows_each, t.columns_each) = std::pair(tile.rows_each, tile.columns_each);
  const auto halve_larger = [](std::size_t& a, std::size_t& b) { (a > b ? a : b) /= 2; };
  const auto is_crowded = [&] {
    const std::size_t totals = t.rows_each * t.columns_each;
    const std::size_t operands =
        t.rows_each * problem.left->size + t.columns_each * problem.right->size;
    return totals > 1 && (totals * problem.total->size > tuned.total_bytes ||
                          operands > std::max(tuned.total_bytes / 4, most_value_bytes) ||
                          totals * problem.operations > most_operations);
  };
  while (form == Form::items && is_crowded()) halve_larger(t.rows_each, t.columns_each);
  while (t.group() > group_for(device, t.group())) halve_larger(t.down, t.across);
  for (bool fits = false; !fits;) {
    t.used_rows = t.rows = t.down * t.rows_each;
    t.used_columns = t.columns = t.across * t.columns_each;
    const std::size_t line =
        t.rows * word_bytes_of(*problem.left, form) +
        (problem.right_fixed ? 0 : t.columns * word_bytes_of(*problem.right, form));
    const std::size_t needed = divide_up(problem.shape.depth, values_per_word(*problem.left, form));
    // Few totals leave registers for more loads, and need more under way.
    const std::size_t staged = tuned.staged_bytes * (t.rows_each * t.columns_each <= 16 ? 2 : 1);
    const std::size_t wanted =
        std::min(std::bit_floor(staged * t.group() / line), std::bit_ceil(needed));
    t.depth = std::clamp(wanted, least_depth, problem.right_fixed ? tuned.chain : most_depth);
    const auto is_too_large = [&] { return local_bytes(problem, t) > device.local_memory_bytes; };
    while (t.depth > least_depth && is_too_large()) t.depth /= 2;
    fits = !is_too_large() || t.group() == 1;
    if (!fits) halve_larger(t.down, t.across);
  }
  return t;
}

bool has_many_totals(const Problem& problem, const Tiling& t, const Tuned& tuned) {
  return t.rows_each * t.columns_each * problem.total->size >
         tuned.max_registers * sizeof(float) / 2;
}

// Of one tile, at one depth.
double time_of_line(const Problem& problem, const Tiling& t) {
  const double words = real(problem.left->size) / 4;
  const double totals = real(t.rows * t.columns);
  const double staged = real(t.rows + (problem.right_fixed ? 0 : t.columns)) * words;
  const double read = real(t.group() * (t.rows_each + t.columns_each)) * words;
  if (t.form == Form::pipeline) return std::max(totals * piped_pair_time, staged * piped_word_time);
  return staged * staged_word_time +
         (t.form == Form::warps ? totals * words / 2 + read * fragment_word_time
                                : totals * real(problem.operations) + read * read_word_time);
}

// The share of its speed that a compute unit reaches. An item with twice the totals keeps it as
// busy as two, but a group of those that has it to itself leaves it idle at each barrier.
double share_of_speed(const Tiling& t, std::size_t groups, const Tuned& tuned) {
  if (t.form == Form::pipeline) return 1;
  const std::size_t weight = t.group() * (t.max_registers == 0 ? 2 : 1);
  const bool alone = t.max_registers == 0 && weight >= tuned.busy_items;
  return std::sqrt(std::min(real(groups * weight) / real(tuned.busy_items), 1.0)) *
         (alone ? 0.85 : 1);
}

double time_of(const Problem& problem, const Tiling& t, const DeviceTraits& device,
               const Tuned& tuned) {
  const bool folds = problem.best != nullptr;
  const double tile =
      real(round_up(depth_of_part(problem, t), t.depth)) * time_of_line(problem, t) +
      real(t.rows * t.columns) * stored_total_time +
      (folds ? real(t.down * t.columns) * folded_total_time : 0);
  const std::size_t groups = tiles_of(problem, t) * t.parts;
  const std::size_t groups_each = divide_up(groups, device.compute_units);
  const double joined = real(groups_each * t.columns * (folds ? 1 : t.rows));
  return real(groups_each * (folds ? t.span / t.rows : 1)) * tile /
             share_of_speed(t, groups_each, tuned) +
         (t.parts == 1 ? 0 : second_launch_time + joined * joined_total_time);
}

SmallVector<Tiling, 14> candidates_for(const Problem& problem, Form form,
                                       const DeviceTraits& device, const Tuned& tuned) {
  SmallVector<Tiling, 14> all;
  if (form == Form::pipeline) {
    constexpr std::size_t rows = (pipeline_teams - 1) * MatrixTeam::rows;
    for (std::size_t n = MatrixTeam::most_columns; n >= MatrixTeam::least_columns; n /= 2) {
      all.push_back({.form = form,
                     .rows = rows,
                     .columns = n,
                     .depth = MatrixTeam::line,
                     .down = pipeline_teams,
                     .across = MatrixTeam::items,
                     .used_rows = rows,
                     .used_columns = n});
    }
  } else if (problem.right_fixed) {
    for (const std::size_t each : {4, 2, 1})
      all.push_back(fit({1, tuned.busy_items / 4, 1, each}, problem, form, device, tuned));
  } else {
    for (Tuned::Tile tile : tuned.tiles) {
      // Such a product was measured to be faster with a square tile's items the other way round.
      if (form == Form::items && problem.product && problem.both_deep &&
          tile.down * tile.rows_each == tile.across * tile.columns_each) {
        tile = {tile.across, tile.down, tile.columns_each, tile.rows_each};
      }
      const Tiling t = fit(tile, problem, form, device, tuned);
      const bool whole_blocks =
          t.down % MatrixBlock::down == 0 && t.across % MatrixBlock::across == 0 &&
          t.rows_each * t.columns_each * problem.total->size <= tuned.total_bytes;
      if (form != Form::warps || whole_blocks) all.push_back(t);
    }
  }
  return all;
}

Tiling tile_for_gpu(const Problem& problem, Form form, const DeviceTraits& device,
                    const Tuned& tuned) {
  Tiling best = {form};
  double least = std::numeric_limits<double>::infinity();
  for (Tiling t : candidates_for(problem, form, device, tuned)) {
    if (!has_many_totals(problem, t, tuned)) t.max_registers = tuned.max_registers;
    const std::size_t items = tuned.busy_items / (t.max_registers != 0 ? 1 : 2);
    const std::size_t resident = std::max<std::size_t>(items / t.group(), 1);
    for (const std::size_t groups_per_unit : {std::size_t{0}, resident, 2 * resident}) {
      cut(t, problem, groups_per_unit * device.compute_units, tuned);
      const double time = time_of(problem, t, device, tuned);
      if (time < least) std::tie(best, least) = std::pair(t, time);
    }
  }
  if (problem.sums_floats && form != Form::pipeline) {
    const std::size_t chain = problem.product ? tuned.product_chain : tuned.chain;
    best.levels = levels_for(divide_up(depth_of_part(problem, best), chain));
  }
  return best;
}

}  // namespace

std::size_t values_per_word(const Type& value, Form form) {
  return form == Form::warps && value.size == 2 ? 2 : 1;
}

std::size_t word_bytes_of(const Type& value, Form form) {
  return value.size * values_per_word(value, form);
}

std::size_t pitch_of(const Type& value, Form form, std::size_t words) {
  constexpr std::size_t longest_run = 4;
  if (form == Form::warps) return words + fragment_padding(word_bytes_of(value, form));
  return words == 1 ? 1 : round_up(words, longest_run) + longest_run;
}

Tiling choose_tiling(const Problem& problem, Form form, const DeviceTraits& device) {
  const Tuned& tuned = tuning_for(device).contractions;
  return form == Form::cpu ? tile_for_cpu(problem, device, tuned)
                           : tile_for_gpu(problem, form, device, tuned);
}

}  // namespace kiln::detail::contraction
