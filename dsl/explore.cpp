// Native branches: runs a body once for each outcome of its decisions.
#include <fmt/core.h>
#include <boost/container_hash/hash.hpp>

#include <atomic>
#include <optional>

#include <kiln/core/error.hpp>

#include "dsl/recording.hpp"

namespace kiln::detail {
namespace {

constexpr std::string_view explicit_forms =
    "Use kiln::select or kiln::when in place of a long series of ifs, kiln::loop or "
    "kiln::loop_while in place of a for or while on traced values, or move branches into a "
    "kiln::function.";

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
  if (x.imm != y.imm || !(is_leaf(x.op) || is_pure(x.op))) return false;
  for (std::size_t k = 0; k < x.in.size(); ++k) {
    if (!same_value(r, x.in[k], y.in[k], budget)) return false;
  }
  return true;
}

std::optional<bool> earlier_decision(const Recording& r, Id condition) {
  const Recording::Frame& frame = r.frames.back();
  for (std::size_t k = 0; k < frame.first_decision + frame.decided; ++k) {
    int budget = 64;
    if (same_value(r, r.decisions[k].condition, condition, budget)) return r.decisions[k].taken;
  }
  return std::nullopt;
}

bool take_branch(Recording& r, Id condition) {
  if (r.tape[condition].op == Op::complement) return !take_branch(r, r.tape[condition].in[0]);
  if (const auto known = earlier_decision(r, condition)) return *known;

  if (const Path* only = r.frames.back().only) {
    const std::size_t k = r.frames.back().decided++;
    r.decisions.push_back({condition, k >= only->size() || (*only)[k], 0});
    return r.decisions.back().taken;
  }
  const bool replayed = r.replaying();
  r.record({.op = Op::branch, .in = {condition}});
  if (!replayed) {
    if (r.decisions.size() == max_decisions) {
      r.fail(fmt::format("One path through the lambda takes more than {} native branches. {}",
                         max_decisions, explicit_forms));
    }
    r.decisions.push_back({condition, true, 0});
  }
  Recording::Frame& frame = r.frames.back();
  frame.bodies = 0;
  const Recording::Decision& decision = r.decisions[frame.first_decision + frame.decided++];
  if (!decision.taken) r.cursor = decision.else_start;
  return decision.taken;
}

// Closes the finished branches and opens the else arm of the last one left, if there is one.
bool open_next_path(Recording& r) {
  while (r.decisions.size() > r.frames.back().first_decision) {
    Recording::Decision& last = r.decisions.back();
    if (last.taken) {
      last.taken = false;
      last.else_start = r.record({.op = Op::begin_else}) + 1;
      return true;
    }
    r.record({.op = Op::end});
    r.decisions.pop_back();
  }
  return false;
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
      boost::hash_combine(place, r.frames.back().decided);
      boost::hash_combine(place, r.frames.back().bodies++);
    }
    r.frames.push_back({0, r.decisions.size(), 0, place, 0});
  }
  ActiveFrame(const ActiveFrame&) = delete;
  ~ActiveFrame() {
    recording_.frames.pop_back();
    recording_.elements.rewind(elements_);
    current_activation = outer_activation_;
  }

  void start_activation() {
    Recording::Frame& frame = recording_.frames.back();
    frame.activation = current_activation = next_activation();
    frame.decided = frame.bodies = frame.last_effect = 0;
    recording_.elements.rewind(elements_);
  }

 private:
  Recording& recording_;
  std::uint32_t outer_activation_ = current_activation;
  ElementStack::Mark elements_ = recording_.elements.mark();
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
  if (r.replaying()) r.fail_replay();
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
    frame.start_activation();
    r.cursor = scope + 1;
    run_path(r, results, body);
    if (!open_next_path(r)) break;
    if (paths == max_paths) {
      r.fail(fmt::format("The lambda has more than {} paths through its native branches. {}",
                         max_paths, explicit_forms));
    }
  }
  return close_scope(r, scope);
}

Id explore_path(Recording& r, std::span<Term> results, Body body, const Path& path) {
  ActiveFrame frame(r);
  const Id scope = r.record({.op = Op::scope});
  frame.start_activation();
  r.frames.back().only = &path;
  run_path(r, results, body);
  r.decisions.resize(r.frames.back().first_decision);
  return close_scope(r, scope);
}

}  // namespace kiln::detail
