// Checks the rules of the IR, so that a fault in a pass is an error and never a wrong answer.
#include <fmt/core.h>

#include <algorithm>

#include <kiln/core/error.hpp>

#include "dsl/passes.hpp"

namespace kiln::detail {
namespace {

bool well_typed(const Code& code, const Recording& recording, const Node& node) {
  const Node& a = code[node.in[0]];
  const Node& b = code[node.in[1]];
  const Node& c = code[node.in[2]];
  if (touches_memory(node.op)) {
    const Type& type = *recording.resources[resource_of(node)].type;
    return a.kind == Kind::i64 && type.leaves[node.leaf].kind == node.kind &&
           (node.op == Op::load || b.kind == node.kind);
  }
  if (is_comparison(node.op)) return node.kind == Kind::boolean && a.kind == b.kind;
  if (node.op >= Op::add && node.op <= Op::shift_right) {
    return a.kind == node.kind && b.kind == node.kind && node.kind != Kind::f16;
  }
  switch (node.op) {
    case Op::negate:
    case Op::complement:
    case Op::opaque:
    case Op::output: return a.kind == node.kind;
    case Op::select: return a.kind == Kind::boolean && b.kind == node.kind && c.kind == node.kind;
    case Op::bit_cast: return size_of(a.kind) == size_of(node.kind);
    case Op::builtin: return result_kind(builtin_of(node), a.kind) == node.kind;
    case Op::table: return a.kind == Kind::i32 && code.tables[node.imm][0].kind == node.kind;
    case Op::read: return a.op == Op::variable && a.kind == node.kind;
    case Op::assign: return a.op == Op::variable && a.kind == b.kind;
    case Op::member: return a.op == Op::call;
    case Op::begin_if: return a.kind == Kind::boolean;
    case Op::begin_for: return a.kind == node.kind && b.kind == node.kind;
    default: return node.op != Op::none && node.op <= Op::end;
  }
}

}  // namespace

void verify(const Code& code, const Recording& recording) {
  std::vector<bool> visible(code.nodes.size());
  std::vector<Sequence> blocks(1);
  std::vector<Op> regions;
  for (const Id id : code.order) {
    const Node& node = code[id];
    const auto require = [&](bool holds, std::string_view rule) {
      if (holds) return;
      throw Error(fmt::format("Kiln's fault, please report it: node {} (operation {}) {}.", id,
                              static_cast<int>(node.op), rule));
    };
    const auto defined = [&](Id x) { return x == 0 || is_leaf(code[x].op) || visible[x]; };
    require(std::ranges::all_of(node.in, defined), "uses a value outside its scope");
    require(well_typed(code, recording, node), "has operands of the wrong type");
    require(node.op != Op::output || regions.empty(), "returns from within a region");
    require(node.op != Op::break_loop ||
                std::ranges::any_of(regions, [](Op op) { return op != Op::begin_if; }),
            "breaks outside a loop");
    if (node.op == Op::begin_else || node.op == Op::end) {
      require(!regions.empty(), "closes no region");
      for (const Id inner : blocks.back()) visible[inner] = false;
      blocks.back().clear();
      if (node.op == Op::end) {
        blocks.pop_back();
        regions.pop_back();
      }
      continue;
    }
    if (opens_region(node.op)) {
      blocks.emplace_back();
      regions.push_back(node.op);
    }
    visible[id] = true;
    blocks.back().push_back(id);
  }
}

}  // namespace kiln::detail
