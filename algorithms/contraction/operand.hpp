// One side of a contraction as a kernel sees it: by batch, by its place along a tile, and by depth.
#pragma once

#include "algorithms/contraction/plan.hpp"

namespace kiln::detail::contraction {

enum class Role { left, right };

class Operand {
 public:
  /// The side of `job` whose own axes are the rows or the columns.
  Operand(const Contraction& job, Role side);

  [[nodiscard]] const Type& type() const { return *side_.type; }
  [[nodiscard]] const Reading& reading() const { return reading_; }
  /// Whether its values lie in memory as they are, with neighbours one way, in aligned lines.
  [[nodiscard]] bool is_aligned() const { return reading_.memory.has_value(); }

  /// Whether those lines start elsewhere than a cache's do.
  [[nodiscard]] bool straddles() const;
  /// Whether they are numbers that lie in memory as they are, but not in whole aligned pieces.
  [[nodiscard]] bool is_out_of_step() const {
    return in_memory_ && !(is_aligned() && ends_whole());
  }

  /// Copies its values into aligned lines, which end in zeros. It stays as it is if memory is
  /// short.
  void align(const Executor& executor);

  /// Records the hook by which a kernel reads it in `role`. The hooks that store must be there.
  void trace(Trace& trace, Role role, const Tiling& tiling);

  /// Writes the coordinates of a place along its own axes among those of the result.
  void place(const Term& x, std::span<Term> coordinates) const;

 private:
  void find_memory(Strided memory);
  void load(const Term& batch, const Term& x, const Term& k, std::span<Term> value) const;
  [[nodiscard]] bool ends_whole() const;
  [[nodiscard]] bool has_whole_pieces(const Tiling& tiling, std::size_t tile) const;

  const Contraction& job_;
  const Side& side_;
  std::size_t first_;
  AnyExtents own_, batches_;
  Reading reading_;
  bool in_memory_ = false, padded_ = false;
  // Where a batch starts in `reading_.memory`.
  std::int64_t offset_ = 0;
  SmallVector<std::int64_t, 4> batch_strides_;
};

/// The type of one side's values that has these scalars. With several, it is no other's type, since
/// a CPU lays out the packs of a left value in another way than all others. It lasts for ever.
const Type& type_of_values(std::span<const Kind> scalars, Role role);

/// Writes the coordinates of `index` in `extents`, which may be none. An extent of 1 costs nothing.
void split_into(const Term& index, AnyExtents extents, std::span<Term> coordinates);

}  // namespace kiln::detail::contraction
