// `group_by` and `exact_sum` on distributed ranges.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <kiln/algorithms/exact_sum.hpp>
#include <kiln/algorithms/group_by.hpp>
#include <kiln/distributed/container.hpp>
#include <kiln/distributed/reduce.hpp>

namespace kiln {
namespace detail {

/// The keys and the totals of one member.
using GroupSpans = std::pair<Span, Span>;

/// Collective: `local(member)` gives a member's own groups. Each then goes to the member that its
/// key's hash names, which folds those of one key. Returns the groups of the members in this
/// process.
std::vector<GroupSpans> group_across(const Team& team, FunctionRef<GroupSpans(std::size_t)> local,
                                     const AnyFunction& combine, CallSite site);

/// Collective: the words of `part(member)`, added up over all members.
ExactWords add_exact_words(const Team& team, const Type& element,
                           FunctionRef<ExactWords(std::size_t)> part);

template <DistributedRange Keys>
struct GroupsOfParts<Keys> {
  template <class Values, class F>
  static auto of(const Keys& keys, const Values& values, const F& op, CallSite site) {
    using Key = RangeValue<Keys>;
    using Acc = GroupTotal<F, RangeValue<Values>>;
    return collective_call(keys, "group_by", [&] {
      const Partition& partition = common_partition("group_by", keys, values);
      const Team& team = partition.team();
      expect_same_fold<Acc>(team, op);
      const auto combine = AnyFunction::of<Acc(Acc, Acc)>(op);
      const auto local = [&](std::size_t member) {
        return run_group_by(AnyRange::input(keys.detail_part(member)),
                            AnyRange::input<Acc>(part_of(values, partition, member)), combine,
                            site);
      };
      const std::vector<GroupSpans> parts = group_across(team, local, combine, site);
      const auto own = [&](std::size_t member) { return parts[member - team.rank()]; };
      const auto counts = from_each_member<std::size_t>(
          team, [&](std::size_t member) { return own(member).first.count; });
      const std::vector<std::size_t> sizes(counts.get(), counts.get() + team.size());
      std::pair all(Distributed<Key>::with_sizes(team, sizes),
                    Distributed<Acc>::with_sizes(team, sizes));
      queue_on_members(team, [&](std::size_t member) {
        copy_span(own(member).first, all.first.detail_part(member).detail_span(), site);
        copy_span(own(member).second, all.second.detail_part(member).detail_span(), site);
      });
      return all;
    });
  }
};

template <DistributedRange R>
struct ExactWordsOfParts<R> {
  template <class T>
  static ExactWords of(const R& in, CallSite site) {
    return collective_call(in, "exact_sum", [&] {
      return add_exact_words(in.team(), type_of<T>(), [&](std::size_t member) {
        return add_exactly(AnyRange::input<T>(in.detail_part(member)), site);
      });
    });
  }
};

}  // namespace detail
}  // namespace kiln
