// views::segments: the elements of uneven segments as one flat range.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <tuple>

#include <kiln/ranges/views/lazy.hpp>

namespace kiln {
namespace detail {

template <class R>
concept OffsetRange = DeviceRange<R> && std::integral<RangeValue<R>>;  // Offsets are integers.

class Segments {
 public:
  using value_type = std::tuple<std::int64_t, std::int64_t>;

  /// Checks and copies offsets that are loaded as 64-bit integers.
  static Segments of(const AnyRange& offsets, CallSite site);
  /// Takes such offsets on trust: they rise from `first` by `size` in all.
  Segments(Span offsets, std::int64_t first, std::size_t size, CallSite site);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Value<value_type> detail_load(const IndexValue& i) const;

 private:
  Span offsets_;
  Span marks_;  ///< The segment of every few elements, which leaves each a short search.
  std::int64_t first_;
  std::size_t size_;
};

struct MakeSegments {
  template <OffsetRange R>
  [[nodiscard]] Lazy<Segments> operator()(const R& offsets, CallSite site = {}) const {
    return Lazy(Segments::of(AnyRange::input<std::int64_t>(offsets), site));
  }
};

}  // namespace detail

namespace views {

/// For each position from the first offset up to the last, the segment that holds it and its rank
/// there, as a tuple of `int64_t`. Each is an element of its own, so work on them is shared evenly
/// however uneven the segments are. The offsets are read at once, and throw if they descend.
inline constexpr detail::MakeSegments segments;

}  // namespace views
}  // namespace kiln
