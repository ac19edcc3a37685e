// The operation of a call that has a rule.
#include "algorithms/gradient/linear.hpp"

#include "algorithms/gradient/recorder.hpp"

namespace kiln::detail::gradient {
namespace {

Span in_storage(const Span& span, StorageHandle storage) {
  return {std::move(storage), 0, span.count, span.type};
}

// It touches its operands, and then its result.
class ByRule final : public Operation {
 public:
  struct Operand {
    Span span;  // Without its storage.
    bool active;
  };

  ByRule(std::vector<Operand> operands, const Span& result, LinearRule rule)
      : operands_(std::move(operands)),
        result_(in_storage(result, nullptr)),
        rule_(std::move(rule)) {}

  [[nodiscard]] bool can_run_again() const override { return rule_.compute != nullptr; }

  void run_again(std::span<const StorageHandle> before, std::span<StorageHandle> after,
                 CallSite) const override {
    rule_.compute(in_storage(operands_[0].span, before[0]), in_storage(result_, after.back()));
  }

  void pull_back(std::span<const StorageHandle>, std::span<GradientBuffer* const> gradients,
                 CallSite site) const override {
    const Span given = gradients.back()->reset();
    for (std::size_t k = 0; k < operands_.size(); ++k) {
      if (!operands_[k].active) continue;
      const Shape extents = {operands_[k].span.count};
      rule_.transpose(given, k, [&](Values values) {
        gradients[k]->add({extents, row_major(extents)}, values, false, site);
      });
    }
  }

 private:
  std::vector<Operand> operands_;
  Span result_;
  LinearRule rule_;
};

}  // namespace

void note_linear(std::span<const Span> operands, const Span& result, FunctionRef<LinearRule()> rule,
                 CallSite site) {
  Recorder& recorder = Recorder::present();
  std::vector<ByRule::Operand> kept;
  std::vector<Touch> touches;
  Flow given = Flow::none;
  for (const Span& operand : operands) {
    const Flow flow = recorder.flow_of(*operand.storage);
    kept.push_back({in_storage(operand, nullptr), has_slopes(flow)});
    touches.push_back({operand.storage.get(), operand.type, true});
    given = given | flow;
  }
  touches.push_back({result.storage.get(), result.type, false, false, Touch::Writes::all, given});
  const Unrecorded unrecorded;
  recorder.tape.add(
      std::make_unique<ByRule>(std::move(kept), result, has_slopes(given) ? rule() : LinearRule()),
      touches, site);
}

void watch_linear(const AnyRange& in, const AnyRange& out, const LinearRule& rule, CallSite site) {
  const Executor executor = executor_of(in, out);
  const Span operand = copy_of(in, executor, site);
  const Span result = allocate_span(executor, out.type(), out.size());
  {
    const Unrecorded unrecorded;
    rule.compute(operand, result);
  }
  const auto same_rule = [&] { return rule; };
  note_linear({&operand, 1}, result, same_rule, site);
  copy_range(AnyRange(result), out, site);
}

}  // namespace kiln::detail::gradient
