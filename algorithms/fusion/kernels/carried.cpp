// The part of a splicer that passes values from one hook to a later one.
#include <range/v3/view/enumerate.hpp>

#include "algorithms/fusion/kernels/splicer.hpp"

namespace kiln::detail::fusion {

std::vector<Splicer::Carried> Splicer::known(FunctionRef<bool(const Operand&)> test) {
  std::vector<Carried> all;
  for (const auto& [scalar, known] : known_) {
    if (!test(group_.operands[scalar.first])) continue;
    all.push_back({scalar.first, scalar.second, recording_.tape[known.value].kind,
                   number_of_.at(known.value)});
  }
  return all;
}

std::vector<Splicer::Carried> Splicer::unstored(FunctionRef<bool(const Operand&)> test) {
  std::vector<Carried> all = known(test);
  std::erase_if(all, [&](const Carried& c) { return !known_[{c.operand, c.leaf}].unstored; });
  return all;
}

std::vector<Splicer::Carried> Splicer::slow_math() const {
  std::vector<Carried> all;
  for (const auto& [number, value] : slow_math_)
    all.push_back({Fused::no_operand, 0, recording_.tape[value].kind, number});
  return all;
}

Ids Splicer::values_of(const std::vector<Carried>& carried) const {
  Ids values;
  for (const Carried& c : carried) {
    values.push_back(c.operand == Fused::no_operand ? slow_math_.at(c.number)
                                                    : known_.at({c.operand, c.leaf}).value);
  }
  return values;
}

void Splicer::restore(const std::vector<Carried>& carried, const Ids& values) {
  for (const auto& [k, c] : ranges::views::enumerate(carried)) {
    number_of_[values[k]] = c.number;
    if (c.operand == Fused::no_operand) {
      slow_math_[c.number] = values[k];
    } else {
      known_[{c.operand, c.leaf}] = {values[k]};
    }
  }
}

void Splicer::store(const std::vector<Carried>& carried, Id condition) {
  if (condition != 0) add({.op = Op::begin_if, .in = {condition}});
  for (const Carried& c : carried) {
    Known& known = known_.at({c.operand, c.leaf});
    access(Op::store, {c.operand, c.leaf}, own_index(group_.operands[c.operand].reach),
           known.value);
    known.unstored = false;
  }
  if (condition != 0) add({.op = Op::end});
}

Id Splicer::spill_index() { return on_longs(Op::add, frame_.index, uniform(place_parameters)); }

void Splicer::spill_slow_math() {
  for (const auto& [number, value] : slow_math_) {
    if (spills_.contains(number)) continue;
    const Kind kind = recording_.tape[value].kind;
    spills_[number] = {add({.op = Op::store,
                            .kind = kind,
                            .in = {spill_index(), value},
                            .imm = fused_.operands.size()})};
    fused_.operands.push_back(Fused::no_operand);
    recording_.resources.push_back(
        {.type = &scalar_type(kind), .read = true, .written = true, .irregular = true});
  }
}

void Splicer::reload_slow_math() {
  for (const auto& [number, spill] : spills_) {
    const Node stored = recording_.tape[spill.store];
    slow_math_[number] =
        add({.op = Op::load, .kind = stored.kind, .in = {spill_index()}, .imm = stored.imm});
    number_of_[slow_math_[number]] = number;
  }
}

void Splicer::drop_unused_spills() {
  for (const auto& [number, spill] : spills_) {
    Node& stored = recording_.tape[spill.store];
    if (spill.used) {
      fused_.spills.push_back(stored.imm);
    } else {
      stored = {.op = Op::constant};
    }
  }
}

const Type& Splicer::type_of(const std::vector<Carried>& carried) {
  if (carried.size() <= 1) return scalar_type(carried.empty() ? Kind::i32 : carried[0].kind);
  Types members;
  for (const Carried& c : carried) members.push_back(&scalar_type(c.kind));
  return fused_.record_of(members);
}

Ids Splicer::leaves_of(const std::vector<Carried>& carried) {
  return carried.empty() ? Ids{zero(Kind::i32)} : values_of(carried);
}

}  // namespace kiln::detail::fusion
