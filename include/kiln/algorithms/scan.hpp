// Prefix sums: inclusive_scan and exclusive_scan.
#pragma once

#include <cstddef>
#include <functional>

#include <kiln/algorithms/fold.hpp>
#include <kiln/algorithms/transform.hpp>

namespace kiln {
namespace detail {

enum class ScanForm { inclusive, seeded, exclusive };

/// Scans the hook `load` with `combine` into `store`, from `initial` unless the form is inclusive.
void run_scan(Trace& trace, std::size_t n, const Type& accumulator, ScanForm form, FoldOrder order,
              CallSite site);

/// Records the hooks `load`, `combine` and `store` of a fold that is kept in `Acc`.
template <class Acc, class In, class Out, class F>
void trace_fold(Trace& trace, const In& in, Out& out, const F& op) {
  static_assert(ConvertsTo<RangeValue<In>, Acc>,
                "Partial results are joined, so the elements must convert to the type that the "
                "operator returns. Convert them with kiln::views::transform.");
  trace_load<Acc>(trace, "load", in);
  trace_hook<Acc(Acc, Acc)>(trace, "combine", op);
  trace_store<Acc>(trace, "store", out);
}

/// Records the hook `initial`.
template <class Acc, class Init>
void trace_initial(Trace& trace, const Init& init) {
  const Acc first = kiln::cast<Acc>(init);
  trace_hook<Acc()>(trace, "initial", [&] { return Value<Acc>(first); });
}

template <class In, class Out, class Init, class F>
void scan_from(const In& in, Out& out, const Init& init, const F& op, ScanForm form,
               CallSite site) {
  using Acc = AccumulatorFor<F, Init, RangeValue<In>, RangeValue<Out>>;
  require_same_size(form == ScanForm::exclusive ? "exclusive_scan" : "inclusive_scan", in.size(),
                    out.size());
  Trace trace;
  trace_fold<Acc>(trace, in, out, op);
  if (form != ScanForm::inclusive) trace_initial<Acc>(trace, init);
  run_scan(trace, in.size(), type_of<Acc>(), form, fold_order<Acc>(op), site);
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
