// Works out the form of each integer, from the leaves up.
#include "algorithms/gradient/forms.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "dsl/evaluate.hpp"
#include "ranges/shapes/marks.hpp"

namespace kiln::detail::gradient {
namespace {

// No index is larger, and sums of such numbers cannot overflow.
constexpr std::int64_t largest_index = std::int64_t{1} << 48;

bool is_constant(const std::optional<Form>& form) {
  return form && !form->has_axes() && form->counters.empty();
}

bool product_is_small(std::int64_t a, std::int64_t b) {
  return std::abs(static_cast<double>(a) * static_cast<double>(b)) <= largest_index;
}

}  // namespace

bool never_meet(std::vector<Progression> all) {
  std::ranges::sort(all, {}, [](const Progression& p) { return std::abs(p.factor); });
  std::int64_t span = 0;
  for (const auto& [extent, factor] : all) {
    if (extent > 1 && std::abs(factor) <= span) return false;
    span += std::abs(factor) * static_cast<std::int64_t>(extent - 1);
  }
  return true;
}

std::vector<std::int64_t> row_major(AnyExtents extents) {
  std::vector<std::int64_t> factors(extents.size());
  std::size_t stride = 1;
  for (std::size_t d = extents.size(); d-- > 0; stride *= extents[d])
    factors[d] = extents[d] == 1 ? 0 : static_cast<std::int64_t>(stride);
  return factors;
}

bool Form::has_axes() const { return std::ranges::count(axes, 0) != std::ssize(axes); }

Forms::Forms(const Program& program, std::span<const std::uint64_t> slots, Shape extents)
    : extents_(std::move(extents)), forms_(program.code.nodes.size()) {
  const Code& code = program.code;
  const auto settle = [&](Id id, std::optional<Form> form) {
    // Eight bytes may wrap on the way, since an index that is in range has not in the end.
    const Kind kind = code[id].kind;
    const Interval room =
        size_of(kind) < 8 ? limits_of(kind) : Interval{-largest_index, largest_index};
    if (form && bounds(*form).within(room)) forms_[id] = std::move(form);
  };
  for (Id id = 1; id < forms_.size(); ++id) {
    const Node& node = code[id];
    if (node.op == Op::index) settle(id, Form{0, row_major(extents_)});
    if (is_float(node.kind) || (node.op != Op::constant && node.op != Op::slot)) continue;
    settle(id, constant(point_of(node.kind, node.op == Op::slot ? slots[node.imm] : node.imm).low));
  }
  for (const Id id : code.order) {
    if (!is_float(code[id].kind)) settle(id, of_node(program, id));
  }
}

Form Forms::constant(std::int64_t value) const {
  return {value, std::vector<std::int64_t>(extents_.size())};
}

std::vector<Progression> Forms::progressions(const Form& form, bool with_counters) const {
  std::vector<Progression> all;
  for (std::size_t d = 0; d < extents_.size(); ++d) all.push_back({extents_[d], form.axes[d]});
  for (const auto& [loop, factor] : form.counters) {
    if (with_counters) all.push_back({passes(loop), factor});
  }
  return all;
}

Interval Forms::bounds(const Form& form) const {
  Interval all = {form.offset, form.offset};
  const auto add = [&](Interval values, std::int64_t factor) {
    if (!product_is_small(values.low, factor) || !product_is_small(values.high, factor))
      return false;
    all.low += std::min(values.low * factor, values.high * factor);
    all.high += std::max(values.low * factor, values.high * factor);
    return true;
  };
  for (std::size_t d = 0; d < extents_.size(); ++d) {
    if (!add({0, static_cast<std::int64_t>(extents_[d]) - 1}, form.axes[d])) return {};
  }
  for (const auto& [loop, factor] : form.counters) {
    if (!add(counter(loop), factor)) return {};
  }
  return all;
}

// `a` plus `scale` times `b`.
std::optional<Form> Forms::sum(const Form& a, const Form& b, std::int64_t scale) const {
  if (a.has_axes() && b.has_axes() && a.point != b.point) return std::nullopt;
  Form total = a;
  bool small = true;
  const auto add = [&](std::int64_t& to, std::int64_t x) {
    small = small && product_is_small(x, scale);
    if (small) to += x * scale;
  };
  add(total.offset, b.offset);
  for (std::size_t d = 0; d < extents_.size(); ++d) add(total.axes[d], b.axes[d]);
  for (const auto& [loop, factor] : b.counters) add(total.counters[loop], factor);
  std::erase_if(total.counters, [](const auto& entry) { return entry.second == 0; });
  total.point = !total.has_axes() ? 0 : a.has_axes() ? a.point : b.point;
  return small ? std::optional(total) : std::nullopt;
}

// Each multiple must move along one axis of the shape, and never carry into the next.
std::optional<Form> Forms::coordinate(const Form& index, const Shape& shape,
                                      std::size_t axis) const {
  const std::vector<std::int64_t> strides = row_major(shape);
  const std::int64_t least = bounds(index).low;
  if (least < 0 || static_cast<std::size_t>(least) >= volume_of(shape)) return std::nullopt;
  std::vector<Form> parts(shape.size(), constant(0));
  const auto place = [&](std::int64_t factor, const auto& set) {
    for (std::size_t d = 0; d < shape.size() && factor != 0; ++d) {
      if (strides[d] == 0 || strides[d] > std::abs(factor)) continue;
      set(parts[d], factor / strides[d]);
      return factor % strides[d] == 0;
    }
    return factor == 0;
  };
  for (std::size_t d = 0; d < extents_.size(); ++d) {
    if (!place(index.axes[d], [&](Form& part, std::int64_t f) { part.axes[d] = f; }))
      return std::nullopt;
  }
  for (const auto& entry : index.counters) {
    if (!place(entry.second, [&](Form& part, std::int64_t f) { part.counters[entry.first] = f; }))
      return std::nullopt;
  }
  for (std::size_t d = 0; d < shape.size(); ++d) {
    const auto extent = static_cast<std::int64_t>(shape[d]);
    parts[d].offset = (strides[d] == 0 ? 0 : least / strides[d] % extent) - bounds(parts[d]).low;
    if (bounds(parts[d]).high >= extent) return std::nullopt;
  }
  parts[axis].point = parts[axis].has_axes() ? index.point : 0;
  return parts[axis];
}

std::optional<Form> Forms::of_step(const Program& program, Id id) {
  const Node& node = program.code[id];
  const auto [shape_number, axis, rule] = std::bit_cast<MarkedAxis>(node.imm);
  const Shape& shape = program.shapes[shape_number];
  const std::optional<Form>&index = of(node.in[0]), &offset = of(node.in[1]);
  if (!index || !offset) return std::nullopt;
  if (shape == extents_ && !offset->has_axes() &&
      *index == Form{0, row_major(shape), index->point}) {
    steps_[id] = {index->point, axis, static_cast<EdgeRule>(rule), *offset};
    return Form{0, index->axes, index->has_axes() ? id : 0};
  }
  // In any other shape, only a step that meets no edge is followed.
  std::optional<Form> moved = coordinate(*index, shape, axis);
  if (moved) moved = sum(*moved, *offset, 1);
  if (!moved || !bounds(*moved).within({0, static_cast<std::int64_t>(shape[axis]) - 1}))
    return std::nullopt;
  return sum(*index, *offset, row_major(shape)[axis]);
}

std::optional<Form> Forms::of_counter(const Node& loop, Id id) {
  const std::optional<Form>&first = of(loop.in[0]), &last = of(loop.in[1]);
  if (!first || !last) return std::nullopt;
  const Interval from = bounds(*first), to = bounds(*last);
  if (!is_signed(loop.kind) && std::min(from.low, to.low) < 0) return std::nullopt;
  counters_[id] = {from.low, std::max(from.low, to.high - 1)};
  if (passes(id) == 1) return constant(from.low);
  Form form = constant(0);
  form.counters[id] = 1;
  return form;
}

std::optional<Form> Forms::of_node(const Program& program, Id id) {
  const Node& node = program.code[id];
  const std::optional<Form>&a = of(node.in[0]), &b = of(node.in[1]);
  if (node.op == Op::begin_for) return of_counter(node, id);
  if (mark_of(node) == step_mark) return of_step(program, id);
  if (!a || !is_pure(node.op)) return std::nullopt;
  if (mark_of(node) == coordinate_mark) {
    const auto where = std::bit_cast<MarkedAxis>(node.imm);
    return coordinate(*a, program.shapes[where.shape], where.axis);
  }
  const auto is_known = [&](Id x) { return x == 0 || is_constant(of(x)); };
  if (node.op <= Op::cast && std::ranges::all_of(node.in, is_known)) {
    Bits bits = {};
    for (std::size_t k = 0; k < bits.size() && node.in[k] != 0; ++k) {
      bits[k] = static_cast<std::uint64_t>(of(node.in[k])->offset) &
                all_bits_of(program.code[node.in[k]].kind);
    }
    if (can_fault(node) && bits[1] == 0) return std::nullopt;
    return constant(
        point_of(node.kind, evaluate(node, operand_type(program.code, node), bits)).low);
  }
  if (node.op == Op::cast && node.kind != Kind::boolean) return a;
  if (node.op == Op::negate) return sum(constant(0), *a, -1);
  if (!b) return std::nullopt;
  if (node.op == Op::add || node.op == Op::subtract)
    return sum(*a, *b, node.op == Op::add ? 1 : -1);
  if (node.op == Op::multiply && is_constant(a)) return sum(constant(0), *b, a->offset);
  if (node.op == Op::multiply && is_constant(b)) return sum(constant(0), *a, b->offset);
  if (node.op == Op::shift_left && is_constant(b) && b->offset >= 0 && b->offset < 31)
    return sum(constant(0), *a, std::int64_t{1} << b->offset);
  return std::nullopt;
}

}  // namespace kiln::detail::gradient
