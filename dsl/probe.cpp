// Traces a hook again with one of its bodies skipped, doubled or held to one path.
#include "dsl/probe.hpp"

#include <fmt/core.h>
#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <optional>
#include <unordered_set>

#include <kiln/core/error.hpp>
#include <kiln/dsl/trace.hpp>

#include "dsl/digest.hpp"
#include "dsl/evaluate.hpp"
#include "dsl/recording.hpp"
#include "dsl/retrace.hpp"

namespace kiln::detail {

/// One further trace.
struct Probe {
  enum class Change { nothing, skip, twice, one_path, rehearse };

  Change change = Change::nothing;
  std::size_t target = 0;  ///< Among the hook's noted bodies.
  Path path = {};
  std::size_t budget = 0;     ///< For the nodes that rehearsals record.
  TapeSpan first_pass = {};   ///< Where the target lies on the probe's tape.
  TapeSpan second_pass = {};  ///< Empty, at the first's end, unless it ran twice.
};

namespace {

using Change = Probe::Change;

std::optional<std::uint64_t> known_bits(const Recording& r, Id id, int& budget) {
  const Node& node = r.tape[id];
  if (node.op == Op::constant) return node.imm;
  if (node.op == Op::slot) return r.slots[node.imm].bits;
  if (--budget < 0 || !is_pure(node.op) || node.op > Op::builtin) return std::nullopt;
  Bits operands = {};
  for (std::size_t k = 0; k < node.in.size() && node.in[k] != 0; ++k) {
    const auto bits = known_bits(r, node.in[k], budget);
    if (!bits) return std::nullopt;
    operands[k] = *bits;
  }
  if (can_fault(node) && operands[1] == 0) return std::nullopt;
  return evaluate(node, node.op == Op::select ? node.kind : r.tape[node.in[0]].kind, operands);
}

TapeSpan span_of(const Recording& r, Id scope) {
  return {scope, static_cast<Id>(r.tape[scope].imm) + 1};
}

// A loop whose body starts to leave it before any branch runs once at most.
bool always_breaks(const Recording& r, Id scope) {
  for (Id id = scope + 1; id < r.tape[scope].imm && r.tape[id].op != Op::branch; ++id) {
    if (r.tape[id].op == Op::break_loop) return true;
    if (r.tape[id].op == Op::scope) id = static_cast<Id>(r.tape[id].imm);
  }
  return false;
}

class Prober {
 public:
  explicit Prober(Retracer& retracer)
      : retracer_(retracer), original_(retracer.original), inherited_(retracer.inherited) {}

  void run() {
    std::vector<Probe> probes = plan(retracer_.affordable());
    for (Probe& probe : probes) {
      if (finds_change(probe)) refuse_change(probe);
    }
  }

 private:
  struct Digests {
    std::uint64_t outside;
    std::uint64_t first_pass;
    std::uint64_t second_pass;
  };

  // The first body from each place in the source comes before its copies.
  [[nodiscard]] std::vector<Probe> plan(std::size_t most) const {
    const std::vector<NotedBody>& bodies = original_.user_bodies;
    std::vector<std::size_t> order;
    std::vector<std::size_t> copies;
    std::unordered_set<const void*> seen;
    for (std::size_t k = 0; k < bodies.size(); ++k) {
      (seen.insert(bodies[k].origin.identity).second ? order : copies).push_back(k);
    }
    order.insert(order.end(), copies.begin(), copies.end());
    std::vector<Probe> probes;
    for (const std::size_t k : order) {
      if (probes.size() >= most) break;
      if (bodies[k].passes.none) probes.push_back({Change::skip, k});
      if (bodies[k].passes.several && !always_breaks(original_, bodies[k].scope)) {
        probes.push_back({Change::twice, k});
      }
      std::vector<Path> paths = paths_of(original_, bodies[k].scope).to_the_end;
      keep_ends(paths, 4);
      for (Path& path : paths) probes.push_back({Change::one_path, k, std::move(path)});
    }
    const auto branches = [](const Node& node) { return node.op == Op::branch; };
    if (std::ranges::any_of(original_.tape, branches)) {
      probes.push_back({.change = Change::rehearse, .budget = probed_nodes});
    }
    return probes;
  }

  [[nodiscard]] Digests digests_of(const Recording& r, TapeSpan first, TapeSpan second) const {
    const auto digest = [&](std::size_t end, TapeSpan omitted) {
      return digest_of(r, inherited_.resources, static_cast<Id>(end), omitted);
    };
    const std::uint64_t outside = digest(r.tape.size(), {first.first, second.last});
    if (second.first == second.last) return {outside, 0, 0};
    return {outside, digest(first.last, {}), digest(second.last, first)};
  }

  // Nothing, if the lambda cannot be traced that way.
  [[nodiscard]] std::optional<Digests> trace(Probe& probe) {
    const Trace borrowed;
    Recording& r = borrowed.recording();
    r.probe = &probe;
    try {
      retracer_.trace(r);
    } catch (const std::exception&) {
      // Only a rehearsal marks such values on the paths after the first.
      if (r.used_stale && probe.change == Change::rehearse) throw;
      return std::nullopt;
    }
    return digests_of(r, probe.first_pass, probe.second_pass);
  }

  [[nodiscard]] bool finds_change(Probe& probe) {
    const auto varied = trace(probe);
    if (!varied) return false;
    const bool whole = probe.change == Change::rehearse;
    const TapeSpan target =
        whole ? TapeSpan{} : span_of(original_, original_.user_bodies[probe.target].scope);
    const std::uint64_t usual = digests_of(original_, target, {target.last, target.last}).outside;
    if (varied->first_pass != varied->second_pass) {
      // Unless the body differs from each trace to the next, as one that makes a buffer does.
      if (varied->first_pass == digest_of(original_, inherited_.resources, target.last, {})) {
        return true;
      }
    }
    if (varied->outside == usual) return false;
    // The lambda may differ from each trace to the next. The body is to blame if that stops
    // without it, as when it counts in a variable outside the lambda.
    const auto outside_with = [&](Change change) {
      Probe control = {change, whole ? original_.user_bodies.size() : probe.target};
      const auto digests = trace(control);
      return digests ? std::optional(digests->outside) : std::nullopt;
    };
    if (outside_with(Change::nothing) == usual) return true;
    const auto without = outside_with(Change::skip);
    return without && without == outside_with(Change::skip);
  }

  [[noreturn]] void refuse_change(const Probe& probe) const {
    const CallSite site = original_.user_bodies[probe.target].origin.site;
    throw UsageError(fmt::format(
        "{} changes a plain C++ variable that was declared outside it. Kiln runs a body once for "
        "each of its paths, not as often as the device does, so the result would be wrong. Declare "
        "the variable as a kiln::Var<T>, inside the outermost lambda.",
        probe.change == Change::rehearse || site.file == nullptr
            ? "The body of a kiln::loop, when or function"
            : fmt::format("The body at {}:{}", site.file, site.line)));
  }

  Retracer& retracer_;
  const Recording& original_;
  Inherited inherited_;
};

}  // namespace

Passes passes_under(const Recording& r, Id opener) {
  const Node& node = r.tape[opener];
  int budget = 64;
  const auto first = known_bits(r, node.in[0], budget);
  if (node.op == Op::begin_if) return {.none = first.value_or(0) == 0};
  const auto last = first ? known_bits(r, node.in[1], budget) : std::nullopt;
  if (!first || !last) return {.none = true, .several = true};
  const bool entered = evaluate({.op = Op::less}, node.kind, {*first, *last}) != 0;
  return {.none = !entered, .several = entered && ((*last - *first) & all_bits_of(node.kind)) > 1};
}

Id explore_body(Recording& r, std::span<Term> results, Body body, const BodyOrigin& origin,
                Passes passes) {
  if (origin.identity == nullptr || r.replaying()) return explore(r, results, body);
  const std::size_t number = r.user_bodies.size();
  r.user_bodies.push_back({origin, passes, r.cursor});
  Probe* const probe = r.probe;
  if (probe == nullptr || probe->change == Change::rehearse || probe->target != number) {
    return explore(r, results, body);
  }
  const Id scope = probe->change == Change::skip       ? explore(r, {}, [] {})
                   : probe->change == Change::one_path ? explore_path(r, results, body, probe->path)
                                                       : explore(r, results, body);
  probe->first_pass = {scope, r.cursor};
  if (probe->change == Change::twice) {
    explore(r, results, body);
    r.tape[scope].imm = r.cursor - 1;  // So that a replay passes over both.
  }
  probe->second_pass = {probe->first_pass.last, r.cursor};
  return scope;
}

void rehearse(Recording& r, std::span<Term> results, Body body) {
  if (r.probe->change != Change::rehearse) return;
  // The body is recorded past the tape's end, without the decisions that the replay has yet to
  // meet.
  const std::size_t length = r.tape.size();
  const Recording::Frame frame = r.frames.back();
  const std::vector<Decision> decisions = r.decisions;
  const std::vector<NotedCoordinate> coordinates = r.coordinates;
  auto waiting = std::exchange(r.native.waiting, std::nullopt);
  r.decisions.resize(frame.first_decision + frame.decided);
  r.cursor = static_cast<Id>(length);
  explore(r, results, body);
  if (r.tape.size() - length > r.probe->budget) r.fail("A probe has spent its budget.");
  r.probe->budget -= r.tape.size() - length;
  r.tape.resize(length);
  r.frames.back() = frame;
  r.decisions = decisions;
  r.coordinates = coordinates;
  r.native.waiting = std::move(waiting);
}

void probe_last_hook(Recording& r, Inherited inherited, std::span<Term> results, Body body) {
  std::size_t outline = r.tape.size();
  for (const NotedBody& noted : r.user_bodies) {
    boost::hash_combine(outline, noted.origin.identity);
    boost::hash_combine(
        outline, noted.scope << 2 | (noted.passes.none ? 2 : 0) | (noted.passes.several ? 1 : 0));
  }
  for (const NotedLoop& noted : r.native.noted) {
    boost::hash_combine(outline, noted.site.file);
    boost::hash_combine(outline, std::pair(noted.site.line, noted.opener));
  }
  if (r.probed.contains(outline)) return;
  const std::vector<Term> kept(results.begin(), results.end());
  Retracer retracer(r, inherited, results, body);
  // A loop's mark would show in the probes of the bodies around it too, which would be blamed.
  probe_native_loops(retracer);
  if (!r.user_bodies.empty()) Prober(retracer).run();
  std::ranges::copy(kept, results.begin());
  r.probed.insert(outline);
}

}  // namespace kiln::detail
