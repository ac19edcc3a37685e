// Drops what the ranges decide.
#include <bit>
#include <utility>

#include "dsl/optimise/optimise.hpp"
#include "dsl/optimise/ranges.hpp"

namespace kiln::detail {
namespace {

class Folder {
 public:
  Folder(Code& code, const Facts& facts)
      : code_(code),
        ranges_(code, facts),
        closers_(find_closers(code)),
        old_(std::move(code.order)) {
    code_.order.clear();
  }

  void run() {
    // The ranges go by id, so a leaf that becomes a literal keeps its own.
    for (Id id = 1, count = static_cast<Id>(code_.nodes.size()); id < count; ++id) {
      if (code_[id].op == Op::item || code_[id].op == Op::parameter) becomes_constant(id);
    }
    copy(0, old_.size());
  }

 private:
  void copy(std::size_t first, std::size_t last) {
    for (std::size_t at = first; at < last; ++at) {
      const Id id = old_[at];
      const Node node = code_[id];
      if (node.op == Op::begin_if && ranges_[node.in[0]].is_point()) {
        const std::size_t middle = closers_[at];
        const std::size_t end =
            code_[old_[middle]].op == Op::begin_else ? closers_[middle] : middle;
        ranges_[node.in[0]].low != 0 ? copy(at + 1, middle) : copy(middle + 1, end);
        at = end;
      } else if (node.op == Op::begin_for && never_runs(node)) {
        at = closers_[at];
      } else if (is_statement(node.op) || !is_value(node.op) || !becomes_constant(id)) {
        if (node.op == Op::remainder) cheapen_remainder(id);
        if (size_of(node.kind) < 8 && cannot_wrap(node, ranges_.operands_of(node))) {
          code_[id].leaf = never_wraps;
        }
        code_.order.push_back(id);
      }
    }
  }

  [[nodiscard]] bool never_runs(const Node& loop) const {
    const Interval first = ranges_[loop.in[0]];
    const Interval last = ranges_[loop.in[1]];
    return first.low >= last.high && (loop.kind != Kind::u64 || last.low >= 0);
  }

  bool becomes_constant(Id id) {
    if (!ranges_[id].is_point()) return false;
    const Id value = code_.constant(code_[id].kind, ranges_[id].low);
    code_[id] = code_[value];
    return true;
  }

  // A dividend that stays within one or two multiples of the divisor needs no division.
  void cheapen_remainder(Id id) {
    const Node node = code_[id];
    const Id x = node.in[0];
    const Interval range = ranges_[x];
    const Interval divisor = ranges_[node.in[1]];
    if (divisor.low <= 0) return;
    if (range.within({is_signed(node.kind) ? 1 - divisor.low : 0, divisor.low - 1})) {
      code_[id] = {.op = Op::cast, .kind = node.kind, .in = {x}};
      return;
    }
    if (range.low < 0 || !divisor.is_point()) return;
    const std::int64_t least = range.low / divisor.low * divisor.low;
    const std::int64_t most = range.high / divisor.low * divisor.low;
    const auto less = [&](std::int64_t multiple) {
      return Node{
          .op = Op::subtract, .kind = node.kind, .in = {x, code_.constant(node.kind, multiple)}};
    };
    Node cheaper = less(least);
    if (most != least) {
      // A mask is cheaper still.
      if (most - least != divisor.low || std::has_single_bit(std::uint64_t(divisor.low))) return;
      const Id early = code_.append(code_.order, cheaper);
      const Id late = code_.append(code_.order, less(most));
      const Id test =
          code_.append(code_.order, {.op = Op::less, .in = {x, code_.constant(node.kind, most)}});
      cheaper = {.op = Op::select, .kind = node.kind, .in = {test, early, late}};
    }
    code_[id] = cheaper;
  }

  Code& code_;
  const Ranges ranges_;
  const std::vector<std::size_t> closers_;
  const Sequence old_;
};

}  // namespace

void fold_by_ranges(Code& code, const Facts& facts) { Folder(code, facts).run(); }

}  // namespace kiln::detail
