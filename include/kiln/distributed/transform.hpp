// Element-wise algorithms on distributed ranges, and copies between partitions and the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <kiln/algorithms/generate.hpp>
#include <kiln/distributed/container.hpp>
#include <kiln/distributed/views.hpp>

namespace kiln {

// All of these are collective, and mean what they do for a buffer.

template <detail::GlobalRange In, DistributedOutput Out, class F>
void transform(const In& in, Out&& out, const F& f, detail::CallSite site = {}) {
  detail::collective_call(out, "transform", [&] {
    const detail::Partition& partition = detail::common_partition("transform", in, out);
    detail::queue_on_members(partition.team(), [&](std::size_t member) {
      kiln::transform(detail::part_of(in, partition, member), out.detail_part(member), f, site);
    });
  });
}

template <detail::GlobalRange A, detail::GlobalRange B, DistributedOutput Out, class F>
void transform(const A& a, const B& b, Out&& out, const F& f, detail::CallSite site = {}) {
  detail::collective_call(out, "transform", [&] {
    const detail::Partition& partition = detail::common_partition("transform", a, b, out);
    detail::queue_on_members(partition.team(), [&](std::size_t member) {
      kiln::transform(detail::part_of(a, partition, member), detail::part_of(b, partition, member),
                      out.detail_part(member), f, site);
    });
  });
}

template <DistributedRange In, class F>
[[nodiscard]] auto transform(const In& in, const F& f, detail::CallSite site = {}) {
  return detail::collective_call(in, "transform", [&] {
    return Distributed<detail::CallResult<F, detail::RangeValue<In>>>(views::transform(in, f),
                                                                      site);
  });
}
KILN_DETAIL_ON_TEAM(transform)

template <DistributedRange R, class F>
void for_each(R&& range, const F& f, detail::CallSite site = {}) {
  detail::collective_call(range, "for_each", [&] {
    detail::queue_on_members(range.team(), [&](std::size_t member) {
      kiln::for_each(range.detail_part(member), f, site);
    });
  });
}
KILN_DETAIL_ON_TEAM(for_each)

template <DistributedOutput Out, detail::Broadcast X = detail::RangeValue<Out>>
void fill(Out&& out, const X& value, detail::CallSite site = {}) {
  detail::assign_parts(out, value, "fill", site);
}

/// `out[i] = f(i)`, for the global index `i`.
template <DistributedOutput Out, class F>
void tabulate(Out&& out, const F& f, detail::CallSite site = {}) {
  kiln::transform(views::iota(std::int64_t{0}, static_cast<std::int64_t>(out.size())), out, f,
                  site);
}

/// Copies between any two partitions of one team, converting elements.
template <DistributedRange In, DistributedOutput Out>
void copy(const In& in, Out&& out, detail::CallSite site = {}) {
  detail::collective_call(in, "copy", [&] {
    detail::expect_same_layout(out);
    detail::require_same_size("copy", in.size(), out.size());
    const auto source = [&](std::size_t member) {
      return detail::stored_as<detail::RangeValue<Out>>(in.detail_part(member), site);
    };
    detail::redistribute("copy", in.detail_partition(), source, out.detail_partition(),
                         detail::spans_of(out), site);
  });
}

/// Each member computes its share of a device range, or of a stencil of the same partition.
template <class In, DistributedOutput Out>
requires DeviceRange<In> || detail::Exchanging<In>
void copy(const In& in, Out&& out, detail::CallSite site = {}) {
  detail::assign_parts(out, in, "copy", site);
}

/// Each rank uploads its share of a host range that all of them hold.
template <DistributedOutput Out, detail::HostInput<detail::RangeValue<Out>> In>
void copy(In&& in, Out&& out, detail::CallSite site = {}) {
  detail::scatter_from(in, out, std::nullopt, site);
}

/// Scatters the root's host range. Those of the other ranks are ignored.
template <DistributedOutput Out, detail::HostInput<detail::RangeValue<Out>> In>
void copy(In&& in, Out&& out, Root root, detail::CallSite site = {}) {
  detail::scatter_from(in, out, root, site);
}

/// Gathers all the elements into the host range of every rank.
template <DistributedRange In, detail::HostOutput<detail::RangeValue<In>> Out>
void copy(const In& in, Out&& out, detail::CallSite site = {}) {
  detail::gather_into(in, out, std::nullopt, site);
}

/// Gathers them into the root's. Those of the other ranks are ignored.
template <DistributedRange In, detail::HostOutput<detail::RangeValue<In>> Out>
void copy(const In& in, Out&& out, Root root, detail::CallSite site = {}) {
  detail::gather_into(in, out, root, site);
}

}  // namespace kiln
