// Turns the cells that a carrier assigns into variables.
#include "dsl/carry.hpp"

#include <boost/container_hash/hash.hpp>

#include <algorithm>

#include <kiln/dsl/range.hpp>

#include "dsl/recording.hpp"

namespace kiln::detail {

KILN_DETAIL_DEFINE_PER_THREAD(std::uint32_t, cells_made);
KILN_DETAIL_DEFINE_PER_THREAD(bool, carries_cells);

namespace {

constexpr std::size_t most_known_carriers = 1 << 14;

void add_serial(std::vector<std::uint32_t>& serials, std::uint32_t serial) {
  const auto place = std::ranges::lower_bound(serials, serial);
  if (place == serials.end() || *place != serial) serials.insert(place, serial);
}

CarriedCells* cells_at(Carrying& carrying, std::size_t place) {
  if (carrying.of_original != nullptr) {
    const auto found = carrying.of_original->find(place);
    return found == carrying.of_original->end() ? nullptr : &found->second;
  }
  CarriedCells& cells = carrying.known[place];
  if (!std::exchange(cells.met, true)) {
    cells.assigned.clear();
    carrying.met.push_back(&cells);
  }
  return &cells;
}

// Zero if the cell is not expected. Only now is the variable's first value known.
Id variable_for(Recording& r, const Stretch& stretch, std::uint32_t serial, const Term& first) {
  if (stretch.cells == nullptr) return 0;
  const std::vector<std::uint32_t>& expected = stretch.cells->expected;
  const auto found = std::ranges::lower_bound(expected, serial);
  if (found == expected.end() || *found != serial) return 0;
  const Id constant = stretch.variables + 2 * static_cast<Id>(found - expected.begin());
  Node& variable = r.tape[constant + 1];
  variable.kind = first.kind;
  variable.in[0] = first.node != 0 ? first.node : constant;
  if (first.node == 0)
    r.tape[constant] = {.op = Op::constant, .kind = first.kind, .imm = first.bits};
  return constant + 1;
}

}  // namespace

bool Carrying::is_inside_carrier(const Stretch& stretch) const {
  return std::any_of(&stretch, stretches.data() + stretches.size(),
                     [&](const Stretch& s) { return s.open && s.frame == stretch.frame; });
}

bool Carrying::has_missed() const {
  return std::ranges::any_of(met, [](const CarriedCells* cells) {
    return !std::ranges::includes(cells->expected, cells->assigned);
  });
}

bool Carrying::settle(bool first_attempt) {
  bool settled = true;
  for (CarriedCells* cells : met) {
    cells->met = false;
    if (!first_attempt) {
      for (const std::uint32_t serial : cells->expected) add_serial(cells->assigned, serial);
    }
    if (cells->assigned == cells->expected) continue;
    cells->expected = cells->assigned;
    settled = false;
  }
  met.clear();
  return settled;
}

std::size_t begin_carrier(Recording& r, CallSite site) {
  Carrying& carrying = r.carrying;
  if (r.hooks.size() == 1 && carrying.met.empty() && carrying.known.size() > most_known_carriers)
    carrying.known.clear();
  Recording::Frame& frame = r.frames.back();
  std::size_t place = frame.trail;
  boost::hash_combine(place, site.file);
  boost::hash_combine(place, site.line);
  boost::hash_combine(place, cells_made());
  boost::hash_combine(place, r.frames.size());
  frame.trail = place;

  CarriedCells* const cells = cells_at(carrying, place);
  carrying.stretches.push_back({frame.activation, r.frames.size(), cells, r.cursor, true});
  const std::size_t count = cells == nullptr ? 0 : cells->expected.size();
  carries_cells() = carries_cells() || count != 0;
  for (std::size_t k = 0; k < count; ++k) {
    if (!r.replaying()) {
      r.record({.op = Op::constant});
      r.record({.op = Op::variable, .leaf = static_cast<std::uint16_t>(k % UINT16_MAX + 1)});
      continue;
    }
    r.cursor += 2;
    if (r.cursor > r.tape.size() || r.tape[r.cursor - 1].op != Op::variable) r.fail_replay();
  }
  // A replay that has made other cells than the first run could take one for another.
  r.record({.op = Op::constant, .kind = Kind::u32, .imm = cells_made()});
  start_activation(r);
  return carrying.stretches.size() - 1;
}

Term Cell::read_carried() const {
  Recording* const r = active_recording;
  if (home_ == current_activation() || term_.variable || r == nullptr) return term_;
  const Stretch* const stretch = r->carrying.find(home_);
  const Id variable = stretch == nullptr ? 0 : variable_for(*r, *stretch, serial_, term_);
  if (variable == 0) return term_;
  return {.node = variable, .activation = home_, .kind = term_.kind, .variable = true};
}

bool Cell::assign_carried(const Term& value) {
  Recording* const r = active_recording;
  const Stretch* const stretch = r == nullptr ? nullptr : r->carrying.find(home_);
  if (stretch != nullptr && r->carrying.is_inside_carrier(*stretch)) {
    const Id assigned = r->operand(value, term_.kind);
    if (r->carrying.of_original == nullptr) add_serial(stretch->cells->assigned, serial_);
    // Without a variable this trace is repeated, or is a probe, in which the assignment must show.
    const Id variable = variable_for(*r, *stretch, serial_, term_);
    r->record({.op = Op::assign, .kind = term_.kind, .in = {variable, assigned}});
    return true;
  }
  if (stretch == nullptr || stretch->frame != r->frames.size()) {
    refuse(
        "A value was assigned inside a body, but declared outside it, so the change would be lost. "
        "Declare it as a kiln::Var<T>, inside the outermost lambda.");
  }
  home_ = current_activation();
  serial_ = ++cells_made();
  return false;
}

void run_unrolled(int count, FunctionRef<void(int)> step, const BodyOrigin& origin) {
  Recording* const r = active_recording;
  const std::size_t stretch = r == nullptr ? 0 : begin_carrier(*r, origin.site);
  for (int k = 0; k < count; ++k) {
    run_function(
        {}, [&] { step(k); }, origin);
  }
  if (r != nullptr) r->carrying.stretches[stretch].open = false;
}

}  // namespace kiln::detail
