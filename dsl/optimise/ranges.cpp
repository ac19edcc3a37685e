// Finds the bounds of leaves in the facts, and carries them through the code.
#include "dsl/optimise/ranges.hpp"

#include <optional>

namespace kiln::detail {
namespace {

// A variable that still grows after so many sweeps may have any value, and after the second number
// every variable may.
constexpr int exact_sweeps = 2;
constexpr int max_sweeps = 8;
// More items than any device runs in a group.
constexpr std::int64_t max_group_items = 1 << 20;

Interval range_of(const Fact& fact, Kind kind) {
  if (fact.is_literal()) return point_of(kind, fact.value);
  if (fact.is == Fact::Is::unknown) return limits_of(kind);
  return {0, std::min(static_cast<std::int64_t>(fact.value - 1), limits_of(kind).high)};
}

Interval size_range(const Facts& facts, Size size, std::int64_t most = INT64_MAX) {
  if (facts[size].is == Fact::Is::unknown) return {1, most};
  const Interval range = range_of(facts[size], Kind::i64);
  return {std::max<std::int64_t>(range.low, 1), std::max<std::int64_t>(range.high, 1)};
}

Interval below(Interval size, std::int64_t margin = 0) { return {margin, size.high - 1 - margin}; }

bool walks(const Facts& facts) { return facts[Size::width].is != Fact::Is::unknown; }

Interval item_range(const Node& node, const Facts& facts) {
  const Interval grid = size_range(facts, Size::grid_x + node.leaf);
  const Interval group = size_range(facts, Size::group_x + node.leaf, max_group_items);
  const Interval groups = {std::max<std::int64_t>(grid.low / group.high, 1),
                           (grid.high - 1) / group.low + 1};
  switch (static_cast<ItemQuery>(node.imm)) {
    case ItemQuery::global_id: return below(grid, facts.margins[node.leaf]);
    case ItemQuery::local_id: return below(group);
    case ItemQuery::group_id: return below(groups);
    case ItemQuery::global_size: return grid;
    case ItemQuery::local_size: return group;
    default: return groups;
  }
}

Interval leaf_range(const Node& node, const Facts& facts) {
  const auto listed = [&](const std::vector<Fact>& list) {
    return node.imm < list.size() ? range_of(list[node.imm], node.kind) : limits_of(node.kind);
  };
  const bool bounded = facts[Size::elements].is != Fact::Is::unknown;
  const Interval indices =
      bounded ? below(size_range(facts, Size::elements), walks(facts) ? 0 : facts.margins[0])
              : Interval{};
  switch (node.op) {
    case Op::constant: return point_of(node.kind, node.imm);
    case Op::slot: return listed(facts.slots);
    case Op::count: return listed(facts.counts);
    case Op::index: return indices;
    case Op::item: return item_range(node, facts);
    default:
      if (node.leaf != uniform_parameter || !walks(facts) || node.imm > middle_parameter)
        return limits_of(node.kind);
      if (node.imm == start_parameter) return indices;
      if (node.imm == middle_parameter) return below(size_range(facts, Size::middles));
      return node.imm == row_parameter ? below(size_range(facts, Size::rows), facts.margins[1])
                                       : below(size_range(facts, Size::outers), facts.margins[2]);
  }
}

// The bounds of one arm of a select, where the condition compares that arm with something.
Bounds arm_bounds(const Code& code, const std::vector<Bounds>& bounds, const Node& select,
                  bool yes) {
  const Id arm = select.in[yes ? 1 : 2];
  const Node& test = code[select.in[0]];
  if (test.op < Op::less || test.op > Op::greater_equal || !is_integer(select.kind) ||
      (arm != test.in[0] && arm != test.in[1])) {
    return bounds[arm];
  }
  Interval range = bounds[arm].actual();
  const Interval other = bounds[test.in[arm == test.in[0] ? 1 : 0]].actual();
  const bool is_lesser = ((test.op <= Op::less_equal) == (arm == test.in[0])) == yes;
  if (select.kind == Kind::u64 && (range.low < 0 || other.low < 0)) {
    return is_lesser && other.low >= 0 ? Bounds{{0, other.high}, select.kind} : bounds[arm];
  }
  if (is_lesser) {
    range.high = std::clamp(other.high, range.low, range.high);
  } else {
    range.low = std::clamp(other.low, range.low, range.high);
  }
  return {range, select.kind};
}

class Sweeper {
 public:
  Sweeper(const Code& code, const Facts& facts, std::vector<Bounds>& bounds)
      : code_(code), facts_(facts), bounds_(bounds), held_(code.nodes.size()) {}

  // Returns whether a variable grew after it was read, so that another sweep is needed.
  bool sweep(int number) {
    number_ = number;
    stale_ = false;
    read_.assign(code_.nodes.size(), false);
    for (const Id id : code_.order) visit(id);
    return stale_;
  }

 private:
  void hold(Id variable, Id value) {
    const Interval added = bounds_[value].actual();
    std::optional<Interval>& held = held_[variable];
    if (held && added.within(*held)) return;
    stale_ = stale_ || read_[variable];
    held = number_ >= exact_sweeps ? limits_of(code_[variable].kind)
                                   : held.value_or(added).joined(added);
  }

  void visit(Id id) {
    const Node& node = code_[id];
    const auto [a, b, c] = node.in;
    Interval range = limits_of(node.kind);
    if (node.op == Op::variable) {
      if (number_ >= max_sweeps) held_[id] = range;
      if (a != 0) hold(id, a);
    } else if (node.op == Op::assign) {
      hold(a, b);
    } else if (node.op == Op::read) {
      read_[a] = true;
      range = held_[a].value_or(range);
    } else if (node.op == Op::table) {
      const std::vector<Node>& entries = code_.tables[node.imm];
      range = leaf_range(entries[0], facts_);
      for (const Node& entry : entries) range = range.joined(leaf_range(entry, facts_));
    } else if (is_column(code_, node, facts_)) {
      range = below(size_range(facts_, Size::width), facts_.margins[0]);
    } else if (node.op == Op::select) {
      range = bounds_of(node, {bounds_[a], arm_bounds(code_, bounds_, node, true),
                               arm_bounds(code_, bounds_, node, false)})
                  .modular;
    } else if (is_pure(node.op) || node.op == Op::begin_for) {
      range = bounds_of(node, {bounds_[a], bounds_[b], bounds_[c]}).modular;
    }
    bounds_[id] = {range, node.kind};
  }

  const Code& code_;
  const Facts& facts_;
  std::vector<Bounds>& bounds_;
  std::vector<std::optional<Interval>> held_;  // By variable: all that it is given anywhere.
  std::vector<bool> read_;
  int number_ = 0;
  bool stale_ = false;
};

std::optional<Bounds> host_bounds(const Recording& recording, Id id, int& budget) {
  const Node& node = recording.tape[id];
  if (node.op == Op::constant || node.op == Op::slot) {
    const std::uint64_t bits = node.op == Op::slot ? recording.slots[node.imm].bits : node.imm;
    return Bounds{point_of(node.kind, bits), node.kind};
  }
  if (node.op == Op::table) return std::nullopt;
  if (--budget < 0 || !(is_pure(node.op) || node.op == Op::begin_for)) return std::nullopt;
  std::array<Bounds, 3> operands;
  for (std::size_t k = 0; k < operands.size() && node.in[k] != 0; ++k) {
    const std::optional<Bounds> operand = host_bounds(recording, node.in[k], budget);
    if (!operand) return std::nullopt;
    operands[k] = *operand;
  }
  return bounds_of(node, operands);
}

}  // namespace

Ranges::Ranges(const Code& code, const Facts& facts) : bounds_(code.nodes.size()) {
  for (Id id = 1; id < bounds_.size(); ++id) {
    const Node& node = code[id];
    bounds_[id] = {is_leaf(node.op) ? leaf_range(node, facts) : limits_of(node.kind), node.kind};
  }
  Sweeper sweeper(code, facts, bounds_);
  for (int number = 0; sweeper.sweep(number); ++number) {
  }
}

bool is_column(const Code& code, const Node& node, const Facts& facts) {
  const Node& start = code[node.in[1]];
  return node.op == Op::subtract && code[node.in[0]].op == Op::index && start.op == Op::parameter &&
         start.leaf == uniform_parameter && start.imm == start_parameter && walks(facts);
}

Interval host_range(const Recording& recording, Id id) {
  int budget = 256;
  const std::optional<Bounds> bounds = host_bounds(recording, id, budget);
  return bounds ? bounds->actual() : limits_of(recording.tape[id].kind);
}

}  // namespace kiln::detail
