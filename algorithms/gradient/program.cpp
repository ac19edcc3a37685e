// Lowers a traced call with its marks, and reverses it.
#include "algorithms/gradient/program.hpp"

#include <algorithm>
#include <bit>

#include "core/thread_owned.hpp"
#include "dsl/passes.hpp"
#include "engine/overlap.hpp"
#include "engine/program_key.hpp"
#include "ranges/shapes/marks.hpp"

namespace kiln::detail::gradient {
namespace {

bool share_memory(const Resource& a, const Resource& b) {
  return a.space == Resource::Space::global && b.space == a.space &&
         share_bytes(span_of(a), span_of(b));
}

bool has_other_name(const Recording& recording, const Resource& resource) {
  return resource.written && std::ranges::any_of(recording.resources, [&](const Resource& other) {
           return &other != &resource && (other.read || other.written) &&
                  share_memory(resource, other);
         });
}

// A sum whose old value nobody sees is the only atomic whose order does not matter.
bool has_ordered_atomics(const Code& code) {
  return std::ranges::any_of(code.order, [&](Id id) {
    const Node& node = code[id];
    const bool sums = atomic_of(node) == Atomic::add || atomic_of(node) == Atomic::sub;
    return (node.op == Op::atomic && !sums) ||
           std::ranges::any_of(node.in, [&](Id x) { return code[x].op == Op::atomic; });
  });
}

// A launch's index is its last coordinate, and it asks its item for the others.
void mark_grid(Code& code, const Shape& grid) {
  const Id index = code.add({.op = Op::index, .kind = Kind::i64});
  Sequence coordinates;
  for (Id id = 1; id < index; ++id) {
    Node& node = code[id];
    if (node.op != Op::index && node.op != Op::item) continue;
    const bool is_size =
        node.op == Op::item && static_cast<ItemQuery>(node.imm) == ItemQuery::global_size;
    const auto axis = static_cast<std::uint16_t>(grid.size() - 1 - node.leaf);
    if (node.leaf >= grid.size()) {
      node = {.op = Op::constant, .kind = Kind::i64, .imm = is_size ? 1U : 0U};
    } else if (is_size) {
      node = {.op = Op::constant, .kind = Kind::i64, .imm = grid[axis]};
    } else {
      node = marked(coordinate_mark, Kind::i64, {index},
                    std::bit_cast<std::uint64_t>(MarkedAxis{0, axis, 0}));
      coordinates.push_back(id);
    }
  }
  code.order.insert(code.order.begin(), coordinates.begin(), coordinates.end());
}

// For each slot, the first integer with its value. Each use of a host's number is a slot of its
// own, so only these tell that a lambda stores where it has loaded. Empty if it does not do both.
std::vector<std::uint64_t> first_equal_slots(const Recording& recording) {
  const auto is_updated = [](const Resource& r) {
    return r.read && r.written && r.space == Resource::Space::global;
  };
  std::vector<std::uint64_t> firsts;
  if (std::ranges::none_of(recording.resources, is_updated)) return firsts;
  std::map<std::pair<Kind, std::uint64_t>, std::size_t> by_value;
  for (const Slot& slot : recording.slots) {
    const std::size_t own = firsts.size();
    firsts.push_back(is_integer(slot.kind)
                         ? by_value.try_emplace({slot.kind, slot.bits}, own).first->second
                         : own);
  }
  return firsts;
}

}  // namespace

void note_changes(Recording& recording) {
  for (Resource& resource : recording.resources) {
    for (const Resource& other : recording.resources)
      resource.changes = resource.changes || (other.written && share_memory(resource, other));
  }
}

Program::Program(const Observed& call)
    : code(structure(call.recording, call.recording.hooks[0], false)),
      resources(call.recording.resources),
      calls(call.recording.calls),
      shapes(call.shapes),
      result(call.recording.hooks[0].result) {
  if (call.on_grid) mark_grid(code, shapes[0]);
  if (const std::vector<std::uint64_t> firsts = first_equal_slots(call.recording);
      !firsts.empty()) {
    for (Node& node : code.nodes) {
      if (node.op == Op::slot) node.imm = firsts[node.imm];
    }
    hoist_integers(code);
  }
  simplify(code, call.recording);
  code = schedule(code, call.recording);
  std::vector<bool> reloaded = find_reloaded(code, resources.size());
  for (std::size_t r = 0; r < resources.size(); ++r) {
    reloaded[r] = reloaded[r] && !has_other_name(call.recording, call.recording.resources[r]);
    resources[r].owner = nullptr;
  }
  if (has_ordered_atomics(code)) {
    obstacle = "an atomic operation, other than a sum whose old value goes unused";
  } else if (!keep_in_variables(code, resources, reloaded)) {
    obstacle = "a lambda with a large private array";
  }
  if (!obstacle.empty()) return;

  flows = find_flows(code, call.flows);
  Sequence roots;
  for (const Id id : code.order) {
    if (writes_memory(code[id].op) || code[id].op == Op::output) roots.push_back(id);
  }
  effects = slice_of(code, code.order, roots, resources.size()).order;
  const auto gives_slopes = [&](Id id) { return has_slopes(flow_given(id)); };
  if (call.overwrites_slopes || std::ranges::any_of(roots, gives_slopes))
    adjoint = reverse(code, flows, resources.size());
}

std::vector<Id> Program::accesses(bool writes) const {
  std::vector<Id> all;
  for (const Id id : effects) {
    if (writes ? writes_memory(code[id].op) : code[id].op == Op::load) all.push_back(id);
  }
  return all;
}

std::shared_ptr<const Program> program_for(const Observed& call) {
  const Digest code = digest_of_code(call.recording);
  std::vector<std::uint64_t> key = {code.high, code.low, call.overwrites_slopes, call.on_grid};
  const std::vector<std::uint64_t> firsts = first_equal_slots(call.recording);
  key.insert(key.end(), firsts.begin(), firsts.end());
  for (std::size_t r = 0; r < call.flows.size(); ++r) {
    const Resource& resource = call.recording.resources[r];
    key.insert(key.end(), {static_cast<std::uint64_t>(call.flows[r]), resource.changes,
                           has_other_name(call.recording, resource)});
  }
  for (const Shape& shape : call.shapes) {
    key.push_back(shape.size());
    key.insert(key.end(), shape.begin(), shape.end());
  }
  return thread_owned<Memo<Program>>().find(key, [&] { return Program(call); });
}

}  // namespace kiln::detail::gradient
