// The compiled entry points of gradients.
#include <kiln/algorithms/gradient.hpp>

#include <kiln/algorithms/fuse.hpp>
#include <kiln/core/error.hpp>

#include "algorithms/gradient/recorder.hpp"

namespace kiln::detail {

Span run_value_and_grad(FunctionRef<Span()> body, std::span<const Span> listed,
                        std::span<const Span> gradients) {
  if (tracing()) {
    refuse("kiln::value_and_grad runs on the host. Inside a lambda, use kiln::grad.");
  }
  if (thread_watcher != nullptr) {
    throw UsageError(
        "kiln::value_and_grad cannot be called inside another: it gives first derivatives only.");
  }
  const FuseScope held;
  gradient::Recorder recorder;
  for (const Span& span : listed) recorder.tape.differentiate_by(span);
  Span result;
  {
    const Watching watched(&recorder);
    result = body();
  }
  recorder.tape.run_backward(result);
  recorder.check_complete(result);
  for (std::size_t k = 0; k < listed.size(); ++k) {
    const Span sum = recorder.tape.gradient_by(listed[k]);
    if (sum.storage) {
      copy_range(AnyRange(sum).as(*gradients[k].type), AnyRange(gradients[k]), CallSite::unknown());
    } else if (gradients[k].count != 0) {
      gradient::fill_with_zeros(gradients[k], CallSite::unknown());
    }
  }
  return result;
}

GradientStop::GradientStop() : stops_(thread_watcher != nullptr) {
  if (tracing()) {
    refuse(
        "kiln::stop_gradient takes calls on the host. Inside a lambda, give a function the slope "
        "zero with kiln::with_gradient.");
  }
  if (stops_) ++gradient::Recorder::present().stopped;
}

GradientStop::~GradientStop() {
  if (stops_) --gradient::Recorder::present().stopped;
}

void detach_slopes(std::span<Term> leaves, bool for_slopes) {
  Recording& r = *active_recording;
  for (Term& leaf : leaves) {
    if (!is_float(leaf.kind)) continue;
    leaf = r.value(marked(for_slopes ? Mark::detached_once : Mark::detached, leaf.kind,
                          {r.operand(leaf, leaf.kind)}));
  }
}

Term attach_slopes(const Term& value, Leaves arguments, Leaves slopes) {
  Recording& r = *active_recording;
  const Kind kind = value.kind;
  Id result = r.operand(value, kind);
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    if (!is_float(arguments[k].kind)) continue;
    result = r.record(marked(Mark::sloped, kind,
                             {result, r.operand(arguments[k], kind), r.operand(slopes[k], kind)}));
  }
  return term_of(result, kind);
}

}  // namespace kiln::detail
