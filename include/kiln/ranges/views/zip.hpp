// Views of several ranges side by side: zip and enumerate.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>

#include <boost/hana/at.hpp>
#include <boost/hana/basic_tuple.hpp>

#include <kiln/ranges/shapes/broadcast.hpp>
#include <kiln/ranges/views/select.hpp>

namespace kiln {
namespace detail {

template <class Parts, class... R>
class Zip;

template <std::size_t... I, class... R>
class Zip<std::index_sequence<I...>, R...> {
 public:
  using value_type = std::tuple<RangeValue<R>...>;
  static constexpr bool detail_has_parts = true;

  explicit Zip(const R&... parts) : size_(common_size("zip", parts...)), parts_(parts...) {}

  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] auto detail_extents() const requires AnyShaped<R...> {
    return first_extents(part<I>()...);
  }

  [[nodiscard]] Value<value_type> detail_load(const IndexValue& i) const {
    return kiln::make_tuple(load_element(part<I>(), i)...);
  }

  void detail_store(const IndexValue& i, const Value<value_type>& element) const
      requires(Writable<R>&&...) {
    (store_element(part<I>(), i, member<I>(element)), ...);
  }

  void detail_update(const IndexValue& i, const Value<value_type>& before,
                     const Value<value_type>& after) const requires(Changeable<R> || ...) {
    (update_element(part<I>(), i, member<I>(before), member<I>(after)), ...);
  }

  void detail_places(const IndexValue& i, PlaceVisitor visit) const {
    (visit_places(part<I>(), i, visit), ...);
  }

  /// The zip of `cut(part)` for each part.
  template <class F>
  [[nodiscard]] auto detail_each_part(const F& cut) const {
    return Lazy(Zip<std::index_sequence<I...>, decltype(cut(part<I>()))...>(cut(part<I>())...));
  }

 private:
  template <std::size_t K>
  [[nodiscard]] const auto& part() const {
    return boost::hana::at_c<K>(parts_);
  }

  std::size_t size_;
  boost::hana::basic_tuple<R...> parts_;
};

template <class... R>
auto zipped(const R&... parts) {
  return Lazy(Zip<std::index_sequence_for<R...>, R...>(parts...));
}

}  // namespace detail

namespace views {

/// Tuples of the elements of ranges of one size, or of shapes that broadcast. A lambda takes the
/// tuple, or one parameter for each range. A zip of outputs is an output.
template <ReducibleRange First, ReducibleRange... Rest>
[[nodiscard]] auto zip(First&& first, Rest&&... rest) {
  (detail::check_sized<First>(), ..., detail::check_sized<Rest>());
  if constexpr (detail::AnyShaped<First, Rest...>) {
    const auto extents = detail::joined_extents(first, rest...);
    return detail::zipped(detail::fitted(first, extents), detail::fitted(rest, extents)...);
  } else {
    return detail::zipped(detail::hold(first), detail::hold(rest)...);
  }
}

/// Tuples of each element's position, an `int64_t`, and the element.
inline constexpr auto enumerate = detail::adaptor([]<class R>(R&& range) {
  const auto positions = detail::tabulated(detail::extent_of(range), detail::FromStart{});
  return views::zip(positions, std::forward<R>(range));
});

}  // namespace views
}  // namespace kiln
