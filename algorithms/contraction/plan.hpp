// The plan of a contraction: its form, its tiles, and the call that runs them.
#pragma once

#include <optional>

#include "algorithms/contraction/contraction.hpp"
#include "engine/call.hpp"

namespace kiln::detail::contraction {

/// The largest value of an operand, and the largest total.
inline constexpr std::size_t most_value_bytes = 64;
/// Each level of a float sum's totals takes 2^`level_bits` from the one below.
inline constexpr std::size_t level_bits = 6;
/// In a group of the pipeline: one copies, and the others multiply.
inline constexpr std::size_t pipeline_teams = 3;

enum class Form {
  cpu,
  items,     ///< Any GPU, any pair.
  warps,     ///< Products on matrix units, with operands from hooks or from memory.
  pipeline,  ///< Products of halves from memory, on the matrix units of teams.
};

/// What the choice of tiles goes by.
struct Problem {
  Geometry shape;
  const Type *left, *right, *total;
  const Type* best = nullptr;  ///< Set if the rows are folded, in this type.
  std::size_t operations = 1;  ///< Of adding one pair.
  bool product = false;
  bool sums_floats = false;
  bool right_fixed = false;
  bool both_deep = false;  ///< Whether both sides' neighbours in memory differ in depth.
};

/// It depends on the problem and the device alone, so float results repeat.
struct Tiling {
  [[nodiscard]] std::size_t group() const { return down * across; }

  Form form;
  std::size_t rows = 1, columns = 1;  ///< Of a tile. On a CPU, the most.
  std::size_t depth = 1;              ///< Of a step, in words.
  std::size_t down = 1, across = 1;   ///< The items of a group.
  /// The totals in an item's registers. A CPU counts its columns in packs.
  std::size_t rows_each = 1, columns_each = 1;
  std::size_t pack = 1;                         ///< On a CPU.
  std::size_t used_rows = 1, used_columns = 1;  ///< Of a tile, in this launch.
  std::size_t parts = 1;                        ///< Of the depth or, if they are folded, the rows.
  std::size_t span = 1;                         ///< Of a part.
  std::size_t levels = 0;                       ///< Of a float sum.
  std::size_t max_registers = 0;
};

Tiling choose_tiling(const Problem& problem, Form form, const DeviceTraits& device);

/// The bytes of one side's word in local memory, the values in it, and the words of a line there.
std::size_t word_bytes_of(const Type& value, Form form);
std::size_t values_per_word(const Type& value, Form form);
std::size_t pitch_of(const Type& value, Form form, std::size_t words);

/// How a kernel reads one side.
struct Reading {
  bool deep = true;  ///< Whether neighbours in memory differ in depth.
  /// Set if it is read without its hook. The other way than its neighbours, it has this stride.
  std::optional<Span> memory = {};
  std::int64_t stride = 0;
};

/// The trace has the hooks `pair`, `add_pair`, `combine` and a walk's `store`; each side's `load`
/// or `start`; and `candidate` and `choose` if rows are folded.
Call plan(const Trace& trace, const Problem& problem, const Tiling& tiling, const Reading& left,
          const Reading& right, const DeviceTraits& device, CallSite site);

/// About how many simple operations a hook takes.
std::size_t operations_of(const Trace& trace, std::string_view hook);

}  // namespace kiln::detail::contraction
