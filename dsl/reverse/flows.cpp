// Finds the values that have slopes, and those whose slopes matter.
#include <range/v3/view/reverse.hpp>

#include <utility>

#include "dsl/reverse/reverse.hpp"
#include "dsl/slopes.hpp"

namespace kiln::detail {
namespace {

Flow flow_of(const Node& node, const std::vector<Flow>& flows, std::span<const Flow> resources) {
  const Flow own = is_float(node.kind)     ? Flow::slopes
                   : is_integer(node.kind) ? Flow::bits
                                           : Flow::none;
  const Flow any = flows[node.in[0]] | flows[node.in[1]] | flows[node.in[2]];
  switch (node.op) {
    case Op::load:
      return (resources[resource_of(node)] | own) == resources[resource_of(node)] ? own
                                                                                  : Flow::none;
    case Op::bit_cast:
    case Op::member: return any != Flow::none ? own : any;
    case Op::list:
    case Op::call:
    case Op::variable:
    case Op::read: return any;
    case Op::cast:
      if (any == Flow::bits) return own;
      break;
    default: break;
  }
  for (std::size_t k = 0; is_pure(node.op) && k < node.in.size(); ++k) {
    if (flows[node.in[k]] == own && (own != Flow::slopes || has_slope(node, k))) return own;
  }
  return Flow::none;
}

}  // namespace

std::vector<Flow> find_flows(const Code& code, std::span<const Flow> resources) {
  std::vector<Flow> flows(code.nodes.size());
  // A loop can carry a dependence backwards, so repeat until nothing is added.
  for (bool grew = true; std::exchange(grew, false);) {
    for (const Id id : code.order) {
      const Node& node = code[id];
      const bool assigns = node.op == Op::assign;
      const Flow flow = assigns ? flows[node.in[1]] : flow_of(node, flows, resources);
      Flow& known = flows[assigns ? node.in[0] : id];
      grew = grew || (known | flow) != known;
      known = known | flow;
    }
  }
  return flows;
}

std::vector<bool> find_active(const Code& code, const std::vector<Flow>& flows) {
  std::vector<bool> active(code.nodes.size());
  bool grew = true;
  const auto reach = [&](Id id) {
    if (active[id] || flows[id] != Flow::slopes || !is_float(code[id].kind)) return;
    active[id] = grew = true;
  };
  while (std::exchange(grew, false)) {
    for (const Id id : code.order | ranges::views::reverse) {
      const Node& node = code[id];
      if (node.op == Op::output) reach(node.in[0]);
      if (writes_memory(node.op) || (node.op == Op::assign && active[node.in[0]]))
        reach(node.in[1]);
      for (std::size_t k = 0; active[id] && node.op != Op::member && k < node.in.size(); ++k) {
        if (has_slope(node, k)) reach(node.in[k]);
      }
    }
  }
  return active;
}

}  // namespace kiln::detail
