// Reductions of distributed ranges. Each member folds its part, and every rank joins the totals on
// the host.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <kiln/algorithms/extrema.hpp>
#include <kiln/distributed/views.hpp>

namespace kiln {
namespace detail {

/// `op(a, b)` on the host, in the types that a kernel would use.
template <class Acc, class F>
Acc join(const F& op, const Acc& a, const Acc& b) {
  return host_value(kiln::cast<Acc>(call(op, Value<Acc>(a), Value<Acc>(b))));
}

/// Collective: the fold of each part before `end` that is not empty.
template <class Acc, class R, class F>
std::unique_ptr<Acc[]> totals_of_parts(const R& in, const Partition& partition, std::size_t end,
                                       const F& op, CallSite site) {
  if (in.size() > 1 && fold_order<Acc>(op) == FoldOrder::serial) refuse_serial_operator();
  return from_each_member<Acc>(partition.team(), [&](std::size_t member) {
    if (member >= end || partition.count(member) == 0) return Acc{};
    return fold<Acc>(part_of(in, partition, member), op, std::identity{}, site).get(site);
  });
}

/// Joins the totals of the first parts, in order and as a balanced tree, so that the rounding of a
/// float sum grows only with the logarithm of the number of members.
template <class Acc, class F>
class JoinedTotals {
 public:
  JoinedTotals(const Acc* totals, const Partition& partition, const F& op)
      : totals_(totals), partition_(partition), op_(op) {}

  /// The fold of `start` and the parts before `end`, if there is any of either. `end` never falls.
  std::optional<Acc> before(std::size_t end, const std::optional<Acc>& start) {
    for (; next_ < end; ++next_) {
      if (partition_.count(next_) != 0) push({totals_[next_], 1});
    }
    if (trees_.empty()) return start;
    Acc all = trees_.back().total;
    for (std::size_t k = trees_.size() - 1; k-- > 0;) all = join(op_, trees_[k].total, all);
    return start ? join(op_, *start, all) : all;
  }

 private:
  struct Tree {
    Acc total;
    std::size_t parts;
  };

  void push(Tree tree) {
    for (; !trees_.empty() && trees_.back().parts == tree.parts; trees_.pop_back()) {
      tree = {join(op_, trees_.back().total, tree.total), 2 * tree.parts};
    }
    trees_.push_back(tree);
  }

  const Acc* totals_;
  const Partition& partition_;
  const F& op_;
  std::vector<Tree> trees_;  ///< Each of fewer parts than the one before.
  std::size_t next_ = 0;
};

/// Has the ranks compare the type and the operator of a fold.
template <class Acc, class F>
void expect_same_fold(const Team& team, const F& op) {
  expect_same(team, type_of<Acc>().id);
  expect_same_function<Acc(Acc, Acc)>(team, op);
}

template <class Acc, DistributedRange R, class F>
Acc fold_parts(const char* algorithm, const R& in, const std::optional<Acc>& start, const F& op,
               CallSite site) {
  // A built-in operator on numbers cannot throw, so no agreement need follow the join.
  constexpr bool built_in = is_commutative<F, Acc> && !declared_commutative<F>;
  return collective_call(in, algorithm, [&] {
    const Team& team = in.team();
    expect_same(team, built_in);
    expect_same_fold<Acc>(team, op);
    if (!start && in.empty()) refuse_empty(algorithm);
    const auto totals = totals_of_parts<Acc>(in, in.detail_partition(), team.size(), op, site);
    JoinedTotals<Acc, F> joined(totals.get(), in.detail_partition(), op);
    std::optional<Acc> result;
    const auto join_all = [&] { result = joined.before(team.size(), start); };
    built_in ? join_all() : agree_after(team, join_all);
    return *result;
  });
}

template <Extreme Wanted, DistributedRange R, class Less>
std::size_t locate_in_parts(const char* algorithm, const R& in, const Less& less, CallSite site) {
  if (in.empty()) return 0;
  using Best = Located<RangeValue<R>>;
  const auto located = views::transform(
      in | views::enumerate, [](const auto& i, const auto& v) { return kiln::make_pair(v, i); });
  const auto choose = [&](const Value<Best>& a, const Value<Best>& b) {
    return Choose<Wanted, Less>{less}(a, b);
  };
  return fold_parts<Best>(algorithm, located, std::nullopt, commutative(choose), site).second;
}

}  // namespace detail

// All of these are collective, and mean what they do for a buffer.

template <DistributedRange R, Element Init = detail::RangeValue<R>, class F = std::plus<>>
[[nodiscard]] auto reduce(const R& in, const Init& init = {}, const F& op = {},
                          detail::CallSite site = {}) {
  using Acc = detail::Accumulator<F, Init, detail::RangeValue<R>>;
  return detail::fold_parts<Acc>("reduce", in, kiln::cast<Acc>(init), op, site);
}

template <DistributedRange R, Element Init, class Op, class F>
[[nodiscard]] auto transform_reduce(const R& in, const Init& init, const Op& op, const F& f,
                                    detail::CallSite site = {}) {
  return detail::collective_call(in, "transform_reduce", [&] {
    return kiln::reduce(views::transform(in, f), init, op, site);
  });
}

template <DistributedRange R>
[[nodiscard]] auto sum(const R& in, detail::CallSite site = {}) {
  return detail::collective_call(in, "sum", [&] {
    return kiln::reduce(in, detail::Sum<detail::RangeValue<R>>{}, std::plus<>{}, site);
  });
}

template <DistributedRange A, DistributedRange B>
[[nodiscard]] auto inner_product(const A& a, const B& b, detail::CallSite site = {}) {
  return detail::collective_call(a, "inner_product", [&] {
    return kiln::sum(detail::elementwise(detail::WideProduct{}, a, b), site);
  });
}

template <DistributedRange A, DistributedRange B, Element Init, class Op = std::plus<>,
          class F = std::multiplies<>>
[[nodiscard]] auto inner_product(const A& a, const B& b, const Init& init, const Op& op = {},
                                 const F& product = {}, detail::CallSite site = {}) {
  return detail::collective_call(a, "inner_product", [&] {
    const auto of_pair = [&](const auto& x, const auto& y) { return detail::call(product, x, y); };
    return kiln::reduce(detail::elementwise(of_pair, a, b), init, op, site);
  });
}

template <DistributedRange R>
[[nodiscard]] detail::RangeValue<R> min_value(const R& in, detail::CallSite site = {}) {
  return detail::fold_parts<detail::RangeValue<R>>("min_value", in, std::nullopt, minimum{}, site);
}

template <DistributedRange R>
[[nodiscard]] detail::RangeValue<R> max_value(const R& in, detail::CallSite site = {}) {
  return detail::fold_parts<detail::RangeValue<R>>("max_value", in, std::nullopt, maximum{}, site);
}

template <DistributedRange R, class Less = std::less<>>
[[nodiscard]] std::size_t min_element(const R& in, const Less& less = {},
                                      detail::CallSite site = {}) {
  return detail::locate_in_parts<detail::Extreme::first_least>("min_element", in, less, site);
}

template <DistributedRange R, class Less = std::less<>>
[[nodiscard]] std::size_t max_element(const R& in, const Less& less = {},
                                      detail::CallSite site = {}) {
  return detail::locate_in_parts<detail::Extreme::first_greatest>("max_element", in, less, site);
}

template <DistributedRange R, class P>
[[nodiscard]] std::size_t count_if(const R& in, const P& predicate, detail::CallSite site = {}) {
  return detail::collective_call(in, "count_if", [&] {
    const auto holds = [&](const auto& v) { return detail::holds_for(predicate, v); };
    return kiln::transform_reduce(in, std::size_t{0}, std::plus<>{}, holds, site);
  });
}

template <DistributedRange R, detail::Broadcast X = detail::RangeValue<R>>
[[nodiscard]] std::size_t count(const R& in, const X& value, detail::CallSite site = {}) {
  return detail::collective_call(in, "count",
                                 [&] { return kiln::count_if(in, detail::equals(value), site); });
}

template <DistributedRange R, class P = std::identity>
[[nodiscard]] bool any_of(const R& in, const P& predicate = {}, detail::CallSite site = {}) {
  return detail::collective_call(in, "any_of",
                                 [&] { return kiln::count_if(in, predicate, site) != 0; });
}

template <DistributedRange R, class P = std::identity>
[[nodiscard]] bool none_of(const R& in, const P& predicate = {}, detail::CallSite site = {}) {
  return detail::collective_call(in, "none_of",
                                 [&] { return kiln::count_if(in, predicate, site) == 0; });
}

template <DistributedRange R, class P = std::identity>
[[nodiscard]] bool all_of(const R& in, const P& predicate = {}, detail::CallSite site = {}) {
  return detail::collective_call(in, "all_of",
                                 [&] { return kiln::count_if(in, predicate, site) == in.size(); });
}

// The same with a team first, for a device range of which each member takes its share.
KILN_DETAIL_ON_TEAM(reduce)
KILN_DETAIL_ON_TEAM(transform_reduce)
KILN_DETAIL_ON_TEAM(sum)
KILN_DETAIL_ON_TEAM(min_value)
KILN_DETAIL_ON_TEAM(max_value)
KILN_DETAIL_ON_TEAM(min_element)
KILN_DETAIL_ON_TEAM(max_element)
KILN_DETAIL_ON_TEAM(count_if)
KILN_DETAIL_ON_TEAM(count)
KILN_DETAIL_ON_TEAM(any_of)
KILN_DETAIL_ON_TEAM(none_of)
KILN_DETAIL_ON_TEAM(all_of)

}  // namespace kiln
