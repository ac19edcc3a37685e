// Lowers a traced call with its marks, and reverses it.
#include "algorithms/gradient/program.hpp"

#include <algorithm>

#include "core/thread_owned.hpp"
#include "dsl/passes.hpp"
#include "engine/overlap.hpp"
#include "engine/program_key.hpp"

namespace kiln::detail::gradient {
namespace {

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

}  // namespace

bool share_memory(const Resource& a, const Resource& b) {
  return a.space == Resource::Space::global && b.space == a.space &&
         share_bytes(span_of(a), span_of(b));
}

Program::Program(const Observed& call)
    : code(structure(call.recording, call.recording.hooks[0], false)),
      resources(call.recording.resources),
      calls(call.recording.calls),
      shapes(call.shapes),
      result(call.recording.hooks[0].result) {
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
  const auto has_slopes = [&](Id id) { return flow_given(id) == Flow::slopes; };
  if (call.overwrites_slopes || std::ranges::any_of(roots, has_slopes))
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
  std::vector<std::uint64_t> key = {code.high, code.low, call.overwrites_slopes};
  for (std::size_t r = 0; r < call.flows.size(); ++r) {
    key.push_back(2 * static_cast<std::uint64_t>(call.flows[r]) +
                  (has_other_name(call.recording, call.recording.resources[r]) ? 1 : 0));
  }
  for (const Shape& shape : call.shapes) {
    key.push_back(shape.size());
    key.insert(key.end(), shape.begin(), shape.end());
  }
  return thread_owned<Memo<Program>>().find(key, [&] { return Program(call); });
}

}  // namespace kiln::detail::gradient
