// Runs the plan of one call backwards: from the gradients of what it gave to those of what it read.
#pragma once

#include "algorithms/gradient/gradient_buffer.hpp"
#include "algorithms/gradient/replay.hpp"

namespace kiln::detail::gradient {

/// In a trace: the gradient of one scalar of what the program returned at `i`.
using ResultGradient = FunctionRef<Term(const IndexValue& i, std::size_t leaf)>;

class Pullback {
 public:
  /// `gradients` are by buffer. The call's program has an adjoint.
  Pullback(const Bound& call, const Adjoint& adjoint, std::span<GradientBuffer* const> gradients,
           ResultGradient of_result, CallSite site);

  void run();

 private:
  using Counters = std::vector<IndexValue>;

  // In pullback.cpp.
  Term source(Replay& replay, const Node& node, const IndexValue& i) const;
  void prepare_main();
  [[nodiscard]] Span known_spill(const Tap& tap) const;
  void trace_main(const IndexValue& i, std::span<Term> values) const;
  void store_main(const IndexValue& i, Leaves values) const;
  void run_main();
  void clear_taken();
  [[nodiscard]] Lattice lattice_of(const Form& form) const;
  [[nodiscard]] IndexValue spill_index(const Tap& tap, const IndexValue& i,
                                       const Counters& counters) const;
  /// The gradients of some taps that have the same loops, at one item and one pass of each loop.
  std::vector<Term> gradients_at(Replay& replay, const Pass& pass, std::span<const Tap> taps,
                                 const IndexValue& i, const Counters& counters) const;

  // In gathers.cpp.
  using Found = FunctionRef<void(const IndexValue& i, const Term& valid, const Counters&)>;
  void each_pass(const Tap& tap, Counters& counters, FunctionRef<void()> body) const;
  void step_back(const Tap& tap, Id point, const IndexValue& at, const Term& valid,
                 const Counters& counters, Found found) const;
  void solve(const Tap& tap, const IndexValue& element, Found found) const;
  void run_gather(const Pass& pass);

  // In broadcasts.cpp.
  void run_reduction(const Pass& pass);

  const Bound& call_;
  const Plan& plan_;
  const Adjoint& adjoint_;
  ResultGradient of_result_;
  CallSite site_;
  bool shaped_;
  std::vector<GradientBuffer*> targets_;
  std::vector<Span> given_;  // By buffer: the gradient of what the call left there.
  std::map<const Tap*, Span> spills_;
  std::vector<const Tap*> plain_taps_;  // Those to which the main kernel gives one value.
  std::vector<bool> fresh_;             // By buffer.
};

/// The type with these scalars.
const Type& type_of_scalars(std::span<const Kind> kinds);
/// Adds the floats of two elements, and so gives the first one's other scalars.
void add_leaves(Leaves both, std::span<Term> sum);
/// The fold of a range that is not empty, on the device.
Span total_of(const AnyRange& in, const AnyFunction& combine, bool commutative, CallSite site);

}  // namespace kiln::detail::gradient
