// The hooks that some groups were spliced into, and how later groups of the same code fill them in.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "algorithms/fusion/plan.hpp"
#include "engine/call.hpp"
#include "engine/primitives/primitives.hpp"

namespace kiln::detail::fusion {

/// The numbers of a shape that hooks can have as slots. `Extents` in OpenCL C has the first nine.
enum ShapeNumber : std::uint32_t {
  shape_outers,
  shape_rows,
  shape_width,
  shape_interior,  ///< The first of six.
  width_factor = shape_interior + 6,
  width_shift,
  rows_factor,
  rows_shift,
};

struct SlotSource {
  static constexpr std::uint16_t group = UINT16_MAX;  ///< As `member`, for the group's own shape.

  friend auto operator<=>(const SlotSource&, const SlotSource&) = default;

  std::uint16_t member;
  bool of_shape;
  std::uint32_t number;  ///< A slot of that member, or a `ShapeNumber`.
};

/// The held calls that a launch is planned from.
struct Held {
  std::span<const Statement> statements;
  std::span<const StorageHandle> buffers;
  const Executor& executor;
  const DeviceTraits& device;
  bool contracts;  ///< Whether the driver may join a product and a sum.

  [[nodiscard]] const Statement& of(const Member& member) const {
    return statements[member.statement];
  }
  [[nodiscard]] std::uint64_t value_of(const Group& group, const SlotSource& source) const;
};

struct Fused {
  static constexpr std::size_t no_operand = SIZE_MAX;

  /// A part of the program with hooks and types of its own: a kind of step, or a pass over a line.
  struct Stage {
    /// Defines `STAGE(name)`, `STAGE_PACK(name)` and the stage's own constants.
    std::string_view prologue;
    std::string_view epilogue;          ///< Undoes that.
    const Operator* combine = nullptr;  ///< Null if it folds nothing.
    // Of a step: where its slots and resources end.
    std::size_t slots = 0;
    std::size_t resources = 0;
  };

  /// A struct with members of these types, which are called `m0`, `m1` and so on unless named.
  const Type& record_of(std::span<const Type* const> members,
                        std::span<const std::string_view> names = {});
  /// A copy of the text that lasts as long as this does.
  std::string_view keep(std::string text) { return texts.emplace_back(std::move(text)); }
  /// Adds a stage whose names end in `suffix`. If it `folds`, it has `Acc` and `combine`.
  Stage& add_stage(std::string_view suffix, bool folds,
                   std::initializer_list<NamedConstant> constants);

  /// Starts a call of the hooks, which it declares with the types.
  [[nodiscard]] Call call(std::string_view name, CallSite site) const;

  Trace trace;
  std::vector<SlotSource> slots;
  std::vector<std::size_t> operands;  ///< By resource. An array of the kernel's has `no_operand`.
  std::vector<std::size_t> spills;    ///< The resources that hold values from pass to pass.
  SmallVector<DeclaredHook, 8> hooks;
  SmallVector<NamedType, 8> named_types;
  SmallVector<NamedType, 1> planar;
  std::vector<Stage> stages;
  const Type* accumulator = nullptr;  ///< Of a fold; or of stages, the largest.
  const Type* result = nullptr;       ///< What a fold posts, or the item of tiles.
  std::size_t kept_bytes = 0;         ///< Of an element, between passes.

  std::string lists;  ///< Of steps: the macros that list their stages.

  std::deque<Type> types;
  std::deque<std::string> texts;
  std::deque<Operator> operators;
};

/// Gives a trace the numbers and buffers of a group or a statement, for as long as it lasts.
class Bound {
 public:
  Bound(const Fused& fused, const Group& group, const Held& held);
  Bound(const Statement& statement, const Held& held);
  Bound(const Bound&) = delete;
  Bound& operator=(const Bound&) = delete;
  ~Bound();

 private:
  void bind(std::size_t resource, const Piece& piece, const Held& held);

  Recording& recording_;
};

}  // namespace kiln::detail::fusion
