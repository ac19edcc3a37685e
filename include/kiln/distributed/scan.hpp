// Scans, copy_if and histograms of distributed ranges.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>
#include <vector>

#include <kiln/algorithms/compaction.hpp>
#include <kiln/algorithms/histogram.hpp>
#include <kiln/algorithms/scan.hpp>
#include <kiln/distributed/reduce.hpp>
#include <kiln/distributed/transform.hpp>

namespace kiln {
namespace detail {

/// Calls `scan(in_part, out_part, carry)` on each member, where `carry` is the fold of `start` and
/// all earlier parts, if there is any of either.
template <class Acc, class In, class Out, class F, class Scan>
void scan_parts(const char* algorithm, const In& in, Out& out, const std::optional<Acc>& start,
                const F& op, const Scan& scan, CallSite site) {
  collective_call(out, algorithm, [&] {
    const Partition& partition = common_partition(algorithm, in, out);
    expect_same(partition.team(), type_of<RangeValue<In>>().id);
    expect_same(partition.team(), start.has_value());
    expect_same_fold<Acc>(partition.team(), op);
    // Nothing follows the last part that has elements, so its total is not needed.
    std::size_t last = partition.team().size() - 1;
    while (last > 0 && partition.count(last) == 0) --last;
    const auto totals = last == 0 ? nullptr : totals_of_parts<Acc>(in, partition, last, op, site);
    JoinedTotals<Acc, F> joined(totals.get(), partition, op);
    queue_on_members(partition.team(), [&](std::size_t member) {
      scan(part_of(in, partition, member), out.detail_part(member),
           member <= last ? joined.before(member, start) : start);
    });
  });
}

/// Collective: adds up the `bins` counts that `count(member, counts)` makes on each member.
std::vector<std::uint64_t> count_on_members(
    const Team& team, std::size_t bins,
    FunctionRef<void(std::size_t, Buffer<std::uint64_t>&)> count, CallSite site);

template <class R>
concept CountsOutput = OutputRange<R> || DistributedOutput<R>;

template <DistributedRange In, class Counts, class F>
void histogram_of_parts(const char* algorithm, const In& in, Counts& counts, const F& count,
                        CallSite site) {
  collective_call(in, algorithm, [&] {
    const auto count_part = [&](std::size_t member, Buffer<std::uint64_t>& own) {
      count(in.detail_part(member), own);
    };
    expect_same(in.team(), DistributedRange<Counts>);
    const std::vector<std::uint64_t> totals =
        count_on_members(in.team(), counts.size(), count_part, site);
    if constexpr (DistributedRange<Counts>) {
      kiln::copy(totals, counts, site);
    } else {
      agree_after(in.team(), [&] { kiln::copy(totals, counts, site); });
    }
  });
}

}  // namespace detail

// All of these are collective, and mean what they do for a buffer.

template <detail::GlobalRange In, DistributedOutput Out, class F = std::plus<>>
void inclusive_scan(const In& in, Out&& out, const F& op = {}, detail::CallSite site = {}) {
  using T = detail::RangeValue<In>;
  using Acc = detail::AccumulatorFor<F, T, T, detail::RangeValue<Out>>;
  const auto scan = [&](const auto& from, const auto& to, const std::optional<Acc>& carry) {
    carry ? kiln::inclusive_scan(from, to, op, *carry, site)
          : kiln::inclusive_scan(from, to, op, site);
  };
  detail::scan_parts<Acc>("inclusive_scan", in, out, std::nullopt, op, scan, site);
}

template <detail::GlobalRange In, DistributedOutput Out, class F, Element Init>
void inclusive_scan(const In& in, Out&& out, const F& op, const Init& init,
                    detail::CallSite site = {}) {
  using Acc = detail::AccumulatorFor<F, Init, detail::RangeValue<In>, detail::RangeValue<Out>>;
  const auto scan = [&](const auto& from, const auto& to, const std::optional<Acc>& carry) {
    kiln::inclusive_scan(from, to, op, *carry, site);
  };
  detail::scan_parts<Acc>("inclusive_scan", in, out, kiln::cast<Acc>(init), op, scan, site);
}

template <detail::GlobalRange In, DistributedOutput Out, Element Init = detail::RangeValue<In>,
          class F = std::plus<>>
void exclusive_scan(const In& in, Out&& out, const Init& init = {}, const F& op = {},
                    detail::CallSite site = {}) {
  using Acc = detail::AccumulatorFor<F, Init, detail::RangeValue<In>, detail::RangeValue<Out>>;
  const auto scan = [&](const auto& from, const auto& to, const std::optional<Acc>& carry) {
    kiln::exclusive_scan(from, to, *carry, op, site);
  };
  detail::scan_parts<Acc>("exclusive_scan", in, out, kiln::cast<Acc>(init), op, scan, site);
}

/// The kept elements fill the front of `out`, which may have any partition of the same team.
template <DistributedRange In, DistributedOutput Out, class P>
std::size_t copy_if(const In& in, Out&& out, const P& predicate, detail::CallSite site = {}) {
  return detail::collective_call(in, "copy_if", [&] {
    const Team& team = in.team();
    detail::expect_same_layout(out);
    if (team.size() == 1 && team == out.team()) {
      std::size_t count = 0;
      detail::agree_after(team, [&] {
        count = kiln::copy_if(in.detail_part(0), out.detail_part(0), predicate, site);
      });
      return count;
    }
    std::vector<detail::Span> kept(team.local_executors().size());
    const auto counts = detail::from_each_member<std::size_t>(team, [&](std::size_t member) {
      const auto part = in.detail_part(member);
      Buffer<detail::RangeValue<Out>> room(detail::executor_of(team, member), part.size());
      const std::size_t count = kiln::copy_if(part, room, predicate, site);
      kept[member - team.rank()] = room.slice(0, count).detail_span();
      return count;
    });
    const detail::Partition result(team, {counts.get(), team.size()});
    detail::redistribute(
        "copy_if", result, [&](std::size_t member) { return kept[member - team.rank()]; },
        out.detail_partition(), detail::spans_of(out), site);
    return result.size();
  });
}
KILN_DETAIL_ON_TEAM(copy_if)

/// `counts` is distributed, or else each rank's own range, which gets all the counts.
template <DistributedRange In, detail::CountsOutput Counts>
void histogram(const In& bin_indices, Counts&& counts, detail::CallSite site = {}) {
  const auto count = [&](const auto& part, auto& own) { kiln::histogram(part, own, site); };
  detail::histogram_of_parts("histogram", bin_indices, counts, count, site);
}
KILN_DETAIL_ON_TEAM(histogram)

template <DistributedRange In, detail::CountsOutput Counts, detail::PlainScalar Low,
          detail::PlainScalar High>
void histogram_even(const In& samples, Counts&& counts, Low low, High high,
                    detail::CallSite site = {}) {
  const auto count = [&](const auto& part, auto& own) {
    kiln::histogram_even(part, own, low, high, site);
  };
  detail::histogram_of_parts("histogram_even", samples, counts, count, site);
}
KILN_DETAIL_ON_TEAM(histogram_even)

}  // namespace kiln
