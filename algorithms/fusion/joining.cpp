// The rules by which statements share a kernel.
#include "algorithms/fusion/joining.hpp"

#include "engine/chunks.hpp"

namespace kiln::detail::fusion {
namespace {

using Form = Group::Form;

constexpr std::size_t most_size = 1200;
// Statements that share no data are joined only to save a launch, so only if they are simple.
constexpr std::size_t most_unrelated_size = 200;
constexpr std::size_t most_unrelated_touches = 12;
// A wider stencil gains more from a form of its own than a fold would save.
constexpr double most_folded_stencil_time = 120;
// How much longer a CPU takes over code that it cannot widen.
constexpr double unwidened_slowdown = 8;

Form form_with(Form form, const Statement& s) {
  return s.work == Work::fold ? Form::fold : s.work == Work::line_fold ? Form::rows : form;
}

bool is_stream(const Statement& s) {
  return !s.walks && std::ranges::none_of(s.touches, [](const Touch& t) {
    return t.reach == Reach::any || t.reach == Reach::line;
  });
}

// Code that is not widened keeps a CPU from widening what is joined to it, so that must be little.
// A loop may be far shorter than its estimate.
bool may_mix(const Weight& a, const Weight& b) {
  return a.widens == b.widens ||
         (a.widens && !b.has_loops && a.time * unwidened_slowdown <= b.time);
}

Reach reach_in(Form form, Role role, const Touch& touch) {
  if (role == Role::line && touch.reach == Reach::element) return Reach::line;
  const bool foreign_line =
      touch.reach == Reach::line && (form != Form::rows || role == Role::line);
  return foreign_line ? Reach::any : touch.reach;
}

}  // namespace

Reach Group::reach_of(Role role, const Touch& touch) const { return reach_in(form, role, touch); }

bool is_small(std::size_t volume, const Weight& weight, const DeviceTraits& device,
              std::size_t units) {
  const TuningTable::Fusion& tuning = tuning_for(device).fusion;
  const bool scalar = !device.gpu && !weight.widens;
  const double time = static_cast<double>(volume) * weight.time * (scalar ? unwidened_slowdown : 1);
  return !weight.has_loops && volume <= tuning.small_elements * units &&
         time <= static_cast<double>(tuning.small_work * units);
}

bool suits_rows(const WalkShape& shape, const DeviceTraits& device) {
  const TuningTable::Fusion& tuning = tuning_for(device).fusion;
  const std::size_t waves = divide_up(shape.lines(), device.compute_units);
  return shape.width <= tuning.short_row || (shape.width <= tuning.longest_row &&
                                             4 * shape.lines() >= 3 * waves * device.compute_units);
}

// What is inlined writes nothing that others see, and nothing that it reads changes later.
template <class Test>
bool Joiner::any_conflict(std::size_t a, std::size_t b, const Test& test) const {
  const auto among = [&](std::size_t statement, bool only_reads) {
    for (const Touch& x : statements_[a].touches) {
      for (const Touch& y : statements_[statement].touches) {
        if (!(only_reads && y.writes) && x.conflicts(y) && test(x, y)) return true;
      }
    }
    return false;
  };
  return among(b, false) ||
         std::ranges::any_of(inlined_[b], [&](std::size_t other) { return among(other, true); });
}

bool Joiner::conflict(std::size_t a, std::size_t b) const {
  return any_conflict(std::min(a, b), std::max(a, b),
                      [](const Touch&, const Touch&) { return true; });
}

bool Joiner::conflict(const Group& group, std::size_t statement) const {
  return std::ranges::any_of(group.members,
                             [&](const Member& m) { return conflict(m.statement, statement); });
}

std::size_t Joiner::shared_bytes(const Group& group, std::size_t statement) const {
  std::size_t bytes = 0;
  for (const Touch& touch : statements_[statement].touches) {
    const auto shares = [&](const Member& m) {
      return m.statement != statement &&
             std::ranges::any_of(statements_[m.statement].touches,
                                 [&](const Touch& other) { return other.overlaps(touch); });
    };
    if (touch.reach != Reach::only && std::ranges::any_of(group.members, shares))
      bytes += touch.end() - touch.begin();
  }
  return bytes;
}

std::optional<Role> Joiner::role_in(const Group& group, const Statement& s) const {
  if (group.form == Form::fold && s.is_scalar()) return Role::epilogue;
  if (s.volume() != group.shape.volume()) {
    const bool per_line = group.form == Form::rows && !s.folds() &&
                          s.volume() == group.shape.lines() && !s.shape.has_edges();
    return per_line ? std::optional(Role::line) : std::nullopt;
  }
  if (group.form != Form::map && form_with(group.form, s) != group.form) return std::nullopt;
  if (group.form == Form::fold && s.folds() && s.commutative != group.commutative)
    return std::nullopt;
  if (s.walks && group.walks &&
      (s.shape.has_edges() ? !same_extents(s.shape, group.shape)
                           : s.shape.width != group.shape.width)) {
    return std::nullopt;
  }
  return Role::element;
}

bool Joiner::has_room(const Group& group, std::size_t statement) const {
  if (group.members.size() >= most_members) return false;
  std::size_t size = 0;
  SmallVector<const Touch*, most_operands + 1> spans;
  const auto count = [&](std::size_t k) {
    size += statements_[k].weight.size;
    for (const Touch& touch : statements_[k].touches) {
      const auto same = [&](const Touch* other) { return other->in_step(touch); };
      if (touch.reach != Reach::only && std::ranges::none_of(spans, same)) spans.push_back(&touch);
    }
  };
  for (const Member& member : group.members) count(member.statement);
  count(statement);
  return size <= most_size && spans.size() <= most_operands;
}

bool Joiner::pays(const Group& group, std::size_t statement) const {
  const Statement& s = statements_[statement];
  Weight weight = group.weight;
  weight += s.weight;
  if (is_small(s.volume(), weight, device_)) return true;
  if (!device_.gpu && !may_mix(group.weight, s.weight) && !may_mix(s.weight, group.weight))
    return false;
  const Form form = form_with(group.form, s);
  const bool edges = group.shape.has_edges() || s.shape.has_edges();
  if (form == Form::rows && (edges || weight.has_loops)) return false;
  if (form == Form::fold && (group.walks || s.walks)) {
    const std::size_t width = group.walks ? group.shape.width : s.shape.width;
    if (!group.commutative || !s.commutative || weight.has_loops ||
        width < tuning_for(device_).fusion.least_folded_width ||
        (edges && weight.time > most_folded_stencil_time)) {
      return false;
    }
  }
  if (shared_bytes(group, statement) != 0) return true;
  std::size_t touches = s.touches.size();
  for (const Member& member : group.members) {
    if (member.role != Role::element) continue;
    if (!is_stream(statements_[member.statement])) return false;
    touches += statements_[member.statement].touches.size();
  }
  return is_stream(s) && weight.size <= most_unrelated_size && touches <= most_unrelated_touches;
}

// All the items of a line compute its values and one stores them, so none may be loaded.
bool Joiner::may_write_line(const Group& group, const Statement& s, const Touch& t) const {
  const auto reads_it = [&](const Touch& other) { return other.reads && other.overlaps(t); };
  const auto overlaps = [&](const Touch& other) { return other.overlaps(t); };
  const auto first = std::ranges::find_if(group.members, [&](const Member& m) {
    return std::ranges::any_of(statements_[m.statement].touches, overlaps);
  });
  const Statement& opener = first != group.members.end() ? statements_[first->statement] : s;
  return t.whole && std::ranges::none_of(opener.touches, reads_it);
}

std::optional<Member> Joiner::place(const Group& group, std::size_t statement) const {
  const Statement& s = statements_[statement];
  const std::optional<Role> role = role_in(group, s);
  if (!role) return std::nullopt;
  const Form form = form_with(group.form, s);
  const bool once = *role == Role::epilogue || (form == Form::map && s.volume() == 1);
  std::size_t time = *role == Role::line ? 1 : 0;
  for (const Member& m : group.members) {
    const auto crosses_items = [&](const Touch& x, const Touch& y) {
      const Reach reach = reach_in(form, m.role, x);
      if (!x.in_step(y) || reach != reach_in(form, *role, y) || reach == Reach::any) return true;
      if (reach == Reach::only) {
        const bool after_folds = m.role == Role::epilogue || x.resource == Touch::result;
        return !once || (form == Form::fold && !after_folds);
      }
      // The total of a line is there after the pass that folds it.
      const std::size_t ready = m.time + (reach == Reach::line && x.writes && m.time % 2 == 0);
      const bool line_fold_again = reach == Reach::line && y.writes && *role == Role::element;
      time = std::max(time, ready + (ready % 2 != (*role == Role::line)));
      return line_fold_again;
    };
    if (any_conflict(m.statement, statement, crosses_items)) return std::nullopt;
  }
  for (const Touch& touch : s.touches) {
    const bool per_line = *role == Role::line || touch.reach == Reach::line;
    if (touch.writes && per_line &&
        (reach_in(form, *role, touch) != Reach::line || !may_write_line(group, s, touch))) {
      return std::nullopt;
    }
  }
  if (time >= 2 * most_passes || !has_room(group, statement) ||
      (*role == Role::element ? !pays(group, statement) : s.weight.has_loops)) {
    return std::nullopt;
  }
  return Member{static_cast<std::uint16_t>(statement), *role, static_cast<std::uint8_t>(time)};
}

void Joiner::add(Group& group, const Member& member) const {
  const Statement& s = statements_[member.statement];
  if (group.members.empty() || (member.role == Role::element && s.walks && !group.walks)) {
    group.shape = s.shape;
    group.walks = s.walks;
  } else if (s.shape.has_edges()) {
    group.shape.outer.narrow_to(s.shape.outer);
    group.shape.row.narrow_to(s.shape.row);
    group.shape.column.narrow_to(s.shape.column);
  }
  group.members.push_back(member);
  if (member.role != Role::element) return;
  group.form = form_with(group.form, s);
  group.commutative = group.commutative && s.commutative;
  group.weight += s.weight;
}

}  // namespace kiln::detail::fusion
