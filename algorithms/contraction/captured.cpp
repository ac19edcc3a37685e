// Records the lowered code of a function again.
#include "algorithms/contraction/captured.hpp"

#include <range/v3/view/reverse.hpp>

#include <algorithm>
#include <unordered_map>

#include "engine/lowered_code.hpp"
#include "engine/overlap.hpp"

namespace kiln::detail::contraction {
namespace {

constexpr std::size_t most_captured_nodes = 1 << 13;

// Records the nodes of some code one by one in the present trace.
class Replay {
 public:
  Replay(const Recording& from, const Code& code, Leaves arguments,
         const Captured::Changes& changes)
      : from_(from),
        to_(*active_recording),
        code_(code),
        arguments_(arguments),
        changes_(changes),
        ids_(code.nodes.size()),
        resources_(from.resources.size()) {
    for (std::size_t k = 0; k < changes.given.size(); ++k)
      ids_[changes.given[k]] = to_.operand(changes.values[k], code[changes.given[k]].kind);
  }

  void run(std::span<Term> results) {
    const SmallVector<bool, 256> needed = find_needed();
    for (Id id = 1; id < needed.size(); ++id) {
      if (needed[id] && ids_[id] == 0 && is_leaf(code_[id].op)) ids_[id] = leaf(code_[id]);
    }
    for (const Id id : code_.order) {
      if (!needed[id] || ids_[id] != 0) continue;
      Node node = code_[id];
      for (Id& operand : node.in) operand = ids_[operand];
      if (node.op == Op::output) {
        results[node.leaf] = term_of(node.in[0], node.kind);
      } else {
        ids_[id] = touches_memory(node.op) ? access(node) : record_copy(to_, node, from_.calls);
      }
    }
    for (std::size_t k = 0; k < changes_.wanted.size(); ++k)
      results[k] = term_of(ids_[changes_.wanted[k]], code_[changes_.wanted[k]].kind);
  }

 private:
  [[nodiscard]] bool is_replaced(const Node& node) const {
    return touches_memory(node.op) && changes_.storage != nullptr &&
           from_.resources[resource_of(node)].owner.get() == changes_.storage;
  }

  [[nodiscard]] SmallVector<bool, 256> find_needed() const {
    SmallVector<bool, 256> needed(code_.nodes.size());
    for (const Id id : changes_.wanted) needed[id] = true;
    for (const Id id : code_.order | ranges::views::reverse) {
      const Node& node = code_[id];
      if (changes_.wanted.empty() && is_statement(node.op)) needed[id] = true;
      if (!needed[id] || ids_[id] != 0) continue;
      for (const Id operand : std::span(node.in).subspan(is_replaced(node) ? 1 : 0))
        needed[operand] = true;
    }
    return needed;
  }

  Id leaf(const Node& node) {
    if (node.op == Op::constant) return to_.record(node);
    if (node.op == Op::slot) {
      const Slot& slot = from_.slots[node.imm];
      return to_.operand({.bits = slot.bits, .origin = &slot, .kind = slot.kind}, node.kind);
    }
    if (node.op == Op::index) return to_.operand(arguments_[0], node.kind);
    std::size_t first = 0;
    for (const Type* type : std::span(from_.parameters).first(node.imm))
      first += type != nullptr ? type->leaves.size() : 1;
    return to_.operand(arguments_[first + (node.leaf == uniform_parameter ? 0 : node.leaf)],
                       node.kind);
  }

  ResourceId resource(std::size_t number) {
    const Resource& r = from_.resources[number];
    ResourceId& own = resources_[number];
    if (own.activation != 0) return own;
    if (r.space != Resource::Space::global) return own = declare_array(r.space, *r.type, r.count);
    return own = use_span(span_of(r), r.output);
  }

  Id access(const Node& node) {
    Term value = term_of(node.in[1], node.kind);
    if (is_replaced(node)) {
      if (node.op == Op::store) changes_.element[node.leaf] = value;
      return to_.operand(changes_.element[node.leaf], node.kind);
    }
    Place place = locate_in_range(resource(resource_of(node)), term_of(node.in[0], Kind::i64));
    place.leaf = node.leaf;
    node.op == Op::load ? load(place, {&value, 1}) : store(place, {&value, 1});
    return value.node;
  }

  const Recording& from_;
  Recording& to_;
  const Code& code_;
  Leaves arguments_;
  const Captured::Changes& changes_;
  SmallVector<Id, 256> ids_;
  SmallVector<ResourceId, 8> resources_;
};

}  // namespace

Captured::Captured(const AnyFunction& f) : trace_(std::make_shared<Trace>()) {
  trace_hook(*trace_, "captured", f);
}

bool Captured::is_plain() const {
  const Recording& r = recording();
  const auto is_usual = [](const Resource& resource) {
    return resource.space == Resource::Space::private_array ||
           (resource.space == Resource::Space::global && resource.owner &&
            resource.written == resource.output);
  };
  const auto only_computes = [](const ExternalCall& call) {
    return call.function->result != nullptr && call.handles.empty();
  };
  const auto is_special = [](const Node& node) {
    return node.op == Op::item || node.op == Op::count || node.op == Op::table;
  };
  return !r.has_atomics && !r.uses_group && r.tape.size() <= most_captured_nodes &&
         std::ranges::all_of(r.resources, is_usual) &&
         std::ranges::all_of(r.calls, only_computes) && std::ranges::none_of(r.tape, is_special);
}

const Code& Captured::code() const {
  if (!code_) code_ = lowered_code(recording());
  return *code_;
}

void Captured::share_equal_values() {
  auto shared = std::make_shared<Code>(code());
  Code& own = *shared;
  // By node: the first with its value. That of a slot serves only to compare others.
  SmallVector<Id, 256> firsts(own.nodes.size());
  std::unordered_map<Node, Id, NodeHash> by_value;
  for (Id id = 1; id < firsts.size(); ++id) {
    Node key = own[id];
    if (key.op == Op::slot) key.imm = recording().slots[key.imm].bits;
    firsts[id] = key.op == Op::slot ? by_value.try_emplace(key, id).first->second : id;
  }
  int nesting = 0;
  for (const Id id : own.order) {
    Node key = own[id];
    for (std::size_t k = 0; k < key.in.size(); ++k) {
      key.in[k] = firsts[key.in[k]];
      if (!is_leaf(own[key.in[k]].op)) own[id].in[k] = key.in[k];
    }
    const bool loads = key.op == Op::load && !is_private_access(key, recording());
    if (nesting == 0 && (loads || is_pure(key.op)))
      firsts[id] = by_value.try_emplace(key, id).first->second;
    nesting += depth_change(key.op);
  }
  std::erase_if(own.order, [&](Id id) { return firsts[id] != id; });
  code_ = std::move(shared);
}

void Captured::operator()(Leaves arguments, std::span<Term> results, const Changes& changes) const {
  Replay(recording(), code(), arguments, changes).run(results);
}

}  // namespace kiln::detail::contraction
