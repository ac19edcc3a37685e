// Finds the program and the plan of element-wise work, and is the operation of such a call.
#include <algorithm>
#include <bit>

#include "algorithms/gradient/recorder.hpp"
#include "core/thread_owned.hpp"
#include "engine/overlap.hpp"
#include "runtime/exec/storage_state.hpp"

namespace kiln::detail::gradient {
namespace {

Storage* used_storage(const Resource& r) {
  const bool used = r.space == Resource::Space::global && (r.read || r.written);
  return used ? storage_of(r) : nullptr;
}

std::string_view obstacle_in(const Recording& recording) {
  for (const Resource& r : recording.resources) {
    if (r.space == Resource::Space::handle) return "a lambda that uses an image";
    if (r.space == Resource::Space::global && !r.owner) return "a buffer that was moved from";
    for (const Resource& other : recording.resources) {
      if (r.owner && r.owner == other.owner && r.type->id != other.type->id)
        return "memory that is used as two types";
    }
  }
  const auto is_of_group = [](const Node& node) {
    return works_with_group(node) &&
           (node.op != Op::item || static_cast<ItemQuery>(node.imm) != ItemQuery::global_size);
  };
  const bool has_locals =
      std::ranges::count(recording.resources, Resource::Space::local, &Resource::space) != 0;
  return has_locals || std::ranges::any_of(recording.tape, is_of_group)
             ? "a kiln::launch that works with its group"
             : "";
}

// A flat call whose views split its index has their shape.
Shape shape_for(const Program& program, AnyExtents extents, bool fixed) {
  for (const Id id : program.code.order) {
    const Node& node = program.code[id];
    if (fixed || extents.size() > 1 || program.code[node.in[0]].op != Op::index ||
        (mark_of(node) != coordinate_mark && mark_of(node) != step_mark)) {
      continue;
    }
    const Shape& shape = program.shapes[std::bit_cast<MarkedAxis>(node.imm).shape];
    if (volume_of(shape) == extents[0]) return shape;
  }
  return {extents.begin(), extents.end()};
}

class Map final : public Operation {
 public:
  explicit Map(Elements elements) : elements_(std::move(elements)) {}

  [[nodiscard]] std::string_view obstacle() const override { return elements_.obstacle(); }

  void run_again(std::span<const StorageHandle> before, std::span<StorageHandle> after,
                 CallSite site) const override {
    const Bound call = elements_.reading(before);
    const Plan& plan = call.plan;
    const Program& program = *plan.program;
    const auto output = [&](const Node& node) {
      return call.span(resource_of(node), after[plan.resource_buffers[resource_of(node)]]);
    };
    if (const Node* const first = only_output()) {
      const auto load = [&](const IndexValue& i, std::span<Term> leaves) {
        Replay replay(call, program.code);
        replay.run(program.effects, i,
                   [&](const Node& node) { return leaves[node.leaf] = replay[node.in[1]]; });
      };
      const Span out = output(*first);
      return copy_over(plan.extents(), elements_.is_shaped(),
                       AnyRange::source(*out.type, out.count, load), AnyRange(out), site);
    }
    const auto body = [&](const IndexValue& i) {
      Replay replay(call, program.code);
      replay.run(program.effects, i, [&](const Node& node) {
        const Place place = place_in(output(node), replay[node.in[0]], node.leaf);
        const Term value = replay[node.in[1]];
        if (node.op == Op::atomic) return atomic(atomic_of(node), place, value, {});
        store(place, {&value, 1});
        return value;
      });
    };
    visit_over(plan.extents(), elements_.is_shaped(), body, site);
  }

  void pull_back(std::span<const StorageHandle> before, std::span<GradientBuffer* const> gradients,
                 CallSite site) const override {
    const auto no_result = [](const IndexValue&, std::size_t) { return zero_term; };
    elements_.pull_back(before, gradients, no_result, site);
  }

 private:
  // One of its stores, if all that it does is to fill one buffer in order.
  [[nodiscard]] const Node* only_output() const {
    const Plan& plan = *elements_.plan;
    const Code& code = plan.program->code;
    const std::vector<Id> stores = plan.program->accesses(true);
    const auto fills = [&](Id id) {
      return code[id].imm == code[stores[0]].imm && code[code[id].in[0]].op == Op::index &&
             plan.buffers[plan.buffer_of(id)].taking == BufferUse::Taking::covered;
    };
    return std::ranges::all_of(stores, fills) ? &code[stores[0]] : nullptr;
  }

  Elements elements_;
};

}  // namespace

std::string_view Elements::obstacle() const {
  const std::optional<Adjoint>& adjoint = plan->program->adjoint;
  return adjoint ? adjoint->obstacle : "";
}

void Elements::pull_back(std::span<const StorageHandle> values,
                         std::span<GradientBuffer* const> gradients, ResultGradient of_result,
                         CallSite site) const {
  const Bound call = reading(values);
  if (const std::optional<Adjoint>& adjoint = plan->program->adjoint)
    Pullback(call, *adjoint, gradients, of_result, site).run();
}

std::vector<Watcher::Use> Captured::uses() const {
  std::vector<Watcher::Use> all;
  for (const Resource& r : trace.recording().resources) {
    if (Storage* const storage = used_storage(r)) all.push_back({storage, r.written, r.type});
  }
  return all;
}

Captured Recorder::capture(const AnyFunction& f, AnyExtents extents, bool fixed) {
  Captured call;
  ShapeMarks marks(&call.trace.recording());
  trace_hook(call.trace, "element", f);
  static_cast<void>(executor_of(call.trace));  // Throws if there are two.
  analyse(call, {call.trace.recording(), std::move(marks.shapes)}, extents, fixed);
  return call;
}

void Recorder::analyse(Captured& call, Observed observed, AnyExtents extents, bool fixed) const {
  const Recording& recording = call.trace.recording();
  if (call.obstacle = obstacle_in(recording); !call.obstacle.empty()) return;
  note_changes(call.trace.recording());
  std::vector<Storage*> storages;
  std::vector<std::size_t> numbers;
  std::vector<BufferUse> uses;
  std::vector<std::uint64_t> key = {fixed, extents.size()};
  key.insert(key.end(), extents.begin(), extents.end());
  for (const Resource& r : recording.resources) {
    Storage* const storage = used_storage(r);
    observed.flows.push_back(storage != nullptr && r.read ? flow_of(*storage) : Flow::none);
    numbers.push_back(std::ranges::find(storages, storage) - storages.begin());
    if (storage == nullptr) continue;
    if (r.written && has_slopes(tape.flow_of(*storage))) observed.overwrites_slopes = true;
    if (numbers.back() == storages.size()) {
      storages.push_back(storage);
      uses.push_back({numbers.size() - 1, storage->reach / r.type->size});
    }
    key.insert(key.end(), {numbers.back(), r.first, r.count, storage->reach});
  }
  const std::shared_ptr<const Program> program = program_for(observed);
  if (call.obstacle = program->obstacle; !call.obstacle.empty()) return;

  Elements& elements = call.elements;
  key.push_back(reinterpret_cast<std::uintptr_t>(program.get()));  // Its plans keep it alive.
  for (const Slot& slot : recording.slots) {
    elements.slots.push_back(slot.bits);
    if (!is_float(slot.kind)) key.push_back(slot.bits);
  }
  elements.plan = thread_owned<Memo<Plan>>().find(key, [&] {
    return Plan(program, recording, numbers, std::move(uses), elements.slots,
                shape_for(*program, extents, fixed));
  });
  if (call.obstacle = elements.plan->obstacle; !call.obstacle.empty()) return;
  for (const BufferUse& use : elements.plan->buffers) {
    const auto writes = use.taking == BufferUse::Taking::none      ? Touch::Writes::nothing
                        : use.taking == BufferUse::Taking::covered ? Touch::Writes::all
                                                                   : Touch::Writes::part;
    call.touches.push_back({storages[call.touches.size()], recording.resources[use.resource].type,
                            use.read, use.needed, writes, use.given});
  }
}

void Recorder::add_map(const Captured& call, CallSite site, FunctionRef<void()> run) {
  if (call.obstacle.empty()) {
    const Unrecorded unrecorded;
    tape.add(std::make_unique<Map>(call.elements), call.touches, site);
  } else {
    const auto is_handle = [](const Resource& r) { return r.space == Resource::Space::handle; };
    add_unknown(std::string(call.obstacle), site, call.uses(),
                std::ranges::any_of(call.trace.recording().resources, is_handle));
  }
  run_noted(run);
}

void Recorder::map(const Trace& trace, AnyExtents grid, CallSite site, FunctionRef<void()> run) {
  Captured call = {trace};
  Observed observed = {trace.recording()};
  if (grid.size() > 1 || std::ranges::count(trace.recording().tape, Op::item, &Node::op) != 0) {
    observed.shapes = {{grid.begin(), grid.end()}};
    observed.on_grid = true;
  }
  analyse(call, std::move(observed), grid, true);
  add_map(call, site, run);
}

void Recorder::map(AnyExtents extents, FunctionRef<void(const IndexValue&)> body, CallSite site,
                   FunctionRef<void()> run) {
  if (volume_of(extents) == 0) return run_noted(run);
  const SharedWholes for_both_traces;
  const auto element = [&](const IndexValue& i) { body(i); };
  add_map(capture(AnyFunction::of<void(Index)>(element), extents, false), site, run);
}

}  // namespace kiln::detail::gradient
