// The plan of a reduction.
#pragma once

#include "engine/call.hpp"
#include "engine/primitives/cascade.hpp"

namespace kiln::detail {

/// The scratch in which the call leaves its result.
inline constexpr MemoryId reduce_result = {0};

/// Folds the hook `load` over `n >= 1` indices with `combine`, and stores `finish` of the total.
Call plan_reduce(const Trace& trace, std::size_t n, const Type& accumulator, const Type& result,
                 bool commutative, const DeviceTraits& device, CallSite site);

/// The most floats that an item of a group adds in a row, for the accuracy that cascade.hpp states.
inline constexpr std::size_t reduce_longest_chain = 48;

/// It depends on the size and the device alone, so float results repeat.
struct ReduceShape {
  std::size_t pack;
  bool sums;               ///< Of floats, by `sums_floats`.
  std::size_t unroll = 1;  ///< The packs that an item loads at once.
  std::size_t group = 1;
  std::size_t groups = 0;
  std::size_t chunk = 0;
  CascadeShape cascade = cpu_cascade;
};

/// The packs of this size that an item of a GPU loads at once.
std::size_t packs_in_flight(const DeviceTraits& device, std::size_t pack_bytes);

/// `plan_reduce` in two parts, between which a planner adds the source of its `group_total`.
Call start_reduce(const Trace& trace, const ReduceShape& shape, const Type& accumulator,
                  const Type& result, bool commutative, CallSite site);
void finish_reduce(Call& call, std::size_t n, const ReduceShape& shape, const DeviceTraits& device);

}  // namespace kiln::detail
