// Writes and replays the tape, and lends recordings to traces.
#include "dsl/recording.hpp"

#include <fmt/core.h>
#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <utility>

#include <kiln/core/error.hpp>
#include <kiln/dsl/trace.hpp>

#include "dsl/evaluate.hpp"

namespace kiln::detail {

constinit thread_local std::uint32_t current_run = 0;
constinit thread_local Recording* active_recording = nullptr;

void Recording::fail(std::string_view message) {
  if (error.empty()) error = message;
  throw UsageError(error);
}

void Recording::fail_replay() {
  fail(
      "A lambda did something different when it was run again. Kiln runs it once for each outcome "
      "of its branches, so it must not change host variables outside itself or call rand(). Keep "
      "changing state in a kiln::Var, and draw random numbers from a kiln::Rng.");
}

Id Recording::record_with_checks(Node node) {
  if (replaying()) {
    if (tape[cursor] != node) fail_replay();
  } else {
    if (tape.size() >= max_nodes) {
      fail(fmt::format(
          "The lambda records more than {} operations, counting all its paths. Use kiln::loop in "
          "place of a long host loop, and kiln::when or kiln::function to rejoin branches.",
          max_nodes));
    }
    // The capacity never passes the limit, so every node past that comes here.
    tape.reserve(std::min(2 * tape.size(), max_nodes));
    tape.push_back(node);
  }
  return cursor++;
}

void Recording::fail_escaped() {
  fail(
      "A traced value was used after the lambda or body that computed it had returned. To carry a "
      "value out of a body, assign it to a kiln::Var declared outside that body.");
}

Id Recording::recorded_operand(const Term& x, Kind kind) {
  if (x.node == 0) {
    Term converted = x;
    converted.bits = convert_bits(x.bits, x.kind, kind);
    converted.kind = kind;
    return x.baked ? record({.op = Op::constant, .kind = kind, .imm = converted.bits})
                   : record({.op = Op::slot, .kind = kind, .imm = slot_for(*this, converted)});
  }
  check_alive(x.run);
  Id id = x.variable ? record({.op = Op::read, .kind = x.kind, .in = {x.node}}) : x.node;
  if (x.kind == kind) return id;
  if (x.kind != Kind::f32 && kind != Kind::f32 && (x.kind == Kind::f16 || kind == Kind::f16)) {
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
  decisions.clear();
  coordinates.clear();
  loops = 0;
  error.clear();
  // Clearing costs the bucket count, which one large lambda would raise for all later ones.
  if (!occurrences.empty()) occurrences = Table(&table_memory);
  if (!shared_slots.empty()) shared_slots = Table(&table_memory);
}

// Each path meets the code after a branch again. Two paths share a slot only if the operand has the
// same place in the lambda, address, type and bits: sharing by value alone would make the program
// depend on which captured values happen to be equal.
std::uint32_t slot_for(Recording& r, const Term& x) {
  const auto holds_x = [&](std::size_t slot) {
    return r.slots[slot].bits == x.bits && r.slots[slot].kind == x.kind;
  };
  if (r.replaying()) {
    const Node& known = r.tape[r.cursor];
    if (known.op != Op::slot || !holds_x(known.imm)) r.fail_replay();
    return static_cast<std::uint32_t>(known.imm);
  }
  const auto fresh = static_cast<std::uint32_t>(r.slots.size());
  if (!r.decisions.empty()) {
    const Recording::Frame& frame = r.frames.back();
    std::size_t key = frame.place;
    boost::hash_combine(key, frame.decided);
    boost::hash_combine(key, x.origin);
    std::size_t in_this_run = key;
    boost::hash_combine(in_this_run, frame.run);
    boost::hash_combine(key, r.occurrences[in_this_run]++);
    boost::hash_combine(key, x.kind);
    boost::hash_combine(key, x.bits);
    const auto [entry, added] = r.shared_slots.try_emplace(key, fresh);
    if (!added && holds_x(entry->second)) return entry->second;
  }
  r.slots.push_back({x.bits, x.origin, x.kind, x.temporary});
  return fresh;
}

void refuse_on_host(std::string_view what) {
  throw UsageError(fmt::format(
      "{} works only inside a lambda that Kiln is running on a device, not on the host.", what));
}

void refuse(const char* message) {
  if (active_recording != nullptr) active_recording->fail(message);
  throw UsageError(message);
}

namespace {

// A global's destructor may trace after the thread's spare recordings are gone.
constinit thread_local bool spares_destroyed = false;

struct Spares : std::vector<std::unique_ptr<Recording>> {
  ~Spares() { spares_destroyed = true; }
};
thread_local Spares spares;

}  // namespace

Trace::Trace() {
  if (spares_destroyed || spares.empty()) {
    recording_ = new Recording;
    recording_->clear();
  } else {
    recording_ = spares.back().release();
    spares.pop_back();
  }
}

Trace::~Trace() {
  std::unique_ptr<Recording> owned(recording_);
  owned->clear();
  if (!spares_destroyed) spares.push_back(std::move(owned));
}

void Trace::record(std::string_view name, std::initializer_list<const Type*> parameters,
                   const Type* result, std::span<Term> results, Body body) {
  Recording& r = *recording_;
  r.hooks.push_back({name, r.parameters.size(), parameters.size(), result, r.cursor});
  r.parameters.insert(r.parameters.end(), parameters);

  // A lambda may call an algorithm, whose trace then interrupts the lambda's own.
  struct Activation {
    Recording* outer;
    ~Activation() { active_recording = outer; }
  } const activation{std::exchange(active_recording, &r)};
  explore(r, results, body);
}

void parameter_leaves(std::size_t position, std::span<Term> leaves) {
  Recording& r = *active_recording;
  const Type* type = r.parameters_of(r.hooks.back())[position];
  if (type == nullptr) {
    const Node uniform = {
        .op = Op::parameter, .kind = Kind::i64, .leaf = uniform_parameter, .imm = position};
    leaves[0] = r.value(position == 0 ? Node{.op = Op::index, .kind = Kind::i64} : uniform);
    return;
  }
  for (std::size_t k = 0; k < leaves.size(); ++k) {
    leaves[k] = r.value({.op = Op::parameter,
                         .kind = type->leaves[k].kind,
                         .leaf = static_cast<std::uint16_t>(k),
                         .imm = position});
  }
}

}  // namespace kiln::detail
