// Moves elements between device memory and any standard or range-v3 range on the host.
#pragma once

#include <concepts>
#include <cstddef>
#include <iterator>
#include <memory>
#include <ranges>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <kiln/ranges/range.hpp>

namespace kiln::detail {

template <class I, class End = I>
concept HostIterator = requires(I& at, const End& end) {
  *at;
  ++at;
  { at != end } -> std::convertible_to<bool>;
};

// Some of range-v3's views are no standard ranges. An iota of 64-bit integers, for one, measures
// distances in a class. So whatever a `for` loop can walk through its members counts too.
template <class R>
concept HostRange =
    !DeviceRange<R> &&
    (std::ranges::range<R&> ||
     HostIterator<decltype(std::declval<R&>().begin()), decltype(std::declval<R&>().end())>);

template <HostRange R>
auto host_begin(R& range) {
  if constexpr (std::ranges::range<R&>) {
    return std::ranges::begin(range);
  } else {
    return range.begin();
  }
}

template <HostRange R>
auto host_end(R& range) {
  if constexpr (std::ranges::range<R&>) {
    return std::ranges::end(range);
  } else {
    return range.end();
  }
}

template <class R>
using HostBegin = decltype(host_begin(std::declval<R&>()));

template <class R>
using HostValue = std::iter_value_t<HostBegin<R>>;

/// Whether the range can be counted first and walked afterwards.
template <class R>
concept Countable = std::ranges::sized_range<R&> || std::ranges::forward_range<R&> ||
    std::derived_from<typename HostBegin<R>::iterator_concept, std::forward_iterator_tag>;

template <Countable R>
std::size_t host_size(R& range) {
  if constexpr (std::ranges::range<R&>) {
    return static_cast<std::size_t>(std::ranges::distance(range));
  } else {
    std::size_t count = 0;
    for (auto at = range.begin(); at != range.end(); ++at) ++count;
    return count;
  }
}

template <class I, class T>
concept ReadsAs = requires(I& at) {
  static_cast<T>(*at);
};

template <class R, class T>
concept HostInput = HostRange<R> && ReadsAs<HostBegin<R>, T>;

template <class I, class T>
concept HostInputIterator = HostIterator<I> && ReadsAs<I, T>;

template <class I, class T>
concept TakesWhole = requires(I& at, const T& value) {
  *at = value;
};

// A zip of two host ranges takes pairs, and Kiln's zip gives tuples.
template <class I, class T>
concept TakesAsPair =
    std::tuple_size<T>::value == 2 &&
    TakesWhole<I, std::pair<std::tuple_element_t<0, T>, std::tuple_element_t<1, T>>>;

template <class R, class T>
concept HostOutput = HostRange<R> &&(TakesWhole<HostBegin<R>, T> || TakesAsPair<HostBegin<R>, T>);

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

template <class T, class R>
std::vector<Addressable<T>> read_host_elements(R& range) {
  std::vector<Addressable<T>> elements;
  if constexpr (std::ranges::sized_range<R&>) elements.reserve(std::ranges::size(range));
  for (auto&& element : range) elements.push_back(static_cast<T>(element));
  return elements;
}

/// Calls `use(data, count)` on the elements of `range` as `T`, copying them only if it must.
template <class T, class R, class F>
auto with_host_elements(R& range, const F& use) {
  if constexpr (ContiguousOf<R, T>) {
    return use(std::ranges::data(range), std::ranges::size(range));
  } else {
    std::vector<Addressable<T>> elements = read_host_elements<T>(range);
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

/// Writes `elements` to a range of their size. A range that can be walked only once shows its size
/// as it is written, so it may be changed although this throws.
template <class T, class R>
void write_host_elements(const std::vector<Addressable<T>>& elements, R& range) {
  std::size_t count = 0;
  auto at = host_begin(range);
  for (const auto end = host_end(range); at != end; ++at, ++count) {
    if (count >= elements.size()) continue;
    if constexpr (TakesWhole<HostBegin<R>, T>) {
      *at = static_cast<T>(elements[count]);
    } else {
      *at = std::pair(std::get<0>(elements[count]), std::get<1>(elements[count]));
    }
  }
  require_same_size("copy", elements.size(), count);
}

template <class T, class R>
void download(const Span& from, R& range, CallSite site) {
  if constexpr (Countable<R>) require_same_size("copy", from.count, host_size(range));
  if constexpr (ContiguousOf<R, T>) {
    read_span(from, std::ranges::data(range), site);
  } else {
    std::vector<Addressable<T>> elements(from.count);
    read_span(from, elements.data(), site);
    write_host_elements<T>(elements, range);
  }
}

/// Two iterators as a host range.
template <class I>
struct Between {
  [[nodiscard]] I begin() const { return first; }
  [[nodiscard]] I end() const { return last; }

  I first;
  I last;
};

/// range-v3's `ranges::to` makes only containers that are ranges, and asks their iterator for the
/// element type. This is that iterator for a buffer. It cannot be obtained, and to the standard
/// library it is none, so a buffer is still no `std::ranges::range`.
template <class T>
struct NominalIterator {
  using value_type = T;
  using difference_type = std::ptrdiff_t;

  T operator*() const;
  NominalIterator& operator++();
  NominalIterator operator++(int);
  bool operator==(const NominalIterator&) const = default;
};

template <class T>
NominalIterator<T> refuse_iteration() {
  static_assert(sizeof(T) == 0, "The host cannot iterate over a Buffer. Use map() or to_vector().");
  return {};
}

}  // namespace kiln::detail

/// \cond
template <class T>
struct std::incrementable_traits<kiln::detail::NominalIterator<T>> {};
/// \endcond
