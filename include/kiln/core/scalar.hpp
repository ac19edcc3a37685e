// The scalar element types, and C++'s rules for mixing them.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <kiln/core/half.hpp>
#include <kiln/core/type.hpp>

namespace kiln::detail {

template <class T>
concept ScalarElement = (std::integral<T> && sizeof(T) <= 8) || std::same_as<T, float> ||
                        std::same_as<T, double> || std::same_as<T, half>;

template <class T>
concept EnumElement = std::is_enum_v<T> && sizeof(T) <= 8;

/// An enum that converts to a number by itself.
template <class T>
concept UnscopedEnum = EnumElement<T> && std::is_convertible_v<T, std::underlying_type_t<T>>;

/// An element without members.
template <class T>
concept LeafElement = ScalarElement<T> || EnumElement<T>;

template <LeafElement T>
inline constexpr Kind kind_of = [] {
  if constexpr (EnumElement<T>) {
    return kind_of<std::underlying_type_t<T>>;
  } else {
    return std::same_as<T, bool>    ? Kind::boolean
           : std::same_as<T, half>  ? Kind::f16
           : std::same_as<T, float> ? Kind::f32
           : std::same_as<T, double>
               ? Kind::f64
               : static_cast<Kind>(2 * std::bit_width(sizeof(T)) - std::is_signed_v<T>);
  }
}();

template <class T>
struct NumberTag : std::type_identity<T> {};
template <UnscopedEnum T>
struct NumberTag<T> : std::type_identity<decltype(+T{})> {};

/// What an unscoped enum promotes to, and any other type itself.
template <class T>
using AsNumber = typename NumberTag<T>::type;

/// The type in which `T` is computed.
template <ScalarElement T>
using Promoted = decltype(+std::conditional_t<std::same_as<T, half>, float, T>{});

/// The type of `a + b`.
template <ScalarElement A, ScalarElement B>
using Arithmetic = decltype(Promoted<A>{} + Promoted<B>{});

/// The type of `c ? a : b`.
template <ScalarElement A, ScalarElement B>
using Common = std::conditional_t<std::same_as<A, B>, A, Arithmetic<A, B>>;

static_assert(std::endian::native == std::endian::little, "Kiln needs a little-endian host.");

/// The bytes of `value`, padded with zeros.
template <LeafElement T>
std::uint64_t to_bits(T value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

template <LeafElement T>
T from_bits(std::uint64_t bits) {
  T value;
  std::memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

}  // namespace kiln::detail
