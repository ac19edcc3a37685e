// A contraction: for each place of a result, a fold over the pairs of two operands, each of which
// is the same along some of the result's axes. Matrix products and tables of distances are such.
#pragma once

#include <kiln/algorithms/axis.hpp>

#include "ranges/shapes/strides.hpp"

namespace kiln::detail::contraction {

struct Geometry {
  [[nodiscard]] std::size_t totals() const { return batches * rows * columns; }
  [[nodiscard]] double pairs() const {
    return static_cast<double>(totals()) * static_cast<double>(depth);
  }

  std::size_t batches, rows, columns, depth;
};

/// An operand. It is given a coordinate for each axis of the result, and then one in depth.
struct Side {
  const Type* type;
  LoadAt load;
};

/// It refers to its functions. No extent is zero.
struct Contraction {
  [[nodiscard]] const Type& total() const { return *combine.result(); }
  [[nodiscard]] Geometry geometry() const {
    return {volume_of(extents.first(first_row)),
            volume_of(extents.subspan(first_row, first_column - first_row)),
            volume_of(extents.subspan(first_column)), depth};
  }

  /// Of the result. Its axes are batches, then rows, along which only the left side changes, and
  /// then columns, along which only the right one does.
  AnyExtents extents;
  std::size_t first_row, first_column;
  std::size_t depth;
  Side left, right;
  bool right_fixed;  ///< Whether the right side is the same at any depth. There is one row then.
  /// Writes what a left and a right value give, after `total` unless that is empty.
  FunctionRef<void(Leaves total, Leaves left, Leaves right, std::span<Term> result)> add_pair;
  AnyFunction combine;
  FoldOrder order;
  bool product;  ///< Whether it sums products of numbers, in any order and rounded in any way.
  CallSite site;
};

/// Whether products whose operands have this type run on matrix units.
bool has_matrix_units_for(const Executor& executor, const Type& operand);

/// Stores each total in `out`.
void run(const Executor& executor, const Contraction& job, const AnyRange& out);

/// A reduction along an axis, of something that is computed from each total of a contraction.
struct FusedReduction {
  const Lines& lines;
  /// What is folded at an index, given the total there.
  FunctionRef<void(const IndexValue& i, Leaves total, std::span<Term> result)> candidate;
  const Fold& fold;  ///< Its input is not used.
};

/// Whether one kernel should do both, and so store no totals.
bool joins(const Executor& executor, const Contraction& job, const Lines& lines, const Fold& fold);
void run(const Executor& executor, const Contraction& job, const FusedReduction& reduction);

}  // namespace kiln::detail::contraction
