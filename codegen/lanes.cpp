// Finds what differs between lanes, and which accesses can be made for all of them at once.
#include "codegen/lanes.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "dsl/optimise/cost.hpp"

namespace kiln::detail {
namespace {

// Beyond this, the driver takes longer to build the widened form than it could save.
constexpr std::size_t max_widened_nodes = 4000;
// Of one lane's private arrays. All lanes' lie on the stack, and should fit in a core's cache.
constexpr std::size_t max_widened_array_bytes = 2048;

std::string obstacle_in(const Node& node, const Recording& recording) {
  if (node.kind == Kind::f16) return "it converts half";
  if (node.op == Op::atomic) return "it has an atomic operation";
  if (node.op == Op::call) return "it calls " + recording.calls[node.imm].function->name;
  if (node.op == Op::report) return "its indices are checked";
  if (works_with_group(node)) return "it works with its group";
  if (!touches_memory(node.op)) return "";
  const Resource& resource = recording.resources[resource_of(node)];
  if (resource.space == Resource::Space::local) return "it has a local array";
  if (resource.space == Resource::Space::private_array &&
      (resource.type->shape != Type::Shape::scalar || node.kind == Kind::boolean)) {
    return "it has an array of its own that is not of numbers";
  }
  return "";
}

class Spreader {
 public:
  Spreader(const Code& code, Widening& plan)
      : code_(code),
        varying_(plan.varying),
        divergent_(plan.divergent),
        grouped_(plan.grouped),
        depth_(code.nodes.size()) {}

  // Returns whether anything was newly found to vary.
  bool sweep() {
    changed_ = false;
    for (const Id id : code_.order) visit(id);
    return changed_;
  }

 private:
  void mark(std::vector<bool>& flags, Id id) {
    changed_ = changed_ || !flags[id];
    flags[id] = true;
  }

  // Whether lanes part ways in any open region from the `first` on.
  [[nodiscard]] bool diverges_from(std::size_t first) const {
    return std::any_of(open_.begin() + first, open_.end(), [&](Id id) { return divergent_[id]; });
  }

  void visit(Id id) {
    const Node& node = code_[id];
    const bool fed = std::ranges::any_of(node.in, [&](Id x) { return varying_[x]; });
    depth_[id] = open_.size();
    if (node.op == Op::assign) {
      if (fed || diverges_from(depth_[node.in[0]])) mark(varying_, node.in[0]);
    } else if (node.op == Op::break_loop) {
      const auto loop = std::find_if(open_.rbegin(), open_.rend(),
                                     [&](Id x) { return code_[x].op != Op::begin_if; });
      if (diverges_from(depth_[*loop] + 1)) mark(divergent_, *loop);
    } else if (fed) {
      if (opens_region(node.op)) mark(divergent_, id);
      // The lanes that are still in a loop share its counter, if they started it alike.
      if (node.op != Op::begin_for || (varying_[node.in[0]] && !grouped_[id])) mark(varying_, id);
    }
    if (opens_region(node.op)) open_.push_back(id);
    if (node.op == Op::end) open_.pop_back();
  }

  const Code& code_;
  std::vector<bool>& varying_;
  std::vector<bool>& divergent_;
  const std::vector<bool>& grouped_;
  std::vector<std::size_t> depth_;
  Sequence open_;
  bool changed_ = false;
};

void classify_indices(const Code& code, Widening& plan) {
  auto &linear = plan.linear, &adjacent = plan.adjacent;
  for (const Id id : code.order) {
    const auto [a, b, c] = code[id].in;
    const bool whole =
        is_integer(code[id].kind) && (size_of(code[id].kind) == 8 || code[id].leaf == never_wraps);
    const bool mixed = (linear[a] && !plan.varying[b]) || (linear[b] && !plan.varying[a]);
    switch (code[id].op) {
      case Op::multiply: linear[id] = whole && mixed; break;
      case Op::add:
      case Op::subtract:
        linear[id] = whole && (mixed || (linear[a] && linear[b]));
        adjacent[id] = adjacent[a] || (adjacent[b] && code[id].op == Op::add);
        break;
      case Op::select: adjacent[id] = adjacent[b] || adjacent[c]; break;
      case Op::assign: adjacent[a] = adjacent[a] || adjacent[b]; break;
      case Op::bit_and: adjacent[id] = adjacent[a] && !plan.varying[b]; break;
      case Op::cast: linear[id] = whole && linear[a]; [[fallthrough]];
      case Op::remainder:
      case Op::variable:
      case Op::read:
      case Op::begin_for: adjacent[id] = adjacent[a]; break;
      default: break;
    }
  }
}

// By node: whether it lies in a loop that holds no other.
std::vector<bool> find_innermost(const Code& code) {
  std::vector<bool> innermost(code.nodes.size());
  const std::vector<std::size_t> closers = find_closers(code);
  for (std::size_t at = 0; at < closers.size(); ++at) {
    if (!opens_loop(code[code.order[at]].op)) continue;
    const auto body = std::span(code.order).subspan(at + 1, closers[at] - at);
    if (std::ranges::any_of(body, [&](Id id) { return opens_loop(code[id].op); })) continue;
    for (const Id id : body) innermost[id] = true;
  }
  return innermost;
}

// A private array becomes an array of vectors, so all lanes must reach the same element.
std::string obstacle_in_arrays(const Code& code, const Recording& recording, const Widening& plan) {
  std::set<std::size_t> arrays;
  std::size_t bytes = 0;
  for (const Node& node : code.nodes) {
    if (!is_private_access(node, recording)) continue;
    if (plan.varying[node.in[0]])
      return "each element goes its own way through an array of its own";
    const Resource& array = recording.resources[resource_of(node)];
    if (arrays.insert(resource_of(node)).second) bytes += array.count * array.type->size;
  }
  return bytes > max_widened_array_bytes ? "it has large arrays of its own" : "";
}

// Whether each lane would step through memory of its own, as along the rows of a matrix. Lanes then
// gather every value, and all wait for the longest row.
bool walks_apart(const Code& code, const Widening& plan) {
  // By node: what changes with a loop's counter, and what changes by as much as it does.
  std::vector<bool> moves(code.nodes.size());
  std::vector<bool> steps(code.nodes.size());
  const std::vector<bool> innermost = find_innermost(code);
  bool apart = false;
  for (const Id id : code.order) {
    const Op op = code[id].op;
    const auto [a, b, c] = code[id].in;
    const bool sums = op == Op::cast || op == Op::add || op == Op::subtract;
    moves[id] = op == Op::begin_for || moves[a] || moves[b] || moves[c];
    steps[id] = op == Op::begin_for || (sums && (steps[a] || steps[b]));
    if (op != Op::load || !plan.varying[a]) continue;
    if (moves[a] && plan.adjacent[a]) return false;
    apart = apart || (steps[a] && innermost[id]);
  }
  return apart;
}

// Whether lanes that part ways would each follow links through records, as down a tree. They would
// gather every member, and all wait for the longest way.
bool follows_links(const Code& code, const Widening& plan) {
  constexpr std::size_t most_gathers = 2;
  const std::vector<std::size_t> closers = find_closers(code);
  for (std::size_t at = 0; at < closers.size(); ++at) {
    if (!opens_loop(code[code.order[at]].op) || !plan.divergent[code.order[at]]) continue;
    const auto body = std::span(code.order).subspan(at + 1, closers[at] - at);
    const auto outweighs = [&](Id id) { return is_slow_math(code[id]) || opens_loop(code[id].op); };
    if (std::ranges::any_of(body, outweighs)) continue;
    std::vector<bool> carried(code.nodes.size());
    for (const Id id : body) {
      if (code[id].op == Op::assign && code[id].in[0] < code.order[at])
        carried[code[id].in[0]] = true;
    }
    std::size_t gathers = 0;
    for (const Id id : body) {
      const auto [a, b, c] = code[id].in;
      carried[id] = carried[a] || carried[b] || carried[c];
      gathers += code[id].op == Op::load && carried[a] && plan.varying[a] && !plan.adjacent[a];
    }
    if (gathers > most_gathers) return true;
  }
  return false;
}

// Elements that look up a run of others to compare themselves with, as particles do in a list of
// cells, mostly find the same run as their neighbours. Rows that they only add up are their own.
std::vector<bool> find_grouped(const Code& code, const Widening& plan) {
  std::vector<bool> grouped(code.nodes.size());
  const std::vector<std::size_t> closers = find_closers(code);
  for (std::size_t at = 0; at < closers.size(); ++at) {
    const Id loop = code.order[at];
    if (code[loop].op != Op::begin_for) continue;
    Id start = code[loop].in[0];
    while (code[start].op == Op::cast) start = code[start].in[0];
    const Id cell = code[start].in[0];
    if (code[start].op != Op::load || !plan.varying[cell] || plan.linear[cell] ||
        plan.adjacent[cell])
      continue;
    // Scheduled nodes are numbered in their order.
    const auto is_own = [&](Id x) { return x < loop && plan.varying[x]; };
    const auto compares = [&](Id id) {
      return is_pure(code[id].op) && std::ranges::any_of(code[id].in, is_own);
    };
    grouped[loop] =
        std::ranges::any_of(std::span(code.order).subspan(at + 1, closers[at] - at), compares);
  }
  return grouped;
}

Widening plan_lanes(const Code& code, const Recording& recording, std::vector<bool> grouped) {
  const std::vector<bool> none(code.nodes.size());
  Widening plan = {none, none, none, none, std::move(grouped)};
  for (Id id = 0; id < code.nodes.size(); ++id) {
    const Node& node = code[id];
    plan.linear[id] = plan.adjacent[id] = node.op == Op::index;
    // Lanes stand for work-items, each of which must see its own stores.
    plan.varying[id] = node.op == Op::index ||
                       (node.op == Op::builtin && (node.leaf & MathFlags::on_all_lanes) != 0) ||
                       (node.op == Op::parameter && node.leaf != uniform_parameter) ||
                       (node.op == Op::load && recording.resources[resource_of(node)].written);
  }
  Spreader spreader(code, plan);
  while (spreader.sweep()) {
  }
  classify_indices(code, plan);
  return plan;
}

}  // namespace

Obstacle find_obstacle(const Code& code, const Recording& recording) {
  if (code.order.size() > max_widened_nodes) return {"it is too long"};
  for (const Node& node : code.nodes) {
    if (std::string obstacle = obstacle_in(node, recording); !obstacle.empty()) return {obstacle};
  }
  const Widening plan = plan_widening(code, recording);
  if (std::string obstacle = obstacle_in_arrays(code, recording, plan); !obstacle.empty())
    return {obstacle};
  if (follows_links(code, plan)) return {"each element follows links of its own", true};
  const bool apart = std::ranges::none_of(code.nodes, is_slow_math) && walks_apart(code, plan);
  return {apart ? "each element loops over memory of its own" : ""};
}

Widening plan_ungrouped(const Code& code, const Recording& recording) {
  return plan_lanes(code, recording, std::vector<bool>(code.nodes.size()));
}

Widening plan_widening(const Code& code, const Recording& recording) {
  const Widening plan = plan_ungrouped(code, recording);
  std::vector<bool> grouped = find_grouped(code, plan);
  return grouped == plan.grouped ? plan : plan_lanes(code, recording, std::move(grouped));
}

bool is_inner_loop_of_group(const Code& code, Id loop) {
  constexpr Id longest = 64;
  if (code[code[loop].in[0]].op != Op::constant || code[code[loop].in[1]].op != Op::constant) {
    return false;
  }
  // Scheduled nodes are numbered in their order.
  for (Id id = loop + 1; code[id].op != Op::end; ++id) {
    if (id - loop > longest || code[id].op == Op::barrier || opens_region(code[id].op))
      return false;
  }
  return std::ranges::find(code.nodes, Op::barrier, &Node::op) != code.nodes.end();
}

}  // namespace kiln::detail
