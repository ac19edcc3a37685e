// Moves what a function stores and loads again into variables, so that an adjoint can compute it
// anew without touching memory.
#include <algorithm>

#include "dsl/formula.hpp"
#include "dsl/reverse/reverse.hpp"

namespace kiln::detail {
namespace {

// Each access to an array becomes a select for each of its elements.
constexpr std::size_t most_array_scalars = 64;
constexpr std::size_t most_array_selects = 8192;

// How the code uses one resource.
struct Usage {
  Id index = 0;
  bool one_index = true;  // Which lies in no branch or loop, and no atomic uses.
  bool sure = false;      // Whether some access always runs, so that the index is in range.
  std::size_t accesses = 0;
  struct Scalar {
    Op first = Op::none;  // Its first access, if that always runs.
    bool used = false, stored = false, always_stored = false;
  };
  std::vector<Scalar> leaves;

  Sequence variables;  // By element, and then by leaf.
  Sequence changed;    // By leaf: the flag of one that is not always stored.
};

class Promoter {
 public:
  Promoter(Code& code, std::span<const Resource> resources, const std::vector<bool>& reloaded)
      : code_(code), resources_(resources), reloaded_(reloaded), usages_(resources.size()) {
    std::vector<bool> nested(code.nodes.size());
    int depth = 0;
    for (const Id id : code.order) {
      const Node& node = code[id];
      depth += depth_change(node.op);
      nested[id] = depth != 0;
      if (touches_memory(node.op)) note(node, depth == 0, nested[node.in[0]]);
    }
  }

  bool run() && {
    std::size_t selects = 0;
    for (std::size_t r = 0; r < usages_.size(); ++r) {
      if (!is_array(r) || usages_[r].accesses == 0) continue;
      const std::size_t count = resources_[r].count;
      selects += count * usages_[r].accesses;
      if (count * usages_[r].leaves.size() > most_array_scalars || selects > most_array_selects)
        return false;
      for (std::size_t k = 0; k < count; ++k) {
        for (const Leaf& leaf : resources_[r].type->leaves)
          usages_[r].variables.push_back(declare(leaf.kind));
      }
    }
    for (std::size_t r = 0; r < usages_.size(); ++r) {
      if (is_element(r) && is_leaf(code_[usages_[r].index].op)) declare_element(r);
    }
    for (const Id id : code_.order) visit(id);
    for (std::size_t r = 0; r < usages_.size(); ++r) {
      if (is_element(r)) store_element(r);
    }
    code_.order = std::move(out_);
    return true;
  }

 private:
  [[nodiscard]] bool is_array(std::size_t r) const {
    return resources_[r].space == Resource::Space::private_array;
  }
  [[nodiscard]] bool is_element(std::size_t r) const {
    return !is_array(r) && reloaded_[r] && usages_[r].one_index;
  }
  Formula of(Id id) { return {code_, out_, id}; }
  Id add(Op op, Kind kind, Id a = 0, Id b = 0) {
    return code_.append(out_, {.op = op, .kind = kind, .in = {a, b}});
  }
  Id declare(Kind kind) { return add(Op::variable, kind, code_.constant(kind, 0)); }
  Id read(Id variable) { return add(Op::read, code_[variable].kind, variable); }
  void assign(Id variable, Id value) { add(Op::assign, code_[variable].kind, variable, value); }

  void note(const Node& node, bool always, bool nested_index) {
    Usage& usage = usages_[resource_of(node)];
    usage.leaves.resize(resources_[resource_of(node)].type->leaves.size());
    if (usage.accesses++ == 0) usage.index = node.in[0];
    if (usage.index != node.in[0] || nested_index || node.op == Op::atomic) usage.one_index = false;
    usage.sure = usage.sure || always;
    Usage::Scalar& scalar = usage.leaves[node.leaf];
    if (!std::exchange(scalar.used, true) && always) scalar.first = node.op;
    scalar.stored = scalar.stored || node.op == Op::store;
    scalar.always_stored = scalar.always_stored || (always && node.op == Op::store);
  }

  Id access(Op op, std::size_t r, std::size_t leaf, Id value = 0) {
    const Kind kind = resources_[r].type->leaves[leaf].kind;
    return code_.append(out_,
                        {op, kind, static_cast<std::uint16_t>(leaf), {usages_[r].index, value}, r});
  }

  void declare_element(std::size_t r) {
    Usage& usage = usages_[r];
    for (const Leaf& leaf : resources_[r].type->leaves) {
      usage.variables.push_back(declare(leaf.kind));
      usage.changed.push_back(declare(Kind::boolean));
    }
    if (!usage.sure) {
      const Id count = code_.add({.op = Op::count, .kind = Kind::i64, .imm = r});
      const Formula index = of(add(Op::cast, Kind::u64, usage.index));
      add(Op::begin_if, Kind::boolean, (index < of(add(Op::cast, Kind::u64, count))).id);
    }
    for (std::size_t k = 0; k < usage.leaves.size(); ++k) {
      if (usage.leaves[k].used && usage.leaves[k].first != Op::store)
        assign(usage.variables[k], access(Op::load, r, k));
    }
    if (!usage.sure) add(Op::end, Kind::boolean);
  }

  void store_element(std::size_t r) {
    const Usage& usage = usages_[r];
    for (std::size_t k = 0; k < usage.leaves.size(); ++k) {
      if (!usage.leaves[k].stored) continue;
      const bool always = usage.leaves[k].always_stored;
      if (!always) add(Op::begin_if, Kind::boolean, read(usage.changed[k]));
      access(Op::store, r, k, read(usage.variables[k]));
      if (!always) add(Op::end, Kind::boolean);
    }
  }

  // Returns what a load gives.
  Id use_variables(const Node& node) {
    const Usage& usage = usages_[resource_of(node)];
    const bool stores = node.op == Op::store;
    if (is_element(resource_of(node))) {
      if (!stores) return read(usage.variables[node.leaf]);
      assign(usage.variables[node.leaf], node.in[1]);
      assign(usage.changed[node.leaf], code_.constant(Kind::boolean, 1));
      return 0;
    }
    Id value = 0;
    for (std::size_t k = 0; k < resources_[resource_of(node)].count; ++k) {
      const Id variable = usage.variables[k * usage.leaves.size() + node.leaf];
      const Formula here = of(node.in[0]).equals(of(code_.constant(Kind::i64, k)));
      const Formula old = of(read(variable));
      if (stores) {
        assign(variable, here.choose(of(node.in[1]), old).id);
      } else {
        value = k == 0 ? old.id : here.choose(old, of(value)).id;
      }
    }
    return value;
  }

  void visit(Id id) {
    const Node node = code_[id];
    if (touches_memory(node.op) && (is_array(resource_of(node)) || is_element(resource_of(node)))) {
      const Id value = use_variables(node);
      if (value == 0) return;
      code_[id] = {.op = Op::cast, .kind = node.kind, .in = {value}};
    }
    out_.push_back(id);
    for (std::size_t r = 0; r < usages_.size(); ++r) {
      if (is_element(r) && usages_[r].index == id) declare_element(r);
    }
  }

  Code& code_;
  std::span<const Resource> resources_;
  const std::vector<bool>& reloaded_;
  std::vector<Usage> usages_;
  Sequence out_;
};

}  // namespace

std::vector<bool> find_reloaded(const Code& code, std::size_t resources) {
  std::vector<bool> stored(resources), reloaded(resources), loaded_in_loop(resources);
  std::vector<Op> open;
  for (const Id id : code.order) {
    const Node& node = code[id];
    if (opens_region(node.op)) open.push_back(node.op);
    if (node.op == Op::end) open.pop_back();
    const bool in_loop = std::ranges::any_of(open, opens_loop);
    if (node.op == Op::end && !in_loop) loaded_in_loop.assign(resources, false);
    if (!touches_memory(node.op)) continue;
    const std::size_t r = resource_of(node);
    if (node.op == Op::load ? stored[r] : loaded_in_loop[r]) reloaded[r] = true;
    if (node.op != Op::load) stored[r] = true;
    if (node.op == Op::load && in_loop) loaded_in_loop[r] = true;
  }
  return reloaded;
}

void hoist_integers(Code& code) {
  std::vector<bool> nested(code.nodes.size());
  Sequence order, region;
  int depth = 0;
  for (const Id id : code.order) {
    const Node& node = code[id];
    depth += opens_region(node.op) ? 1 : 0;
    const bool moves = is_pure(node.op) && is_value(node.op) && is_integer(node.kind) &&
                       !can_fault(node) &&
                       std::ranges::none_of(node.in, [&](Id x) { return nested[x]; });
    nested[id] = depth != 0 && !moves;
    (nested[id] ? region : order).push_back(id);
    if (node.op != Op::end || --depth != 0) continue;
    order.insert(order.end(), region.begin(), region.end());
    region.clear();
  }
  code.order = std::move(order);
}

bool keep_in_variables(Code& code, std::span<const Resource> resources,
                       const std::vector<bool>& reloaded) {
  return Promoter(code, resources, reloaded).run();
}

}  // namespace kiln::detail
