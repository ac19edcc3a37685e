// Sorts the active loads of a call by how their gradients reach the buffers. Atomics are left for
// those whose indices cannot be followed backwards.
#include <algorithm>
#include <set>

#include "algorithms/gradient/plan.hpp"

namespace kiln::detail::gradient {
namespace {

// What it costs to store a gradient and load it again, as `Slice::time`.
constexpr double spill_time = 24;
// Of a tap in a loop, whose spill is larger than the call's own output.
constexpr double most_spilled = 1 << 26;
constexpr std::size_t most_sums_in_pass = 8;

class PassPlanner {
 public:
  PassPlanner(Plan& plan, const Adjoint& adjoint) : plan_(plan), adjoint_(adjoint) {}

  void run() {
    Sequence clearing;
    for (const auto& [store, source] : adjoint_.sources) {
      if (plan_.program->code[store].op == Op::output) continue;
      const BufferUse::Taking taking = plan_.buffers[plan_.buffer_of(store)].taking;
      if (taking == BufferUse::Taking::distinct) clearing.push_back(source);
      if (taking > BufferUse::Taking::distinct) roots_.push_back(source);
    }
    takes_once_ = plan_.main_has_effects = !roots_.empty();
    plan_.clearing = slice(clearing).order;

    std::vector<std::vector<Id>> loads(plan_.buffers.size());
    for (const auto& [load, sink] : adjoint_.sinks) loads[plan_.buffer_of(load)].push_back(load);
    std::vector<Pass> candidates;
    for (const std::vector<Id>& own : loads) sort_loads(own, candidates);
    // What the main kernel computes in any case costs the other passes nothing to spill.
    std::ranges::stable_sort(candidates, {}, &Pass::is);
    for (Pass& pass : candidates) settle(std::move(pass));
    // An atomic must not meet a plain store.
    for (auto& [load, route] : plan_.routes) {
      const bool plain =
          route.to == Route::To::scatter ||
          (route.to == Route::To::tap && plan_.passes[route.pass].is == Pass::Is::own);
      if (plain && with_atomics_.contains(plan_.buffer_of(load))) send(load, {Route::To::atomic});
    }
    for (Pass& pass : plan_.passes) {
      if (pass.is == Pass::Is::own && with_atomics_.contains(pass.taps[0].buffer))
        pass.taps.clear();
    }
    plan_.main = slice(roots_).order;
    note_needs(plan_.main);
    note_needs(plan_.clearing);
  }

 private:
  [[nodiscard]] Slice slice(const Sequence& roots, const std::vector<Id>& loops = {}) const {
    std::vector<Adjoint::Loop> bound;
    for (const Id loop : loops) bound.push_back(adjoint_.loops.at(loop));
    Slice cut = slice_of(adjoint_.code, adjoint_.code.order, roots, plan_.spans.size(), bound);
    cut.carries = cut.carries || std::ranges::count(bound, Id{0}, &Adjoint::Loop::opener) != 0;
    return cut;
  }

  [[nodiscard]] Sequence sinks_of(std::span<const Tap> taps, Sequence roots = {}) const {
    for (const Tap& tap : taps) {
      for (const Id load : tap.loads) roots.push_back(adjoint_.sinks.at(load).node);
    }
    return roots;
  }

  void note_needs(const Sequence& order) {
    for (const Id id : order) {
      const Node& node = adjoint_.code[id];
      if (node.op == Op::load && resource_of(node) < plan_.spans.size())
        plan_.buffers[plan_.resource_buffers[resource_of(node)]].needed = true;
    }
  }

  void send(Id load, Route route) {
    plan_.routes[load] = route;
    roots_.push_back(adjoint_.sinks.at(load).node);
    if (route.to == Route::To::tap) return;
    roots_.push_back(adjoint_.sinks.at(load).index);
    plan_.main_has_effects = true;
    if (route.to == Route::To::atomic) with_atomics_.insert(plan_.buffer_of(load));
  }

  [[nodiscard]] Tap tap_of(Id load, const Form& form) const {
    std::set<Id> loops;
    const auto note = [&](const Form& part) {
      for (const auto& [loop, factor] : part.counters) loops.insert(loop);
    };
    note(form);
    for (Id at = form.point; at != 0; at = plan_.forms.step(at).from)
      note(plan_.forms.step(at).offset);
    const Node& node = plan_.program->code[load];
    return {plan_.buffer_of(load),       node.leaf, gradient_kind(node.kind), form, {load},
            {loops.begin(), loops.end()}};
  }

  // Two steps may have the same way to them.
  [[nodiscard]] bool same_point(Id a, Id b) const {
    if (a == b || a == 0 || b == 0) return a == b;
    const StencilStep &x = plan_.forms.step(a), &y = plan_.forms.step(b);
    return x.axis == y.axis && x.rule == y.rule && x.offset == y.offset &&
           same_point(x.from, y.from);
  }

  static bool same_multiples(const Form& a, const Form& b) {
    return a.offset == b.offset && a.axes == b.axes && a.counters == b.counters;
  }

  [[nodiscard]] bool belongs(const Pass& pass, const Tap& tap) const {
    const Tap& first = pass.taps[0];
    if (pass.is != Pass::Is::reduce) {
      return first.buffer == tap.buffer &&
             (pass.is == Pass::Is::shifted || same_multiples(first.form, tap.form));
    }
    const auto alike = [](std::int64_t a, std::int64_t b) { return (a == 0) == (b == 0); };
    return first.loops == tap.loops && std::ranges::equal(first.form.axes, tap.form.axes, alike) &&
           pass.taps.size() < most_sums_in_pass;
  }

  void place(Tap tap, Pass::Is is, std::vector<Pass>& passes) const {
    for (Pass& pass : passes) {
      for (Tap& other : pass.taps) {
        if (other.buffer == tap.buffer && other.leaf == tap.leaf &&
            same_multiples(other.form, tap.form) && same_point(other.form.point, tap.form.point)) {
          return other.loads.push_back(tap.loads[0]);
        }
      }
    }
    const auto pass =
        std::ranges::find_if(passes, [&](const Pass& p) { return p.is == is && belongs(p, tap); });
    (pass != passes.end() ? *pass : passes.emplace_back(Pass{is, {}}))
        .taps.push_back(std::move(tap));
  }

  // All the active loads from one buffer.
  void sort_loads(const std::vector<Id>& loads, std::vector<Pass>& passes) {
    std::vector<Tap> direct;  // Each item has other elements.
    for (const Id load : loads) {
      const std::optional<Form> form = plan_.form_of(load);
      if (!form) {
        send(load, {plan_.volume() == 1 ? Route::To::scatter : Route::To::atomic});
        continue;
      }
      std::vector<Progression> moving = plan_.forms.progressions(*form, true);
      std::erase_if(moving, [](const Progression& p) { return p.factor == 0; });
      const bool apart = never_meet(plan_.forms.progressions(*form, false));
      if (form->point == 0 && apart) {
        direct.push_back(tap_of(load, *form));
      } else if (form->point == 0 && never_meet(moving)) {
        place(tap_of(load, *form), Pass::Is::reduce, passes);
      } else if (apart && form->counters.empty()) {
        place(tap_of(load, *form), Pass::Is::stencil, passes);
      } else {
        send(load, {Route::To::atomic});
      }
    }
    std::erase_if(direct, [&](const Tap& tap) {
      const auto is_around = [&](const Pass& p) {
        return p.is == Pass::Is::stencil && belongs(p, tap);
      };
      if (std::ranges::none_of(passes, is_around)) return false;
      place(tap, Pass::Is::stencil, passes);
      return true;
    });
    if (!direct.empty()) sort_direct(direct, passes);
  }

  void sort_direct(const std::vector<Tap>& taps, std::vector<Pass>& passes) {
    std::vector<Id> loads;
    for (const Tap& tap : taps) loads.push_back(tap.loads[0]);
    const Form& form = taps[0].form;
    const auto count = static_cast<std::int64_t>(plan_.buffers[taps[0].buffer].count);
    const bool one_element = form.counters.empty() &&
                             plan_.forms.bounds(form).within({0, count - 1}) &&
                             std::ranges::count(taps, form, &Tap::form) == std::ssize(taps);
    const bool scatters = !one_element && plan_.is_owned(loads);
    for (const Tap& tap : taps) {
      if (scatters) {
        send(tap.loads[0], {Route::To::scatter});
      } else {
        place(tap, one_element ? Pass::Is::own : Pass::Is::shifted, passes);
      }
    }
  }

  // Cuts out what the pass would compute by itself, and says whether it should.
  bool computes_again(Pass& pass, bool can_spill) const {
    double time = 0;
    bool possible = !takes_once_, repeats_loops = false;
    const auto cut = [&](std::span<const Tap> taps) {
      Slice part = slice(sinks_of(taps), taps[0].loops);
      time += part.time;
      possible = possible && !part.carries;
      repeats_loops = repeats_loops || part.has_loops;
      return std::move(part.order);
    };
    if (pass.is == Pass::Is::reduce) pass.slice = cut(pass.taps);
    for (Tap& tap : pass.taps) {
      if (pass.is != Pass::Is::reduce) tap.slice = cut({&tap, 1});
    }
    const double in_main = slice(sinks_of(pass.taps, roots_)).time - slice(roots_).time;
    const bool in_loops =
        std::ranges::any_of(pass.taps, [](const Tap& t) { return !t.loops.empty(); });
    const bool cheap =
        in_loops ? !repeats_loops
                 : !(repeats_loops && (pass.taps.size() > 1 || !roots_.empty())) &&
                       time <= in_main + spill_time * static_cast<double>(pass.taps.size());
    return possible && (cheap || !can_spill);
  }

  void settle(Pass pass) {
    const bool can_spill = std::ranges::all_of(pass.taps, [&](const Tap& tap) {
      return tap.loops.empty() || plan_.spill_of(tap) <= most_spilled;
    });
    const bool in_main = pass.is == Pass::Is::own || !computes_again(pass, can_spill);
    for (std::size_t t = 0; t < pass.taps.size(); ++t) {
      const Tap& tap = pass.taps[t];
      if (!in_main) note_needs(tap.slice);
      for (const Id load : tap.loads) {
        if (in_main)
          send(load, {can_spill ? Route::To::tap : Route::To::atomic, plan_.passes.size(), t});
      }
      for (const Id loop : tap.loops) {
        if (in_main) roots_.push_back(adjoint_.loops.at(loop).counter);
        plan_.main_has_effects = plan_.main_has_effects || in_main;
      }
    }
    if (!in_main) note_needs(pass.slice);
    pass.spills = in_main && pass.is != Pass::Is::own;
    if (can_spill || !in_main) plan_.passes.push_back(std::move(pass));
  }

  Plan& plan_;
  const Adjoint& adjoint_;
  Sequence roots_;           // Of the main kernel.
  bool takes_once_ = false;  // Whether reading the given gradients clears them.
  std::set<std::size_t> with_atomics_;
};

}  // namespace

void plan_passes(Plan& plan) {
  if (const auto& adjoint = plan.program->adjoint) PassPlanner(plan, *adjoint).run();
}

}  // namespace kiln::detail::gradient
