// Native branches: runs a body once for each outcome of its decisions.
#include <fmt/core.h>
#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <atomic>
#include <optional>

#include <kiln/core/error.hpp>

#include "dsl/recording.hpp"

namespace kiln::detail {
namespace {

[[noreturn]] void fail_branching(Recording& r, const std::string& finding) {
  const auto [file, line] = latest_line();
  r.fail(fmt::format(
      "{}{}. Put a series of ifs in kiln::unroll(n, [&](int k) {{ ... }}) or a kiln::function, or "
      "use kiln::select or kiln::when. For a for or while on traced values, write for (auto i : "
      "kiln::range(n)) or kiln::forever(), or use kiln::loop or kiln::loop_while.",
      finding, file == nullptr ? "" : fmt::format(", at or after {}:{}", file, line)));
}

// Threads number their activations in blocks, so that none mistakes another's value for its own.
std::uint32_t next_activation() {
  constexpr std::uint32_t block = 1 << 12;
  static std::atomic<std::uint32_t> blocks = 0;
  static constinit thread_local std::uint32_t last = block - 1;
  if (++last % block == 0) last = blocks.fetch_add(block, std::memory_order_relaxed) + 1;
  return last;
}

// Whether two nodes are sure to have the same value. `budget` bounds the search.
bool same_value(const Recording& r, Id a, Id b, int& budget) {
  if (a == b) return true;
  const Node& x = r.tape[a];
  const Node& y = r.tape[b];
  if (--budget < 0 || x.op != y.op || x.kind != y.kind || x.leaf != y.leaf) return false;
  if (x.op == Op::slot) {
    const Slot& s = r.slots[x.imm];
    const Slot& t = r.slots[y.imm];
    return s.bits == t.bits && (s.origin == t.origin || (s.temporary && t.temporary));
  }
  if (x.op == Op::table && r.tape[x.in[1]].imm != r.tape[y.in[1]].imm) return false;
  if (x.imm != y.imm || !(is_leaf(x.op) || is_pure(x.op))) return false;
  for (std::size_t k = 0; k < x.in.size(); ++k) {
    if (!same_value(r, x.in[k], y.in[k], budget)) return false;
  }
  return true;
}

std::optional<bool> earlier_decision(const Recording& r, Id condition) {
  const Recording::Frame& frame = r.frames.back();
  const auto passed =
      std::span<const Decision>(r.decisions).first(frame.first_decision + frame.decided);
  if (std::ranges::any_of(passed, &Decision::doubts)) return std::nullopt;
  for (const auto decisions : {passed, std::span(r.scripted)}) {
    for (const Decision& decision : decisions) {
      int budget = 64;
      if (same_value(r, decision.condition, condition, budget)) return decision.taken;
    }
  }
  return std::nullopt;
}

bool take_branch(Recording& r, Id condition) {
  if (r.tape[condition].op == Op::complement) return !take_branch(r, r.tape[condition].in[0]);
  if (const auto known = earlier_decision(r, condition)) return *known;

  Recording::Frame& frame = r.frames.back();
  const bool replayed = r.replaying();
  // A script's tape is only compared, and any statement makes the condition count.
  r.record({.op = frame.script ? Op::report : Op::branch, .in = {condition}});
  const bool taken =
      frame.script ? r.scripted.emplace_back(Decision{condition, frame.script.next(true)}).taken
                   : pass_decision(r, {condition}, replayed).taken;
  frame.bodies = 0;
  ++frame.stage;
  frame.trail = 3 * frame.trail + (taken ? 1 : 2);
  return taken;
}

class ActiveFrame {
 public:
  explicit ActiveFrame(Recording& r) : recording_(r) {
    if (r.frames.size() == max_nesting) {
      r.fail(fmt::format(
          "Bodies and functions are nested more than {} deep. A kiln::function cannot call itself: "
          "use kiln::loop_while.",
          max_nesting));
    }
    std::size_t place = r.hooks.size();
    if (!r.frames.empty()) {
      place = r.frames.back().place;
      boost::hash_combine(place, r.frames.back().stage);
      boost::hash_combine(place, r.frames.back().bodies++);
    }
    r.frames.push_back({.first_decision = r.decisions.size(), .place = place});
  }
  ActiveFrame(const ActiveFrame&) = delete;
  ~ActiveFrame() {
    recording_.frames.pop_back();
    forget_run();
    current_activation() = outer_activation_;
    cells_made() = outer_cells_;
  }

  void start_run() {
    Recording::Frame& frame = recording_.frames.back();
    frame = {.first_decision = frame.first_decision, .place = frame.place};
    cells_made() = 0;
    forget_run();
    start_activation(recording_);
  }

 private:
  void forget_run() {
    recording_.elements.rewind(elements_);
    recording_.carrying.stretches.resize(stretches_);
    recording_.scripted.resize(scripted_);
  }

  Recording& recording_;
  std::uint32_t outer_activation_ = current_activation();
  std::uint32_t outer_cells_ = cells_made();
  ElementStack::Mark elements_ = recording_.elements.mark();
  std::size_t stretches_ = recording_.carrying.stretches.size();
  std::size_t scripted_ = recording_.scripted.size();
};

void run_path(Recording& r, std::span<Term> results, Body body) {
  try {
    body();
  } catch (...) {
    // The tape now holds half a body, so an outer body must not catch this and go on.
    if (r.error.empty())
      r.error = "An exception left a traced body. Host code in one must not throw.";
    throw;
  }
  if (!r.error.empty()) throw UsageError(r.error);
  for (Term& result : results) result.node = r.operand(result, result.kind);
  if (!end_path(r, 0)) return;
  for (std::size_t k = 0; k < results.size(); ++k) {
    r.record({.op = Op::output,
              .kind = results[k].kind,
              .leaf = static_cast<std::uint16_t>(k),
              .in = {results[k].node}});
  }
}

Id close_scope(Recording& r, Id scope) {
  const Id end = r.record({.op = Op::end});
  r.tape[scope].imm = end;
  // To the caller, any body may have stored.
  if (r.frames.size() > 1) r.frames.end()[-2].last_effect = r.cursor;
  return scope;
}

}  // namespace

void start_activation(Recording& r) {
  r.frames.back().activation = current_activation() = next_activation();
}

Decision pass_decision(Recording& r, const Decision& first_time, bool replayed) {
  if (!replayed) {
    if (r.decisions.size() == max_decisions) {
      fail_branching(r,
                     fmt::format("One path through the lambda takes more than {} native branches",
                                 max_decisions));
    }
    r.decisions.push_back(first_time);
  }
  Recording::Frame& frame = r.frames.back();
  const Decision& decision = r.decisions[frame.first_decision + frame.decided++];
  if (!decision.taken) r.cursor = decision.else_start;
  return decision;
}

bool open_next_path(Recording& r, std::size_t first) {
  for (; r.decisions.size() > first; r.decisions.pop_back()) {
    Decision& last = r.decisions.back();
    if (last.of == Decision::Of::branch) {
      r.record({.op = last.taken ? Op::begin_else : Op::end});
    } else if (last.taken) {
      close_loop(r, last.condition);
    }
    if (last.taken && last.of != Decision::Of::endless_loop) {
      last.taken = false;
      last.else_start = r.cursor;
      return true;
    }
  }
  return false;
}

void check_paths(Recording& r, std::size_t paths) {
  if (paths <= max_paths) return;
  fail_branching(
      r, fmt::format("The lambda has more than {} paths through its native branches", max_paths));
}

bool decide(const Term& condition) {
  if (condition.node == 0) return host_bits(condition, Kind::boolean) != 0;
  Recording& r = recording_for("A traced value");
  return take_branch(r, r.operand(condition, Kind::boolean));
}

Id explore(Recording& r, std::span<Term> results, Body body, std::uint16_t slopes) {
  if (!r.error.empty()) throw UsageError(r.error);
  const Id scope = r.cursor;
  if (r.replaying()) {
    // A body cannot change its caller's values, so a replay has no need to run it again.
    if (r.tape[scope].op != Op::scope) r.fail_replay();
    if (r.probe != nullptr) rehearse(r, results, body);
    r.cursor = static_cast<Id>(r.tape[scope].imm) + 1;
    ++r.frames.back().bodies;
    r.note_effect();
    return scope;
  }
  ActiveFrame frame(r);
  r.record({.op = Op::scope, .leaf = slopes});
  for (std::size_t paths = 1;; ++paths) {
    frame.start_run();
    r.cursor = scope + 1;
    run_path(r, results, body);
    if (!open_next_path(r, r.frames.back().first_decision)) break;
    check_paths(r, paths + 1);
  }
  return close_scope(r, scope);
}

Id explore_path(Recording& r, std::span<Term> results, Body body, const Path& path) {
  ActiveFrame frame(r);
  const Id scope = r.record({.op = Op::scope});
  frame.start_run();
  r.frames.back().script = {&path};
  run_path(r, results, body);
  return close_scope(r, scope);
}

}  // namespace kiln::detail
