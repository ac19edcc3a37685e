// Moves elements between device memory and any standard or range-v3 range on the host.
#pragma once

#include <concepts>
#include <cstddef>
#include <iterator>
#include <memory>
#include <ranges>
#include <type_traits>
#include <vector>

#include <kiln/ranges/range.hpp>

namespace kiln::detail {

template <class R>
concept HostRange = !DeviceRange<R> && std::ranges::range<R&>;

template <class R, class T>
concept HostInput = HostRange<R> && requires(R& r) {
  static_cast<T>(*std::ranges::begin(r));
};

template <class R, class T>
concept HostOutput = HostRange<R> && requires(R& r, const T& value) {
  *std::ranges::begin(r) = value;
};

template <class R, class T>
concept ContiguousOf = std::ranges::contiguous_range<R&> && std::ranges::sized_range<R&> &&
    std::same_as<std::ranges::range_value_t<R&>, T>;

template <bool Reads, bool Writes, Access Allowed>
constexpr void check_host() {
  static_assert(!Reads || host_reads(Allowed),
                "The host cannot read this buffer: it is host_write_only or host_no_access.");
  static_assert(
      !Writes || host_writes(Allowed),
      "The host cannot write this buffer: it is const, host_read_only or host_no_access.");
}

/// Holds a `T` in a vector. A `std::vector<bool>` has no bytes to point at.
template <class T>
using Addressable = std::conditional_t<std::same_as<T, bool>, unsigned char, T>;

/// Calls `use(data, count)` on the elements of `range` as `T`, copying them only if it must.
template <class T, class R, class F>
auto with_host_elements(R& range, const F& use) {
  if constexpr (ContiguousOf<R, T>) {
    return use(std::ranges::data(range), std::ranges::size(range));
  } else {
    std::vector<Addressable<T>> elements;
    if constexpr (std::ranges::sized_range<R&>) elements.reserve(std::ranges::size(range));
    for (auto&& element : range) elements.push_back(static_cast<T>(element));
    return use(elements.data(), elements.size());
  }
}

template <class T, class R>
void upload(R& range, const Span& to, CallSite site) {
  with_host_elements<T>(range, [&](const void* data, std::size_t count) {
    require_same_size("copy", count, to.count);
    write_span(to, data, site);
  });
}

template <class T, class R>
void download(const Span& from, R& range, CallSite site) {
  require_same_size("copy", from.count, std::ranges::distance(range));
  if constexpr (ContiguousOf<R, T>) {
    read_span(from, std::ranges::data(range), site);
  } else {
    std::vector<Addressable<T>> elements(from.count);
    read_span(from, elements.data(), site);
    auto next = std::ranges::begin(range);
    for (const auto& element : elements) {
      *next = static_cast<T>(element);
      ++next;
    }
  }
}

}  // namespace kiln::detail
