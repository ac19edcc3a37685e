// Keeps the code of held calls, and works out where it reaches.
#include "algorithms/fusion/pattern.hpp"

#include <cstring>
#include <set>

#include "codegen/lanes.hpp"
#include "dsl/optimise/cost.hpp"
#include "dsl/passes.hpp"
#include "engine/program_key.hpp"

namespace kiln::detail::fusion {
namespace {

// Longer code fills a kernel by itself.
constexpr std::size_t most_joined_nodes = 1 << 14;

void copy_code(const Recording& from, Recording& to) {
  to.tape = from.tape;
  to.hooks = from.hooks;
  to.parameters = from.parameters;
  to.slots = from.slots;
  to.resources = from.resources;
  to.calls = from.calls;
  to.sites = from.sites;
  to.has_loops = from.has_loops;
  for (Resource& resource : to.resources) {
    resource.owner = nullptr;
    resource.changes = true;  // For all that is known, since another call may store to it.
  }
}

bool is_index_arithmetic(const Code& code, const Node& node) {
  const auto wide = [](Kind kind) { return kind == Kind::i64 || kind == Kind::u64; };
  return wide(node.kind) &&
         (node.op == Op::add || node.op == Op::subtract || node.op == Op::multiply ||
          (node.op == Op::cast && wide(code[node.in[0]].kind)));
}

Pattern::Indexing indexing_of(const Code& code, const Recording& recording) {
  Pattern::Indexing indexing;
  std::vector<bool> needed(code.nodes.size());
  for (const Id id : code.order) {
    if (!touches_memory(code[id].op) || is_private_access(code[id], recording)) continue;
    indexing.accesses.push_back(id);
    needed[code[id].in[0]] = true;
  }
  for (Id id = static_cast<Id>(code.nodes.size()); id-- > 1;) {
    if (!needed[id] || !is_index_arithmetic(code, code[id])) continue;
    needed[code[id].in[0]] = needed[code[id].in[1]] = true;
  }
  for (Id id = 1; id < needed.size(); ++id) {
    if (needed[id]) indexing.arithmetic.push_back(id);
  }
  return indexing;
}

void note_stores(const Code& code, const Recording& recording,
                 std::vector<Pattern::Stores>& stores) {
  std::vector<std::set<std::uint16_t>> leaves(stores.size());
  int depth = 0;
  for (const Id id : code.order) {
    const Node& node = code[id];
    depth += depth_change(node.op);
    if (node.op != Op::store) continue;
    const std::size_t r = resource_of(node);
    leaves[r].insert(node.leaf);
    stores[r].conditional = stores[r].conditional || depth != 0;
    stores[r].whole =
        !stores[r].conditional && leaves[r].size() == recording.resources[r].type->leaves.size();
  }
}

// An index is a polynomial in the coordinates and in whatever else is unknown. Two polynomials
// that differ are as unlikely to agree at an arbitrary point as two digests are to collide.
constexpr std::uint64_t arbitrary(std::uint64_t seed) {
  std::uint64_t x = (seed + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 31) * 0xd6e8feb86659fd93;
  return (x ^ x >> 29) | 1;
}

struct Point {
  explicit Point(const WalkShape& shape)
      : outer(shape.outers == 1 ? 0 : arbitrary(-2)),
        row(shape.rows == 1 ? 0 : arbitrary(-3)),
        line(outer * shape.rows + row),
        start(line * shape.width),
        index(start + (shape.width == 1 ? 0 : arbitrary(-4))) {}

  std::uint64_t outer, row, line, start, index;
};

std::uint64_t value_at(const Code& code, Id id, const Point& point, const Recording& call,
                       const std::uint64_t* values) {
  const Node& node = code[id];
  if (node.op == Op::index) return point.index;
  if (node.op == Op::constant) return node.imm;
  if (node.op == Op::slot) return call.slots[node.imm].bits;
  if (node.op == Op::parameter && node.leaf == uniform_parameter) {
    return std::array<std::uint64_t, place_parameters>{0, point.start, point.outer,
                                                       point.row}[node.imm];
  }
  if (!is_index_arithmetic(code, node)) return arbitrary(id);
  const std::uint64_t a = values[node.in[0]];
  if (node.op == Op::cast) return a;
  const std::uint64_t b = values[node.in[1]];
  return node.op == Op::add ? a + b : node.op == Op::subtract ? a - b : a * b;
}

// Whether an item touches only what no other does, and in the order that the call itself would.
bool may_overlap(const Touch& a, const Resource& of_a, const Touch& written,
                 const Resource& of_written) {
  return a.reach == written.reach && a.reach != Reach::any && a.in_step(written) &&
         (of_written.output || !(of_a.irregular || of_written.irregular));
}

}  // namespace

bool may_join(const Recording& recording) {
  const auto plain = [](const Resource& r) {
    return r.space == Resource::Space::private_array ||
           (r.space == Resource::Space::global && r.owner && r.count != 0);
  };
  // A function without a result, such as `print`, is there for an effect whose order matters.
  const auto computes = [](const ExternalCall& call) { return call.function->result != nullptr; };
  return !recording.has_atomics && recording.host_tables.empty() && !recording.uses_group &&
         recording.tape.size() <= most_joined_nodes &&
         std::ranges::all_of(recording.resources, plain) &&
         std::ranges::all_of(recording.calls, computes);
}

Pattern::Pattern(const Recording& recording, Work kind)
    : work(kind), code(digest_of_code(recording)), stores(recording.resources.size()) {
  Recording& own = trace.recording();
  copy_code(recording, own);
  for (const Hook& hook : own.hooks) {
    const Code& lowered = hooks.emplace_back(lower(own, hook, {}));
    indexing.push_back(indexing_of(lowered, own));
    note_stores(lowered, own, stores);
    const Cost cost = cost_of(lowered, {});
    const bool seldom = hooks.size() == 3;
    weight += {cost.size, seldom ? 0 : cost.time, cost.has_loops, !own.calls.empty(),
               seldom || find_obstacle(lowered, own).empty()};
    const bool runs_per_element = work == Work::map || work == Work::copy || hooks.size() == 1;
    can_join = can_join && std::ranges::none_of(lowered.nodes, [&](const Node& node) {
                 const bool stray = node.op == Op::store && !runs_per_element &&
                                    !is_private_access(node, own) &&
                                    !own.resources[resource_of(node)].output;
                 return stray || node.op == Op::item || node.op == Op::count;
               });
  }
}

bool Pattern::matches(const Recording& call, Work kind) const {
  const Recording& own = trace.recording();
  const auto same_hook = [](const Hook& a, const Hook& b) {
    return a.parameter_count == b.parameter_count && a.result == b.result;
  };
  const auto same_resource = [](const Resource& a, const Resource& b) {
    return a.space == b.space && a.type == b.type && a.output == b.output &&
           a.locates == b.locates && (a.space == Resource::Space::global || a.count == b.count);
  };
  const auto same_call = [](const ExternalCall& a, const ExternalCall& b) {
    return a.function == b.function || *a.function == *b.function;
  };
  return kind == work && call.tape.size() == own.tape.size() &&
         std::memcmp(call.tape.data(), own.tape.data(), own.tape.size() * sizeof(Node)) == 0 &&
         call.slots.size() == own.slots.size() && call.parameters == own.parameters &&
         std::ranges::equal(call.hooks, own.hooks, same_hook) &&
         std::ranges::equal(call.resources, own.resources, same_resource) &&
         std::ranges::equal(call.calls, own.calls, same_call);
}

bool Pattern::find_touches(const Recording& call, const Offer& offer,
                           SmallVector<Touch, 5>& all) const {
  constexpr unsigned at_element = 1, at_line = 2;
  SmallVector<unsigned, 16> places(call.resources.size(), at_element | at_line);
  const Point point(offer.shape);
  const bool folds = offer.work == Work::fold || offer.work == Work::line_fold;
  SmallVector<std::uint64_t, 512> values;
  for (std::size_t k = 0; k < hooks.size(); ++k) {
    const Code& hook = hooks[k];
    values.resize(hook.nodes.size(), boost::container::default_init);
    for (const Id id : indexing[k].arithmetic)
      values[id] = value_at(hook, id, point, call, values.data());
    for (const Id id : indexing[k].accesses) {
      const Node& access = hook[id];
      const std::uint64_t index = values[access.in[0]];
      unsigned place = index == point.index ? at_element : 0;
      if (folds && k != first_hook) {
        place = access.op == Op::store && place != 0 ? at_line : 0;
      } else if (offer.walks && access.op == Op::load && index == point.line) {
        place |= at_line;
      }
      places[resource_of(access)] &= place;
    }
  }

  for (std::size_t r = 0; r < places.size(); ++r) {
    const Resource& resource = call.resources[r];
    if (resource.space != Resource::Space::global || !(resource.read || resource.written)) continue;
    Reach reach = places[r] & at_element ? Reach::element
                  : places[r] != 0       ? Reach::line
                                         : Reach::any;
    if (resource.count == 1 && !(resource.written && (offer.shape.volume() > 1 || folds)))
      reach = Reach::only;
    const bool whole = stores[r].whole && reach != Reach::any;
    all.push_back({{0, resource.first, resource.count, resource.type},
                   reach,
                   resource.read,
                   resource.written,
                   whole,
                   static_cast<std::uint16_t>(r)});
  }
  for (const Touch& written : all) {
    if (!written.writes) continue;
    const Resource& of_written = call.resources[written.resource];
    for (const Touch& other : all) {
      const Resource& of_other = call.resources[other.resource];
      if (&other != &written && of_other.owner == of_written.owner && other.overlaps(written) &&
          !may_overlap(other, of_other, written, of_written)) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace kiln::detail::fusion
