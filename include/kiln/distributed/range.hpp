// Distributed ranges: a partition, and a device range for each of its parts.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <kiln/algorithms/transform.hpp>
#include <kiln/distributed/partition.hpp>
#include <kiln/engine/trace_digest.hpp>
#include <kiln/ranges/views/select.hpp>

namespace kiln {

/// A `Distributed`, or a view or an expression of one.
template <class R>
concept DistributedRange = detail::InParts<R>;

namespace detail {

template <DistributedRange R>
using PartOf = decltype(std::declval<R&>().detail_part(0));

}  // namespace detail

/// A distributed range whose elements lie in buffers, and so can be written.
template <class R>
concept DistributedOutput = DistributedRange<R> && OutputRange<detail::PartOf<R>>;

namespace detail {

/// A range of global size: distributed, or a device range of which each member takes its share.
template <class R>
concept GlobalRange = DistributedRange<R> || DeviceRange<R>;

template <class X>
concept GlobalSource = GlobalRange<X> || Broadcast<X>;

/// What has to exchange elements as it is computed, and so can only be assigned: a stencil.
template <class X>
concept Exchanging = requires(const X& x) {
  x.detail_layout();
};

template <class X>
concept AssignedSource = GlobalSource<X> || Exchanging<X>;

/// Has the ranks compare the element type and the partition of `range`, in the call they are in.
template <DistributedRange R>
void expect_same_layout(const R& range) {
  expect_same(range.team(), type_of<RangeValue<R>>().id);
  range.detail_partition().expect_same();
}

/// The same for what `f` computes. Its type would not do: equal lambdas in two places differ in it.
template <class Signature, class F>
void expect_same_function(const Team& team, const F& f) {
  if (!spans_ranks(team)) return;
  Trace trace;
  trace_hook<Signature>(trace, "compared", f);
  expect_same(team, trace_digest(trace));
}

/// A `collective_call` on a range, which must have the same layout in all ranks.
template <DistributedRange R, class F>
auto collective_call(const R& range, const char* name, const F& body) {
  return collective_call(range.team(), name, [&] {
    expect_same_layout(range);
    return body();
  });
}

/// One member's elements of a device range. The empty `anchor` puts them on its executor.
template <class R>
struct Share {
  using value_type = RangeValue<R>;

  [[nodiscard]] std::size_t size() const { return elements.size(); }
  [[nodiscard]] Value<value_type> detail_load(const IndexValue& i) const {
    use_span(anchor);
    return load_element(elements, i);
  }

  R elements;
  Span anchor;
};

/// What `x` gives to one member. It may throw in one rank alone, so only a member's step calls it.
template <GlobalSource X>
auto part_of(X& x, const Partition& partition, std::size_t member) {
  if constexpr (DistributedRange<X>) {
    return x.detail_part(member);
  } else if constexpr (DeviceRange<X>) {
    require_same_size("A distributed call", x.size(), partition.size());
    auto elements = window<FromOffset>(x, partition.offset(member), partition.count(member));
    return Lazy(Share<decltype(elements)>{
        elements, allocate_span(executor_of(partition.team(), member), type_of<char>(), 0)});
  } else {
    return x;
  }
}

/// The one partition of the distributed ranges among `operands`.
template <class... X>
const Partition& common_partition(const char* what, const X&... operands) {
  const Partition* found = nullptr;
  const auto take = [&]<class Y>(const Y& operand) {
    if constexpr (DistributedRange<Y>) {
      if (found != nullptr) found->require_same(what, operand.detail_partition());
      found = &operand.detail_partition();
    }
  };
  (take(operands), ...);
  return *found;
}

/// The elements of a device range as `T`, side by side in device memory: copied only if need be.
template <Element T, DeviceRange R>
Span stored_as(const R& range, CallSite site) {
  if constexpr (Spanned<R> && std::same_as<RangeValue<R>, T>) {
    return range.detail_span();
  } else {
    return Buffer<T>(range, site).detail_span();
  }
}

/// Gives the memory of each part of `out`, for calls that move elements between members.
template <DistributedRange Out>
auto spans_of(Out& out) {
  static_assert(Spanned<PartOf<Out>>,
                "Elements move between members here, so the output must be a kiln::Distributed or "
                "a slice of one.");
  check_writable<PartOf<Out>>();
  return [&out](std::size_t member) -> Span { return out.detail_part(member).detail_span(); };
}

/// Collective: `out = in`. `what` names the operation in an error.
template <DistributedOutput Out, AssignedSource In>
void assign_parts(Out& out, const In& in, const char* what, CallSite site) {
  collective_call(out, what, [&] {
    if constexpr (Exchanging<In>) {
      in.detail_write(out, what, site);
    } else {
      const Partition& partition = common_partition(what, in, out);
      queue_on_members(partition.team(), [&](std::size_t member) {
        assign(out.detail_part(member), part_of(in, partition, member), what, site);
      });
    }
  });
}

/// Collective: copies `in` to the host range of the root, or else of every process. Those call
/// `make_room` first.
template <DistributedRange In, class Host, class F = void (*)()>
void gather_into(
    const In& in, Host& host, std::optional<Root> root, CallSite site, F make_room = [] {}) {
  collective_call(in, "a copy to the host", [&] {
    using T = RangeValue<In>;
    const Partition& partition = in.detail_partition();
    std::vector<Addressable<T>> between;
    void* target = nullptr;
    agree_after(partition.team(), [&] {
      if (!holds_host_range(partition.team(), root)) return;
      make_room();
      if constexpr (Countable<Host>) require_same_size("copy", in.size(), host_size(host));
      if constexpr (ContiguousOf<Host, T>) {
        target = std::ranges::data(host);
      } else {
        between.resize(in.size());
        target = between.data();
      }
    });
    const auto source = [&](std::size_t m) { return stored_as<T>(in.detail_part(m), site); };
    gather_parts(partition, source, target, root, site);
    agree_after(partition.team(), [&] {
      if constexpr (!ContiguousOf<Host, T>) {
        if (holds_host_range(partition.team(), root)) write_host_elements<T>(between, host);
      }
    });
  });
}

/// The members that containers and views have in common.
template <class Self, class T>
class DistributedMembers : public KilnDetailOperators {
 public:
  using value_type = T;

  /// The number of elements in all parts together.
  [[nodiscard]] std::size_t size() const { return partition_.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] const Team& team() const { return partition_.team(); }
  /// The number of elements that each member of the team has.
  [[nodiscard]] std::vector<std::size_t> part_sizes() const { return partition_.sizes(); }

  /// Collective: all the elements, in every rank.
  [[nodiscard]] std::vector<T> to_vector(CallSite site = {}) const {
    return gathered(std::nullopt, site);
  }
  /// Collective: all the elements in the root, and none in the other ranks.
  [[nodiscard]] std::vector<T> to_vector(Root root, CallSite site = {}) const {
    return gathered(root, site);
  }

  [[nodiscard]] const Partition& detail_partition() const { return partition_; }

 protected:
  explicit DistributedMembers(Partition partition) : partition_(std::move(partition)) {}

  Partition partition_;

 private:
  [[nodiscard]] std::vector<T> gathered(std::optional<Root> root, CallSite site) const {
    std::vector<T> elements;
    const Self& self = static_cast<const Self&>(*this);
    gather_into(self, elements, root, site, [&] { elements.resize(size()); });
    return elements;
  }
};

template <class F>
using MadeBy = std::invoke_result_t<const F&, std::size_t>;

/// The distributed range whose parts are `make(member)`. It owns what it reads.
template <class F>
class Spread : public DistributedMembers<Spread<F>, RangeValue<MadeBy<F>>> {
 public:
  Spread(Partition partition, F make)
      : DistributedMembers<Spread, RangeValue<MadeBy<F>>>(std::move(partition)),
        make_(std::move(make)) {}
  KILN_DETAIL_HANDLE(Spread)

  /// Collective: writes a range of the same partition, or one value to every element.
  template <AssignedSource In>
  const Spread& operator=(const In& in) const {
    return write(in);
  }
  const Spread& operator=(const Spread& in) const { return write(in); }

  [[nodiscard]] MadeBy<F> detail_part(std::size_t member) const { return make_(member); }

  HandleState detail_state;

 private:
  template <class In>
  const Spread& write(const In& in) const {
    detail_state.check_assignable();
    assign_parts(*this, in, "An assignment", CallSite::unknown());
    return *this;
  }

  F make_;
};

/// `x` in a form that can be kept.
template <GlobalSource X>
auto hold_global(X&& x) {
  if constexpr (requires { x.local_parts(); }) {
    return x.view();
  } else {
    return hold(std::forward<X>(x));
  }
}

/// The distributed range whose parts are `f` of the operands' parts.
template <class F, class... X>
auto partwise(const char* what, F f, X&&... operands) {
  const Partition partition = common_partition(what, operands...);
  return Spread(partition,
                [f = std::move(f), partition, ... held = hold_global(std::forward<X>(operands))](
                    std::size_t member) { return f(part_of(held, partition, member)...); });
}

/// Collective: a device range, such as an `iota`, cut by the team's weights.
template <DeviceRange R>
auto spread_over(const Team& team, const R& range) {
  // Copying the range runs users' code, so it comes before the agreement on its size.
  return collective_call(team, "a new range", [&] {
    auto kept = std::make_shared<const decltype(hold(range))>(hold(range));
    const Partition partition = Partition::weighted(team, range.size());
    return Spread(partition, [partition, kept](std::size_t member) {
      return part_of(*kept, partition, member);
    });
  });
}

}  // namespace detail
}  // namespace kiln

/// Adds the form of `algorithm` that takes a team first, for input that holds no distributed range.
#define KILN_DETAIL_ON_TEAM(algorithm)                                                      \
  template <DeviceRange R, class... Rest>                                                   \
  auto algorithm(const Team& team, const R& in, Rest&&... rest) {                           \
    return (algorithm)(::kiln::detail::spread_over(team, in), std::forward<Rest>(rest)...); \
  }

/// \cond
template <class F>
KILN_DETAIL_VECTOR_OF(kiln::detail::Spread<F>);
/// \endcond
