// The hooks of one program as code that is ready to print: general, or specialised on facts.
#pragma once

#include <span>
#include <vector>

#include "codegen/lanes.hpp"
#include "codegen/target.hpp"
#include "dsl/optimise/cost.hpp"
#include "dsl/recording.hpp"

namespace kiln::detail {

struct LoweredHook {
  Hook hook;
  Code code;
  /// Why it is not widened, if it is not. Specialising keeps this, and so the bits of its math.
  Obstacle obstacle;
  /// Whether it is better called than inlined, whatever its size.
  bool own_frame = false;
};

struct LoweredProgram {
  const Recording* recording;
  std::vector<LoweredHook> hooks;
  Facts facts;  ///< A general program knows only alignments.
  /// What a specialised program was made from, and for.
  const LoweredProgram* general = nullptr;
  const Target* target = nullptr;

  [[nodiscard]] bool specialised() const { return general != nullptr; }
  /// Whether it must be laid out as its general program is, since the driver reorders float
  /// operations by what surrounds them.
  [[nodiscard]] bool keeps_form() const { return specialised() && target->relaxed; }
};

/// Of all `hooks`, with loops as long as `facts` make them.
Cost cost_of(std::span<const LoweredHook> hooks, const Facts& facts);

LoweredProgram lower_program(const Recording& recording, const Target& target,
                             std::vector<Alignment> alignments);

/// It computes the same bits as `general`, for the calls that `facts` hold for. Those may
/// concern only `open_slots`.
LoweredProgram specialise_program(const LoweredProgram& general, const Target& target, Facts facts);

/// The hook number `k` of a specialised program once more, for the places `margins` from the edges.
LoweredHook specialise_inside(const LoweredProgram& program, std::size_t k,
                              const std::array<std::uint32_t, 3>& margins);

/// By slot: whether the general program reads it, and facts about it cannot change any rounding.
std::vector<bool> open_slots(const LoweredProgram& general, const Target& target);

}  // namespace kiln::detail
