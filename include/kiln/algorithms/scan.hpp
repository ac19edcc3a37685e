// Prefix sums: inclusive_scan and exclusive_scan.
#pragma once

#include <cstddef>
#include <functional>

#include <kiln/algorithms/fold.hpp>
#include <kiln/algorithms/transform.hpp>

namespace kiln {
namespace detail {

enum class ScanForm { inclusive, seeded, exclusive };

void run_scan(const Fold& fold, ScanForm form);

template <class In, class Out, class Init, class F>
void scan_from(const In& in, Out& out, const Init& init, const F& op, ScanForm form,
               CallSite site) {
  using Acc = AccumulatorFor<F, Init, RangeValue<In>, RangeValue<Out>>;
  const Acc first = kiln::cast<Acc>(init);
  run_scan(fold_of<Acc>(in, out, op, form == ScanForm::inclusive ? nullptr : &first, site), form);
}

}  // namespace detail

/// `out[i]` is the fold of `in[0]` to `in[i]` with the associative `op`, in the type of
/// `op(element, element)`, or under the default `+` in that of `out` if it is wider. `out` may be
/// `in`. Float results repeat on one device.
template <DeviceRange In, OutputRange Out, class F = std::plus<>>
void inclusive_scan(const In& in, Out&& out, const F& op = {}, detail::CallSite site = {}) {
  detail::scan_from(in, out, detail::RangeValue<In>{}, op, detail::ScanForm::inclusive, site);
}

/// The same from `init`, in the type of `op(init, element)`.
template <DeviceRange In, OutputRange Out, class F, Element Init>
void inclusive_scan(const In& in, Out&& out, const F& op, const Init& init,
                    detail::CallSite site = {}) {
  detail::scan_from(in, out, init, op, detail::ScanForm::seeded, site);
}

/// `out[i]` is the fold of `init` and the elements before `in[i]`.
template <DeviceRange In, OutputRange Out, Element Init = detail::RangeValue<In>,
          class F = std::plus<>>
void exclusive_scan(const In& in, Out&& out, const Init& init = {}, const F& op = {},
                    detail::CallSite site = {}) {
  detail::scan_from(in, out, init, op, detail::ScanForm::exclusive, site);
}

}  // namespace kiln
