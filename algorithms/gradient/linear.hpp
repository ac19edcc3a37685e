// Calls that `value_and_grad` follows by a rule, in place of their code. Each works on buffers of
// its own, and element-wise calls bring its operands there and its result away.
#pragma once

#include <functional>

#include "algorithms/gradient/gradient_buffer.hpp"

namespace kiln::detail::gradient {

/// Takes the gradient by each element of an operand.
using AddGradient = FunctionRef<void(Values)>;

/// How a result changes with its operands. It must not hold their memory.
struct LinearRule {
  /// Turns `given`, the gradient by the result, into that by one operand.
  std::function<void(const Span& given, std::size_t operand, AddGradient add)> transpose;
  /// Computes the result of a single operand. Without it, a result is kept while it may be needed.
  std::function<void(const Span& operand, const Span& result)> compute = {};
};

/// Notes that `result` was computed from `operands`, unwatched. Each starts a buffer of its own,
/// and the operands fill theirs. `rule` is called, unwatched, if any has slopes.
void note_linear(std::span<const Span> operands, const Span& result, FunctionRef<LinearRule()> rule,
                 CallSite site);

/// Stores in `out` what `rule` computes from `in`.
void watch_linear(const AnyRange& in, const AnyRange& out, const LinearRule& rule, CallSite site);

}  // namespace kiln::detail::gradient
