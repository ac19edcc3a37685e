// Splits one range of tuples into keys and values.
#pragma once

#include <cstddef>
#include <utility>

#include <kiln/ranges/views/mapped.hpp>

namespace kiln::detail {

/// A zip, or any other range of pairs or tuples. The first member is a key, and the rest its value.
template <class R>
concept KeyedRange = ReducibleRange<R> &&
    (OfFamily<RangeValue<R>, Family::tuple> ||
     OfFamily<RangeValue<R>, Family::pair>)&&(Layout<RangeValue<R>>::count > 1);

struct KeyOfRow {
  template <Traced X>
  auto operator()(const X& row) const {
    return member<0>(row);
  }
};

/// The second member, or a tuple of all after the first.
struct ValueOfRow {
  template <Traced X>
  auto operator()(const X& row) const {
    return with_members<ElementOf<X>>([&](auto, auto... i) {
      if constexpr (sizeof...(i) == 1) {
        return member<1>(row);
      } else {
        return kiln::make_tuple(member<i()>(row)...);
      }
    });
  }
};

inline constexpr KeyOfRow key_of_row;
inline constexpr ValueOfRow value_of_row;

}  // namespace kiln::detail
