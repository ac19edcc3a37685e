// The intermediate representation: one node shape, scalars only, with structured control flow.
//
// Number rules. Every operand of an arithmetic node has the node's own kind, which is at least as
// wide as int, because the templates apply C++'s promotions as explicit casts. Comparisons take two
// operands of one kind. `bit_and`, `bit_or` and `complement` also work on booleans. Nothing
// computes in half. Floats round as IEEE 754 says, one operation at a time.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include <kiln/core/type.hpp>
#include <kiln/dsl/op.hpp>

namespace kiln::detail {

/// A node's position in its pool. Zero is no node.
using Id = std::uint32_t;

/// | op         | in                     | imm       | leaf           |
/// |------------|------------------------|-----------|----------------|
/// | constant   |                        | bits      |                |
/// | slot       |                        | slot      |                |
/// | parameter  |                        | position  | leaf           |
/// | count      |                        | resource  |                |
/// | item       |                        | ItemQuery | dimension      |
/// | builtin    | arguments              | Builtin   | MathFlags      |
/// | opaque     | value                  |           |                |
/// | table      | position, an int       | table     |                |
/// | list       | value, rest            |           |                |
/// | member     | call                   |           | leaf           |
/// | read       | variable               |           |                |
/// | load       | index, see below       | resource  | leaf           |
/// | variable   | first value, if any    |           |                |
/// | assign     | variable, value        |           |                |
/// | store      | index, value           | resource  | leaf           |
/// | atomic     | index, value, expected | see below | leaf           |
/// | call       | list                   | call      |                |
/// | report     | index, count           |           | site           |
/// | output     | value                  |           | leaf           |
/// | begin_if   | condition              |           |                |
/// | begin_for  | first, last            |           |                |
/// | branch     | condition              |           |                |
/// | scope      |                        | its end   | slopes, if any |
/// | pass       |                        | its end   |                |
/// | leave      |                        |           |                |
/// | result     | scope                  |           | leaf           |
/// | seed       | value                  |           | argument       |
/// | bound      | index                  | resource  | site           |
/// | declare    |                        | resource  |                |
///
/// On the tape, a reference's later loads have its first load as their second operand.
/// `opaque` is its operand, in a form that no compiler can take for a constant.
/// `begin_for` is also its counter. A `branch` is an `if` whose arms run to the end of their scope.
/// A `pass` is the scope of a native loop: see native_loop.hpp. The leaf of a `variable` on the
/// tape is not zero if it carries a cell. A `table` on the tape has the slot of its first entry as
/// its second operand, its number of entries as `imm`, and its site as `leaf`.
struct Node {
  Op op = Op::none;
  Kind kind = Kind::boolean;
  std::uint16_t leaf = 0;
  std::array<Id, 3> in = {};
  std::uint64_t imm = 0;

  friend bool operator==(const Node&, const Node&) = default;
};
static_assert(sizeof(Node) == 24,
              "Nodes are compared and hashed as bytes, so they have no padding.");

struct NodeHash {
  std::size_t operator()(const Node& node) const {
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(&node), sizeof node});
  }
};

constexpr std::uint64_t all_bits_of(Kind kind) { return UINT64_MAX >> (64 - 8 * size_of(kind)); }

constexpr bool is_leaf(Op op) { return op >= Op::constant && op <= Op::item; }
constexpr bool is_pure(Op op) { return op >= Op::negate && op <= Op::member; }
constexpr bool is_statement(Op op) { return op >= Op::variable; }
constexpr bool opens_region(Op op) { return op >= Op::begin_if && op <= Op::begin_loop; }
constexpr bool opens_loop(Op op) { return op == Op::begin_for || op == Op::begin_loop; }
constexpr bool writes_memory(Op op) { return op == Op::store || op == Op::atomic; }
constexpr bool touches_memory(Op op) { return op == Op::load || writes_memory(op); }

/// What `op` adds to the number of open regions.
constexpr int depth_change(Op op) { return opens_region(op) ? 1 : op == Op::end ? -1 : 0; }

/// Whether a node's result is a scalar that could be held in a variable.
constexpr bool is_value(Op op) { return op != Op::variable && op != Op::list && op != Op::call; }

/// Whether computing `node` where the program would not can fault.
constexpr bool can_fault(const Node& node) {
  return node.op == Op::load ||
         ((node.op == Op::divide || node.op == Op::remainder) && is_integer(node.kind));
}

/// As the leaf of a parameter: an index that is the same in all lanes.
inline constexpr std::uint16_t uniform_parameter = 0xffff;

/// As the leaf of an integer sum, difference, product, shift or cast: its value is the
/// mathematical one, since it was proven not to wrap.
inline constexpr std::uint16_t never_wraps = 1;

/// The leaf of a math function, whose rounding may depend on how the driver meets it.
struct MathFlags {
  /// It takes its vector form in a widened function, even if all lanes have the same operands.
  static constexpr std::uint16_t on_all_lanes = 1;
  /// Shifted left by an operand's position: the general program does not know that operand.
  static constexpr std::uint16_t unknown_operand = 2;
};

/// Whether `node` depends on how items are laid out, beyond their place in the grid.
constexpr bool works_with_group(const Node& node) {
  return node.op == Op::barrier ||
         (node.op == Op::item && static_cast<ItemQuery>(node.imm) != ItemQuery::global_id);
}

// An atomic packs its operation above its resource.
constexpr std::size_t resource_of(const Node& node) { return static_cast<std::uint32_t>(node.imm); }
constexpr Atomic atomic_of(const Node& node) { return static_cast<Atomic>(node.imm >> 32); }
constexpr Builtin builtin_of(const Node& node) { return static_cast<Builtin>(node.imm); }

std::string_view name_of(Builtin function);
/// The kind that `function` returns for arguments of `type`.
Kind result_kind(Builtin function, Kind type);

/// Nodes in the order in which they run. Leaves are never listed.
using Sequence = std::vector<Id>;

/// One function.
struct Code {
  std::vector<Node> nodes = {Node{}};
  Sequence order;
  /// What `table` nodes choose from: constants and slots of one kind.
  std::vector<std::vector<Node>> tables;

  Node& operator[](Id id) { return nodes[id]; }
  const Node& operator[](Id id) const { return nodes[id]; }

  Id add(const Node& node) {
    nodes.push_back(node);
    return static_cast<Id>(nodes.size() - 1);
  }

  Id constant(Kind kind, std::uint64_t bits) {
    return add({.op = Op::constant, .kind = kind, .imm = bits & all_bits_of(kind)});
  }

  /// Adds `node` and lists it at the end of `sequence`.
  Id append(Sequence& sequence, const Node& node) { return sequence.emplace_back(add(node)); }
};

/// By position in `code.order`: for the start of a region or of its else arm, the position of the
/// `begin_else` or `end` that closes it.
std::vector<std::size_t> find_closers(const Code& code);

}  // namespace kiln::detail
