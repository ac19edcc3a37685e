// Works out along which axes each value of an element's code changes. What changes along rows but
// not columns is the left side's, the reverse is the right side's, and the rest is the pair's.
#include "algorithms/contraction/all_pairs.hpp"

#include <algorithm>

#include "algorithms/contraction/operand.hpp"
#include "dsl/literals.hpp"

namespace kiln::detail::contraction {
namespace {

// A bit for each axis of the result, then one for the depth. The last bits follow.
using Axes = std::uint32_t;
constexpr Axes loaded = 1U << 30;   // It comes from memory.
constexpr Axes in_pair = 1U << 31;  // It has to do with a branch, a loop or a call.
constexpr std::size_t most_axes = 24;

constexpr std::size_t least_side = 2;
constexpr std::size_t least_totals = 16;
constexpr std::size_t enough_side = 128;
// Where the right side is fixed, all that is shared is the loads in depth.
constexpr std::size_t least_fixed_columns = 32;
constexpr std::size_t least_fixed_depth = 8;

constexpr Axes axes_between(std::size_t first, std::size_t last) {
  return (1U << last) - (1U << first);
}

class Dependence {
 public:
  Dependence(const Code& code, const Recording& recording) : code_(code), axes_(code.nodes.size()) {
    for (Id id = 1; id < axes_.size(); ++id) {
      if (code[id].op == Op::index) axes_[id] = 1;
      if (code[id].op == Op::parameter) axes_[id] = 1U << code[id].imm;
    }
    int nesting = 0;
    for (const Id id : code.order) {
      const Node& node = code[id];
      const bool loads = node.op == Op::load && !is_private_access(node, recording);
      for (const Id operand : node.in) axes_[id] |= axes_[operand];
      // A look-up by a loaded value may stay in the pair.
      if (loads && (axes_[id] & loaded) == 0)
        operands_.push_back(axes_[id] | (nesting != 0 ? in_pair : 0));
      if (loads) axes_[id] |= loaded;
      if (nesting != 0 || !(loads || is_pure(node.op)) || !is_value(node.op)) axes_[id] |= in_pair;
      nesting += depth_change(node.op);
    }
  }

  // Each side is given by the axes that it does not change along.
  [[nodiscard]] bool splits(Axes not_left, Axes not_right) const {
    return std::ranges::all_of(
        operands_, [&](Axes axes) { return (axes & not_left) == 0 || (axes & not_right) == 0; });
  }

  // The values of the sides that the pair uses.
  void find_values(Axes not_left, Axes not_right, AllPairs::Cut& cut) const {
    const auto is_of = [&](Id id, Axes excluded) {
      return axes_[id] != 0 && (axes_[id] & (excluded | in_pair)) == 0;
    };
    SmallVector<Id, 16> rights;
    for (const Id id : code_.order) {
      if (is_of(id, not_left) || is_of(id, not_right)) continue;
      for (const Id x : code_[id].in) {
        if (!is_of(x, not_left) && !is_of(x, not_right)) continue;
        auto& values = is_of(x, not_left) ? cut.values : rights;
        if (std::ranges::count(values, x) == 0) values.push_back(x);
      }
    }
    cut.lefts = cut.values.size();
    cut.values.insert(cut.values.end(), rights.begin(), rights.end());
  }

 private:
  const Code& code_;
  SmallVector<Axes, 256> axes_;
  SmallVector<Axes, 16> operands_;
};

std::optional<AllPairs::Cut> find_cut(const Captured& element, AnyExtents extents,
                                      std::size_t depth) {
  const Dependence dependence(element.code(), element.recording());
  const std::size_t rank = extents.size();
  const auto not_right = [&](std::size_t first_row, std::size_t first_column) {
    return first_row == first_column ? axes_between(rank, rank + 1)
                                     : axes_between(first_row, first_column);
  };
  AllPairs::Cut cut;
  std::size_t most_shared = 0;
  for (std::size_t c = 0; c < rank; ++c) {
    for (std::size_t r = 0; r <= c; ++r) {
      const std::size_t rows = volume_of(extents.subspan(r, c - r));
      const std::size_t columns = volume_of(extents.subspan(c));
      const bool pays =
          r == c ? columns >= least_fixed_columns && depth >= least_fixed_depth
                 : std::min(rows, columns) >= least_side && rows * columns >= least_totals;
      const std::size_t shared = std::min(rows, enough_side) * std::min(columns, enough_side);
      if (!pays || shared <= most_shared ||
          !dependence.splits(axes_between(c, rank), not_right(r, c))) {
        continue;
      }
      AllPairs::Cut next = {r, c};
      dependence.find_values(axes_between(c, rank), not_right(r, c), next);
      if (next.lefts == 0 || next.lefts == next.values.size()) continue;
      most_shared = shared;
      cut = std::move(next);
    }
  }
  return most_shared != 0 ? std::optional(cut) : std::nullopt;
}

std::span<const Id> values_of(const AllPairs::Cut& cut, Role role) {
  const std::span all(cut.values.data(), cut.values.size());
  return role == Role::left ? all.first(cut.lefts) : all.subspan(cut.lefts);
}

const Type& type_of_side(const Code& code, const AllPairs::Cut& cut, Role role) {
  SmallVector<Kind, 16> kinds;
  for (const Id id : values_of(cut, role)) kinds.push_back(code[id].kind);
  return type_of_values({kinds.data(), kinds.size()}, role);
}

}  // namespace

AllPairs::AllPairs(Captured element, ExtentList extents, Cut cut, const Lines& lines,
                   const Fold& fold)
    : element_(std::move(element)),
      combine_(fold.combine),
      extents_(std::move(extents)),
      cut_(std::move(cut)),
      depth_(lines.length),
      left_(&type_of_side(element_.code(), cut_, Role::left)),
      right_(&type_of_side(element_.code(), cut_, Role::right)),
      order_(fold.order),
      site_(fold.site) {}

std::optional<AllPairs> AllPairs::find(const Lines& lines, const Fold& fold) {
  const std::size_t rank = lines.extents.size() - 1;
  if (rank == 0 || rank > most_axes || fold.accumulator().size > most_value_bytes)
    return std::nullopt;
  const auto load = [&](Leaves at, std::span<Term> value) {
    SmallVector<Term, 6> coordinates(at.begin(), at.end() - 1);
    coordinates.insert(coordinates.begin() + static_cast<std::ptrdiff_t>(lines.axis), at.back());
    for (std::size_t d = 0; d <= rank; ++d) {
      if (lines.extents[d] == 1) coordinates[d] = zero_index;
    }
    const Term i = flat_index({coordinates.data(), coordinates.size()}, lines.extents);
    fold.in.load(from_term<IndexValue>(i), value);
  };
  const SmallVector<const Type*, 6> indices(rank + 1);
  Captured element(
      AnyFunction::on_leaves(&fold.accumulator(), {indices.data(), indices.size()}, load));
  // Most reductions read a buffer of their own size, which is quick to see.
  const auto is_large = [&](const Resource& r) { return r.count >= fold.in.size(); };
  if (std::ranges::any_of(element.recording().resources, is_large) || !element.is_plain())
    return std::nullopt;
  element.share_equal_values();
  ExtentList extents(lines.extents.begin(), lines.extents.end());
  extents.erase(extents.begin() + static_cast<std::ptrdiff_t>(lines.axis));
  std::optional<Cut> cut = find_cut(element, {extents.data(), extents.size()}, lines.length);
  if (!cut) return std::nullopt;
  AllPairs pairs(std::move(element), std::move(extents), std::move(*cut), lines, fold);
  const bool fits = std::max(pairs.left_->size, pairs.right_->size) <= most_value_bytes;
  return fits && pairs.combine_.is_plain() ? std::optional(std::move(pairs)) : std::nullopt;
}

void AllPairs::as_contraction(FunctionRef<void(const Contraction&)> use) const {
  const auto left = [&](Leaves at, std::span<Term> values) {
    element_(at, values, {.wanted = values_of(cut_, Role::left)});
  };
  const auto right = [&](Leaves at, std::span<Term> values) {
    element_(at, values, {.wanted = values_of(cut_, Role::right)});
  };
  const auto add_pair = [&](Leaves total, Leaves a, Leaves b, std::span<Term> result) {
    const LeafList both(a, b);
    element_({}, result, {.given = {cut_.values.data(), cut_.values.size()}, .values = both});
    if (!total.empty()) combine_(LeafList(total, result), result);
  };
  use({{extents_.data(), extents_.size()},
       cut_.first_row,
       cut_.first_column,
       depth_,
       {left_, left},
       {right_, right},
       cut_.first_row == cut_.first_column,
       add_pair,
       combine_.function(),
       order_,
       false,
       site_});
}

}  // namespace kiln::detail::contraction
