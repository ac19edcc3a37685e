// The hooks of one program as code that is ready to print: general, or specialised on facts.
#pragma once

#include <string>
#include <vector>

#include "codegen/target.hpp"
#include "dsl/optimise/cost.hpp"
#include "dsl/recording.hpp"

namespace kiln::detail {

struct LoweredHook {
  const Hook* hook;
  Code code;
  /// Why it is not widened, if it is not. Specialising keeps this, and so the bits of its math.
  std::string obstacle;
};

struct LoweredProgram {
  const Recording* recording;
  std::vector<LoweredHook> hooks;
  Facts facts;  ///< A general program knows only alignments.
  bool specialised = false;

  /// Of all hooks, with loops as long as `lengths` make them.
  [[nodiscard]] Cost cost(const Facts& lengths) const;
};

LoweredProgram lower_program(const Recording& recording, const Target& target,
                             std::vector<Alignment> alignments);

/// It computes the same bits as `general`, for the calls that `facts` hold for. Those may
/// concern only `open_slots`.
LoweredProgram specialise_program(const LoweredProgram& general, const Target& target, Facts facts);

/// By slot: whether the general program reads it, and facts about it cannot change any rounding.
std::vector<bool> open_slots(const LoweredProgram& general, const Target& target);

}  // namespace kiln::detail
