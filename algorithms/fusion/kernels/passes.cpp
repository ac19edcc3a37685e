// Splices a pass and its folds.
#include "algorithms/fusion/kernels/passes.hpp"

#include <fmt/core.h>

#include <embedded/algorithms/fusion/kernels/cpu_stage.hpp>

#include "algorithms/fusion/pattern.hpp"

namespace kiln::detail::fusion {

Pass::Pass(Fused& fused, Splicer& splicer, const Group& group, const Held& held, std::size_t time)
    : fused_(fused), splicer_(splicer), group_(group), held_(held), time_(time) {
  for (std::size_t k = 0; k < group.members.size(); ++k) {
    const Statement& s = held.of(group.members[k]);
    if (!s.folds() || group.members[k].time != time) continue;
    folds_.push_back(k);
    parts_.push_back(s.pattern->trace.recording().hooks[first_hook].result);
  }
  if (!parts_.empty()) accumulator_ = parts_.size() == 1 ? parts_[0] : &fused.record_of(parts_);
}

Ids Pass::part_of(const Ids& whole, std::size_t fold) const {
  auto first = whole.begin();
  for (std::size_t k = 0; k < fold; ++k) first += std::ssize(parts_[k]->leaves);
  return {first, first + std::ssize(parts_[fold]->leaves)};
}

Ids Pass::run(bool interior) {
  Ids total;
  for (std::size_t k = 0; k < group_.members.size(); ++k) {
    if (group_.members[k].role != Role::element || group_.members[k].time != time_) continue;
    const Ids part = splicer_.run(k, interior);
    total.insert(total.end(), part.begin(), part.end());
  }
  return total;
}

void Pass::add_load_hook(std::string name, Splicer::Given given, bool interior,
                         FunctionRef<bool(const Operand&)> test) {
  splicer_.open(std::move(name), given, {}, DeclaredHook::packed);
  const Ids total = run(interior);
  splicer_.store(splicer_.unstored(test));
  splicer_.close(accumulator_, total);
}

void Pass::add_walking_hooks(std::string_view suffix) {
  add_load_hook(fmt::format("load_inner{}", suffix), Splicer::Given::place, true, is_stored);
  if (!group_.shape.has_edges()) return;
  add_load_hook(fmt::format("load{}", suffix), Splicer::Given::place, false, is_stored);
  fused_.hooks.back().forms = DeclaredHook::packed_if(held_.device.gpu);
}

void Pass::add_combine_hook(std::string name, bool packed) {
  if (accumulator_ == nullptr) return;
  const std::vector<Ids> operands =
      splicer_.open(std::move(name), Splicer::Given::nothing, {accumulator_, accumulator_},
                    DeclaredHook::packed_if(packed));
  Ids total;
  for (std::size_t k = 0; k < folds_.size(); ++k) {
    const Ids part = splicer_.call(folds_[k], combine_hook_number, part_of(operands[0], k),
                                   part_of(operands[1], k));
    total.insert(total.end(), part.begin(), part.end());
  }
  splicer_.close(accumulator_, total);
}

void Pass::finish(const Ids& total) {
  std::size_t fold = 0;
  for (std::size_t k = 0; k < group_.members.size(); ++k) {
    const Member& member = group_.members[k];
    if (fold < folds_.size() && folds_[fold] == k) {
      const Ids result = splicer_.call(k, finish_hook, part_of(total, fold++));
      if (group_.form == Group::Form::fold) splicer_.set_result(k, result);
    } else if (member.role == Role::epilogue ||
               (member.role == Role::line && member.time == time_ + 1)) {
      splicer_.run(k);
    }
  }
}

void Pass::open_finish_hook(std::string name) {
  finish(splicer_.open(std::move(name), Splicer::Given::nothing, {accumulator_})[0]);
  splicer_.store(splicer_.unstored(is_stored));
}

void Pass::name_types(std::string_view suffix) {
  if (accumulator_ == nullptr) return;
  fused_.named_types.push_back({fused_.keep(fmt::format("Acc{}", suffix)), accumulator_});
  if (!held_.device.gpu)
    fused_.planar.push_back({fused_.keep(fmt::format("from_planes{}", suffix)), accumulator_});
  if (fused_.accumulator == nullptr || accumulator_->size > fused_.accumulator->size)
    fused_.accumulator = accumulator_;
}

bool is_repeatable(const Group& group) {
  return group.form == Group::Form::map &&
         std::ranges::all_of(group.operands,
                             [](const Operand& o) { return !o.written || o.defined; });
}

void add_cpu_stage(Skeleton& skeleton, const Fused::Stage& stage, bool long_chains) {
  if (stage.combine != nullptr) add_cascade(skeleton, long_chains, cpu_cascade, *stage.combine);
  skeleton.sources.insert(skeleton.sources.end(),
                          {stage.prologue, embedded::fusion_kernels_cpu_stage});
}

}  // namespace kiln::detail::fusion
