// KILN_TEMPLATE_STRUCT, which makes the instances of a user's class template element types.
#pragma once

#include <cstddef>

#include <kiln/core/struct.hpp>

namespace kiln::detail {

template <template <class...> class C, class... A>
struct OverTypes {
  template <template <class> class F>
  using With = C<F<A>...>;
};

template <template <class...> class C, class... A>
OverTypes<C, A...> instance_of(Tag<C<A...>>);

// Clang 14 matches a template only by its exact parameters.
#define KILN_DETAIL_X(Name, Integer)                                                   \
  template <template <class, Integer> class C, class A, Integer N>                     \
  struct Name {                                                                        \
    template <template <class> class F>                                                \
    using With = C<F<A>, N>;                                                           \
  };                                                                                   \
  template <template <class, Integer, Integer> class C, class A, Integer M, Integer N> \
  struct Name##s {                                                                     \
    template <template <class> class F>                                                \
    using With = C<F<A>, M, N>;                                                        \
  };                                                                                   \
  template <template <class, Integer> class C, class A, Integer N>                     \
  Name<C, A, N> instance_of(Tag<C<A, N>>);                                             \
  template <template <class, Integer, Integer> class C, class A, Integer M, Integer N> \
  Name##s<C, A, M, N> instance_of(Tag<C<A, M, N>>);
KILN_DETAIL_X(OverTypeAndInt, int)
KILN_DETAIL_X(OverTypeAndSize, std::size_t)
#undef KILN_DETAIL_X

}  // namespace kiln::detail

/// `KILN_TEMPLATE_STRUCT(Ray, origin, direction);` lists every data member of a class template, as
/// `KILN_STRUCT` does. A lambda sees a `Ray<float>` as a `Ray<Value<float>>`, with its methods and
/// operators, so the type of each member must follow from the template's arguments. Those are
/// types, or one type and then one or two `int`s or `std::size_t`s.
#define KILN_TEMPLATE_STRUCT(Template, ...)                                                       \
  template <class KilnSelf>                                                                       \
  auto kiln_detail_template(::kiln::detail::Tag<KilnSelf> kiln_tag)                               \
      ->decltype(::kiln::detail::instance_of<Template>(kiln_tag));                                \
  template <class KilnSelf, decltype(::kiln::detail::instance_of<Template>(                       \
                                ::kiln::detail::Tag<KilnSelf>{}))* = nullptr>                     \
  constexpr auto kiln_detail_accessors(::kiln::detail::Tag<KilnSelf>) {                           \
    constexpr auto kiln_has_more = []<class KilnSame>(KilnSame*) {                                \
      return std::is_aggregate_v<KilnSame> && requires {                                          \
        KilnSame{KILN_DETAIL_MEMBERS(KILN_DETAIL_BRACES, KilnSelf, __VA_ARGS__), {}};             \
      };                                                                                          \
    };                                                                                            \
    static_assert(!kiln_has_more(static_cast<KilnSelf*>(nullptr)),                                \
                  "KILN_TEMPLATE_STRUCT must list every data member: one left out would be lost " \
                  "on the device.");                                                              \
    return ::boost::hana::make_basic_tuple(                                                       \
        KILN_DETAIL_MEMBERS(KILN_DETAIL_ACCESSOR, KilnSelf, __VA_ARGS__));                        \
  }                                                                                               \
  static_assert(true)
