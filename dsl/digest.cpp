// Hashes what a tape does, whatever else it computes and in whichever order.
#include "dsl/digest.hpp"

#include <boost/container_hash/hash.hpp>

#include "dsl/recording.hpp"

namespace kiln::detail {
namespace {

template <class... X>
std::size_t hash_of(const X&... x) {
  std::size_t seed = 0;
  (boost::hash_combine(seed, x), ...);
  return seed;
}

// What a node's `imm` and `leaf` stand for.
std::size_t meaning_of(const Recording& r, std::size_t inherited, const Node& node) {
  if (node.op == Op::slot) return r.slots[node.imm].bits;
  if (node.op == Op::scope || node.op == Op::pass) return 0;
  if (node.op == Op::table) return node.imm;
  if (node.op == Op::call) return hash_of(r.calls[node.imm].function->source);
  const bool names_resource = touches_memory(node.op) || node.op == Op::count ||
                              node.op == Op::bound || node.op == Op::declare;
  if (!names_resource) return hash_of(node.imm, node.leaf);
  const Resource& resource = r.resources[resource_of(node)];
  return hash_of(resource_of(node) < inherited
                     ? resource_of(node)
                     : hash_of(resource.owner.get(), resource.first, resource.count),
                 atomic_of(node), node.op == Op::bound ? 0 : node.leaf);
}

}  // namespace

std::uint64_t digest_of(const Recording& r, std::size_t inherited, Id end, TapeSpan omitted) {
  std::vector<std::size_t> hashes(end);
  std::size_t effects = 0;
  for (Id id = r.hooks.back().scope; id < end; ++id) {
    if (id >= omitted.first && id < omitted.last) continue;
    const Node& node = r.tape[id];
    std::size_t hash = hash_of(node.op, node.kind, meaning_of(r, inherited, node));
    for (const Id operand : node.in) boost::hash_combine(hash, hashes[operand]);
    // The variable of a carried cell gets its first value only from a use.
    const bool carries = node.op == Op::variable && node.leaf != 0;
    const bool acts =
        (is_statement(node.op) && node.op <= Op::branch && !carries) || node.op == Op::leave;
    if (acts || node.op == Op::read || node.op == Op::load || node.op == Op::scope) {
      boost::hash_combine(hash, effects);
    }
    hashes[id] = hash;
    if (acts) effects = hash;
  }
  return effects;
}

}  // namespace kiln::detail
