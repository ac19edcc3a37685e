// Lets the cost of a body choose its form, for all element-wise skeletons alike.
#pragma once

#include <cstddef>

#include "algorithms/skeleton.hpp"

namespace kiln::detail {

/// Whether a body takes so long that a second element for each item of a GPU would gain nothing,
/// and a second copy of it would slow the build.
bool is_heavy(const Cost& cost);

/// The widest pack that divides `row` and in which a GPU moves all that `hooks` reach by their
/// index in wide words. It is 1 if there is none, or if it would leave the device short of items.
std::size_t window_pack(const LoweredProgram& program, std::span<const LoweredHook> hooks,
                        std::size_t row, std::size_t elements, const DeviceTraits& device);

/// Gives `skeleton` at most `bytes` of local memory to combine atomic updates in, if there are any
/// that can be. Defines TALLY_WEIGHT, a guess at the updates for each element.
bool combine_atomics(Skeleton& skeleton, const LoweredProgram& program, const DeviceTraits& device,
                     std::size_t bytes);

}  // namespace kiln::detail
