// Lets range-v3's `ranges::to<kiln::Buffer>` deduce the element type.
//
// range-v3 deduces only for templates whose parameters are all types, and a buffer's second is its
// access. So this adds two overloads to range-v3's own. It is no part of <kiln/kiln.hpp>, since it
// declares the namespace `ranges`, and many programs give that name to `std::ranges`.
#pragma once

#include <kiln/ranges/containers/buffer.hpp>

namespace kiln::detail {

template <template <Element, Access> class Container>
inline constexpr bool is_buffer_template = false;
template <>
inline constexpr bool is_buffer_template<Buffer> = true;

/// What `ranges::to<Buffer>()` gives.
struct ToBuffer {
  template <HostRange R>
  friend Buffer<HostValue<R>> operator|(R&& host, ToBuffer to) {
    return Buffer<HostValue<R>>(host, to.site);
  }

  CallSite site;
};

}  // namespace kiln::detail

/// \cond
// In `ranges` itself they would hide the other overloads, which a using-directive brings there.
namespace ranges::_to_ {

template <template <kiln::Element, kiln::Access> class Container>
requires kiln::detail::is_buffer_template<Container>
auto to(kiln::detail::CallSite site = {}) { return kiln::detail::ToBuffer{site}; }

template <template <kiln::Element, kiln::Access> class Container, kiln::detail::HostRange R>
requires kiln::detail::is_buffer_template<Container>
auto to(R&& host, kiln::detail::CallSite site = {}) { return host | kiln::detail::ToBuffer{site}; }

}  // namespace ranges::_to_
/// \endcond
