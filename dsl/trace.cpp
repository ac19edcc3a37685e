// Lends recordings to traces, and records their hooks.
#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <memory>
#include <utility>
#include <vector>

#include <kiln/dsl/trace.hpp>

#include "core/scoped_value.hpp"
#include "core/thread_owned.hpp"
#include "dsl/recording.hpp"

namespace kiln::detail {
namespace {

struct Spares : std::vector<std::unique_ptr<Recording>> {};

Node parameter_node(std::size_t position, const Type* type, std::size_t leaf) {
  if (type == nullptr && position == 0) return {.op = Op::index, .kind = Kind::i64};
  return {.op = Op::parameter,
          .kind = type != nullptr ? type->leaves[leaf].kind : Kind::i64,
          .leaf = type != nullptr ? static_cast<std::uint16_t>(leaf) : uniform_parameter,
          .imm = position};
}

void forget_last_hook(Recording& r, Inherited inherited) {
  r.cursor = r.hooks.back().scope;
  r.tape.resize(r.cursor);
  r.slots.resize(inherited.slots);
  r.resources.resize(inherited.resources);
  r.calls.resize(inherited.calls);
  r.sites.resize(inherited.sites, CallSite::unknown());
  std::erase_if(r.kept_slots, [&](std::uint32_t slot) { return slot >= inherited.slots; });
  std::erase_if(r.host_tables, [&](const HostTable& t) { return t.first_slot >= inherited.slots; });
  std::erase_if(r.coordinates, [&](const NotedCoordinate& c) { return c.index >= r.cursor; });
  r.shared_slots.clear();
}

}  // namespace

Trace::Trace() {
  Spares& spares = thread_owned<Spares>();
  if (spares.empty()) {
    recording_ = new Recording;
    recording_->clear();
  } else {
    recording_ = spares.back().release();
    spares.pop_back();
  }
}

Trace::Trace(const Trace& other) : recording_(other.recording_) { ++recording_->sharers; }

Trace& Trace::operator=(Trace other) {
  std::swap(recording_, other.recording_);
  return *this;
}

Trace::~Trace() {
  if (recording_->sharers != 0) {
    --recording_->sharers;
    return;
  }
  std::unique_ptr<Recording> owned(recording_);
  owned->clear();
  thread_owned<Spares>().push_back(std::move(owned));
}

void copy_terms(Leaves from, std::span<Term> to) { std::ranges::copy(from, to.begin()); }

void trace_hook(Trace& trace, std::string_view name, const AnyFunction& f) {
  using LeafBuffer = boost::container::small_vector<Term, 16>;
  Recording& r = trace.recording();
  const std::span<const Type* const> parameters = f.parameters();
  const std::size_t first_parameter = r.parameters.size();
  r.parameters.insert(r.parameters.end(), parameters.begin(), parameters.end());
  LeafBuffer room(f.result() != nullptr ? f.result()->leaves.size() : 0);
  const std::span<Term> results(room.data(), room.size());
  const auto body = [&] {
    LeafBuffer arguments;
    for (std::size_t position = 0; position < parameters.size(); ++position) {
      const Type* const type = parameters[position];
      for (std::size_t k = 0; k < (type != nullptr ? type->leaves.size() : 1); ++k) {
        // A probe runs this on a recording of its own.
        arguments.push_back(active_recording->value(parameter_node(position, type, k)));
      }
    }
    f({arguments.data(), arguments.size()}, results);
  };
  record_hook(r, {name, first_parameter, parameters.size(), f.result(), r.cursor}, results, body);
}

void record_hook(Recording& r, const Hook& hook, std::span<Term> results, Body body) {
  r.hooks.push_back(hook);
  const Inherited inherited = {r.slots.size(), r.resources.size(), r.calls.size(), r.sites.size()};
  for (bool first = true;; first = false) {
    r.user_bodies.clear();
    r.native.noted.clear();
    record_last_hook(r, results, body);
    if (r.carrying.settle(first)) break;
    forget_last_hook(r, inherited);
  }
  if (!r.user_bodies.empty() || !r.native.noted.empty())
    probe_last_hook(r, inherited, results, body);
}

void record_last_hook(Recording& r, std::span<Term> results, Body body) {
  // A lambda may call an algorithm, whose trace then interrupts the lambda's own.
  const ScopedValue active(active_recording, &r);
  const ScopedValue carries(carries_cells(), false);
  explore(r, results, body);
}

}  // namespace kiln::detail
