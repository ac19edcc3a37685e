// Makes the types and stages of fused hooks, and binds them.
#include "algorithms/fusion/kernels/fused.hpp"

#include <fmt/core.h>

#include "algorithms/fusion/pattern.hpp"
#include "engine/made_types.hpp"

namespace kiln::detail::fusion {
namespace {

std::uint64_t number_of(const WalkShape& shape, std::uint32_t number) {
  if (number < width_factor) {
    return std::array{shape.outers,    shape.rows,       shape.width,
                      shape.outer.low, shape.outer.high, shape.row.low,
                      shape.row.high,  shape.column.low, shape.column.high}[number];
  }
  const Reciprocal by(number <= width_shift ? shape.width : shape.rows);
  return number == width_factor || number == rows_factor ? by.factor : by.shift;
}

}  // namespace

std::uint64_t Held::value_of(const Group& group, const SlotSource& source) const {
  if (source.member == SlotSource::group) return number_of(group.shape, source.number);
  const Statement& statement = of(group.members[source.member]);
  return source.of_shape ? number_of(statement.shape, source.number)
                         : statement.slots[source.number];
}

const Type& Fused::record_of(std::span<const Type* const> members,
                             std::span<const std::string_view> names) {
  return types.emplace_back(lay_out_record("KilnFused", members, names));
}

Fused::Stage& Fused::add_stage(std::string_view suffix, bool folds,
                               std::initializer_list<NamedConstant> constants) {
  std::string defines = fmt::format(
      "#define STAGE(name) name{0}{1}\n#define STAGE_PACK(name) name##{1}_pack\n"
      "#define FOLDS {2:d}\n",
      suffix.empty() ? "" : "##", suffix, folds);
  std::string undefines = "#undef STAGE\n#undef STAGE_PACK\n#undef FOLDS\n";
  for (const auto& [name, value] : constants) {
    defines += fmt::format("#define {} {}\n", name, value);
    undefines += fmt::format("#undef {}\n", name);
  }
  Stage& stage = stages.emplace_back(Stage{keep(defines), keep(undefines)});
  if (folds) {
    stage.combine = &operators.emplace_back(fmt::format("Acc{}", suffix),
                                            fmt::format("combine{}(a, b)", suffix), suffix);
  }
  stage.slots = slots.size();
  stage.resources = operands.size();
  return stage;
}

Call Fused::call(std::string_view name, CallSite site) const {
  return {trace,
          {.name = name,
           .sources = {},
           .hooks = hooks,
           .types = named_types,
           .planar = planar,
           .site = site}};
}

Bound::Bound(const Fused& fused, const Group& group, const Held& held)
    : recording_(fused.trace.recording()) {
  for (std::size_t k = 0; k < fused.slots.size(); ++k)
    recording_.slots[k].bits = held.value_of(group, fused.slots[k]);
  for (std::size_t r = 0; r < fused.operands.size(); ++r) {
    if (fused.operands[r] != Fused::no_operand) bind(r, group.operands[fused.operands[r]], held);
  }
}

Bound::Bound(const Statement& statement, const Held& held)
    : recording_(statement.pattern->trace.recording()) {
  for (std::size_t k = 0; k < statement.slots.size(); ++k)
    recording_.slots[k].bits = statement.slots[k];
  for (const Touch& touch : statement.touches) {
    if (touch.resource != Touch::result) bind(touch.resource, touch, held);
  }
}

Bound::~Bound() {
  for (Resource& resource : recording_.resources) resource.owner = nullptr;
}

void Bound::bind(std::size_t resource, const Piece& piece, const Held& held) {
  Resource& bound = recording_.resources[resource];
  bound.owner = held.buffers[piece.buffer];
  bound.first = piece.first;
  bound.count = piece.count;
  bound.same_as = -1;
}

}  // namespace kiln::detail::fusion
