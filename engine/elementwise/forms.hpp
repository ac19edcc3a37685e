// Lets the cost of a body choose its form, for all element-wise skeletons alike.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "engine/skeleton.hpp"

namespace kiln::detail {

/// Whether a body takes so long that a second element for each item of a GPU would gain nothing,
/// and a second copy of it would slow the build.
bool is_heavy(const Cost& cost);

/// The widest pack that divides `row` and in which a GPU moves all that `hooks` reach by their
/// index in wide words. It is 1 if there is none, or if it would leave the device short of items.
std::size_t window_pack(const LoweredProgram& program, std::span<const LoweredHook> hooks,
                        std::size_t row, std::size_t elements, const DeviceTraits& device);

/// Hooks for the places that lie well inside a grid, where the tests, clamps and remainders with
/// which a user handles its edges are dead.
struct Inside {
  std::array<std::uint32_t, 3> margins = {};  ///< See `Facts::margins`.
  std::vector<LoweredHook> hooks;
};

/// For the first `count` hooks of a specialised program, over axes of these `extents`. Nothing if
/// that makes them no cheaper.
std::optional<Inside> find_inside(const LoweredProgram& program, std::size_t count,
                                  const std::array<Fact, 3>& extents);

/// Adds share.cl to a skeleton with the hook `body`, and chooses its constants. Returns whether
/// that gave a form which only a specialised program can have.
bool share_out(Skeleton& skeleton, LoweredProgram& program, const std::array<Fact, 3>& extents,
               const DeviceTraits& device);

/// Gives `skeleton` at most `bytes` of local memory to combine atomic updates in, if there are any
/// that can be. Defines TALLY_WEIGHT, a guess at the updates for each element.
bool combine_atomics(Skeleton& skeleton, const LoweredProgram& program, const DeviceTraits& device,
                     std::size_t bytes);

}  // namespace kiln::detail
