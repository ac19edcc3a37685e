// Keeps sums of gradients as values, and passes them to inner blocks through variables.
#include "dsl/reverse/sums.hpp"

#include <utility>

#include "dsl/reverse/reverse.hpp"

namespace kiln::detail {

GradientSums::GradientSums(const Code& function, const Nesting& blocks, Code& adjoint)
    : function_(function), adjoint_(adjoint), depths_(function.nodes.size()) {
  note_depths(blocks, 0);
}

void GradientSums::note_depths(const Nesting& block, std::size_t depth) {
  for (const Nested& item : block) {
    depths_[item.id] = depth;
    note_depths(item.body, depth + 1);
    note_depths(item.other, depth + 1);
  }
}

Id GradientSums::or_zero(Id id, Id value) {
  return value != 0 ? value : adjoint_.constant(gradient_kind(function_[id].kind), 0);
}

void GradientSums::write_back(Open& block, Id id, const Sum& sum) {
  if (sum.value == sum.in_variable) return;
  const Id variable = blocks_[depths_[id]].variables.at(id);
  const Id value = or_zero(id, sum.value);
  adjoint_.append(*block.out,
                  {.op = Op::assign, .kind = adjoint_[variable].kind, .in = {variable, value}});
}

// The blocks around the innermost one give up their sums, ahead of the regions that are open.
Id GradientSums::variable_of(Id id) {
  Open& home = blocks_[depths_[id]];
  if (!home.variables.contains(id)) {
    const Id first = or_zero(id, home.sums[id].value);
    home.sums.erase(id);
    home.variables[id] = adjoint_.append(
        *home.out, {.op = Op::variable, .kind = adjoint_[first].kind, .in = {first}});
  }
  for (std::size_t depth = depths_[id]; depth + 1 < blocks_.size(); ++depth) {
    if (const auto sum = blocks_[depth].sums.extract(id))
      write_back(blocks_[depth], id, sum.mapped());
  }
  return home.variables[id];
}

Id GradientSums::get(Id id) {
  Open& block = blocks_.back();
  const auto [sum, added] = block.sums.try_emplace(id);
  if (added && (depths_[id] + 1 != blocks_.size() || block.variables.contains(id))) {
    const Id variable = variable_of(id);
    const Id value = adjoint_.append(
        *block.out, {.op = Op::read, .kind = adjoint_[variable].kind, .in = {variable}});
    sum->second = {value, value};
  }
  return sum->second.value;
}

Id GradientSums::take(Id id) {
  get(id);
  return std::exchange(blocks_.back().sums[id].value, 0);
}

void GradientSums::add(Id id, Id part) {
  if (const Id before = get(id)) {
    part = adjoint_.append(*blocks_.back().out,
                           {.op = Op::add, .kind = adjoint_[part].kind, .in = {before, part}});
  }
  blocks_.back().sums[id].value = part;
}

void GradientSums::close() {
  Open& block = blocks_.back();
  for (const auto& [id, sum] : block.sums) {
    if (depths_[id] + 1 != blocks_.size()) write_back(block, id, sum);
  }
  blocks_.pop_back();
}

}  // namespace kiln::detail
