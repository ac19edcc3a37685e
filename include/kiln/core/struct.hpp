// KILN_STRUCT, which makes a user's struct an element type.
#pragma once

#include <type_traits>

#include <boost/preprocessor/punctuation/comma_if.hpp>
#include <boost/preprocessor/seq/for_each_i.hpp>
#include <boost/preprocessor/stringize.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

#include <kiln/core/layout.hpp>

namespace kiln::detail {

template <auto Pointer>
struct Accessor {
  constexpr auto& operator()(auto& object) const { return object.*Pointer; }
};

}  // namespace kiln::detail

/// `KILN_STRUCT(Body, mass, pos, vel);` lists every data member of a struct, at most 64, which a
/// device then holds with the host's layout. It stands in the struct's namespace or the global one.
///
/// It declares two functions: the members as Hana accessors, and the traced struct that a lambda
/// sees, whose members have the same names and the types that `Forms` gives them.
#define KILN_STRUCT(Struct, ...)                                                                   \
  [[maybe_unused]] constexpr auto kiln_detail_accessors(::kiln::detail::Tag<Struct>) {             \
    return ::boost::hana::make_basic_tuple(                                                        \
        KILN_DETAIL_MEMBERS(KILN_DETAIL_ACCESSOR, Struct, __VA_ARGS__));                           \
  }                                                                                                \
  template <class Forms>                                                                           \
  auto kiln_detail_traced_struct(::kiln::detail::Tag<Struct>, Forms) {                             \
    struct KilnTraced {                                                                            \
      explicit KilnTraced(typename Forms::Source& kiln_source)                                     \
          : KILN_DETAIL_MEMBERS(KILN_DETAIL_INITIALISE, Struct, __VA_ARGS__) {}                    \
      KILN_DETAIL_MEMBERS(KILN_DETAIL_DECLARE, Struct, __VA_ARGS__)                                \
      static constexpr auto detail_pointers() {                                                    \
        return ::boost::hana::make_basic_tuple(                                                    \
            KILN_DETAIL_MEMBERS(KILN_DETAIL_POINTER, KilnTraced, __VA_ARGS__));                    \
      }                                                                                            \
    };                                                                                             \
    return ::kiln::detail::Tag<KilnTraced>{};                                                      \
  }                                                                                                \
  template <class KilnSelf>                                                                        \
  constexpr auto kiln_detail_has_more(::kiln::detail::Tag<Struct>, KilnSelf*)                      \
      ->decltype(KilnSelf{KILN_DETAIL_MEMBERS(KILN_DETAIL_BRACES, Struct, __VA_ARGS__), {}},       \
                 true) {                                                                           \
    return std::is_aggregate_v<KilnSelf>;                                                          \
  }                                                                                                \
  [[maybe_unused]] constexpr bool kiln_detail_has_more(::kiln::detail::Tag<Struct>, const void*) { \
    return false;                                                                                  \
  }                                                                                                \
  static_assert(                                                                                   \
      !kiln_detail_has_more(::kiln::detail::Tag<Struct>{}, static_cast<Struct*>(nullptr)),         \
      "KILN_STRUCT must list every data member: one left out would be lost on the device.")

#define KILN_DETAIL_MEMBERS(macro, Struct, ...) \
  BOOST_PP_SEQ_FOR_EACH_I(macro, Struct, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))
#define KILN_DETAIL_ACCESSOR(r, Struct, i, member) \
  BOOST_PP_COMMA_IF(i)::boost::hana::make_pair(    \
      +BOOST_PP_STRINGIZE(member), ::kiln::detail::Accessor<&Struct::member>{})
#define KILN_DETAIL_INITIALISE(r, Struct, i, member) BOOST_PP_COMMA_IF(i) member(kiln_source)
#define KILN_DETAIL_DECLARE(r, Struct, i, member) \
  typename Forms::template Of<decltype(Struct::member)> member;
#define KILN_DETAIL_POINTER(r, Struct, i, member) BOOST_PP_COMMA_IF(i) & Struct::member
#define KILN_DETAIL_BRACES(r, Struct, i, member) \
  BOOST_PP_COMMA_IF(i) {}
