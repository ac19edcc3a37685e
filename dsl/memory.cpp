// Records resources, their loads and stores, work-item queries and external calls.
#include <kiln/dsl/memory.hpp>

#include <fmt/core.h>

#include <algorithm>

#include <kiln/core/error.hpp>
#include <kiln/dsl/atomic.hpp>

#include "dsl/elements.hpp"
#include "dsl/recording.hpp"
#include "dsl/resources.hpp"

namespace kiln::detail {
namespace {

std::uint32_t add_resource(Recording& r, Resource&& resource) {
  if (r.resources.size() == max_resources) {
    r.fail(fmt::format("A kernel can use at most {} buffers and arrays.", max_resources));
  }
  r.resources.push_back(std::move(resource));
  return static_cast<std::uint32_t>(r.resources.size() - 1);
}

template <class T, class Same>
std::size_t find_or_add(std::vector<T>& items, T item, const Same& same) {
  const auto found = std::ranges::find_if(items, same);
  if (found != items.end()) return found - items.begin();
  items.push_back(std::move(item));
  return items.size() - 1;
}

// The node that reaches the place's `k`-th scalar.
[[gnu::always_inline]] inline Node access(Recording& r, Op op, const Place& place, std::size_t k) {
  if (place.resource.activation == 0)
    r.fail("Only an element of a buffer or an array can be stored to.");
  r.check_alive(place.resource.activation);
  Resource& resource = r.resources[place.resource.number];
  if (op == Op::load) {
    resource.read = true;
  } else {
    resource.written = resource.changes = true;
    r.note_effect();
  }
  const Id index = r.operand(place.index, Kind::i64);
  resource.irregular = resource.irregular || r.tape[index].op != Op::index;
  return {.op = op,
          .kind = resource.type->leaves[place.leaf + k].kind,
          .leaf = static_cast<std::uint16_t>(place.leaf + k),
          .in = {index},
          .imm = place.resource.number};
}

}  // namespace

ResourceId use_resource(Resource resource) {
  Recording& r = recording_for("This buffer or image");
  if (const auto known = find_resource(r, resource.owner.get(), resource)) return *known;
  return {add_resource(r, std::move(resource)), current_activation()};
}

ResourceId declare_array(Resource::Space space, const Type& type, std::size_t count) {
  Recording& r = recording_for("A local or private array");
  if (count == 0) r.fail("A local or private array needs at least one element.");
  std::uint64_t number = 0;
  if (r.replaying()) {
    number = r.tape[r.cursor].imm;
    if (r.tape[r.cursor].op != Op::declare || r.resources[number].count != count) r.fail_replay();
  } else {
    number = add_resource(r, {.space = space, .type = &type, .count = count, .distinct = true});
  }
  r.record({.op = Op::declare, .imm = number});
  return {static_cast<std::uint32_t>(number), current_activation()};
}

Term count_of(ResourceId resource) {
  Recording& r = recording_for("This array");
  r.check_alive(resource.activation);
  return r.value({.op = Op::count, .kind = Kind::i64, .imm = resource.number});
}

std::uint16_t site_number(Recording& r, CallSite site) {
  const auto same = [&](CallSite s) { return s.line == site.line && s.file == site.file; };
  return static_cast<std::uint16_t>(find_or_add(r.sites, site, same));
}

std::size_t call_number(Recording& r, const ExternalCall& call) {
  return find_or_add(r.calls, call, [&](const ExternalCall& other) {
    return other.handles == call.handles &&
           (other.function == call.function || *other.function == *call.function);
  });
}

Place locate(ResourceId resource, const Term& index, CallSite site) {
  Recording& r = recording_for("This array");
  const Node bound = {.op = Op::bound,
                      .kind = Kind::i64,
                      .leaf = site_number(r, site),
                      .in = {r.operand(index, Kind::i64)},
                      .imm = resource.number};
  return {.resource = resource, .index = r.value(bound)};
}

Place locate_in_range(ResourceId resource, const Term& index) {
  Recording& r = recording_for("A device range's element");
  if (index.node != 0) r.check_alive(index.activation);
  if (r.tape[index.node].op == Op::index) return {.resource = resource, .index = index};
  return locate(resource, index, CallSite::unknown());
}

std::size_t host_index(const Term& index, std::size_t count) {
  const std::uint64_t i = host_bits(index, Kind::i64);
  if (i < count) return i;
  throw UsageError(fmt::format("Index {} is out of range for {} elements.",
                               static_cast<std::int64_t>(i), count));
}

[[gnu::flatten]] void load(const Place& place, std::span<Term> leaves) {
  Recording& r = *active_recording;
  for (std::size_t k = 0; k < leaves.size(); ++k) {
    leaves[k] = r.value(access(r, Op::load, place, k));
  }
}

void store(const Place& place, std::span<const Term> leaves) {
  for (std::size_t k = 0; k < leaves.size(); ++k) {
    if (place.write != nullptr && !tracing()) {
      store_on_host(place, place.leaf + k, leaves[k]);
    } else {
      Recording& r = recording_for("This store");
      Node node = access(r, Op::store, place, k);
      node.in[1] = r.operand(leaves[k], node.kind);
      r.record(node);
    }
  }
}

Term atomic(Atomic op, const Place& place, const Term& value, const Term& expected) {
  Recording& r = recording_for("An atomic operation");
  Node node = access(r, Op::atomic, place, 0);
  Resource& resource = r.resources[place.resource.number];
  if (resource.space == Resource::Space::private_array) {
    r.fail("A private array belongs to one item, so it needs no atomics: use += and its kin.");
  }
  const std::size_t size = size_of(node.kind);
  if (resource.type->size % size != 0 || resource.type->leaves[node.leaf].offset % size != 0) {
    r.fail("An atomic operation needs an aligned member, and this struct is packed.");
  }
  node.in[1] = r.operand(value, node.kind);
  if (op == Atomic::compare) node.in[2] = r.operand(expected, node.kind);
  r.has_atomics = true;
  node.imm |= static_cast<std::uint64_t>(op) << 32;
  return r.value(node);
}

Term update_element_atomically(Atomic op, const Cell& element, bool named, const Term& value,
                               const Term& expected) {
  const char* const complaint =
      "An atomic operation works on an element in writable memory: pass b[i] itself.";
  if (named && element.link() != Cell::Link::element) refuse(complaint);
  const Place place = element.place(complaint);
  if (tracing()) return atomic(op, place, value, expected);
  const Term old = element.term();
  const Kind kind = old.kind;
  const Term x = convert(value, kind);
  const auto updated = [&] {
    switch (op) {
      case Atomic::add: return operate(Op::add, kind, {old, x});
      case Atomic::sub: return operate(Op::subtract, kind, {old, x});
      case Atomic::min: return decide(operate(Op::less, kind, {x, old})) ? x : old;
      case Atomic::max: return decide(operate(Op::less, kind, {old, x})) ? x : old;
      case Atomic::bit_and: return operate(Op::bit_and, kind, {old, x});
      case Atomic::bit_or: return operate(Op::bit_or, kind, {old, x});
      case Atomic::bit_xor: return operate(Op::bit_xor, kind, {old, x});
      case Atomic::exchange: return x;
      default: return old.bits == host_bits(expected, kind) ? x : old;
    }
  }();
  store(place, {&updated, 1});
  return old;
}

Term query_item(ItemQuery query, int dimension) {
  Recording& r = recording_for("A work-item");
  if (dimension < 0 || dimension > 2) r.fail("A dimension is 0, 1 or 2.");
  const Node node = {.op = Op::item,
                     .kind = Kind::i64,
                     .leaf = static_cast<std::uint16_t>(dimension),
                     .imm = static_cast<std::uint64_t>(query)};
  r.uses_group = r.uses_group || works_with_group(node);
  return r.value(node);
}

void require_whole_group(Recording& r) {
  if (r.frames.back().first_decision + r.frames.back().decided > r.native.open.size()) {
    r.fail(
        "A barrier follows a native if, ?:, && or ||, or a loop that can break or return, so it "
        "would be copied into both arms, and the items of a group would wait at different "
        "barriers. Use kiln::when or kiln::select for that branch, or move it into a "
        "kiln::function.");
  }
  r.uses_group = true;
}

void barrier() {
  Recording& r = recording_for("A barrier");
  require_whole_group(r);
  r.note_effect();
  r.record({.op = Op::barrier});
}

void call_external(const std::shared_ptr<const External>& function,
                   std::span<const ResourceId> handles, std::span<const Term> arguments,
                   std::span<Term> results) {
  Recording& r = recording_for(function->name);
  ExternalCall call = {function, {}};
  for (const ResourceId handle : handles) call.handles.push_back(handle.number);
  Id list = 0;
  for (std::size_t k = arguments.size(); k-- > 0;) {
    const Kind kind = arguments[k].kind;
    list = r.record({.op = Op::list, .kind = kind, .in = {r.operand(arguments[k], kind), list}});
  }
  const Id id = r.record({.op = Op::call, .in = {list}, .imm = call_number(r, call)});
  for (std::size_t k = 0; k < results.size(); ++k) {
    results[k] = r.value({.op = Op::member,
                          .kind = function->result->leaves[k].kind,
                          .leaf = static_cast<std::uint16_t>(k),
                          .in = {id}});
  }
}

}  // namespace kiln::detail
