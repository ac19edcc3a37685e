// Rejoins the arms of a native branch. Each arm holds all the code after the branch, so without
// this a series of n ifs would print as 2^n paths.
#include <range/v3/view/zip.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "dsl/passes.hpp"
#include "dsl/slopes.hpp"

namespace kiln::detail {
namespace {

// Arms of at most this many cheap operations are both computed, and a select picks.
constexpr std::size_t max_speculated = 8;

bool same_shape(const Code& code, const Node& a, const Node& b) {
  if (a.op != b.op || a.kind != b.kind || a.leaf != b.leaf || a.imm != b.imm) return false;
  return std::ranges::equal(
      a.in, b.in, [&](Id x, Id y) { return (x == 0) == (y == 0) && code[x].kind == code[y].kind; });
}

// For each operand in one arm, the operand that stands in its place in the other.
class Partners {
 public:
  // Returns whether `x` is new.
  bool note(Id x, Id y) {
    const auto [entry, added] = of_.try_emplace(x, y);
    if (entry->second != y) entry->second = 0;
    return added;
  }
  [[nodiscard]] bool used(Id x) const { return of_.contains(x); }
  [[nodiscard]] bool allows(Id x, Id y) const { return !used(x) || of_.at(x) == y; }

 private:
  std::unordered_map<Id, Id> of_;
};

// The length of the longest tail that can be shared. Two nodes merge only if every use of one is
// matched by the same use of the other. Operands from before the tail may differ, but variables and
// the like may not, and a region is merged whole or not at all.
std::size_t shared_tail(const Code& code, const Sequence& yes, const Sequence& no) {
  Partners of_yes;
  Partners of_no;
  std::size_t best = 0;
  int depth = 0;
  int unmatched_non_values = 0;
  for (std::size_t k = 1; k <= std::min(yes.size(), no.size()); ++k) {
    const Id s = yes[yes.size() - k];
    const Id t = no[no.size() - k];
    if (!same_shape(code, code[s], code[t]) || !of_yes.allows(s, t) || !of_no.allows(t, s)) break;
    if (!is_value(code[s].op) && of_yes.used(s)) --unmatched_non_values;
    for (const auto& [x, y] : ranges::views::zip(code[s].in, code[t].in)) {
      if (x == y) continue;
      of_no.note(y, x);
      if (of_yes.note(x, y) && !is_value(code[x].op)) ++unmatched_non_values;
    }
    depth -= depth_change(code[s].op);
    if (depth == 0 && unmatched_non_values == 0) best = k;
  }
  return best;
}

bool is_cheap(const Node& node) {
  if (node.op == Op::builtin) return builtin_of(node) == Builtin::fabs;
  return node.op == Op::read || (is_pure(node.op) && !can_fault(node));
}

// A value that depends on the arm taken.
struct Join {
  Id yes;
  Id no;
  Id result;
};

void emit_selects(Code& code, Id condition, const std::vector<Join>& joins, Sequence& out) {
  for (const Join& join : joins) {
    code[join.result] = {
        .op = Op::select, .kind = code[join.yes].kind, .in = {condition, join.yes, join.no}};
    out.push_back(join.result);
  }
}

void emit_if(Code& code, Id condition, std::span<const Id> yes, std::span<const Id> no,
             const std::vector<Join>& joins, Sequence& out) {
  for (const Join& join : joins) {
    const Kind kind = code[join.yes].kind;
    const Id variable = code.append(out, {.op = Op::variable, .kind = kind});
    code[join.result] = {.op = Op::read, .kind = kind, .in = {variable}};
  }
  const auto emit_arm = [&](std::span<const Id> arm, Id Join::*value) {
    out.insert(out.end(), arm.begin(), arm.end());
    for (const Join& join : joins) {
      const Node read = code[join.result];
      code.append(out, {.op = Op::assign, .kind = read.kind, .in = {read.in[0], join.*value}});
    }
  };
  code.append(out, {.op = Op::begin_if, .in = {condition}});
  emit_arm(yes, &Join::yes);
  code.append(out, {.op = Op::begin_else});
  emit_arm(no, &Join::no);
  code.append(out, {.op = Op::end});
  for (const Join& join : joins) out.push_back(join.result);
}

bool only_computes(const Code& code, std::span<const Id> arm) {
  std::unordered_set<Id> own;
  return std::ranges::all_of(arm, [&](Id id) {
    const Node& node = code[id];
    switch (node.op) {
      case Op::variable: return own.insert(id).second;
      case Op::assign: return own.contains(node.in[0]);
      case Op::read:
      case Op::begin_if:
      case Op::begin_else:
      case Op::end: return true;
      default: return is_pure(node.op) && node.op <= Op::builtin && !can_fault(node);
    }
  });
}

// Each arm runs where it is taken and where the two meet, and selects pick.
void emit_meeting_arms(Code& code, Id condition, std::span<const Id> yes, std::span<const Id> no,
                       std::vector<Join> joins, Sequence& out) {
  const Id meet = code.append(out, {.op = Op::equal, .in = code[condition].in});
  const auto emit_arm = [&](Id taken, std::span<const Id> arm, Id Join::*value) {
    Sequence assignments;
    Sequence reads;
    for (Join& join : joins) {
      const Kind kind = code[join.*value].kind;
      const Id zero = code.constant(kind, 0);
      const Id variable = code.append(out, {.op = Op::variable, .kind = kind, .in = {zero}});
      code.append(assignments, {.op = Op::assign, .kind = kind, .in = {variable, join.*value}});
      join.*value = code.append(reads, {.op = Op::read, .kind = kind, .in = {variable}});
    }
    const Id needed = code.append(out, {.op = Op::bit_or, .in = {taken, meet}});
    code.append(out, {.op = Op::begin_if, .in = {needed}});
    out.insert(out.end(), arm.begin(), arm.end());
    out.insert(out.end(), assignments.begin(), assignments.end());
    code.append(out, {.op = Op::end});
    out.insert(out.end(), reads.begin(), reads.end());
  };
  emit_arm(condition, yes, &Join::yes);
  emit_arm(code.append(out, {.op = Op::complement, .in = {condition}}), no, &Join::no);
  emit_selects(code, condition, joins, out);
}

bool ends_in_break(const Code& code, const Sequence& arm) {
  return !arm.empty() && code[arm.back()].op == Op::break_loop;
}

// If `arm` ends in an `if` that only skips some code, as after a `continue`: where that starts.
std::optional<std::size_t> last_guard(const Code& code, const Sequence& arm) {
  if (arm.size() < 4 || code[arm.back()].op != Op::end || code[arm.end()[-2]].op != Op::begin_else)
    return std::nullopt;
  std::size_t at = arm.size() - 1;
  for (int depth = 1; depth != 0;) {
    const Op op = code[arm[--at]].op;
    depth -= depth_change(op);
  }
  return at;
}

// `if (a && b) continue;` leaves the rest of a pass bare in one arm, and under a guard in the
// other. With a guard of its own around the bare one, the two merge.
bool guard_alike(Code& code, Sequence& bare, const Sequence& guarded) {
  const std::optional<std::size_t> guard = last_guard(code, guarded);
  const std::size_t length = guard ? guarded.size() - *guard - 3 : 0;
  if (length <= max_speculated || bare.size() < length) return false;
  Sequence wrapped(bare.begin(), bare.end() - static_cast<std::ptrdiff_t>(length));
  code.append(wrapped, {.op = Op::begin_if, .in = {code.constant(Kind::boolean, 1)}});
  wrapped.insert(wrapped.end(), bare.end() - static_cast<std::ptrdiff_t>(length), bare.end());
  code.append(wrapped, {.op = Op::begin_else});
  code.append(wrapped, {.op = Op::end});
  if (shared_tail(code, wrapped, guarded) == 0) return false;
  bare = std::move(wrapped);
  return true;
}

}  // namespace

void merge_branch(Code& code, Id condition, Sequence yes, Sequence no, bool corners,
                  Sequence& out) {
  std::size_t length = shared_tail(code, yes, no);
  if (length == 0 && ends_in_break(code, yes) != ends_in_break(code, no)) {
    // The other arm needs no `else`, and can then merge with the arms of the branches around this.
    const bool inverts = ends_in_break(code, no);
    if (inverts) std::swap(yes, no);
    const Id breaks =
        inverts ? code.append(out, {.op = Op::complement, .in = {condition}}) : condition;
    emit_if(code, breaks, yes, {}, {}, out);
    out.insert(out.end(), no.begin(), no.end());
    return;
  }
  if (yes.empty() && !no.empty()) {
    return emit_if(code, code.append(out, {.op = Op::complement, .in = {condition}}), no, {}, {},
                   out);
  }
  if (length == 0 && (guard_alike(code, yes, no) || guard_alike(code, no, yes)))
    length = shared_tail(code, yes, no);
  const auto tail = std::span(yes).last(length);
  const auto other_tail = std::span(no).last(length);
  const std::unordered_set<Id> in_tail(tail.begin(), tail.end());

  std::vector<Join> joins;
  std::map<std::pair<Id, Id>, Id> joined;
  for (const auto& [s, t] : ranges::views::zip(tail, other_tail)) {
    for (std::size_t i = 0; i < Node{}.in.size(); ++i) {
      const Id x = code[s].in[i];
      const Id y = code[t].in[i];
      if (x == y || in_tail.contains(x)) continue;
      const auto [entry, added] = joined.try_emplace({x, y});
      if (added) {
        entry->second = code.add({});
        joins.push_back({x, y, entry->second});
      }
      code[s].in[i] = entry->second;
    }
  }

  const auto yes_arm = std::span(yes).first(yes.size() - length);
  const auto no_arm = std::span(no).first(no.size() - length);
  const auto cheap = [&](Id id) { return is_cheap(code[id]); };
  if (yes_arm.size() + no_arm.size() <= max_speculated && std::ranges::all_of(yes_arm, cheap) &&
      std::ranges::all_of(no_arm, cheap)) {
    out.insert(out.end(), yes_arm.begin(), yes_arm.end());
    out.insert(out.end(), no_arm.begin(), no_arm.end());
    emit_selects(code, condition, joins, out);
  } else if (corners && orders_floats(code, code[condition]) && only_computes(code, yes_arm) &&
             only_computes(code, no_arm)) {
    emit_meeting_arms(code, condition, yes_arm, no_arm, joins, out);
  } else {
    emit_if(code, condition, yes_arm, no_arm, joins, out);
  }
  out.insert(out.end(), tail.begin(), tail.end());
}

}  // namespace kiln::detail
