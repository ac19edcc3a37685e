// Finds linear forms, and rewrites indices in them.
#include "dsl/optimise/linear.hpp"

#include <algorithm>
#include <optional>

#include "dsl/optimise/optimise.hpp"
#include "dsl/optimise/ranges.hpp"

namespace kiln::detail {
namespace {

constexpr std::size_t max_multiples = 8;

Linear alone(Id id) { return {{{id, 1}}}; }

std::optional<Linear> combined(const Code& code, const std::vector<Linear>& forms,
                               const Node& node) {
  if (!is_integer(node.kind) || (size_of(node.kind) < 8 && node.leaf != never_wraps)) return {};
  const Linear& a = forms[node.in[0]];
  const Linear& b = forms[node.in[1]];
  Linear sum;
  switch (node.op) {
    case Op::cast: return is_integer(code[node.in[0]].kind) ? std::optional(a) : std::nullopt;
    case Op::negate: sum.add(a, UINT64_MAX); break;
    case Op::add:
    case Op::subtract:
      sum = a;
      sum.add(b, node.op == Op::add ? 1 : UINT64_MAX);
      break;
    case Op::multiply:
      if (!a.multiples.empty() && !b.multiples.empty()) return {};
      a.multiples.empty() ? sum.add(b, a.constant) : sum.add(a, b.constant);
      break;
    case Op::shift_left:
      if (!b.multiples.empty() || b.constant >= 8 * size_of(node.kind)) return {};
      sum.add(a, std::uint64_t{1} << b.constant);
      break;
    default: return {};
  }
  return sum.multiples.size() <= max_multiples ? std::optional(sum) : std::nullopt;
}

class StrideSharer {
 public:
  StrideSharer(Code& code, const Facts& facts)
      : code_(code), facts_(facts), index_(find_index(code)) {
    describe_start();
    forms_ = linear_forms(code, facts);
    position_.resize(code.nodes.size());
    for (std::size_t at = 0; at < code.order.size(); ++at) position_[code.order[at]] = at + 1;
  }

  void run() {
    const Sequence old = std::move(code_.order);
    code_.order.clear();
    for (const Id id : old) {
      if (touches_memory(code_[id].op)) {
        const Id index = build(without_column(forms_[code_[id].in[0]]));
        code_[id].in[0] = index;
      }
      code_.order.push_back(id);
    }
  }

 private:
  // With a known shape, the start of a row follows from its coordinates.
  void describe_start() {
    Linear start;
    std::uint64_t stride = 1;
    for (const Size size : {Size::width, Size::middles, Size::rows, Size::outers}) {
      if (!facts_[size].is_literal()) return;
      if (size != Size::width && facts_[size].value != 1) {
        const Node place = {.op = Op::parameter,
                            .kind = Kind::i64,
                            .leaf = uniform_parameter,
                            .imm = outer_parameter + static_cast<std::uint64_t>(size) -
                                   static_cast<std::uint64_t>(Size::outers)};
        const auto known = std::ranges::find(code_.nodes, place) - code_.nodes.begin();
        start.add(alone(known < std::ssize(code_.nodes) ? known : code_.add(place)), stride);
      }
      stride *= facts_[size].value;
    }
    start_ = start;
  }

  // An index that steps with the column is the hook's own, plus what all of a row share.
  [[nodiscard]] Linear without_column(Linear form) const {
    const auto column = std::ranges::find_if(form.multiples, [&](const Linear::Multiple& m) {
      return m.factor == 1 && is_column(code_, code_[m.node], facts_);
    });
    if (!start_ || column == form.multiples.end()) return form;
    form.multiples.erase(column);
    form.add(alone(index_), 1);
    form.add(*start_, UINT64_MAX);
    return form;
  }

  Id append(Op op, Id a, Id b = 0) {
    return code_.append(code_.order, {.op = op, .kind = Kind::i64, .in = {a, b}});
  }

  // Older values come first, so that loops and neighbours share the partial sums. The hook's index
  // has eight bytes in any case, and so comes after what may fit in four.
  Id build(Linear form) {
    std::ranges::stable_sort(form.multiples, {}, [&](const Linear::Multiple& m) {
      return m.node == index_ ? SIZE_MAX : position_[m.node];
    });
    Id sum = code_.constant(Kind::i64, 0);
    for (const auto [node, factor] : form.multiples) {
      const Id value = append(Op::cast, node);
      sum = factor == UINT64_MAX
                ? append(Op::subtract, sum, value)
                : append(Op::add, sum,
                         append(Op::multiply, value, code_.constant(Kind::i64, factor)));
    }
    return append(Op::add, sum, code_.constant(Kind::i64, form.constant));
  }

  Code& code_;
  const Facts& facts_;
  Id index_;
  std::optional<Linear> start_;
  std::vector<Linear> forms_;
  std::vector<std::size_t> position_;
};

}  // namespace

void Linear::add(const Linear& other, std::uint64_t scale) {
  constant += other.constant * scale;
  for (const auto [node, factor] : other.multiples) {
    auto place = std::ranges::lower_bound(multiples, node, {}, &Multiple::node);
    if (place == multiples.end() || place->node != node) place = multiples.insert(place, {node, 0});
    place->factor += factor * scale;
    if (place->factor == 0) multiples.erase(place);
  }
}

std::uint64_t Linear::factor_of(Id node) const {
  const auto found = std::ranges::find(multiples, node, &Multiple::node);
  return found != multiples.end() ? found->factor : 0;
}

std::vector<Linear> linear_forms(const Code& code, const Facts& facts) {
  std::vector<Linear> forms(code.nodes.size());
  for (Id id = 1; id < forms.size(); ++id) {
    const Node& node = code[id];
    if (node.op == Op::constant && is_integer(node.kind)) {
      forms[id].constant = point_of(node.kind, node.imm).low;
    } else {
      forms[id] = alone(id);
    }
  }
  for (const Id id : code.order) {
    if (is_column(code, code[id], facts)) continue;
    if (std::optional<Linear> form = combined(code, forms, code[id])) forms[id] = std::move(*form);
  }
  return forms;
}

Id find_index(const Code& code) {
  const auto found = std::ranges::find(code.nodes, Op::index, &Node::op);
  return found != code.nodes.end() ? static_cast<Id>(found - code.nodes.begin()) : 0;
}

void share_strides(Code& code, const Facts& facts) { StrideSharer(code, facts).run(); }

}  // namespace kiln::detail
