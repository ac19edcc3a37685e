// Puts the facts into a function, and runs the passes that make use of them.
#include "dsl/optimise/optimise.hpp"

#include <range/v3/view/enumerate.hpp>

#include <algorithm>
#include <optional>

#include "dsl/passes.hpp"

namespace kiln::detail {
namespace {

// Each round unrolls one level of a nest.
constexpr int max_unrolled_depth = 3;

Node bound_leaf(Node leaf, const Facts& facts) {
  const std::vector<Fact>& list = leaf.op == Op::slot ? facts.slots : facts.counts;
  if ((leaf.op != Op::slot && leaf.op != Op::count) || leaf.imm >= list.size()) return leaf;
  const Fact& fact = list[leaf.imm];
  if (fact.is_literal()) return {.op = Op::constant, .kind = leaf.kind, .imm = fact.value};
  leaf.imm = fact.same_as.value_or(leaf.imm);
  return leaf;
}

// What each entry adds to the one before, if that is always the same.
std::optional<std::uint64_t> step_of(const std::vector<Node>& entries) {
  const Kind kind = entries[0].kind;
  if (!is_integer(kind) || size_of(kind) < 4) return std::nullopt;
  const std::uint64_t mask = all_bits_of(kind);
  const std::uint64_t step = entries[1].imm - entries[0].imm;
  // The products must not overflow where the entries themselves do not.
  const auto size = static_cast<std::uint32_t>(step) >> 31 != 0 ? -step & mask : step & mask;
  if (size > INT32_MAX / entries.size()) return std::nullopt;
  for (const auto& [k, entry] : ranges::views::enumerate(entries)) {
    const bool in_line = entry.imm == ((entries[0].imm + k * step) & mask);
    if (entry.op != Op::constant || !in_line) return std::nullopt;
  }
  return step;
}

}  // namespace

void bind_facts(Code& code, const Facts& facts) {
  for (Node& node : code.nodes) node = bound_leaf(node, facts);
  // Literals lie in constant memory, of which a device may have 64 KiB for all of a program's
  // hooks.
  std::size_t room = 1 << 14;
  for (std::vector<Node>& entries : code.tables) {
    const std::size_t bytes = entries.size() * size_of(entries[0].kind);
    if (bytes > room) continue;
    room -= bytes;
    for (Node& entry : entries) entry = bound_leaf(entry, facts);
  }
  Sequence order;
  for (const Id id : code.order) {
    const Node node = code[id];
    if (node.op == Op::table) {
      const std::vector<Node>& entries = code.tables[node.imm];
      if (std::ranges::count(entries, entries[0]) == std::ssize(entries)) {
        code[id] = entries[0];
        continue;
      }
      if (const std::optional<std::uint64_t> step = step_of(entries)) {
        const Id position = code.append(order, {.op = Op::cast, .kind = node.kind, .in = node.in});
        const Id gone = code.append(order, {.op = Op::multiply,
                                            .kind = node.kind,
                                            .in = {position, code.constant(node.kind, *step)}});
        const Id first = code.add(entries[0]);
        code[id] = {.op = Op::add, .kind = node.kind, .in = {gone, first}};
      }
    }
    order.push_back(id);
  }
  code.order = std::move(order);
}

Code specialise(Code code, const Recording& recording, const Facts& facts,
                const Optimising& options) {
  const auto tidy = [&] {
    simplify(code, recording);
    drop_dead_code(code);
  };
  const auto fold = [&] {
    tidy();
    fold_by_ranges(code, facts);
    tidy();
  };
  mark_unknown_operands(code, recording);
  bind_facts(code, facts);
  fold();
  fold();
  for (int depth = 0; depth < max_unrolled_depth; ++depth) {
    if (!unroll_over_neighbours(code, options.most_unrolled)) break;
    fold();
  }
  share_strides(code, facts);
  tidy();
  narrow_integers(code, facts);
  tidy();
  hoist_invariants(code, recording, facts, options.exact_floats);
  tidy();
  hide_constants(code, recording);
  code = schedule(code, recording);
  verify(code, recording);
  return code;
}

}  // namespace kiln::detail
