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

struct Compaction {
  enum class Test {
    element,         ///< By the hook `keep`.
    neighbours,      ///< By the hook `repeats`.
    own_neighbours,  ///< The same, where the output is the very range that is loaded.
  };

  const char* algorithm;
  const Type* item;  ///< What `load` returns.
  const Type* out;   ///< What `value` makes of it, for `store`.
  std::size_t room;
  Test test = Test::element;
  bool rejects = false;  ///< Whether the other elements go to `store_rejected`.
  std::size_t rejected_room = 0;
};

/// Returns how many of `n` items were kept, and waits for that.
std::size_t run_compaction(Trace& trace, std::size_t n, const Compaction& job, CallSite site);

/// Records the hooks `load`, `value` and `store`, and describes a compaction of them.
template <class Staged, class In, class Out, class F>
Compaction trace_compaction(Trace& trace, const char* algorithm, const In& in, Out& out,
                            const F& value) {
  using Item = RangeValue<In>;
  trace_load<Item>(trace, "load", in);
  trace_hook<Staged(Item)>(trace, "value", value);
  trace_store<Staged>(trace, "store", out);
  return {algorithm, &type_of<Item>(), &type_of<Staged>(), out.size()};
}

/// Writes `value(item)` for each item of `in` for which `keep(item)` holds.
template <class In, class Out, class P, class F>
std::size_t compact(const char* algorithm, const In& in, Out& out, const P& keep, const F& value,
                    CallSite site) {
  Trace trace;
  const Compaction job = trace_compaction<RangeValue<Out>>(trace, algorithm, in, out, value);
  trace_hook<bool(RangeValue<In>)>(trace, "keep", keep);
  return run_compaction(trace, in.size(), job, site);
}

/// Writes each element of `in` that `same` does not pair with the one before it.
template <class In, class Out, class Same>
std::size_t drop_repeats(const char* algorithm, const In& in, Out& out, const Same& same,
                         Compaction::Test test, CallSite site) {
  using T = RangeValue<In>;
  Trace trace;
  Compaction job = trace_compaction<T>(trace, algorithm, in, out, std::identity{});
  job.test = test;
  trace_hook<bool(T, T)>(trace, "repeats", same);
  return run_compaction(trace, in.size(), job, site);
}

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
  return detail::drop_repeats("unique_copy", in, out, same, detail::Compaction::Test::neighbours,
                              site);
}

/// Moves the first element of each run to the front.
template <OutputRange R, class Same = std::equal_to<>>
std::size_t unique(R&& range, const Same& same = {}, detail::CallSite site = {}) {
  return detail::drop_repeats("unique", range, range, same,
                              detail::Compaction::Test::own_neighbours, site);
}

/// Copies the elements for which `predicate` holds to `yes` and the others to `no`. Returns the
/// number in `yes`.
template <DeviceRange In, OutputRange Yes, OutputRange No, class P>
std::size_t partition_copy(const In& in, Yes&& yes, No&& no, const P& predicate,
                           detail::CallSite site = {}) {
  using T = detail::RangeValue<In>;
  detail::Trace trace;
  auto job = detail::trace_compaction<T>(trace, "partition_copy", in, yes, std::identity{});
  job.rejects = true;
  job.rejected_room = no.size();
  detail::trace_hook<bool(T)>(trace, "keep", predicate);
  detail::trace_store<T>(trace, "store_rejected", no);
  const std::size_t kept = detail::run_compaction(trace, in.size(), job, site);
  detail::require_apart("partition_copy", yes, kept, no, in.size() - kept);
  return kept;
}

/// Moves the elements for which `predicate` holds before the others, keeping the order of both.
/// Returns their number.
template <OutputRange R, class P>
std::size_t stable_partition(R&& range, const P& predicate, detail::CallSite site = {}) {
  if constexpr (!detail::Spanned<R>) {
    if (detail::moves_when_written(range)) {
      std::size_t point = 0;
      detail::change_copy(range, "partition", site, [&](const auto& copy) {
        point = kiln::stable_partition(copy, predicate, site);
      });
      return point;
    }
  }
  Buffer<detail::RangeValue<R>> others(detail::executor_for(range), range.size());
  const std::size_t point = kiln::partition_copy(range, range, others, predicate, site);
  const std::size_t rest = range.size() - point;
  if constexpr (detail::Spanned<R>) {
    kiln::copy(others.slice(0, rest), range.slice(point, rest), site);
  } else {
    const auto append = [&](const detail::IndexValue& i) {
      detail::store_element(range, i + static_cast<std::int64_t>(point),
                            detail::load_element(others, i));
    };
    detail::for_each_index(rest, append, site);
  }
  return point;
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
