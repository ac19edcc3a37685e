// The main kernel of a pullback, which has the items of the call itself, and the order of the rest.
#include "algorithms/gradient/pullback.hpp"

#include <algorithm>
#include <deque>

#include "dsl/marks.hpp"
#include "engine/made_types.hpp"

namespace kiln::detail::gradient {
namespace {

// That pass from a stencil's hook to the one that stores them.
constexpr std::size_t most_passed_values = 16;

}  // namespace

const Type& type_of_scalars(std::span<const Kind> kinds) { return record_of("KilnScalars", kinds); }

void add_leaves(Leaves both, std::span<Term> sum) {
  for (std::size_t k = 0; k < sum.size(); ++k) {
    const Kind kind = both[k].kind;
    sum[k] = is_float(kind) ? operate(Op::add, kind, {both[k], both[sum.size() + k]}) : both[k];
  }
}

Pullback::Pullback(const Bound& call, const Adjoint& adjoint,
                   std::span<GradientBuffer* const> gradients, ResultGradient of_result,
                   CallSite site)
    : call_(call),
      plan_(call.plan),
      adjoint_(adjoint),
      of_result_(of_result),
      site_(site),
      shaped_(!plan_.program->shapes.empty()),
      targets_(gradients.begin(), gradients.end()),
      given_(plan_.buffers.size()),
      fresh_(plan_.buffers.size()) {}

void Pullback::run() {
  // Where a gradient is read and added to, the sums wait apart until it has been read.
  std::deque<std::pair<GradientBuffer*, GradientBuffer>> waiting;
  for (std::size_t b = 0; b < given_.size(); ++b) {
    const BufferUse& use = plan_.buffers[b];
    if (use.taking == BufferUse::Taking::none) continue;
    given_[b] = use.taking == BufferUse::Taking::covered ? targets_[b]->reset() : targets_[b]->sum;
    if (!use.in_place || targets_[b]->is_zero()) continue;
    targets_[b] = &waiting.emplace_back(targets_[b], *targets_[b]).second;
    targets_[b]->reset();
  }
  run_main();
  for (const Pass& pass : plan_.passes) {
    if (pass.is == Pass::Is::reduce) run_reduction(pass);
    if (pass.is == Pass::Is::stencil || pass.is == Pass::Is::shifted) run_gather(pass);
  }
  clear_taken();
  for (auto& [target, part] : waiting) {
    const Span sum = part.sum;
    const auto values = [&](const IndexValue& i, std::span<Term> leaves) {
      load_from(sum, read_write, term(i), leaves);
    };
    if (sum.storage) target->add({{sum.count}, row_major({&sum.count, 1})}, values, false, site_);
  }
  // A time loop then goes back and forth between two buffers, and its steps can share a launch.
  if (std::ranges::count(plan_.passes, Pass::Is::stencil, &Pass::is) == 0) return;
  for (std::size_t b = 0; b < given_.size(); ++b) {
    if (plan_.buffers[b].taking == BufferUse::Taking::covered) targets_[b]->recycle(given_[b]);
  }
}

Term Pullback::source(Replay& replay, const Node& node, const IndexValue& i) const {
  const auto id = static_cast<Id>(node.imm);
  const Node& giver = plan_.program->code[id];
  if (giver.op == Op::output) return of_result_(i, giver.leaf);
  const Span& given = given_[plan_.buffer_of(id)];
  if (!given.storage) return zero_term;
  const Place place = place_in(call_.span(resource_of(giver), given.storage, given.type),
                               replay[node.in[0]], giver.leaf);
  const BufferUse::Taking taking = plan_.buffers[plan_.buffer_of(id)].taking;
  if (taking == BufferUse::Taking::shared) return atomic(Atomic::exchange, place, zero_term, {});
  const Term value = load_scalar(place);
  if (taking == BufferUse::Taking::owned) store(place, {&zero_term, 1});
  return value;
}

void Pullback::clear_taken() {
  bool any = false;
  for (std::size_t b = 0; b < given_.size(); ++b)
    any = any || (plan_.buffers[b].taking == BufferUse::Taking::distinct && given_[b].storage);
  if (!any || plan_.clearing.empty()) return;
  const auto body = [&](const IndexValue& i) {
    Replay replay(call_, adjoint_.code);
    replay.run(plan_.clearing, i, [&](const Node& node) {
      const auto id = static_cast<Id>(node.imm);
      const Node& giver = plan_.program->code[id];
      if (const Span& given = given_[plan_.buffer_of(id)]; given.storage) {
        const Span span = call_.span(resource_of(giver), given.storage, given.type);
        store(place_in(span, replay[node.in[0]], giver.leaf), {&zero_term, 1});
      }
      return zero_term;
    });
  };
  visit_over(plan_.extents(), shaped_, body, site_);
}

Lattice Pullback::lattice_of(const Form& form) const {
  return {plan_.extents(), form.axes, form.offset};
}

// A bias has the gradient of what it is added to, and that may be in memory already.
Span Pullback::known_spill(const Tap& tap) const {
  const auto value_of = [&](const Tap& t) {
    return t.loads.size() == 1 && t.loops.empty()
               ? adjoint_.code[adjoint_.sinks.at(t.loads[0]).node].in[0]
               : 0;
  };
  const auto branches = [&](Id id) { return opens_region(adjoint_.code[id].op); };
  if (std::ranges::any_of(plan_.main, branches)) return {};
  for (const Pass& pass : plan_.passes) {
    if (pass.is != Pass::Is::own || pass.taps.size() != 1) continue;
    const Tap& own = pass.taps[0];
    const auto adds_there = [&](const Pass& other) {
      return &other != &pass && std::ranges::count(other.taps, own.buffer, &Tap::buffer) != 0;
    };
    const Span& sum = targets_[own.buffer]->sum;
    if (fresh_[own.buffer] && sum.type->leaves.size() == 1 && lattice_of(own.form).is_dense() &&
        value_of(tap) != 0 && value_of(own) == value_of(tap) &&
        std::ranges::none_of(plan_.passes, adds_there)) {
      return sum;
    }
  }
  return {};
}

void Pullback::prepare_main() {
  for (const auto& [load, route] : plan_.routes) {
    if (route.to != Route::To::tap) targets_[plan_.buffer_of(load)]->open(nullptr, site_);
  }
  for (const Pass& pass : plan_.passes) {
    if (pass.is == Pass::Is::own && !pass.taps.empty()) {
      const Lattice lattice = lattice_of(pass.taps[0].form);
      fresh_[pass.taps[0].buffer] = targets_[pass.taps[0].buffer]->open(&lattice, site_);
      for (const Tap& tap : pass.taps) plain_taps_.push_back(&tap);
    }
    for (const Tap& tap : pass.taps) {
      if (!pass.spills) continue;
      Span& spill = spills_[&tap] = known_spill(tap);
      if (spill.storage) continue;
      spill = allocate_span(targets_[tap.buffer]->executor(), scalar_type(tap.kind),
                            static_cast<std::size_t>(plan_.spill_of(tap)));
      tap.loops.empty() ? plain_taps_.push_back(&tap) : fill_with_zeros(spill, site_);
    }
  }
}

IndexValue Pullback::spill_index(const Tap& tap, const IndexValue& i,
                                 const Counters& counters) const {
  IndexValue index = i;
  std::size_t stride = plan_.volume();
  for (std::size_t k = counters.size(); k-- > 0; stride *= plan_.forms.passes(tap.loops[k]))
    index += (counters[k] - plan_.forms.counter(tap.loops[k]).low) * index_value(stride);
  return index;
}

void Pullback::trace_main(const IndexValue& i, std::span<Term> values) const {
  std::map<const Tap*, Total> totals;
  for (const Tap* tap : plain_taps_) totals.try_emplace(tap, tap->kind);
  Replay replay(call_, adjoint_.code);
  const auto add_to = [](const Place& place, const Term& part) {
    store(place, std::array{operate(Op::add, part.kind, {load_scalar(place), part})});
  };
  replay.run(plan_.main, i, [&](const Node& node) {
    if (mark_of(node) == Mark::source) return source(replay, node, i);
    const auto id = static_cast<Id>(node.imm);
    const Route route = plan_.routes.at(id);
    const Term part = replay[node.in[0]];
    if (route.to != Route::To::tap) {
      const Node& load = plan_.program->code[id];
      const Span& sum = targets_[plan_.buffer_of(id)]->sum;
      const Place place = place_in(call_.span(resource_of(load), sum.storage, sum.type),
                                   replay[adjoint_.sinks.at(id).index], load.leaf);
      if (route.to == Route::To::atomic) return atomic(Atomic::add, place, part, {});
      add_to(place, part);
    } else if (const Tap& tap = plan_.passes[route.pass].taps[route.tap]; !tap.loops.empty()) {
      Counters counters;
      for (const Id loop : tap.loops)
        counters.push_back(from_term<IndexValue>(replay[adjoint_.loops.at(loop).counter]));
      add_to(place_in(spills_.at(&tap), term(spill_index(tap, i, counters)), 0), part);
    } else if (totals.contains(&tap)) {
      totals.at(&tap).add(part);
    }
    return Term{};
  });
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = totals.at(plain_taps_[k]).value();
}

void Pullback::store_main(const IndexValue& i, Leaves values) const {
  for (std::size_t k = 0; k < values.size();) {
    const Tap& first = *plain_taps_[k];
    if (spills_.contains(&first)) {
      store_to(spills_.at(&first), term(i), values.subspan(k++, 1));
      continue;
    }
    const GradientBuffer& target = *targets_[first.buffer];
    std::vector<Term> leaves(target.sum.type->leaves.size(), zero_term);
    for (; k < values.size() && plain_taps_[k]->buffer == first.buffer &&
           !spills_.contains(plain_taps_[k]);
         ++k) {
      leaves[plain_taps_[k]->leaf] = values[k];
    }
    target.add_at(lattice_of(first.form), fresh_[first.buffer], i, leaves);
  }
}

void Pullback::run_main() {
  const auto is_taken = [&](std::size_t b) {
    return plan_.buffers[b].taking > BufferUse::Taking::distinct && given_[b].storage;
  };
  bool has_work = !plan_.routes.empty();
  for (std::size_t b = 0; b < given_.size(); ++b) has_work = has_work || is_taken(b);
  if (!has_work) return;
  prepare_main();
  std::vector<Kind> kinds;
  for (const Tap* tap : plain_taps_) kinds.push_back(tap->kind);
  if (!shaped_ || plan_.main_has_effects || kinds.size() > most_passed_values) {
    const auto body = [&](const IndexValue& i) {
      std::vector<Term> values(kinds.size());
      trace_main(i, values);
      store_main(i, values);
    };
    return visit_over(plan_.extents(), shaped_, body, site_);
  }
  // Only a hook that loads has an interior, in which a stencil tests no edge.
  const auto load = [&](const IndexValue& i, std::span<Term> values) { trace_main(i, values); };
  const auto store = [&](const IndexValue& i, Leaves values) { store_main(i, values); };
  const Type& type = type_of_scalars(kinds);
  run_shaped(plan_.extents(), AnyRange::source(type, plan_.volume(), load),
             AnyRange::sink(type, plan_.volume(), store), site_);
}

std::vector<Term> Pullback::gradients_at(Replay& replay, const Pass& pass,
                                         std::span<const Tap> taps, const IndexValue& i,
                                         const Counters& counters) const {
  std::vector<Term> values;
  if (pass.spills) {
    for (const Tap& tap : taps)
      values.push_back(
          load_scalar(place_in(spills_.at(&tap), term(spill_index(tap, i, counters)), 0)));
    return values;
  }
  std::vector<Replay::OnePass> passes;
  for (std::size_t k = 0; k < counters.size(); ++k)
    passes.push_back({adjoint_.loops.at(taps[0].loops[k]), counters[k]});
  std::vector<Total> totals;
  for (const Tap& tap : taps) totals.emplace_back(tap.kind, -0.0);
  const auto special = [&](const Node& node) {
    if (mark_of(node) == Mark::source) return source(replay, node, i);
    for (std::size_t t = 0; t < taps.size(); ++t) {
      if (std::ranges::count(taps[t].loads, node.imm) != 0) totals[t].add(replay[node.in[0]]);
    }
    return Term{};
  };
  replay.run(pass.is == Pass::Is::reduce ? pass.slice : taps[0].slice, i, special, passes);
  for (const Total& total : totals) values.push_back(total.value());
  return values;
}

}  // namespace kiln::detail::gradient
