// The hooks that all forms have in common: a pass over elements, and the folds that end it.
#pragma once

#include "algorithms/fusion/kernels/splicer.hpp"

namespace kiln::detail::fusion {

/// The members of a group that work on each element at one time. Their folds share an accumulator.
class Pass {
 public:
  Pass(Fused& fused, Splicer& splicer, const Group& group, const Held& held, std::size_t time = 0);

  /// Null if it folds nothing.
  [[nodiscard]] const Type* accumulator() const { return accumulator_; }

  /// Runs the members in the open hook, and returns their accumulator.
  Ids run(bool interior = false);
  /// Adds the hook `Acc name(place)`, which also stores the operands that pass `test`.
  void add_load_hook(std::string name, Splicer::Given given, bool interior,
                     FunctionRef<bool(const Operand&)> test);
  /// Adds `load_inner` and, if the group has edges, `load`, with that ending.
  void add_walking_hooks(std::string_view suffix);
  void add_combine_hook(std::string name, bool packed);
  /// In the open hook, takes the total and runs the members that follow the folds.
  void finish(const Ids& total);
  /// Opens the hook `name(Acc total)`, which does that and stores what is needed afterwards.
  void open_finish_hook(std::string name);
  /// Names the accumulator for a stage.
  void name_types(std::string_view suffix);

 private:
  [[nodiscard]] Ids part_of(const Ids& whole, std::size_t fold) const;

  Fused& fused_;
  Splicer& splicer_;
  const Group& group_;
  const Held& held_;
  std::size_t time_;
  std::vector<std::size_t> folds_;  // Members.
  Types parts_;
  const Type* accumulator_ = nullptr;
};

inline constexpr auto is_stored = [](const Operand& operand) { return operand.stored; };

/// Whether work on an element leaves the same behind if it is done twice.
bool is_repeatable(const Group& group);

/// Appends cpu_stage.cl for the stage, with a cascade if it folds. The stage stays open.
void add_cpu_stage(Skeleton& skeleton, const Fused::Stage& stage, bool long_chains = true);

}  // namespace kiln::detail::fusion
