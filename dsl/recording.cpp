// Writes and replays the tape.
#include "dsl/recording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include <kiln/core/error.hpp>

#include "dsl/evaluate.hpp"

namespace kiln::detail {

KILN_DETAIL_DEFINE_PER_THREAD(std::uint32_t, current_activation);
constinit thread_local Recording* active_recording = nullptr;

namespace {

bool holds(const Recording& r, std::size_t slot, std::uint64_t bits, Kind kind) {
  return r.slots[slot].bits == bits && r.slots[slot].kind == kind;
}

// Each path meets the code after a branch again. Two paths share a slot only if the operand has the
// same place in the lambda, address, type and bits: sharing by value alone would make the program
// depend on which captured values happen to be equal. Returns the next free slot if none is shared.
[[gnu::noinline]] std::uint32_t slot_on_other_path(Recording& r, std::uint64_t bits,
                                                   const void* origin, Kind kind) {
  const auto fresh = static_cast<std::uint32_t>(r.slots.size());
  const Recording::Frame& frame = r.frames.back();
  // Keys that collide cost a slot, or save one, and never change a value.
  const auto with = [](std::uint64_t key, std::uint64_t x) {
    return std::rotl((key ^ x) * 0xd6e8feb86659fd93, 29);
  };
  const std::uint64_t where =
      with(with(frame.place, frame.stage), reinterpret_cast<std::uintptr_t>(origin));
  const std::uint32_t occurrence = r.occurrences.find_or_add(with(where, frame.activation), 0)++;
  const std::uint64_t key = with(with(where, occurrence << 4 | static_cast<unsigned>(kind)), bits);
  const std::uint32_t slot = r.shared_slots.find_or_add(key, fresh);
  return slot != fresh && holds(r, slot, bits, kind) ? slot : fresh;
}

[[gnu::always_inline]] inline std::uint32_t slot_for(Recording& r, const Slot& x) {
  if (r.replaying()) {
    const Node& known = r.tape[r.cursor];
    if (known.op != Op::slot || !holds(r, known.imm, x.bits, x.kind)) r.fail_replay();
    return static_cast<std::uint32_t>(known.imm);
  }
  const auto fresh = static_cast<std::uint32_t>(r.slots.size());
  const std::uint32_t slot =
      r.decisions.empty() ? fresh : slot_on_other_path(r, x.bits, x.origin, x.kind);
  if (slot != fresh) return slot;
  // Member by member, as with a node.
  Slot& added = r.slots.emplace_back();
  added.bits = x.bits;
  added.origin = x.origin;
  added.kind = x.kind;
  added.temporary = x.temporary;
  return fresh;
}

}  // namespace

void Recording::fail(std::string_view message) {
  if (error.empty()) error = message;
  throw UsageError(error);
}

void Recording::fail_replay() {
  if (!native.noted.empty()) {
    const CallSite site = (native.open.empty() ? native.noted.back() : native.open.back().is).site;
    fail(fmt::format(
        "A lambda did something different when it was run again. Most likely a loop, such as that "
        "at {}:{}, changes a plain C++ variable that was declared outside it. Declare the variable "
        "as a kiln::Value<T> or a kiln::Var<T>, inside the lambda.",
        site.file, site.line));
  }
  fail(
      "A lambda did something different when it was run again. Kiln runs it once for each outcome "
      "of its branches, so it must not change host variables outside itself or call rand(). Keep "
      "changing state in a kiln::Var, and draw random numbers from a kiln::Rng.");
}

Id Recording::record_with_checks(Op op, Kind kind, std::uint16_t leaf, Id a, Id b, Id c,
                                 std::uint64_t imm) {
  if (replaying()) {
    const Node& known = tape[cursor];
    if (known.op != op || known.kind != kind || known.leaf != leaf || known.in[0] != a ||
        known.in[1] != b || known.in[2] != c || known.imm != imm) {
      fail_replay();
    }
  } else {
    if (tape.size() >= max_nodes) {
      fail(fmt::format(
          "The lambda records more than {} operations, counting all its paths. Use kiln::loop in "
          "place of a long host loop, and kiln::when or kiln::function to rejoin branches.",
          max_nodes));
    }
    // The capacity never passes the limit, so every node past that comes here.
    tape.reserve(std::min(2 * tape.size(), max_nodes));
    tape.push_back({op, kind, leaf, {a, b, c}, imm});
  }
  return cursor++;
}

void Recording::fail_escaped() {
  escaped = error.empty();
  fail(
      "A traced value was used after the lambda or body that computed it had returned. To carry a "
      "value out of a body, assign it to a kiln::Var declared outside that body.");
}

[[gnu::flatten]] Id Recording::recorded_operand(const Term& x, Kind kind) {
  if (x.node == 0) {
    const std::uint64_t bits = convert_bits(x.bits, x.kind, kind);
    if (x.baked) return record({.op = Op::constant, .kind = kind, .imm = bits});
    return record({.op = Op::slot,
                   .kind = kind,
                   .imm = slot_for(*this, {bits, x.origin, kind, x.temporary})});
  }
  check_alive(x.activation);
  Id id = x.variable ? record({.op = Op::read, .kind = x.kind, .in = {x.node}}) : x.node;
  if (x.kind == kind) return id;
  // A half converts through float, but a double would be rounded twice on that way.
  if (x.kind == Kind::f16 ? kind != Kind::f32 : kind == Kind::f16 && !is_float(x.kind)) {
    id = record({.op = Op::cast, .kind = Kind::f32, .in = {id}});
  }
  return record({.op = Op::cast, .kind = kind, .in = {id}});
}

void Recording::clear() {
  tape.assign(1, Node{});
  cursor = 1;
  hooks.clear();
  parameters.clear();
  slots.clear();
  resources.clear();
  calls.clear();
  sites.clear();
  sentries.clear();
  kept_slots.clear();
  decisions.clear();
  host_tables.clear();
  native.clear();
  carrying.of_original = nullptr;
  for (CarriedCells* cells : carrying.met) cells->met = false;
  carrying.met.clear();
  coordinates.clear();
  user_bodies.clear();
  outdated.clear();
  probe = nullptr;
  elements.clear();
  has_loops = has_atomics = uses_group = changes_copy = unpacks = escaped = used_stale = false;
  loops = 0;
  error.clear();
  occurrences.clear();
  shared_slots.clear();
}

Id record_copy(Recording& r, Node node, std::span<const ExternalCall> calls) {
  r.has_loops = r.has_loops || opens_loop(node.op);
  if (node.op == Op::call) node.imm = call_number(r, calls[node.imm]);
  return r.record(node);
}

Term kept_number(const void* origin, std::uint64_t value) {
  // A few views at a time use their extents over and over, so the search is short.
  constexpr std::size_t most_kept = 32;
  Recording* r = active_recording;
  if (r == nullptr) return {.bits = value, .kind = Kind::i64};
  const auto known = std::ranges::find_if(r->kept_slots, [&](std::uint32_t slot) {
    return r->slots[slot].origin == origin && r->slots[slot].bits == value;
  });
  if (known != r->kept_slots.end()) {
    // A replay may meet the number before the use that came to keep it.
    const bool same = !r->replaying() || r->tape[r->cursor].imm == *known;
    if (same) return r->value({.op = Op::slot, .kind = Kind::i64, .imm = *known});
  }
  const Term number = convert({.bits = value, .origin = origin, .kind = Kind::i64}, Kind::i64);
  if (known == r->kept_slots.end() && r->kept_slots.size() < most_kept) {
    r->kept_slots.push_back(static_cast<std::uint32_t>(r->tape[number.node].imm));
  }
  return number;
}

void refuse_on_host(std::string_view what) {
  throw UsageError(fmt::format(
      "{} works only inside a lambda that Kiln is running on a device, not on the host.", what));
}

void refuse(const char* message) {
  if (active_recording != nullptr) active_recording->fail(message);
  throw UsageError(message);
}

}  // namespace kiln::detail
