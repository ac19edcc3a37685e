// Reflection: one way to reach the members of vectors, arrays, complex numbers, tuples and structs.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <string>
#include <tuple>
#include <utility>

#include <boost/hana/accessors.hpp>
#include <boost/hana/at.hpp>
#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/length.hpp>
#include <boost/hana/pair.hpp>

#include <kiln/core/type.hpp>
#include <kiln/core/vec.hpp>

/// Makes argument-dependent look-up search the global namespace, so that `KILN_STRUCT` may stand
/// there or in the struct's own.
struct KilnDetailGlobal {};

namespace kiln::detail {

template <class T>
struct Tag : KilnDetailGlobal {
  using type = T;
};

/// For a type with members: their `count`, `get<I>(object)` and `name<I>()`, and its `family`.
template <class T>
struct Layout {};

/// A `foreign` type is another library's, such as an Eigen matrix.
enum class Family { vec, array, complex, pair, tuple, record, foreign };

template <class T>
concept HasMembers = requires {
  Layout<T>::count;
};

template <Family F, std::size_t N>
struct IndexedLayout {
  static constexpr Family family = F;
  static constexpr std::size_t count = N;

  template <std::size_t I>
  static constexpr auto& get(auto& object) {
    if constexpr (F == Family::pair || F == Family::tuple) {
      return std::get<I>(object);
    } else {
      return object[I];
    }
  }
};

template <class T, std::size_t N>
struct Layout<Vec<T, N>> : IndexedLayout<Family::vec, N> {};
template <class T, std::size_t N>
struct Layout<std::array<T, N>> : IndexedLayout<Family::array, N> {};
template <class T, std::size_t N>
struct Layout<T[N]> : IndexedLayout<Family::array, N> {};
template <class A, class B>
struct Layout<std::pair<A, B>> : IndexedLayout<Family::pair, 2> {};
template <class... T>
struct Layout<std::tuple<T...>> : IndexedLayout<Family::tuple, sizeof...(T)> {};

template <std::floating_point T>
struct Layout<std::complex<T>> : IndexedLayout<Family::complex, 2> {
  // The standard lays a complex number out as an array of its two parts.
  template <std::size_t I, class C>
  static auto& get(C& object) {
    return reinterpret_cast<std::conditional_t<std::is_const_v<C>, const T, T>*>(&object)[I];
  }
};

template <class T>
concept KilnStruct = std::is_class_v<T> && requires {
  kiln_detail_accessors(Tag<T>{});
};

template <class T>
concept Record = KilnStruct<T> ||(std::is_class_v<T>&& boost::hana::Struct<T>::value);

template <Record T>
struct Layout<T> {
  /// A Hana sequence of pairs: a member's name, and a function that reaches it.
  static constexpr auto accessors() {
    if constexpr (KilnStruct<T>) {
      return kiln_detail_accessors(Tag<T>{});
    } else {
      return boost::hana::accessors<T>();
    }
  }

  static constexpr Family family = Family::record;
  static constexpr std::size_t count = decltype(boost::hana::length(accessors()))::value;

  template <std::size_t I>
  static constexpr auto& get(auto& object) {
    return boost::hana::second(boost::hana::at_c<I>(accessors()))(object);
  }

  template <std::size_t I>
  static const char* name() {
    const auto key = boost::hana::first(boost::hana::at_c<I>(accessors()));
    if constexpr (KilnStruct<T>) {
      return key;
    } else {
      return key.c_str();
    }
  }
};

/// For a class template that is traced as an instance of itself, `With<F>` is the same class with
/// `F<A>` for each type argument `A`.
template <class T>
struct Instance {
  using None = void;
};

template <class T>
concept TemplateStruct = KilnStruct<T> && requires {
  kiln_detail_template(Tag<T>{});
};

template <TemplateStruct T>
struct Instance<T> : decltype(kiln_detail_template(Tag<T>{})) {};

template <class T>
concept Rebindable = !requires {
  typename Instance<T>::None;
};

/// A C array is handled as the `std::array` with the same layout.
template <class T>
struct WithoutCArrays : Tag<T> {};
template <class T, std::size_t N>
struct WithoutCArrays<T[N]> : Tag<std::array<typename WithoutCArrays<T>::type, N>> {};

template <HasMembers T, std::size_t I>
using MemberType = typename WithoutCArrays<
    std::remove_cvref_t<decltype(Layout<T>::template get<I>(std::declval<T&>()))>>::type;

template <std::size_t I>
using Position = std::integral_constant<std::size_t, I>;

template <class F, std::size_t... I>
constexpr decltype(auto) with_positions(const F& f, std::index_sequence<I...>) {
  return f(Position<I>{}...);
}

/// Calls `f` once, with the position of each member of `T`.
template <HasMembers T, class F>
constexpr decltype(auto) with_members(const F& f) {
  return with_positions(f, std::make_index_sequence<Layout<T>::count>{});
}

template <class T, Family F>
concept OfFamily = HasMembers<T> && Layout<T>::family == F;

}  // namespace kiln::detail
