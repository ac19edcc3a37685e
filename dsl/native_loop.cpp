// Range-for loops: recorded in a trace, run otherwise.
#include "dsl/native_loop.hpp"

#include <fmt/core.h>
#include <boost/container_hash/hash.hpp>

#include <algorithm>

#include <kiln/core/error.hpp>
#include <kiln/dsl/range.hpp>

#include "dsl/recording.hpp"

namespace kiln::detail {

constinit thread_local std::size_t host_loops = 0;

namespace {

using Runs = OpenLoop::Runs;

std::uint64_t mixed(std::size_t seed, int salt) {
  boost::hash_combine(seed, salt);
  return seed;
}

// Forgets the last pass, whose values are now gone.
void rewind_to_start(Recording& r, const OpenLoop& loop) {
  r.carrying.stretches.resize(loop.stretch + 1);
  r.scripted.resize(loop.scripted);
  r.elements.rewind(loop.elements);
  cells_made() = loop.cells;
  r.frames.back().last_effect = 0;
  start_activation(r);
}

void start_pass(Recording& r, OpenLoop& loop) {
  rewind_to_start(r, loop);
  Recording::Frame& frame = r.frames.back();
  frame.stage = mixed(loop.stage, 1);
  frame.trail = mixed(loop.trail, 1);
  frame.bodies = 0;
  if (loop.runs == Runs::all_paths) {
    frame.decided = loop.decided + 1;
    r.cursor = loop.is.opener + 2;
  } else if (loop.runs == Runs::probed_paths) {
    frame.script = {r.native.probe->paths[loop.passes]};
  }
  loop.pass_start = r.cursor;
  ++loop.passes;
}

// However a loop ends, the code after it is the same, and so shares its slots.
void pop_loop(Recording& r) {
  const OpenLoop& loop = r.native.open.back();
  Recording::Frame& frame = r.frames.back();
  frame.stage = mixed(loop.stage, 2);
  frame.bodies = 0;
  if (loop.runs == Runs::probed_paths) frame.script = {};
  r.carrying.stretches[loop.stretch].open = false;
  r.native.open.pop_back();
}

void run_its_course(Recording& r) {
  const OpenLoop& loop = r.native.open.back();
  rewind_to_start(r, loop);
  r.frames.back().trail = mixed(loop.trail, 2);
  pop_loop(r);
}

[[noreturn]] void fail_endless(Recording& r, CallSite site) {
  r.fail(fmt::format(
      "The kiln::forever loop at {}:{} would never end: no path breaks or returns. If it tests a "
      "plain C++ variable that its body changes, declare that as a kiln::Value<T> or a "
      "kiln::Var<T>.",
      site.file, site.line));
}

// The functions below return whether the body is to be run.

bool arrive_unscripted(Recording& r, OpenLoop& loop, bool replayed) {
  const Id opener = loop.is.opener;
  const Recording::Frame& frame = r.frames.back();
  const std::size_t next = frame.first_decision + frame.decided;
  if (!replayed) {
    r.record({.op = Op::pass});
  } else if (next == r.decisions.size() || r.decisions[next].condition != opener) {
    if (opener + 1 == r.tape.size() || r.tape[opener + 1].op != Op::pass) r.fail_replay();
    r.cursor = static_cast<Id>(r.tape[opener + 1].imm) + 2;
    return false;
  }
  const auto of = loop.endless ? Decision::Of::endless_loop : Decision::Of::loop;
  return pass_decision(r, {opener, true, of}, replayed).taken;
}

bool arrive(Recording& r, OpenLoop& loop, bool replayed) {
  LoopProbe* const probe = r.native.probe;
  if (Script& script = r.frames.back().script) {
    loop.runs = Runs::one_exit;
    return script.next(false) || loop.endless;
  }
  if (!replayed) {
    if (probe != nullptr && probe->target == r.native.noted.size()) probe->opener = loop.is.opener;
    r.native.noted.push_back(loop.is);
  }
  if (probe == nullptr || probe->opener != loop.is.opener)
    return arrive_unscripted(r, loop, replayed);
  loop.runs = Runs::probed_paths;
  return !probe->paths.empty();
}

bool go_round_scripted(Recording& r, const OpenLoop& loop) {
  LoopProbe* const probe = r.native.probe;
  if (loop.runs == Runs::probed_paths) {
    if (probe->rounds.size() < loop.passes) probe->rounds.push_back({loop.pass_start, r.cursor});
    if (loop.passes < probe->paths.size()) return true;
    if (!probe->exits) return false;
  }
  if (probe != nullptr) probe->strayed = true;
  if (loop.endless) fail_endless(r, loop.is.site);
  return false;
}

bool go_round(Recording& r, const OpenLoop& loop) {
  if (loop.runs != Runs::all_paths) return go_round_scripted(r, loop);
  end_path(r, loop.is.opener);
  Recording::Frame& frame = r.frames.back();
  const std::size_t own = frame.first_decision + loop.decided;
  if (open_next_path(r, own + 1)) {
    check_paths(r, loop.passes + 1);
    return true;
  }
  if (loop.endless) {
    const auto way = std::ranges::find(r.native.ways_out, loop.is.opener, &WayOut::opener);
    if (way != r.native.ways_out.end()) {
      r.native.waiting = std::exchange(r.decisions, way->decisions);
    } else if (r.carrying.has_missed() && !std::exchange(r.decisions[own].doubts, true)) {
      // The exit may test a value that was not yet known to change. This trace will be repeated.
      r.tape.resize(loop.is.opener + 2);
      std::erase_if(r.coordinates,
                    [&](const NotedCoordinate& c) { return c.index > loop.is.opener; });
    } else {
      fail_endless(r, loop.is.site);
    }
    return true;
  }
  close_loop(r, loop.is.opener);
  frame.decided = loop.decided;
  if (r.decisions[own].has_exits) {
    r.decisions[own].taken = false;
    r.decisions[own].else_start = r.cursor;
    ++frame.decided;
  } else {
    r.decisions.pop_back();
  }
  return false;
}

void note_exit(Recording& r, const OpenLoop& loop) {
  if (loop.runs == Runs::probed_paths) {
    LoopProbe& probe = *r.native.probe;
    probe.strayed = probe.strayed || !probe.exits || loop.passes != probe.paths.size();
  }
  if (loop.runs != Runs::all_paths) return;
  r.record({.op = Op::leave});
  bool& has_exits = r.decisions[r.frames.back().first_decision + loop.decided].has_exits;
  if (!std::exchange(has_exits, true) && loop.endless)
    r.native.ways_out.push_back({loop.is.opener, r.frames.size()});
}

}  // namespace

bool end_path(Recording& r, Id opener) {
  if (!r.error.empty()) throw UsageError(r.error);
  if (r.native.waiting) {
    r.decisions = *std::exchange(r.native.waiting, std::nullopt);
    r.cursor = static_cast<Id>(r.tape.size());
    return false;
  }
  if (r.replaying()) r.fail_replay();
  for (WayOut& way : r.native.ways_out) {
    if (way.decisions.empty() && way.frame == r.frames.size() && way.opener > opener)
      way.decisions = r.decisions;
  }
  return true;
}

void close_loop(Recording& r, Id opener) {
  const Id end = r.record({.op = Op::end});
  r.tape[opener + 1].imm = end;
  r.record({.op = Op::end});
  std::erase_if(r.native.ways_out, [&](const WayOut& way) { return way.opener == opener; });
}

LoopBounds LoopBounds::between(const Term& first, const Term& last, Kind type) {
  return {convert(first, type), convert(last, type)};
}

LoopBounds LoopBounds::in_steps(const Term& first, const Term& last, const Term& step, Kind type) {
  const Term start = convert(first, type);
  const Term steps = count_steps(first, last, step, type);
  return {{.kind = steps.kind, .baked = true}, steps, start, convert(step, steps.kind), true};
}

NativeLoop::NativeLoop(const LoopBounds* bounds, CallSite site) : bounds_(bounds) {
  if (!traced_) {
    if (bounds != nullptr) {
      counter_ = bounds->first;
      running_ = decide(operate(Op::less, counter_.kind, {counter_, bounds->last}));
    }
    outer_loops_ = std::exchange(host_loops, 0);
    return;
  }
  Recording& r = *active_recording;
  if (!r.error.empty()) throw UsageError(r.error);
  Node opener = {.op = Op::begin_loop};
  if (bounds != nullptr) {
    const Kind kind = bounds->last.kind;
    opener = {
        Op::begin_for, kind, 0, {r.operand(bounds->first, kind), r.operand(bounds->last, kind)}};
  }
  const std::size_t stretch = begin_carrier(r, site);
  const bool replayed = r.replaying();
  const Recording::Frame& frame = r.frames.back();
  counter_ = {.node = r.record(opener), .kind = opener.kind};
  r.has_loops = true;
  OpenLoop loop = {.is = {site, counter_.node},
                   .endless = bounds == nullptr,
                   .stretch = stretch,
                   .decided = frame.decided,
                   .scripted = r.scripted.size(),
                   .stage = frame.stage,
                   .trail = frame.trail,
                   .cells = cells_made(),
                   .elements = r.elements.mark()};
  running_ = arrive(r, loop, replayed);
  r.native.open.push_back(loop);
  running_ ? start_pass(r, r.native.open.back()) : run_its_course(r);
  outer_loops_ = std::exchange(r.loops, 0);
}

NativeLoop::~NativeLoop() {
  (traced_ ? active_recording->loops : host_loops) = outer_loops_;
  if (!traced_ || !running_) return;
  Recording& r = *active_recording;
  try {
    if (r.error.empty()) note_exit(r, r.native.open.back());
  } catch (const std::exception& error) {
    if (r.error.empty()) r.error = error.what();  // It is thrown when the path ends.
  }
  pop_loop(r);
}

Term NativeLoop::position() const {
  Term counter = counter_;
  counter.activation = current_activation();
  if (!bounds_->stepped) return counter;
  const Term gone = operate(Op::multiply, counter.kind, {counter, bounds_->stride});
  return convert(operate(Op::add, counter.kind, {bounds_->start, gone}), bounds_->start.kind);
}

void NativeLoop::next() {
  if (traced_) {
    Recording& r = *active_recording;
    running_ = go_round(r, r.native.open.back());
    running_ ? start_pass(r, r.native.open.back()) : run_its_course(r);
  } else if (bounds_ != nullptr) {
    counter_ = operate(Op::add, counter_.kind, {counter_, {.bits = 1, .kind = counter_.kind}});
    running_ = decide(operate(Op::less, counter_.kind, {counter_, bounds_->last}));
  }
}

}  // namespace kiln::detail
