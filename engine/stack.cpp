// Estimates the stack that hooks need: their private arrays, and the values that outlive a barrier.
#include "engine/stack.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include <kiln/core/error.hpp>

#include "codegen/program.hpp"

namespace kiln::detail {
namespace {

// A skeleton calls a hook in at most this many places, each of which may get a copy of its arrays.
constexpr std::size_t most_call_sites = 16;
// A compiler may unroll a loop of this many steps, and so know its counter.
constexpr std::uint64_t most_unrolled_steps = 64;

enum class Known { to_compiler, to_group, to_item };

// By node: who is the first to know its value.
std::vector<Known> find_known(const Code& code, const Recording& recording) {
  std::vector<Known> known(code.nodes.size(), Known::to_compiler);
  for (Id id = 1; id < code.nodes.size(); ++id) {
    const Node& node = code[id];
    if (!is_leaf(node.op) || node.op == Op::constant) continue;
    const bool shared =
        node.op == Op::slot || node.op == Op::count ||
        (node.op == Op::item && static_cast<ItemQuery>(node.imm) > ItemQuery::local_id);
    known[id] = shared ? Known::to_group : Known::to_item;
  }
  for (const Id id : code.order) {
    const Node& node = code[id];
    for (const Id operand : node.in) known[id] = std::max(known[id], known[operand]);
    const bool long_loop = node.op == Op::begin_for &&
                           code[node.in[1]].imm - code[node.in[0]].imm > most_unrolled_steps;
    if (long_loop || node.op == Op::load || node.op == Op::read)
      known[id] = std::max(known[id], Known::to_group);
    if (node.op == Op::atomic || is_private_access(node, recording)) known[id] = Known::to_item;
    if (node.op == Op::assign) known[node.in[0]] = known[id];
  }
  return known;
}

std::size_t bytes_of_arrays(const std::set<std::size_t>& arrays, const Recording& recording) {
  std::size_t bytes = 0;
  for (const std::size_t r : arrays)
    bytes += recording.resources[r].count * recording.resources[r].type->size;
  return bytes;
}

std::size_t declared_array_bytes(const Code& code, const Recording& recording) {
  std::set<std::size_t> arrays;
  for (const Id id : code.order) {
    if (is_private_access(code[id], recording)) arrays.insert(resource_of(code[id]));
  }
  return bytes_of_arrays(arrays, recording);
}

// A compiler drops an array that is never read, or whose indices it knows.
std::size_t kept_array_bytes(const Code& code, const Recording& recording,
                             const std::vector<Known>& known) {
  std::set<std::size_t> read, kept;
  for (const Id id : code.order) {
    const Node& node = code[id];
    if (!is_private_access(node, recording)) continue;
    if (node.op == Op::load) read.insert(resource_of(node));
    if (known[node.in[0]] != Known::to_compiler) kept.insert(resource_of(node));
  }
  std::erase_if(kept, [&](std::size_t r) { return !read.contains(r); });
  return bytes_of_arrays(kept, recording);
}

// The items take turns between barriers, so each keeps what it needs after one.
std::size_t bytes_across_barriers(const Code& code, const std::vector<Known>& known) {
  constexpr std::size_t never = SIZE_MAX;
  std::vector<std::size_t> made_after(code.nodes.size(), never);
  std::size_t barriers = 0, bytes = 0;
  for (const Id id : code.order) {
    if (code[id].op == Op::barrier) ++barriers;
    for (const Id operand : code[id].in) {
      if (made_after[operand] >= barriers || known[operand] != Known::to_item) continue;
      bytes += size_of(code[operand].kind);
      made_after[operand] = never;
    }
    made_after[id] = barriers;
  }
  return bytes;
}

}  // namespace

std::size_t StackUse::safe_group(const DeviceTraits& device) const {
  if (device.group_stack_bytes == 0 || most_per_item == 0) return device.max_group_size;
  return std::max<std::size_t>(device.group_stack_bytes / 8 * 7 / most_per_item, 1);
}

void StackUse::check(std::size_t items, const DeviceTraits& device) const {
  const std::size_t stack = device.group_stack_bytes;
  const std::size_t needed = std::max(least_per_group, least_per_item * items);
  if (needed <= stack) return;
  const bool one_fits = std::max(least_per_group, least_per_item) <= stack;
  throw UnsupportedError(fmt::format(
      "This kernel needs {} bytes of private memory for a group of {}, and {} keeps that on a "
      "thread's stack of {} bytes. Use {}smaller private arrays, or a higher `ulimit -s`.",
      needed, items, device.name, stack,
      one_fits ? fmt::format("smaller groups, such as {} items, ", safe_group(device)) : ""));
}

void spare_stack(LoweredProgram& program, const DeviceTraits& device) {
  if (device.group_stack_bytes == 0) return;
  for (LoweredHook& hook : program.hooks) {
    const std::size_t bytes = declared_array_bytes(hook.code, *program.recording);
    const bool widened = !device.gpu && hook.obstacle.empty();
    const std::size_t copies = widened ? device.lanes + 1 : 1;
    hook.own_frame = bytes * std::max(copies * most_call_sites, device.max_group_size) >
                     device.group_stack_bytes;
    if (widened && bytes * copies > device.group_stack_bytes / 2) {
      hook.obstacle.reason = "a vector for each element of its arrays would not fit the stack";
    }
  }
}

StackUse stack_use(const LoweredProgram& program, const Target& target) {
  const Recording& recording = *program.recording;
  StackUse use;
  for (std::size_t k = 0; k < program.hooks.size(); ++k) {
    const Code& code = program.hooks[k].code;
    const std::vector<Known> known = find_known(code, recording);
    const std::size_t least =
        kept_array_bytes(code, recording, known) + bytes_across_barriers(code, known);
    if (!is_inlined(program, k, target)) {
      use.least_per_group = std::max(use.least_per_group, least);
      continue;
    }
    use.least_per_item = std::max(use.least_per_item, least);
    // The driver adds barriers of its own to loops, so any value may have to be kept.
    use.most_per_item +=
        declared_array_bytes(code, recording) + sizeof(std::uint64_t) * code.order.size();
  }
  // Results may depend on the group that Kiln chooses, so specialising must not change it.
  if (program.specialised()) use.most_per_item = stack_use(*program.general, target).most_per_item;
  return use;
}

}  // namespace kiln::detail
