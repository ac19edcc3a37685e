// The first few of each line in sorted order, without a sort.
#pragma once

#include <kiln/algorithms/axis.hpp>
#include <kiln/algorithms/order.hpp>

#include "runtime/exec/device_traits.hpp"

namespace kiln::detail {

bool suits_front_of_lines(const Lines& lines, const Type& element, std::size_t k,
                          const DeviceTraits& device);

/// A new array whose lines have `k` elements, which is at most their length. It is stable.
Span front_of_lines(const Lines& lines, const AnyRange& in, std::size_t k, const AnyOrder& order,
                    CallSite site);

}  // namespace kiln::detail
