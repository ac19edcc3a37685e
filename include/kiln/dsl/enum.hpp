// Traced enums, and KILN_ENUM, which lets a lambda switch on one.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <tuple>
#include <type_traits>

#include <kiln/core/struct.hpp>
#include <kiln/dsl/value.hpp>

namespace kiln {
namespace detail {

template <class E>
concept ListedEnum = requires {
  kiln_detail_enumerators(Tag<E>{});
};

/// Takes a native branch for each of the `listed` values of `x`, and returns that of this path. On
/// the last path it returns a value that is not listed, if the type has one.
std::uint64_t branch_on_enum(const Term& x, std::span<const std::uint64_t> listed, bool fixed_type);

template <class E>
E enumerator_of(const Term& x) {
  const auto listed = std::apply([](auto... e) { return std::array{to_bits(e)...}; },
                                 kiln_detail_enumerators(Tag<E>{}));
  return from_bits<E>(branch_on_enum(
      x, listed, requires { E{std::underlying_type_t<E>{}}; }));
}

// A `switch` takes a class only if that has one implicit conversion, which is no template.
template <class E, Role R>
class EnumState : public ScalarState {
 public:
  template <std::same_as<E> U>
      operator U() && requires(R != Role::value) {
    return from_bits<E>(host_bits(detail_term(), kind_of<E>));
  }

 protected:
  using ScalarState::ScalarState;
};

template <ListedEnum E, Role R>
class EnumState<E, R> : public ScalarState {
 public:
  /// A native branch for each enumerator. All other values become one that is no enumerator.
  operator E() const { return enumerator_of<E>(detail_term()); }

 protected:
  using ScalarState::ScalarState;
};

}  // namespace detail

/// A traced enum. It compares, and `kiln::cast` converts it to and from numbers.
template <detail::EnumElement E, detail::Role R>
class Value<E, R> : public detail::EnumState<E, R> {
  using State = detail::EnumState<E, R>;
  using As = detail::Cell::AsVariable;
  static constexpr detail::Kind kind = detail::kind_of<E>;
  static constexpr bool is_variable = R == detail::Role::variable;

  Value(const detail::Term& value, std::false_type) : State(value, kind) {}
  Value(const detail::Term& value, std::true_type) : State(As{}, value, kind) {}

 public:
  using value_type = E;  ///< The plain type.
  using detail_element = E;
  static constexpr detail::Role detail_role = R;

  /// Zero.
  Value() : Value(detail::zero_term, std::bool_constant<is_variable>{}) {}
  Value(const Value&) = default;
  Value(const Value& other) requires is_variable : Value(other.detail_term(), std::true_type{}) {}
  explicit Value(detail::LeafSource& source) : State(source, kind) {}
  explicit Value(detail::LeafSource& source) requires is_variable
      : Value(*source.next++, std::true_type{}) {}

  template <detail::ConvertsTo<E> X>
  explicit(!detail::is_implicit<X, E, R>()) Value(const X& x)
      : Value(detail::term(x), std::bool_constant<is_variable>{}) {}

  Value& operator=(const Value&) & = default;
  template <detail::ConvertsTo<E> X>
  Value& operator=(const X& x) & {
    this->detail_assign(detail::term(x));
    return *this;
  }

  /// A native branch on whether an unscoped enum is not zero.
  explicit operator bool() const requires detail::UnscopedEnum<E> {
    return detail::decide(this->detail_term());
  }
};

}  // namespace kiln

/// `KILN_ENUM(Material, matte, metal);` lists every enumerator, at most 64, so that a lambda can
/// `switch` on the enum or pass it to a plain function. It stands in the enum's namespace or the
/// global one. An enum of flags, whose values combine, should not be listed.
#define KILN_ENUM(Enum, ...)                                                           \
  [[maybe_unused]] constexpr auto kiln_detail_enumerators(::kiln::detail::Tag<Enum>) { \
    return std::array{KILN_DETAIL_MEMBERS(KILN_DETAIL_ENUMERATOR, Enum, __VA_ARGS__)}; \
  }                                                                                    \
  static_assert(std::is_enum_v<Enum>, "KILN_ENUM takes an enum, and then its enumerators.")

#define KILN_DETAIL_ENUMERATOR(r, Enum, i, name) BOOST_PP_COMMA_IF(i) Enum::name
