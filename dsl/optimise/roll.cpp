// Rolls what a host loop unrolled back into a loop, since a driver takes many seconds over a long
// straight function. Nothing is reordered, so no result changes.
#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "dsl/passes.hpp"

namespace kiln::detail {
namespace {

// Each round rolls loops of one length. Those of a nest take a round each.
constexpr int max_rounds = 8;
constexpr std::size_t max_periods_tried = 12;
// Periods are guessed from the distance between equal stretches of this many nodes.
constexpr std::size_t stretch_length = 6;
constexpr std::size_t least_passes = 3;

// Positions in the order: `count` passes of `period` nodes each, from `start` on.
struct Repeat {
  std::size_t start;
  std::size_t period;
  std::size_t count;

  [[nodiscard]] std::size_t end() const { return start + period * count; }
};

// Where one operand of a node comes from in each pass.
struct Operand {
  enum From { outside, same_pass, last_pass, table } from = outside;
  std::size_t place = 0;  // Of its node, within a pass.
};

struct Loop {
  Repeat repeat;
  std::vector<std::array<Operand, 3>> operands;  // By place in a pass.
  std::size_t saved;
};

class Roller {
 public:
  explicit Roller(Code& code)
      : code_(code),
        order_(code.order),
        position_(code.nodes.size(), unlisted),
        last_use_(code.nodes.size()) {
    for (std::size_t at = 0; at < order_.size(); ++at) {
      position_[order_[at]] = at;
      for (const Id operand : node_at(at).in) last_use_[operand] = at;
      shapes_.push_back(shape_of(node_at(at)));
    }
  }

  // Rolls the loops of the period that saves most. Returns whether there were any.
  bool run(std::size_t least_saved) {
    std::vector<Loop> best;
    std::size_t most = 0;
    for (const std::size_t period : likely_periods()) {
      std::vector<Loop> loops = loops_of(period);
      std::size_t saved = 0;
      for (const Loop& loop : loops) saved += loop.saved;
      if (saved < least_saved || saved <= most) continue;
      most = saved;
      best = std::move(loops);
    }
    code_.order.clear();
    std::size_t at = 0;
    for (const Loop& loop : best) {
      while (at < loop.repeat.start) code_.order.push_back(order_[at++]);
      emit(loop);
      at = loop.repeat.end();
    }
    while (at < order_.size()) code_.order.push_back(order_[at++]);
    return !best.empty();
  }

 private:
  static constexpr std::size_t unlisted = SIZE_MAX;

  [[nodiscard]] const Node& node_at(std::size_t at) const { return code_[order_[at]]; }

  // What the copies of a node have in common.
  [[nodiscard]] Node shape_of(Node node) const {
    for (Id& operand : node.in)
      operand = operand == 0 ? 0 : 1 + static_cast<Id>(code_[operand].kind);
    if (node.op == Op::table) node.imm = code_.tables[node.imm].size();
    return node;
  }

  [[nodiscard]] std::vector<std::size_t> likely_periods() const {
    std::vector<std::size_t> hashes(shapes_.size());
    std::ranges::transform(shapes_, hashes.begin(), NodeHash{});
    std::unordered_map<std::size_t, std::size_t> seen_at;
    std::map<std::size_t, std::size_t> votes;
    for (std::size_t at = 0; at + stretch_length <= hashes.size(); ++at) {
      const std::size_t stretch = boost::hash_range(&hashes[at], &hashes[at] + stretch_length);
      const auto [entry, added] = seen_at.try_emplace(stretch, at);
      if (!added) ++votes[at - entry->second];
      entry->second = at;
    }
    std::vector<std::size_t> periods;
    for (const auto& [period, count] : votes) periods.push_back(period);
    std::ranges::stable_sort(periods, std::greater{}, [&](std::size_t p) { return votes[p] * p; });
    // The most common distance is tried too, however short.
    const auto common = std::ranges::max_element(periods, {}, [&](auto p) { return votes[p]; });
    if (periods.size() > max_periods_tried) {
      if (common >= periods.begin() + max_periods_tried) periods[max_periods_tried - 1] = *common;
      periods.resize(max_periods_tried);
    }
    return periods;
  }

  [[nodiscard]] std::vector<Loop> loops_of(std::size_t period) const {
    std::vector<Loop> loops;
    for (std::size_t first = 0, at = 0; at + period <= shapes_.size(); first = ++at) {
      while (at + period < shapes_.size() && shapes_[at] == shapes_[at + period]) ++at;
      const std::size_t last = at + period;
      if (!loops.empty()) first = std::max(first, loops.back().repeat.end());
      if (first + least_passes * period > last) continue;
      const std::optional<std::size_t> start = best_start(first, period);
      // The first pass often differs, and may hold what the others share.
      for (std::size_t skipped = 0; start && skipped < 2; ++skipped) {
        const std::size_t from = *start + skipped * period;
        if (std::optional<Loop> loop = analyse({from, period, (last - from) / period})) {
          loops.push_back(std::move(*loop));
          break;
        }
      }
    }
    return loops;
  }

  // The place in the first period at which no region is open and the fewest values are handed on.
  [[nodiscard]] std::optional<std::size_t> best_start(std::size_t first, std::size_t period) const {
    const std::size_t second = first + period;
    const auto impossible = static_cast<std::int64_t>(period) + 1;
    std::vector<std::int64_t> change(period + 1);
    for (std::size_t at = first; at < second + period; ++at) {
      const std::size_t use = last_use_[order_[at]];
      if (use < second || use > at + period) continue;
      const std::int64_t weight = is_value(node_at(at).op) ? 1 : impossible;
      change[std::max(at + 1, second) - second] += weight;
      change[std::min(use + 1 - second, period)] -= weight;
    }
    std::optional<std::size_t> best;
    std::pair<int, std::int64_t> least;
    std::pair<int, std::int64_t> here = {0, 0};  // The depth, and the values.
    for (std::size_t place = 0; place < period; ++place) {
      here.second += change[place];
      if (!best || here < least) {
        best = first + place;
        least = here;
      }
      const Op op = node_at(second + place).op;
      here.first += depth_change(op);
    }
    return here.first == 0 ? best : std::nullopt;
  }

  // Whether the pass is whole regions, and would mean the same inside a loop.
  [[nodiscard]] bool can_be_body(const Repeat& repeat) const {
    std::vector<Op> open;
    for (std::size_t at = repeat.start; at < repeat.start + repeat.period; ++at) {
      const Op op = node_at(at).op;
      if (op == Op::barrier || op == Op::output) return false;
      if (op == Op::break_loop && std::ranges::none_of(open, opens_loop)) return false;
      if ((op == Op::begin_else || op == Op::end) && open.empty()) return false;
      if (opens_region(op)) open.push_back(op);
      if (op == Op::end) open.pop_back();
    }
    return open.empty();
  }

  [[nodiscard]] Id operand_of(const Repeat& repeat, std::size_t pass, std::size_t place,
                              std::size_t k) const {
    return node_at(repeat.start + pass * repeat.period + place).in[k];
  }

  [[nodiscard]] std::optional<Operand> classify(const Repeat& repeat, std::size_t place,
                                                std::size_t k) const {
    const auto from = [&](std::size_t pass) { return operand_of(repeat, pass, place, k); };
    const auto holds = [&](std::size_t first_pass, const auto& test) {
      for (std::size_t pass = first_pass; pass < repeat.count; ++pass) {
        if (!test(pass)) return false;
      }
      return true;
    };
    const std::size_t second = position_[from(1)];
    if (second == unlisted || second < repeat.start) {
      if (holds(0, [&](std::size_t pass) { return from(pass) == from(1); })) return Operand{};
      const bool known = holds(0, [&](std::size_t pass) {
        return code_[from(pass)].op == Op::slot || code_[from(pass)].op == Op::constant;
      });
      return known ? std::optional(Operand{Operand::table}) : std::nullopt;
    }
    const bool carried = second < repeat.start + repeat.period;
    const bool in_step = holds(carried ? 1 : 0, [&](std::size_t pass) {
      return position_[from(pass)] + repeat.period == second + pass * repeat.period;
    });
    const bool starts_outside = position_[from(0)] == unlisted || position_[from(0)] < repeat.start;
    if (!in_step || (carried && !(starts_outside && is_value(code_[from(1)].op)))) {
      return std::nullopt;
    }
    return Operand{carried ? Operand::last_pass : Operand::same_pass,
                   (second - repeat.start) % repeat.period};
  }

  [[nodiscard]] std::optional<Loop> analyse(Repeat repeat) const {
    // A pass whose values outlive the next one must be the last.
    for (std::size_t at = repeat.start; at < repeat.end(); ++at) {
      const std::size_t pass = (at - repeat.start) / repeat.period;
      const std::size_t use = last_use_[order_[at]];
      if (use >= repeat.start + (pass + 2) * repeat.period) repeat.count = pass + 1;
    }
    // A variable cannot be handed on, so neither can the pass that declares it be the last.
    for (std::size_t at = repeat.end();
         at-- > repeat.start && at + repeat.period >= repeat.end();) {
      if (at < repeat.end() && last_use_[order_[at]] >= repeat.end() && !is_value(node_at(at).op)) {
        --repeat.count;
      }
    }
    if (repeat.count < least_passes || !can_be_body(repeat)) return std::nullopt;
    Loop loop = {repeat, {}, 0};
    for (std::size_t place = 0; place < repeat.period; ++place) {
      loop.saved += (repeat.count - 1) * size_of(node_at(repeat.start + place));
      auto& operands = loop.operands.emplace_back();
      for (std::size_t k = 0; k < operands.size(); ++k) {
        const std::optional<Operand> operand = classify(repeat, place, k);
        if (!operand) return std::nullopt;
        operands[k] = *operand;
      }
    }
    return loop.saved > 2 * size_of(Node{.op = Op::begin_for}) ? std::optional(loop) : std::nullopt;
  }

  Id add_table(Sequence& body, std::vector<Node> entries, Id position) {
    const Kind kind = entries.front().kind;
    code_.tables.push_back(std::move(entries));
    return code_.append(
        body, {.op = Op::table, .kind = kind, .in = {position}, .imm = code_.tables.size() - 1});
  }

  // The tables that one node reads in each pass, as one.
  Id join_tables(Sequence& body, const Repeat& repeat, std::size_t place, Id counter, Id position) {
    std::vector<Node> entries;
    for (std::size_t at = repeat.start + place; at < repeat.end(); at += repeat.period) {
      const std::vector<Node>& part = code_.tables[node_at(at).imm];
      entries.insert(entries.end(), part.begin(), part.end());
    }
    const Id length = code_.constant(Kind::i32, entries.size() / repeat.count);
    const Id first =
        code_.append(body, {.op = Op::multiply, .kind = Kind::i32, .in = {counter, length}});
    return add_table(
        body, std::move(entries),
        code_.append(body, {.op = Op::add, .kind = Kind::i32, .in = {first, position}}));
  }

  void emit(const Loop& loop) {
    const Repeat& repeat = loop.repeat;
    const Id counter =
        code_.add({.op = Op::begin_for,
                   .kind = Kind::i32,
                   .in = {code_.constant(Kind::i32, 0), code_.constant(Kind::i32, repeat.count)}});
    Sequence reads;
    Sequence body;
    Sequence copies(repeat.period);
    std::vector<std::pair<Id, std::size_t>> kept;  // A variable, and the place of its next value.
    const auto keep = [&](std::size_t place, Id first) {
      const Kind kind = node_at(repeat.start + place).kind;
      const Id variable =
          code_.append(code_.order, {.op = Op::variable, .kind = kind, .in = {first}});
      kept.emplace_back(variable, place);
      return Node{.op = Op::read, .kind = kind, .in = {variable}};
    };

    std::map<std::pair<std::size_t, Id>, Id> carried;
    for (std::size_t place = 0; place < repeat.period; ++place) {
      Node node = node_at(repeat.start + place);
      for (std::size_t k = 0; k < node.in.size(); ++k) {
        const Operand operand = loop.operands[place][k];
        if (operand.from == Operand::same_pass) {
          node.in[k] = copies[operand.place];
        } else if (operand.from == Operand::last_pass) {
          Id& read = carried[{operand.place, node.in[k]}];
          if (read == 0) read = code_.append(reads, keep(operand.place, node.in[k]));
          node.in[k] = read;
        } else if (operand.from == Operand::table) {
          std::vector<Node> entries;
          for (std::size_t pass = 0; pass < repeat.count; ++pass) {
            entries.push_back(code_[operand_of(repeat, pass, place, k)]);
          }
          node.in[k] = add_table(body, std::move(entries), counter);
        }
      }
      copies[place] = node.op == Op::table ? join_tables(body, repeat, place, counter, node.in[0])
                                           : code_.append(body, node);
    }

    // What the last pass leaves to later code keeps its id, and becomes a read.
    Sequence results;
    for (std::size_t place = 0; place < repeat.period; ++place) {
      const Id id = order_[repeat.end() - repeat.period + place];
      if (last_use_[id] < repeat.end()) continue;
      const auto known = std::ranges::find(kept, place, &std::pair<Id, std::size_t>::second);
      const Node read = known != kept.end()
                            ? Node{.op = Op::read, .kind = code_[id].kind, .in = {known->first}}
                            : keep(place, 0);
      code_[results.emplace_back(id)] = read;
    }
    for (const auto& [variable, place] : kept) {
      code_.append(
          body, {.op = Op::assign, .kind = code_[variable].kind, .in = {variable, copies[place]}});
    }
    code_.append(body, {.op = Op::end});
    code_.order.push_back(counter);
    for (const Sequence* part : {&reads, &body, &results}) {
      code_.order.insert(code_.order.end(), part->begin(), part->end());
    }
  }

  Code& code_;
  const Sequence order_;
  std::vector<std::size_t> position_;  // By node.
  std::vector<std::size_t> last_use_;  // By node.
  std::vector<Node> shapes_;           // By position.
};

}  // namespace

std::size_t size_of(const Node& node) {
  if (opens_loop(node.op)) return 20;
  return touches_memory(node.op) || node.op == Op::builtin || node.op == Op::begin_if ? 6 : 1;
}

void roll_loops(Code& code, std::size_t least_saved) {
  drop_dead_code(code);
  std::size_t size = 0;
  for (const Id id : code.order) size += size_of(code[id]);
  if (size < least_saved) return;
  for (int round = 0; round < max_rounds && Roller(code).run(least_saved); ++round) {
  }
}

}  // namespace kiln::detail
