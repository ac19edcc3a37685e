// Plain `Value`s that a native loop or an `unroll` assigns.
//
// Each becomes a variable that is declared before the first such *carrier* after the value was
// made. Which they are shows only once the carrier has been traced, so a trace starts from what the
// last one found, and is repeated if that was wrong. A cell is known by its number among those that
// its body has made. It keeps the value that it had before the carrier, so that any path can be run
// again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include <kiln/core/call_site.hpp>

#include "dsl/ir.hpp"

namespace kiln::detail {

struct Recording;

/// The cells that are declared as variables before one carrier, and those that should have been.
struct CarriedCells {
  std::vector<std::uint32_t> expected;  ///< Sorted, as is `assigned`.
  std::vector<std::uint32_t> assigned;
  bool met = false;
};
using CarriedByPlace = std::unordered_map<std::size_t, CarriedCells>;

/// An activation that ended where a carrier began. Its values are still alive.
struct Stretch {
  std::uint32_t activation;
  std::size_t frame;
  CarriedCells* cells;  ///< Null in a probe that meets a new carrier.
  Id variables;  ///< For each cell, a constant that may be its first value, and the variable.
  bool open;     ///< Whether the carrier is still running.
};

struct Carrying {
  std::vector<Stretch> stretches;
  CarriedByPlace known;                   ///< It outlasts `Recording::clear`.
  CarriedByPlace* of_original = nullptr;  ///< In a probe, which learns nothing.
  std::vector<CarriedCells*> met;

  [[nodiscard]] const Stretch* find(std::uint32_t activation) const {
    for (const Stretch& stretch : stretches) {
      if (stretch.activation == activation) return &stretch;
    }
    return nullptr;
  }
  /// Whether a carrier that began in the stretch's body, at its end or later, is still running.
  [[nodiscard]] bool is_inside_carrier(const Stretch& stretch) const;

  /// Whether a cell has been assigned that was not expected.
  [[nodiscard]] bool has_missed() const;
  /// Ends a hook's trace. False if it must be repeated. Later attempts only add cells, so they end.
  bool settle(bool first_attempt);
};

/// Ends the present activation and declares the variables. Returns the number of its stretch.
std::size_t begin_carrier(Recording& recording, CallSite site);

}  // namespace kiln::detail
