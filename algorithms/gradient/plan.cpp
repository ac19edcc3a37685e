// Finds out how a call writes its buffers, and whether it may read what it has written.
#include "algorithms/gradient/plan.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace kiln::detail::gradient {
namespace {

using Taking = BufferUse::Taking;

// Where a node lies in its program.
struct Nest {
  std::size_t position = 0;
  std::vector<Id> loops;
  bool always = true;
};

std::map<Id, Nest> nests_of_accesses(const Code& code) {
  std::map<Id, Nest> nests;
  std::vector<Id> open;
  for (const Id id : code.order) {
    if (opens_region(code[id].op)) open.push_back(id);
    if (code[id].op == Op::end) open.pop_back();
    if (!touches_memory(code[id].op)) continue;
    Nest nest = {nests.size(), open, open.empty()};
    std::erase_if(nest.loops, [&](Id region) { return !opens_loop(code[region].op); });
    nests[id] = std::move(nest);
  }
  return nests;
}

// All that one item may add to the multiples of its coordinates.
Interval bounds_in_item(const Forms& forms, Form form) {
  std::ranges::fill(form.axes, 0);
  return forms.bounds(form);
}

class Writes {
 public:
  explicit Writes(const Plan& plan)
      : plan_(plan), code_(plan.program->code), nests_(nests_of_accesses(code_)) {}

  [[nodiscard]] bool may_see(Id load, Id store) const {
    const Span &read = span_at(load), &written = span_at(store);
    const Nest &from = nests_.at(load), &to = nests_.at(store);
    const bool share_loop =
        !from.loops.empty() && !to.loops.empty() && from.loops[0] == to.loops[0];
    const std::vector<Resource>& resources = plan_.program->resources;
    // Indices that an output would overwrite are copied first.
    if ((from.position < to.position && !share_loop) || !overlap(load, store) ||
        (resources[resource_of(code_[load])].locates &&
         resources[resource_of(code_[store])].output)) {
      return false;
    }
    if (read.type != written.type) return true;
    if (code_[load].leaf != code_[store].leaf) return false;
    const std::optional<Form> a = plan_.form_of(load), b = plan_.form_of(store);
    if (!a || !b || a->axes != b->axes || a->point != 0 || b->point != 0) return true;
    if (a == b && from.position < to.position) return !is_once(*b, store);
    const Interval x = bounds_in_item(plan_.forms, *a), y = bounds_in_item(plan_.forms, *b);
    return x.low <= y.high && y.low <= x.high;
  }

  [[nodiscard]] bool overlap(Id a, Id b) const {
    const Span &x = span_at(a), &y = span_at(b);
    return plan_.buffer_of(a) == plan_.buffer_of(b) &&
           x.byte_offset() < y.byte_offset() + y.bytes() &&
           y.byte_offset() < x.byte_offset() + x.bytes();
  }

  // `stores` are all that go to the buffer, and none is an atomic.
  [[nodiscard]] Taking taking_of(const std::vector<Id>& stores, std::size_t count) const {
    bool covered = true;
    for (std::size_t leaf = 0; leaf < span_at(stores[0]).type->leaves.size(); ++leaf) {
      std::vector<Id> own = stores;
      std::erase_if(own, [&](Id id) { return code_[id].leaf != leaf; });
      if (!lie_apart(own) && !interleave(own))
        return plan_.is_owned(stores) ? Taking::owned : Taking::shared;
      covered = covered && own.size() * plan_.volume() == count &&
                std::ranges::all_of(own, [&](Id id) { return nests_.at(id).always; });
    }
    return covered ? Taking::covered : Taking::distinct;
  }

 private:
  [[nodiscard]] const Span& span_at(Id id) const { return plan_.spans[resource_of(code_[id])]; }

  // Whether each pass of the loops around an access has an element of its own.
  [[nodiscard]] bool is_once(const Form& form, Id access) const {
    return form.counters.size() == nests_.at(access).loops.size() &&
           never_meet(plan_.forms.progressions(form, true));
  }

  // Whether each of the stores has a stretch of the buffer to itself, and no element twice.
  [[nodiscard]] bool lie_apart(const std::vector<Id>& stores) const {
    std::vector<Interval> stretches;
    for (const Id id : stores) {
      const std::optional<Form> form = plan_.form_of(id);
      if (!form || form->point != 0 || !is_once(*form, id)) return false;
      stretches.push_back(plan_.forms.bounds(*form));
    }
    std::ranges::sort(stretches, {}, &Interval::low);
    const auto meet = [](const Interval& a, const Interval& b) { return a.high >= b.low; };
    return std::ranges::adjacent_find(stretches, meet) == stretches.end();
  }

  // Whether they differ only in their offsets, and those keep all their elements apart.
  [[nodiscard]] bool interleave(const std::vector<Id>& stores) const {
    const std::optional<Form> first = plan_.form_of(stores[0]);
    std::set<std::int64_t> offsets;
    std::int64_t step = 0;
    for (const Id id : stores) {
      const std::optional<Form> form = plan_.form_of(id);
      if (!first || !form || *form != Form{form->offset, first->axes, 0, first->counters} ||
          !is_once(*form, id) || !offsets.insert(form->offset).second) {
        return false;
      }
      step = std::gcd(step, form->offset - first->offset);
    }
    if (step == 0) return true;
    std::vector<Progression> all = plan_.forms.progressions(*first, true);
    all.push_back(
        {static_cast<std::size_t>((*offsets.rbegin() - *offsets.begin()) / step) + 1, step});
    return never_meet(std::move(all));
  }

  const Plan& plan_;
  const Code& code_;
  std::map<Id, Nest> nests_;
};

}  // namespace

Plan::Plan(std::shared_ptr<const Program> code, const Recording& call,
           std::span<const std::size_t> storages, std::vector<BufferUse> uses,
           std::span<const std::uint64_t> slots, Shape shape)
    : program(std::move(code)),
      forms(*program, slots, std::move(shape)),
      resource_buffers(storages.begin(), storages.end()),
      buffers(std::move(uses)) {
  for (const Resource& r : call.resources) spans.push_back({nullptr, r.first, r.count, r.type});
  const Writes writes(*this);
  const std::vector<Id> loads = program->accesses(false);
  std::vector<std::vector<Id>> stores(buffers.size());
  for (const Id load : loads) buffers[buffer_of(load)].read = true;
  for (const Id store : program->accesses(true)) {
    BufferUse& use = buffers[buffer_of(store)];
    stores[buffer_of(store)].push_back(store);
    use.given = use.given | program->flow_given(store);
    for (const Id load : loads) {
      use.in_place = use.in_place || writes.overlap(load, store);
      if (writes.may_see(load, store))
        obstacle = "a lambda that may load what it has stored, at more than one index of a buffer";
    }
  }
  for (std::size_t b = 0; b < buffers.size(); ++b) {
    const auto is_atomic = [&](Id id) { return program->code[id].op == Op::atomic; };
    const auto atomics = std::ranges::count_if(stores[b], is_atomic);
    if (atomics == 0 && !stores[b].empty()) {
      buffers[b].taking = writes.taking_of(stores[b], buffers[b].count);
    } else if (atomics != 0) {
      buffers[b].taking = Taking::added;
      if (atomics != std::ssize(stores[b]) || buffers[b].in_place)
        obstacle = "a lambda that mixes atomic and plain accesses to a buffer";
    }
  }
  if (obstacle.empty() && program->adjoint) plan_passes(*this);
}

std::optional<Form> Plan::form_of(Id access) const {
  const Node& node = program->code[access];
  std::optional<Form> form = forms.of(node.in[0]);
  if (form) form->offset += static_cast<std::int64_t>(spans[resource_of(node)].first);
  return form;
}

bool Plan::is_owned(std::span<const Id> accesses) const {
  if (volume() == 1) return true;
  const std::optional<Form> first = form_of(accesses[0]);
  if (!first) return false;
  Interval reach = bounds_in_item(forms, *first);
  std::int64_t step = 0;
  for (const Id id : accesses) {
    const std::optional<Form> form = form_of(id);
    if (!form || form->point != 0 || form->axes != first->axes) return false;
    reach = reach.joined(bounds_in_item(forms, *form));
    step = std::gcd(step, form->offset - first->offset);
    for (const auto& [loop, factor] : form->counters) step = std::gcd(step, factor);
  }
  std::vector<Progression> all = forms.progressions(*first, false);
  if (step != 0)
    all.push_back({static_cast<std::size_t>((reach.high - reach.low) / step) + 1, step});
  return never_meet(std::move(all));
}

double Plan::spill_of(const Tap& tap) const {
  auto elements = static_cast<double>(volume());
  for (const Id loop : tap.loops) elements *= static_cast<double>(forms.passes(loop));
  return elements;
}

}  // namespace kiln::detail::gradient
