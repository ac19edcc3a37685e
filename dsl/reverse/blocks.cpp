// Nests code, and turns each break into a flag that guards the rest of its pass.
#include "dsl/reverse/blocks.hpp"

#include <iterator>

namespace kiln::detail {
namespace {

// Reads up to and including the `begin_else` or `end` that closes the block.
Nesting read_block(const Code& code, std::size_t& next) {
  Nesting block;
  while (next < code.order.size()) {
    const Id id = code.order[next++];
    if (code[id].op == Op::begin_else || code[id].op == Op::end) break;
    Nested& item = block.emplace_back(Nested{id});
    if (!opens_region(code[id].op)) continue;
    item.body = read_block(code, next);
    if (code[code.order[next - 1]].op == Op::begin_else) item.other = read_block(code, next);
  }
  return block;
}

// Returns whether the block may break.
bool flag_breaks(Code& code, Nesting& block, Id done) {
  for (auto item = block.begin(); item != block.end(); ++item) {
    if (code[item->id].op == Op::break_loop) {
      item->id = code.add({.op = Op::assign, .in = {done, code.constant(Kind::boolean, 1)}});
    } else {
      if (code[item->id].op != Op::begin_if) continue;
      const bool in_body = flag_breaks(code, item->body, done);
      if (!flag_breaks(code, item->other, done) && !in_body) continue;
    }
    Nesting rest(std::make_move_iterator(item + 1), std::make_move_iterator(block.end()));
    block.erase(item + 1, block.end());
    if (rest.empty()) return true;
    flag_breaks(code, rest, done);
    block.push_back({code.add({.op = Op::read, .in = {done}})});
    block.push_back({code.add({.op = Op::complement, .in = {block.back().id}})});
    block.push_back({code.add({.op = Op::begin_if, .in = {block.back().id}}), std::move(rest)});
    return true;
  }
  return false;
}

void finish_region(Code& code, Nested& region) {
  if (opens_loop(code[region.id].op)) {
    const Id done = code.add({.op = Op::variable, .in = {code.constant(Kind::boolean, 0)}});
    if (flag_breaks(code, region.body, done)) {
      region.done = done;
      region.body.insert(region.body.begin(), {done});
    }
  }
  for (Nesting* const block : {&region.body, &region.other}) {
    for (Nested& item : *block) {
      const Node node = code[item.id];
      if (opens_region(node.op)) finish_region(code, item);
      region.used.insert(item.used.begin(), item.used.end());
      region.assigned.insert(item.assigned.begin(), item.assigned.end());
      if (node.op == Op::read || node.op == Op::assign) region.used.insert(node.in[0]);
      if (node.op == Op::assign) region.assigned.insert(node.in[0]);
    }
    for (const Nested& item : *block) {
      region.used.erase(item.id);
      region.assigned.erase(item.id);
    }
  }
}

}  // namespace

Nesting nest(Code& code) {
  std::size_t next = 0;
  Nesting all = read_block(code, next);
  for (Nested& item : all) {
    if (opens_region(code[item.id].op)) finish_region(code, item);
  }
  return all;
}

}  // namespace kiln::detail
