// Decides which values need a name.
#include "codegen/uses.hpp"

#include <algorithm>
#include <unordered_map>

namespace kiln::detail {

std::vector<bool> find_inlinable(const Code& code) {
  // Time counts statements: values share the time of the statement after them.
  struct Life {
    std::size_t born = 0;
    std::size_t depth = 0;
    std::size_t uses = 0;
    std::size_t last_use = 0;
    bool in_bound = false;
  };
  std::vector<Life> lives(code.nodes.size());
  std::unordered_map<Id, std::vector<std::size_t>> assigned_at;
  std::vector<Sequence> used_in_region;  // By depth: outer values that the open region needs.
  std::size_t time = 0;
  for (const Id id : code.order) {
    const Node& node = code[id];
    lives[id] = {.born = time, .depth = used_in_region.size()};
    for (const Id operand : node.in) {
      Life& life = lives[operand];
      ++life.uses;
      life.last_use = time;
      // A loop's bound is evaluated on every pass.
      life.in_bound = life.in_bound || (node.op == Op::begin_for && operand == node.in[1]);
      if (life.depth < used_in_region.size()) used_in_region[life.depth].push_back(operand);
    }
    if (node.op == Op::assign) assigned_at[node.in[0]].push_back(time);
    if (opens_region(node.op)) used_in_region.emplace_back();
    if (node.op == Op::end) {
      for (const Id operand : used_in_region.back()) lives[operand].last_use = time;
      used_in_region.pop_back();
    }
    if (is_statement(node.op)) ++time;
  }

  std::vector<bool> inlinable(code.nodes.size());
  for (const Id id : code.order) {
    const Life& life = lives[id];
    if (life.in_bound) continue;
    if (code[id].op == Op::read) {
      const auto& times = assigned_at[code[id].in[0]];
      const auto next = std::ranges::lower_bound(times, life.born);
      inlinable[id] = next == times.end() || *next >= life.last_use;
    } else if (code[id].op == Op::atomic) {
      inlinable[id] = life.uses == 0;
    } else {
      inlinable[id] = life.uses == 1 && life.last_use == life.born;
    }
  }
  return inlinable;
}

}  // namespace kiln::detail
