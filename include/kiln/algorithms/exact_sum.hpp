// exact_sum: the correctly rounded sum of floats.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include <kiln/algorithms/group_by.hpp>

namespace kiln {
namespace detail {

/// The exact sums of the scalars of some elements, as integers. Those of the same type of element
/// are joined by adding them word by word, modulo 2^64.
using ExactWords = std::vector<std::uint64_t>;

std::size_t exact_words_for(const Type& element);
/// The scalars of `in.type()` are floats and doubles. It waits.
ExactWords add_exactly(const AnyRange& in, CallSite site);
/// Writes an object of the type `element`.
void round_exact_sum(const ExactWords& words, const Type& element, void* result);

template <class T>
constexpr bool has_only_floats() {
  if constexpr (HasMembers<T>) {
    return with_members<T>(
        [](auto... i) { return (has_only_floats<MemberType<T, i()>>() && ...); });
  } else {
    return std::floating_point<T>;
  }
}

/// The words of a range that is cut into parts. Its own header specialises it.
template <class R>
struct ExactWordsOfParts {};

struct ExactSum {
  template <class R>
  requires ReducibleRange<R> || InParts<R>
  [[nodiscard]] auto operator()(const R& in, CallSite site = {}) const {
    using T = GroupTotal<std::plus<>, RangeValue<R>>;
    static_assert(has_only_floats<T>(),
                  "kiln::exact_sum adds floats. For integers, kiln::sum is already exact.");
    T result{};
    if constexpr (InParts<R>) {
      round_exact_sum(ExactWordsOfParts<R>::template of<T>(in, site), type_of<T>(), &result);
    } else {
      round_exact_sum(add_exactly(AnyRange::input<T>(in), site), type_of<T>(), &result);
    }
    return result;
  }
};

}  // namespace detail

/// `exact_sum(range)` is the true sum, rounded once to the nearest, so it has the same bits on
/// every device, team and partition. It is infinite if it is too large or an element is, and NaN if
/// one is or both infinities occur. Vectors, tuples and structs of floats are summed member by
/// member.
inline constexpr detail::ExactSum exact_sum;

}  // namespace kiln
