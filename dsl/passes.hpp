// The passes that turn a tape into a function fit for printing. They run only on a cache miss.
#pragma once

#include <span>

#include "dsl/ir.hpp"
#include "dsl/recording.hpp"

namespace kiln::detail {

struct Lowering {
  bool checked = false;  ///< Whether indices are tested before use.
  /// Repeated code is rolled into a loop if that removes this much. Zero rolls nothing.
  std::size_t least_rolled = 0;
};

/// Runs the passes below, in their order.
Code lower(const Recording& recording, const Hook& hook, const Lowering& options);

/// Reads a hook's tree of paths off the tape as structured code.
Code structure(const Recording& recording, const Hook& hook, bool checked);

/// Appends to `out` a native branch whose arms run to the end of their scope, with the same-shaped
/// tails of both arms merged into one. With `corners`, arms that only compute both run where the
/// condition's operands are equal, so that a derivative can take either.
void merge_branch(Code& code, Id condition, Sequence yes, Sequence no, bool corners, Sequence& out);

/// Forward-mode differentiation: replaces the output of `body` by its derivative by each seed.
Sequence differentiate(Code& code, const Sequence& body, std::size_t seeds);

/// Folds constants, shares repeated pure nodes and drops what cannot run.
void simplify(Code& code, const Recording& recording);

/// Drops what has no effect.
void drop_dead_code(Code& code);

/// Turns what a host loop unrolled back into a loop, wherever that takes `least_saved` off the
/// `size_of` the code. Slots and constants that differ between the passes move into tables.
void roll_loops(Code& code, std::size_t least_saved);

/// How long a driver takes over `node`, in units of one addition.
std::size_t size_of(const Node& node);

/// Drops what has no effect, and orders the rest by its uses. Two tapes that differ only in the
/// order in which a compiler evaluated operands give the same code, node for node.
Code schedule(const Code& code, const Recording& recording);

/// Throws if `code` breaks a rule of the IR, which is Kiln's own fault.
void verify(const Code& code, const Recording& recording);

/// Computes the outputs of the recording's only hook on the host.
void interpret(const Recording& recording, std::span<Term> outputs);
/// The same for any code of that hook, at one index.
void interpret(const Code& code, const Recording& recording, std::int64_t index,
               std::span<Term> outputs);

}  // namespace kiln::detail
