// Copies the code of a group's members into common hooks. What one member stores and another loads
// passes between them as a value, and is stored only if it is needed afterwards.
#pragma once

#include <map>
#include <unordered_map>

#include "algorithms/fusion/kernels/fused.hpp"

namespace kiln::detail::fusion {

using Ids = std::vector<Id>;
using Types = std::vector<const Type*>;

class Splicer {
 public:
  /// What a hook's leading parameters say.
  enum class Given {
    nothing,
    index,  ///< That of an element.
    place,  ///< One in the group's shape.
    row,    ///< One in the group's lines, taken as rows.
    line,   ///< The number of a line.
  };

  /// A value that one hook leaves to a later one.
  struct Carried {
    std::size_t operand;  ///< Or `Fused::no_operand`, for slow math that may be needed again.
    std::uint16_t leaf;
    Kind kind;
    Id number;
  };

  Splicer(Fused& fused, const Group& group, const Held& held);

  /// Starts a hook, and returns the scalars of each of its further parameters. Null is an index.
  std::vector<Ids> open(std::string name, Given given, const Types& further = {},
                        DeclaredHook::Forms forms = DeclaredHook::scalar);
  void close(const Type* result = nullptr, const Ids& outputs = {});

  /// Adds a member's work on one element or line, and returns what it gives to a fold. Only an
  /// `interior` hook may skip edge tests.
  Ids run(std::size_t member, bool interior = false);
  /// Adds one of a member's other hooks, with its arguments after the place.
  Ids call(std::size_t member, std::size_t hook, const Ids& a, const Ids& b = {});
  /// Takes `leaves` as the new value of a fold's result.
  void set_result(std::size_t member, const Ids& leaves);

  /// What has been written and not stored yet, of the operands that pass `test`.
  std::vector<Carried> unstored(FunctionRef<bool(const Operand&)> test);
  /// All that is known of those operands.
  std::vector<Carried> known(FunctionRef<bool(const Operand&)> test);
  std::vector<Carried> slow_math() const;
  [[nodiscard]] Ids values_of(const std::vector<Carried>& carried) const;
  /// Makes values from an earlier hook known in this one.
  void restore(const std::vector<Carried>& carried, const Ids& values);
  /// Stores those values, if `condition` is zero or holds.
  void store(const std::vector<Carried>& carried, Id condition = 0);
  /// A type with a scalar for each of `carried`, and a spare one if there is none.
  const Type& type_of(const std::vector<Carried>& carried);
  /// The scalars of that type.
  Ids leaves_of(const std::vector<Carried>& carried);

  /// Passes slow math on through memory, at the hook's index plus the one that follows its place.
  /// Whatever no later hook has used in the end is not stored.
  void spill_slow_math();
  void reload_slow_math();
  void drop_unused_spills();

  /// Adds the hook `Extents name()`, and returns its type.
  const Type& add_extents_hook(std::string name);

 private:
  struct Frame {
    Id index = 0, start = 0, outer = 0, row = 0;
  };
  struct Known {
    Id value = 0;
    bool unstored = false;
  };
  struct Spill {
    Id store;
    bool used = false;
  };
  using Scalar = std::pair<std::size_t, std::uint16_t>;  // An operand and a leaf.

  Id add(const Node& node);
  Id on_longs(Op op, Id a, Id b) { return add({.op = op, .kind = Kind::i64, .in = {a, b}}); }
  Id zero(Kind kind = Kind::i64) { return add({.op = Op::constant, .kind = kind}); }
  Id slot(const SlotSource& source, Kind kind = Kind::i64);
  Frame frame_for(std::size_t member);
  Id own_index(Reach reach);
  Id uniform(std::uint64_t position);
  Id spill_index();
  std::size_t resource_for(std::size_t operand, bool stores);
  Id access(Op op, const Scalar& scalar, Id index, Id value = 0);
  void remember(const Scalar& scalar, Id value, bool unstored);
  void prepare_for(std::size_t member);
  Id copy_access(std::size_t member, const Node& node, bool always);
  Id copy_operation(const Recording& from, Node node, bool always);

  Fused& fused_;
  Recording& recording_;
  const Group& group_;
  const Held& held_;
  std::map<SlotSource, std::size_t> slots_;
  std::map<std::size_t, std::size_t> resources_;  // By operand.
  // Nodes that are sure to have the same value, even in different hooks, have the same number.
  std::unordered_map<Node, Id, NodeHash> numbers_;
  std::unordered_map<Id, Id> number_of_;
  std::map<Scalar, Id> number_in_;  // Of what an operand last held.
  Id last_number_ = 0;
  std::map<Id, Spill> spills_;  // By number.

  // The rest is of the open hook.
  Given given_ = Given::nothing;
  Frame frame_;
  std::map<Scalar, Known> known_;
  std::map<Id, Id> slow_math_;  // By number.
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> arrays_;
};

}  // namespace kiln::detail::fusion
