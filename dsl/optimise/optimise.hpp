// The passes that specialise a lowered function on facts. None changes a result.
#pragma once

#include <cstddef>
#include <vector>

#include "dsl/optimise/facts.hpp"
#include "dsl/recording.hpp"

namespace kiln::detail {

struct Optimising {
  /// Whether float operations round alike wherever they stand, and so may be moved.
  bool exact_floats = true;
  /// The largest `size_of` to which a loop over neighbours is unrolled.
  std::size_t most_unrolled = 0;
};

/// Runs the passes below, in their order, and gives scheduled code.
Code specialise(Code code, const Recording& recording, const Facts& facts,
                const Optimising& options);

/// Sets `MathFlags::unknown_operand` wherever specialising could make an operand known.
void mark_unknown_operands(Code& code, const Recording& recording);

/// Turns slots and counts into literals, equal slots into one, and regular tables into arithmetic.
void bind_facts(Code& code, const Facts& facts);

/// Drops the tests, remainders, arms and loops whose outcome the ranges decide, and marks what
/// `never_wraps`.
void fold_by_ranges(Code& code, const Facts& facts);

/// Unrolls the innermost loops of constant length that step through an element's neighbours, so
/// that their offsets become constants. Returns whether there were any.
bool unroll_over_neighbours(Code& code, std::size_t most_size);

/// Rewrites each index as a sum of multiples and one constant, so that accesses share their strides
/// and differ by an offset that the hardware adds.
void share_strides(Code& code, const Facts& facts);

/// Computes in four bytes the 8-byte integers that fit, and divides without a sign where it can.
void narrow_integers(Code& code, const Facts& facts);

/// Moves out of loops what they do not change.
void hoist_invariants(Code& code, const Recording& recording, const Facts& facts, bool floats_too);

/// Makes `opaque` what a driver must not fold: a math function's operand that has become known,
/// since its compiler would round differently from its library, and a divisor of zero.
void hide_constants(Code& code, const Recording& recording);

/// Whether `node` is a float function whose bits may differ between a driver's forms of it.
bool is_inexact_math(const Node& node, const Code& code);

/// What a driver may do to float arithmetic. Each includes those before it. One that may flush
/// subnormals keeps them in what it folds.
enum class Liberty { divide_roughly, flush, fuse, reorder };

/// Marks the slots that a driver with that liberty must not know, since its results could change.
/// They are those that reach such arithmetic other than as an index.
void mark_slots_behind_floats(const Code& code, Liberty liberty, std::vector<bool>& slots);

}  // namespace kiln::detail
