// What templates need to know of a type that may be plain or traced.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <kiln/core/element.hpp>
#include <kiln/dsl/builder.hpp>

namespace kiln {
namespace detail {

/// The forms of a traced value. Each converts implicitly to the later ones, and never back, so that
/// `?:` always finds one common type.
///
/// A `Var`, a loop counter and what is computed from them have one type whether a lambda is traced
/// or run on the host. Those are *hybrid*: a non-const rvalue converts to the plain type, so that a
/// lambda can return it to the host. Operations return them const, which keeps that conversion out
/// of `?:`. Anything computed from a lambda's traced parameter is *strict*, and never converts.
enum class Role {
  // Compilers print the first name of each where a value does not convert.
  element_so_keep_it_in_auto_or_call_buffer_get,
  /// An element of an array, at a plain or hybrid index.
  hybrid_reference = element_so_keep_it_in_auto_or_call_buffer_get,
  hybrid,
  traced_so_keep_it_in_auto_or_build_with_kiln_make,
  value = traced_so_keep_it_in_auto_or_build_with_kiln_make,
  variable,
};

}  // namespace detail

template <class T, detail::Role R = detail::Role::value>
class Value;

template <Element T>
class Var;

namespace detail {

template <class T>
using Hybrid = Value<T, Role::hybrid>;

template <class X>
concept Traced = requires {
  std::remove_cvref_t<X>::detail_role;
};

template <Traced X>
inline constexpr Role role_of = std::remove_cvref_t<X>::detail_role;

template <class X>
concept Strict = Traced<X> && role_of<X>
== Role::value;

template <class X>
struct ElementTag : WithoutCArrays<X> {};
template <Traced X>
struct ElementTag<X> : Tag<typename X::detail_element> {};

/// The element type that a plain or traced `X` stands for.
template <class X>
using ElementOf = typename ElementTag<std::remove_cvref_t<X>>::type;

template <class... X>
struct ElementTag<std::tuple<X...>> : Tag<std::tuple<ElementOf<X>...>> {};
template <class A, class B>
struct ElementTag<std::pair<A, B>> : Tag<std::pair<ElementOf<A>, ElementOf<B>>> {};
template <class X, std::size_t N>
struct ElementTag<std::array<X, N>> : Tag<std::array<ElementOf<X>, N>> {};

template <class X>
struct PlainArgument : Tag<X> {};
template <class X>
requires Element<ElementOf<X>>
struct PlainArgument<X> : Tag<ElementOf<X>> {
};
template <class X>
using AsPlainArgument = typename PlainArgument<X>::type;

template <Rebindable X>
struct ElementTag<X> : Tag<typename Instance<X>::template With<AsPlainArgument>> {};

/// For another library's lazy expression, `of(x)` is its value.
template <class X>
struct Evaluation {};

template <class X>
concept Unevaluated = !Traced<X> && requires(const X& x) {
  Evaluation<std::remove_cvref_t<X>>::of(x);
};

template <Unevaluated X>
struct ElementTag<X> : Tag<ElementOf<decltype(Evaluation<X>::of(std::declval<const X&>()))>> {};

/// An element, plain or traced.
template <class X>
concept Operand = Element<ElementOf<X>>;
template <class X>
concept ScalarOperand = ScalarElement<ElementOf<X>>;
template <class X>
concept EnumOperand = EnumElement<ElementOf<X>>;
template <class X>
concept LeafOperand = LeafElement<ElementOf<X>>;
/// A scalar or an unscoped enum.
template <class X>
concept NumberOperand = ScalarElement<AsNumber<ElementOf<X>>>;
template <class X>
concept IntegerOperand = ScalarOperand<X> && std::integral<ElementOf<X>>;
template <class X>
concept PlainScalar = ScalarElement<std::remove_cvref_t<X>>;
template <class X, Family F>
concept OperandOf = Operand<X> && OfFamily<ElementOf<X>, F>;

/// Traced, or a standard tuple of something traced.
template <class X>
concept HoldsTraced =
    !std::same_as<ElementOf<X>, typename WithoutCArrays<std::remove_cvref_t<X>>::type>;

template <class T, class... X>
struct ResultTag
    : std::conditional<(Strict<X> || ...), Value<T>,
                       std::conditional_t<(HoldsTraced<X> || ...), const Hybrid<T>, T>> {};

/// A `T` computed from `X...`: plain if they all are, and strict if any is.
template <class T, class... X>
using Result = typename ResultTag<T, X...>::type;

/// What a lambda that does not compile is taken to return, so that no false error follows.
enum class Erroneous {};

template <class To, class From>
constexpr bool same_shape() {
  if constexpr (std::same_as<From, Erroneous>) {
    return true;
  } else if constexpr (!HasMembers<To> || !HasMembers<From>) {
    return (ScalarElement<To> && ScalarElement<AsNumber<From>>) || std::same_as<To, From>;
  } else if constexpr (Record<To> || Record<From> || Layout<To>::count != Layout<From>::count) {
    return std::same_as<To, From>;
  } else if constexpr (OfFamily<To, Family::foreign> && OfFamily<From, Family::foreign>) {
    return Layout<To>::rows == Layout<From>::rows;
  } else {
    return with_members<To>([](auto... i) {
      return (same_shape<MemberType<To, i()>, MemberType<From, i()>>() && ...);
    });
  }
}

template <class X, class T>
concept RealPartOf = ScalarOperand<X> && OfFamily<T, Family::complex>;

/// An operand that converts to `T`, scalar by scalar.
template <class X, class T>
concept ConvertsTo = Operand<X> && Element<T> &&(same_shape<T, ElementOf<X>>() || RealPartOf<X, T>);

template <std::size_t I, class X>
constexpr auto& member(X& x) {
  if constexpr (Traced<X>) {
    return std::remove_const_t<X>::template detail_member<I>(x);
  } else {
    return Layout<std::remove_const_t<X>>::template get<I>(x);
  }
}

/// Calls `visit` on each scalar of `x`, depth first.
template <class X, class F>
void for_each_leaf(X& x, const F& visit) {
  if constexpr (LeafOperand<X>) {
    visit(x);
  } else if constexpr (Unevaluated<X>) {
    const auto value = Evaluation<std::remove_const_t<X>>::of(x);
    for_each_leaf(value, visit);
  } else {
    with_members<ElementOf<X>>([&](auto... i) { (for_each_leaf(member<i()>(x), visit), ...); });
  }
}

template <LeafOperand X>
Term term(X&& x) {
  if constexpr (Traced<X>) {
    return x.detail_term();
  } else {
    return {.bits = to_bits<ElementOf<X>>(x),
            .origin = &x,
            .kind = kind_of<ElementOf<X>>,
            .temporary = !std::is_lvalue_reference_v<X>};
  }
}

template <Element T>
using Terms = std::array<Term, leaf_count<T>>;

/// The scalars of the first `position` types.
template <class... T>
constexpr std::size_t leaves_before(std::size_t position) {
  const std::array<std::size_t, sizeof...(T)> leaves = {leaf_count<T>...};
  std::size_t count = 0;
  for (std::size_t k = 0; k < position; ++k) count += leaves[k];
  return count;
}

/// Gives each term the kind of its leaf in `type`.
void convert_leaves(std::span<Term> terms, const Type& type);

/// The present scalars of `x`, converted to those of `T`.
template <Element T, ConvertsTo<T> X>
Terms<T> terms(const X& x) {
  Terms<T> all;
  Term* next = all.data();
  for_each_leaf(x, [&](const auto& leaf) { *next++ = term(leaf); });
  if constexpr (RealPartOf<X, T>) all[1].baked = true;
  convert_leaves(all, type_of<T>());
  return all;
}

/// As `terms`, for what a body returns. A plain bool is what a native branch left: a literal.
template <Element T, ConvertsTo<T> X>
Terms<T> result_terms(const X& x) {
  if constexpr (std::same_as<X, bool>) {
    return {convert({.bits = x, .baked = true}, kind_of<T>)};
  } else {
    return terms<T>(x);
  }
}

/// Writes host terms into an object of `type`, or reads them from one.
void write_leaves(std::span<const Term> terms, const Type& type, void* object);
void read_leaves(std::span<Term> terms, const Type& type, const void* object);

/// The first leaf of `member`, which lies in `object`.
std::size_t leaf_at(const Type& type, const void* object, const void* member);
/// Moves the `index`-th group of `width` terms to the front. Out of range, it leaves the first.
void select_member(std::span<Term> terms, std::size_t width, const Term& index);
/// Compares lexicographically, each pair of scalars in the type that C++ would use.
Term compare_leaves(Op op, std::span<const Term> a, std::span<const Term> b);

template <class... X>
inline constexpr bool never = false;

}  // namespace detail
}  // namespace kiln
