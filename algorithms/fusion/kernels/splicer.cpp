// Writes the tape of fused hooks.
#include "algorithms/fusion/kernels/splicer.hpp"

#include <range/v3/view/enumerate.hpp>

#include <kiln/core/element.hpp>

#include "algorithms/fusion/pattern.hpp"
#include "dsl/optimise/cost.hpp"

namespace kiln::detail::fusion {

Splicer::Splicer(Fused& fused, const Group& group, const Held& held)
    : fused_(fused), recording_(fused.trace.recording()), group_(group), held_(held) {}

Id Splicer::add(const Node& node) {
  const auto id = static_cast<Id>(recording_.tape.size());
  recording_.tape.push_back(node);
  if (node.op != Op::constant && node.op != Op::slot && !is_pure(node.op)) return id;
  Node key = node;
  for (Id& operand : key.in) {
    if (operand == 0) continue;
    const auto found = number_of_.find(operand);
    if (found == number_of_.end()) return id;
    operand = found->second;
  }
  const auto [entry, added] = numbers_.try_emplace(key, last_number_ + 1);
  last_number_ += added ? 1 : 0;
  number_of_[id] = entry->second;
  return id;
}

Id Splicer::slot(const SlotSource& source, Kind kind) {
  const auto [entry, added] = slots_.try_emplace(source, fused_.slots.size());
  if (added) {
    fused_.slots.push_back(source);
    recording_.slots.push_back({0, nullptr, kind, false});
  }
  return add({.op = Op::slot, .kind = kind, .imm = entry->second});
}

Id Splicer::uniform(std::uint64_t position) {
  return add({.op = Op::parameter, .kind = Kind::i64, .leaf = uniform_parameter, .imm = position});
}

std::vector<Ids> Splicer::open(std::string name, Given given, const Types& further,
                               DeclaredHook::Forms forms) {
  given_ = given;
  known_.clear();
  slow_math_.clear();
  arrays_.clear();
  const bool walks = given == Given::place || given == Given::row;
  const std::size_t leading = walks ? place_parameters : given == Given::nothing ? 0 : 1;
  fused_.hooks.emplace_back(fused_.keep(std::move(name)), forms);
  recording_.hooks.push_back({fused_.hooks.back().name, recording_.parameters.size(),
                              leading + further.size(), nullptr, add({.op = Op::scope})});
  recording_.parameters.insert(recording_.parameters.end(), leading, nullptr);
  frame_ = {leading == 0 ? zero() : add({.op = Op::index, .kind = Kind::i64})};
  if (walks)
    frame_ = {frame_.index, uniform(start_parameter), uniform(outer_parameter),
              uniform(row_parameter)};

  std::vector<Ids> arguments;
  for (const Type* type : further) {
    const std::size_t position = leading + arguments.size();
    recording_.parameters.push_back(type);
    Ids& leaves = arguments.emplace_back();
    if (type == nullptr) continue;
    for (const Leaf& leaf : type->leaves) {
      const auto k = static_cast<std::uint16_t>(leaves.size());
      leaves.push_back(add({.op = Op::parameter, .kind = leaf.kind, .leaf = k, .imm = position}));
    }
  }
  return arguments;
}

void Splicer::close(const Type* result, const Ids& outputs) {
  for (const auto& [k, value] : ranges::views::enumerate(outputs)) {
    add({.op = Op::output,
         .kind = result->leaves[k].kind,
         .leaf = static_cast<std::uint16_t>(k),
         .in = {value}});
  }
  Hook& hook = recording_.hooks.back();
  hook.result = result;
  const Id end = add({.op = Op::end});
  recording_.tape[hook.scope].imm = end;
}

// The member's own place, from what the hook is given.
Splicer::Frame Splicer::frame_for(std::size_t member) {
  const Statement& s = held_.of(group_.members[member]);
  if (!s.walks) return {frame_.index};
  if (given_ == Given::place && same_extents(s.shape, group_.shape)) return frame_;
  const auto own = [&](std::uint32_t number) {
    return slot({static_cast<std::uint16_t>(member), true, number});
  };
  const auto quotient = [&](Id x, std::uint32_t factor) {
    return on_longs(Op::shift_right, on_longs(Op::multiply, x, own(factor)), own(factor + 1));
  };
  Frame frame = frame_;
  if (given_ == Given::place) {
    const Id rows = slot({SlotSource::group, true, shape_rows});
    frame.row = on_longs(Op::add, on_longs(Op::multiply, frame_.outer, rows), frame_.row);
  } else if (given_ != Given::row) {
    frame.row = quotient(frame_.index, width_factor);
    frame.start = on_longs(Op::multiply, frame.row, own(shape_width));
  }
  frame.outer = s.shape.outers == 1 ? zero() : quotient(frame.row, rows_factor);
  if (s.shape.outers != 1) {
    frame.row =
        on_longs(Op::subtract, frame.row, on_longs(Op::multiply, frame.outer, own(shape_rows)));
  }
  return frame;
}

Id Splicer::own_index(Reach reach) {
  if (reach == Reach::only) return zero();
  return reach == Reach::line && given_ == Given::row ? frame_.row : frame_.index;
}

std::size_t Splicer::resource_for(std::size_t operand, bool stores) {
  const Operand& o = group_.operands[operand];
  const auto [entry, added] = resources_.try_emplace(operand, fused_.operands.size());
  if (added) {
    fused_.operands.push_back(operand);
    recording_.resources.push_back(
        {.type = o.type, .irregular = o.reach != Reach::element, .changes = o.written});
  }
  Resource& resource = recording_.resources[entry->second];
  (stores ? resource.written : resource.read) = true;
  return entry->second;
}

Id Splicer::access(Op op, const Scalar& scalar, Id index, Id value) {
  const auto [operand, leaf] = scalar;
  return add({.op = op,
              .kind = group_.operands[operand].type->leaves[leaf].kind,
              .leaf = leaf,
              .in = {index, value},
              .imm = resource_for(operand, op == Op::store)});
}

void Splicer::remember(const Scalar& scalar, Id value, bool unstored) {
  const Kind kind = recording_.tape[value].kind;
  // As if it had been through memory, which no product and sum are contracted across.
  if (unstored && held_.contracts && (kind == Kind::f32 || kind == Kind::f64))
    value = add({.op = Op::opaque, .kind = kind, .in = {value}});
  if (!unstored && number_in_.contains(scalar)) number_of_[value] = number_in_[scalar];
  if (number_of_.try_emplace(value, last_number_ + 1).second) ++last_number_;
  number_in_[scalar] = number_of_[value];
  known_[scalar] = {value, unstored};
}

// Computes what is inlined into the member, and puts in memory what it may or may not store to.
void Splicer::prepare_for(std::size_t member) {
  const Statement& s = held_.of(group_.members[member]);
  for (const Touch& touch : s.touches) {
    const std::size_t operand = group_.operand_of(touch);
    for (std::size_t k = 0; k < member && !known_.contains({operand, 0}); ++k) {
      const auto defines = [&](const Touch& t) { return t.writes && t.in_step(touch); };
      if (group_.members[k].role == Role::inlined &&
          std::ranges::any_of(held_.of(group_.members[k]).touches, defines)) {
        run(k);
      }
    }
    if (!touch.writes || touch.resource == Touch::result ||
        !s.pattern->stores[touch.resource].conditional) {
      continue;
    }
    store(unstored([&](const Operand& o) { return &o == &group_.operands[operand]; }));
    const auto is_of_operand = [&](const auto& entry) { return entry.first.first == operand; };
    std::erase_if(known_, is_of_operand);
    std::erase_if(number_in_, is_of_operand);
  }
}

// `always` says that the node lies in no branch or loop.
Id Splicer::copy_access(std::size_t member, const Node& node, bool always) {
  const Statement& s = held_.of(group_.members[member]);
  const auto touch = std::ranges::find(s.touches, resource_of(node), &Touch::resource);
  if (touch == s.touches.end()) {
    const auto [entry, added] = arrays_.try_emplace({member, node.imm}, fused_.operands.size());
    if (added) {
      fused_.operands.push_back(Fused::no_operand);
      recording_.resources.push_back(s.pattern->trace.recording().resources[node.imm]);
    }
    return add({node.op, node.kind, node.leaf, node.in, entry->second});
  }
  const Scalar scalar = {group_.operand_of(*touch), node.leaf};
  const Reach reach = group_.reach_of(group_.members[member].role, *touch);
  const bool in_memory = group_.operands[scalar.first].reach == Reach::any ||
                         std::ranges::any_of(s.touches, [&](const Touch& t) {
                           return t.in_step(*touch) && t.resource != Touch::result &&
                                  s.pattern->stores[t.resource].conditional;
                         });
  const Id index = reach == Reach::any ? node.in[0] : own_index(reach);
  if (in_memory) return access(node.op, scalar, index, node.in[1]);
  if (node.op == Op::store) {
    remember(scalar, node.in[1], true);
    return 0;
  }
  if (const auto found = known_.find(scalar); found != known_.end()) return found->second.value;
  const Id value = access(Op::load, scalar, index);
  if (always) remember(scalar, value, false);
  return value;
}

Id Splicer::copy_operation(const Recording& from, Node node, bool always) {
  if (node.op == Op::call) {
    recording_.calls.push_back(from.calls[node.imm]);
    node.imm = recording_.calls.size() - 1;
  }
  const Id id = add(node);
  const auto number = number_of_.find(id);
  if (!is_slow_math(node) || number == number_of_.end()) return id;
  if (const auto known = slow_math_.find(number->second); known != slow_math_.end()) {
    if (spills_.contains(known->first)) spills_.at(known->first).used = true;
    return known->second;
  }
  if (always) slow_math_[number->second] = id;
  return id;
}

Ids Splicer::call(std::size_t member, std::size_t hook, const Ids& a, const Ids& b) {
  const auto own = static_cast<std::uint16_t>(member);
  const Statement& s = held_.of(group_.members[member]);
  const Code& code = s.pattern->hooks[hook];
  prepare_for(member);
  const bool in_finish = s.folds() && hook != first_hook;
  const Frame frame = in_finish ? frame_ : frame_for(member);
  recording_.has_loops = recording_.has_loops || s.weight.has_loops;

  Ids ids(code.nodes.size());
  for (Id id = 1; id < ids.size(); ++id) {
    const Node& node = code[id];
    if (node.op == Op::constant) ids[id] = add(node);
    if (node.op == Op::slot) ids[id] = slot({own, false, static_cast<Id>(node.imm)}, node.kind);
    if (node.op == Op::index) ids[id] = frame.index;
    if (node.op != Op::parameter) continue;
    if (node.leaf != uniform_parameter) {
      ids[id] = (node.imm == 1 && !b.empty() ? b : a)[node.leaf];
    } else {
      ids[id] = std::array{Id{0}, frame.start, frame.outer, frame.row, zero()}[node.imm];
    }
  }
  Ids outputs;
  int depth = 0;
  for (const Id id : code.order) {
    Node node = code[id];
    for (Id& operand : node.in) operand = ids[operand];
    depth += depth_change(node.op);
    if (node.op == Op::output) {
      outputs.push_back(node.in[0]);
    } else if (touches_memory(node.op)) {
      ids[id] = copy_access(member, node, depth == 0);
    } else {
      ids[id] = copy_operation(s.pattern->trace.recording(), node, depth == 0);
    }
  }
  return outputs;
}

Ids Splicer::run(std::size_t member, bool interior) {
  const Statement& s = held_.of(group_.members[member]);
  if (!s.walks || s.folds()) return call(member, first_hook, {});
  const bool tested = s.shape.has_edges() && !interior;
  return call(member, map_store_hook, call(member, tested ? edge_hook : first_hook, {}));
}

void Splicer::set_result(std::size_t member, const Ids& leaves) {
  const std::size_t operand = group_.operand_of(held_.of(group_.members[member]).touches.back());
  for (const auto& [k, value] : ranges::views::enumerate(leaves))
    remember({operand, static_cast<std::uint16_t>(k)}, value, true);
}

const Type& Splicer::add_extents_hook(std::string name) {
  static constexpr std::string_view names[width_factor] = {
      "outers",  "rows",     "width",      "outer_low",  "outer_high",
      "row_low", "row_high", "column_low", "column_high"};
  const Type& type = fused_.record_of(Types(width_factor, &scalar_type(Kind::i64)), names);
  open(std::move(name), Given::nothing);
  Ids numbers;
  for (std::uint32_t k = 0; k < width_factor; ++k)
    numbers.push_back(slot({SlotSource::group, true, k}));
  close(&type, numbers);
  return type;
}

}  // namespace kiln::detail::fusion
