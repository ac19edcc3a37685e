// Algorithms that keep some elements, in order: copy_if, remove, unique, partition and their kin.
//
// Each returns how many it kept. An output need only fit the result; if it does not, the call
// throws before it writes. A predicate may run more than once for an element.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include <kiln/algorithms/transform.hpp>
#include <kiln/ranges/places.hpp>

namespace kiln {
namespace detail {

/// What says whether a compaction keeps an element.
enum class KeptBy {
  element,         ///< `test(element)` holds.
  neighbours,      ///< `test(previous, element)` does not.
  own_neighbours,  ///< The same, where the output is the very range that is loaded.
};

/// A compaction, with its types erased.
struct Compaction {
  const char* algorithm;
  AnyRange in;
  AnyRange out;
  AnyFunction test;
  KeptBy kept_by = KeptBy::element;
  const AnyFunction* value = nullptr;  ///< What it stores of an element, if not that itself.
  const AnyRange* rejected = nullptr;  ///< Takes the other elements. `out` then takes `in`'s type.
};

/// Returns how many elements were kept, and waits for that.
std::size_t run_compaction(const Compaction& job, CallSite site);

/// See `kiln::stable_partition`.
std::size_t run_partition(const AnyRange& range, const AnyFunction& predicate, CallSite site);

/// Writes `value(item)` for each item of `in` for which `keep(item)` holds.
template <class In, class Out, class P, class F>
std::size_t compact(const char* algorithm, const In& in, Out& out, const P& keep, const F& value,
                    CallSite site) {
  using T = RangeValue<In>;
  const auto stored = AnyFunction::of<RangeValue<Out>(T)>(value);
  return run_compaction({algorithm, AnyRange::input(in), AnyRange::output(out),
                         AnyFunction::of<bool(T)>(keep), KeptBy::element, &stored},
                        site);
}

/// Writes each element of `in` that `same` does not pair with the one before it.
template <class In, class Out, class Same>
std::size_t drop_repeats(const char* algorithm, const In& in, Out& out, const Same& same,
                         KeptBy kept_by, CallSite site) {
  using T = RangeValue<In>;
  return run_compaction({algorithm, AnyRange::input(in), AnyRange::output<T>(out),
                         AnyFunction::of<bool(T, T)>(same), kept_by},
                        site);
}

/// Adds what the filtered `in` keeps to the elements of `room`.
Room append_kept(const Room& room, const AnyRange& in, CallSite site);

template <Filtered R>
struct Compactor<R> {
  template <class T>
  static Room append(const Room& room, const R& range, CallSite site) {
    return append_kept(room, AnyRange::input<T>(range), site);
  }
};

}  // namespace detail

/// Copies the elements for which `predicate` holds.
template <DeviceRange In, OutputRange Out, class P>
std::size_t copy_if(const In& in, Out&& out, const P& predicate, detail::CallSite site = {}) {
  return detail::compact("copy_if", in, out, predicate, std::identity{}, site);
}

/// Writes `f(element)` for the elements for which `predicate` holds. `f` sees no others.
template <DeviceRange In, OutputRange Out, class F, class P>
std::size_t transform_if(const In& in, Out&& out, const F& f, const P& predicate,
                         detail::CallSite site = {}) {
  return detail::compact("transform_if", in, out, predicate, f, site);
}

/// Copies the elements for which `predicate` does not hold.
template <DeviceRange In, OutputRange Out, class P>
std::size_t remove_copy_if(const In& in, Out&& out, const P& predicate,
                           detail::CallSite site = {}) {
  return detail::compact("remove_copy_if", in, out, detail::negated(predicate), std::identity{},
                         site);
}

/// Copies the elements that do not equal `value`.
template <DeviceRange In, OutputRange Out, detail::Broadcast T = detail::RangeValue<In>>
std::size_t remove_copy(const In& in, Out&& out, const T& value, detail::CallSite site = {}) {
  const auto unwanted = detail::equals(value);
  return detail::compact("remove_copy", in, out, detail::negated(unwanted), std::identity{}, site);
}

/// Moves the elements for which `predicate` does not hold to the front.
template <OutputRange R, class P>
std::size_t remove_if(R&& range, const P& predicate, detail::CallSite site = {}) {
  return kiln::remove_copy_if(range, range, predicate, site);
}

/// Moves the elements that do not equal `value` to the front.
template <OutputRange R, detail::Broadcast T = detail::RangeValue<R>>
std::size_t remove(R&& range, const T& value, detail::CallSite site = {}) {
  return kiln::remove_copy(range, range, value, site);
}

/// Copies the first element of each run. `same(previous, element)` says whether a run goes on.
template <DeviceRange In, OutputRange Out, class Same = std::equal_to<>>
std::size_t unique_copy(const In& in, Out&& out, const Same& same = {},
                        detail::CallSite site = {}) {
  return detail::drop_repeats("unique_copy", in, out, same, detail::KeptBy::neighbours, site);
}

/// Moves the first element of each run to the front.
template <OutputRange R, class Same = std::equal_to<>>
std::size_t unique(R&& range, const Same& same = {}, detail::CallSite site = {}) {
  return detail::drop_repeats("unique", range, range, same, detail::KeptBy::own_neighbours, site);
}

/// Copies the elements for which `predicate` holds to `yes` and the others to `no`. Returns the
/// number in `yes`.
template <DeviceRange In, OutputRange Yes, OutputRange No, class P>
std::size_t partition_copy(const In& in, Yes&& yes, No&& no, const P& predicate,
                           detail::CallSite site = {}) {
  using T = detail::RangeValue<In>;
  const auto rejected = detail::AnyRange::output<T>(no);
  return detail::run_compaction({.algorithm = "partition_copy",
                                 .in = detail::AnyRange::input(in),
                                 .out = detail::AnyRange::output<T>(yes),
                                 .test = detail::AnyFunction::of<bool(T)>(predicate),
                                 .rejected = &rejected},
                                site);
}

/// Moves the elements for which `predicate` holds before the others, keeping the order of both.
/// Returns their number.
template <OutputRange R, class P>
std::size_t stable_partition(R&& range, const P& predicate, detail::CallSite site = {}) {
  return detail::run_partition(detail::AnyRange::input_output(range),
                               detail::AnyFunction::of<bool(detail::RangeValue<R>)>(predicate),
                               site);
}

/// `stable_partition`, without its promise about order.
template <OutputRange R, class P>
std::size_t partition(R&& range, const P& predicate, detail::CallSite site = {}) {
  return kiln::stable_partition(range, predicate, site);
}

/// Copies the elements that a filter keeps, and returns their number. `out` need only fit them.
template <detail::Filtered In, OutputRange Out>
std::size_t copy(const In& in, Out&& out, detail::CallSite site = {}) {
  const auto load = [&](const detail::IndexValue& i) {
    const auto candidate = in.detail_candidate(i);
    return kiln::make_pair(candidate.kept, candidate.value);
  };
  return detail::compact(
      "copy", detail::tabulated(detail::extent_of(in), load), out,
      [](const auto& item) { return item.first; }, [](const auto& item) { return item.second; },
      site);
}

}  // namespace kiln
