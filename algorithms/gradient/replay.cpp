// Copies nodes onto the tape, and has shaped views compute the indices that marks stand for.
#include "algorithms/gradient/replay.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <kiln/dsl/table.hpp>

#include "ranges/shapes/marks.hpp"

namespace kiln::detail::gradient {

Replay::Replay(const Bound& call, const Code& code, bool quick)
    : call_(call),
      program_(*call.plan.program),
      code_(code),
      recording_(*active_recording),
      quick_(quick),
      ids_(code.nodes.size()) {}

Id Replay::id_of(Id id) {
  const Node& node = code_[id];
  if (node.op == Op::index) return index_;
  if (ids_[id] != 0 || !is_leaf(node.op)) return ids_[id];
  if (node.op == Op::constant) return ids_[id] = recording_.record(node);
  const std::uint64_t bits =
      node.op == Op::slot ? call_.slots[node.imm] : call_.plan.spans[node.imm].count;
  return ids_[id] = recording_.operand({.bits = bits, .kind = node.kind}, node.kind);
}

void Replay::run(const Sequence& order, const IndexValue& i, Special special,
                 std::span<const OnePass> passes) {
  index_ = recording_.operand(term(i), Kind::i64);
  splits_.clear();
  arrays_.clear();
  for (const OnePass& pass : passes)
    ids_[pass.loop.counter] = recording_.operand(term(pass.counter), Kind::i64);
  for (const Id id : order) {
    const auto pass = std::ranges::find(passes, id, [](const OnePass& p) { return p.loop.opener; });
    if (pass == passes.end()) {
      ids_[id] = record(id, special);
      continue;
    }
    const auto first = from_term<IndexValue>((*this)[code_[id].in[0]]);
    const auto last = from_term<IndexValue>((*this)[code_[id].in[1]]);
    const Term runs = term(both(first <= pass->counter, pass->counter < last));
    recording_.record({.op = Op::begin_if, .in = {runs.node}});
  }
}

Id Replay::record(Id id, Special special) {
  Node node = code_[id];
  const Mark mark = mark_of(node);
  const bool to_buffer = writes_memory(node.op) && resource_of(node) < program_.resources.size();
  if (mark == Mark::source) return recording_.operand(special(node), node.kind);
  if (to_buffer || node.op == Op::report || node.op == Op::output) return special(node).node;
  if (mark >= Mark::foreign) return shaped(id);
  if (mark != Mark::none) return id_of(node.in[quick_ && mark == Mark::guarded ? 1 : 0]);
  if (touches_memory(node.op)) return access(node);
  if (node.op == Op::table) return table(node);
  if (node.op == Op::begin_else || node.op == Op::end) splits_.clear();
  for (Id& operand : node.in) operand = id_of(operand);
  return record_copy(recording_, node, program_.calls);
}

Id Replay::access(const Node& node) {
  const std::size_t r = resource_of(node);
  const Term index = (*this)[node.in[0]];
  if (r < program_.resources.size()) {
    const Span span = call_.span(r, call_.values[call_.plan.resource_buffers[r]]);
    return load_scalar(place_in(span, index, node.leaf)).node;
  }
  if (!arrays_.contains(r) && program_.adjoint) {
    const auto [kind, count] = program_.adjoint->arrays[r - program_.resources.size()];
    arrays_[r] = declare_array(Resource::Space::private_array, scalar_type(kind), count);
  }
  const Place place = {arrays_[r], index};
  if (node.op == Op::load) return load_scalar(place).node;
  store(place, std::array{(*this)[node.in[1]]});
  return 0;
}

Id Replay::shaped(Id id) {
  const Node& node = code_[id];
  if (mark_of(node) == inside_mark) return recording_.operand(insides_.at(node.in[0]), node.kind);
  const auto [shape, axis, rule] = std::bit_cast<MarkedAxis>(node.imm);
  const Shape& extents = program_.shapes[shape];
  const Term index = (*this)[node.in[0]];
  if (mark_of(node) == coordinate_mark) {
    std::vector<Term>& coordinates = splits_[{index.node, shape}];
    if (coordinates.empty()) {
      coordinates.resize(extents.size());
      coordinates_of(index, extents, coordinates);
    }
    return recording_.operand(coordinates[axis], Kind::i64);
  }
  std::vector<Term> offsets(extents.size(), zero_term);
  const Node& offset = code_[node.in[1]];
  offsets[axis] =
      offset.op == Op::constant ? Term{.bits = offset.imm, .kind = Kind::i64} : (*this)[node.in[1]];
  const Neighbour found = neighbour_of(index, extents, offsets, static_cast<EdgeRule>(rule));
  insides_[id] = found.inside;
  return found.index.node;
}

Id Replay::table(const Node& node) {
  const std::size_t size = size_of(node.kind);
  std::vector<std::byte> bytes;
  for (const Node& entry : code_.tables[node.imm]) {
    bytes.resize(bytes.size() + size);
    std::memcpy(&bytes[bytes.size() - size], &call_.slots[entry.imm], size);
  }
  Term value;
  read_table(scalar_type(node.kind), bytes.data(), bytes.size() / size, (*this)[node.in[0]],
             CallSite::unknown(), {&value, 1});
  return value.node;
}

Total::Total(Kind kind, double zero) : kind_(kind) {
  Recording& r = *active_recording;
  const Id first = r.operand(term(kiln::constant(zero)), kind);
  variable_ = r.record({.op = Op::variable, .kind = kind, .in = {first}});
}

Term Total::value() const {
  return active_recording->value({.op = Op::read, .kind = kind_, .in = {variable_}});
}

void Total::set(const Term& value) const {
  Recording& r = *active_recording;
  r.record({.op = Op::assign, .kind = kind_, .in = {variable_, r.operand(value, kind_)}});
}

Place place_in(const Span& span, const Term& index, std::size_t leaf) {
  Place place = locate_in_range(use_span(span), index);
  place.leaf = leaf;
  return place;
}

Term load_scalar(const Place& place) {
  Term value;
  load(place, {&value, 1});
  return value;
}

}  // namespace kiln::detail::gradient
