// segmented_reduce: one reduction for each segment that a range of offsets marks.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>

#include <kiln/algorithms/scan.hpp>

namespace kiln {
namespace detail {

/// Reduces the hook `load`, of `n` values, between the values of the hook `offset`.
void run_segmented_reduce(Trace& trace, std::size_t n, std::size_t offsets, std::size_t segments,
                          const Type& accumulator, bool commutative, CallSite site);

}  // namespace detail

/// `out[s]` is the fold of `init` and the values from `offsets[s]` up to `offsets[s + 1]`. Offsets
/// that descend or leave the values throw before anything is written; the call waits for that test.
template <DeviceRange In, DeviceRange Offsets, OutputRange Out,
          Element Init = detail::RangeValue<Out>, class F = std::plus<>>
void segmented_reduce(const In& values, const Offsets& offsets, Out&& out, const Init& init = {},
                      const F& op = {}, detail::CallSite site = {}) {
  static_assert(std::integral<detail::RangeValue<Offsets>>,
                "The offsets of segments are integers.");
  using Acc = detail::Accumulator<F, Init, detail::RangeValue<In>>;
  detail::Trace trace;
  detail::trace_load<std::int64_t>(trace, "offset", offsets);
  detail::trace_fold<Acc>(trace, values, out, op);
  detail::trace_initial<Acc>(trace, init);
  detail::run_segmented_reduce(trace, values.size(), offsets.size(), out.size(),
                               detail::type_of<Acc>(), detail::is_commutative<F, Acc>, site);
}

}  // namespace kiln
