// The order that a comparator and a projection define, and the unsigned keys of the standard ones.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <type_traits>

#include <kiln/ranges/any_range.hpp>

namespace kiln {
struct Axis;
}

namespace kiln::detail {

/// What may stand for a comparator or a projection: anything that is not data.
template <class F>
concept Callback =
    !ReducibleRange<F> && !std::same_as<F, Axis> && !std::same_as<F, CallSite> && !Operand<F>;

/// Whether `a` sorts before `b`, scalar by scalar. NaNs come last in either direction.
Term precedes(std::span<const Term> a, std::span<const Term> b, bool descending);
/// An unsigned number of the kind `bits` that rises as `precedes` says.
Term radix_bits(std::span<const Term> key, Kind bits, bool descending);
/// Whether `x` is -0 or NaN. Without those, scalars that tie are identical.
Term ties_with_other(const Term& x);
/// Whether each scalar of `a` equals that of `b`.
Term same_scalars(std::span<const Term> a, std::span<const Term> b);

/// `Less` with its arguments exchanged.
template <class Less>
struct Reversed {
  auto operator()(const auto& a, const auto& b) const { return call(less, b, a); }

  const Less& less;
};

/// Orders any elements by their scalars, whether or not they have a `<`.
struct ByScalars {};

template <class T, bool Descending, bool Known = true>
struct Direction : Tag<T> {
  static constexpr bool descending = Descending;
  static constexpr bool known = Known;
};

/// Whether `<` on `T` is the language's or the standard's, and not the user's.
template <class T>
constexpr bool has_standard_less() {
  if constexpr (OfFamily<T, Family::tuple> || OfFamily<T, Family::pair> ||
                OfFamily<T, Family::array>) {
    return with_members<T>(
        [](auto... i) { return (has_standard_less<MemberType<T, i()>>() && ...); });
  } else {
    return LeafElement<T>;
  }
}

/// The type in which `Less` compares keys of type `K` and which way, if Kiln knows what it does.
template <class Less, class K>
struct Standard : Direction<K, false, false> {};
template <class T, class K>
struct Standard<std::less<T>, K>
    : Direction<std::conditional_t<std::is_void_v<T>, K, T>, false, has_standard_less<K>()> {};
template <class T, class K>
struct Standard<std::greater<T>, K>
    : Direction<std::conditional_t<std::is_void_v<T>, K, T>, true, has_standard_less<K>()> {};
template <class K>
struct Standard<std::ranges::less, K> : Standard<std::less<>, K> {};
template <class K>
struct Standard<std::ranges::greater, K> : Standard<std::greater<>, K> {};
template <class K>
struct Standard<ByScalars, K> : Direction<K, false> {};
template <class Less, class K>
struct Standard<Reversed<Less>, K> : Standard<Less, K> {
  static constexpr bool descending = !Standard<Less, K>::descending;
};

template <std::size_t Bytes>
using UnsignedFor =
    std::conditional_t<Bytes <= 2, std::conditional_t<Bytes == 1, std::uint8_t, std::uint16_t>,
                       std::conditional_t<Bytes <= 4, std::uint32_t, std::uint64_t>>;

/// An `Order` with its types erased.
struct AnyOrder {
  AnyFunction less;
  std::optional<AnyFunction> radix_key = {};  ///< If it is `by_bits`.
  bool plain = false;
  bool descending = false;
};

/// Compares elements of type `T`, for the length of one call: it holds references.
template <Element T, class Less, class Projection = std::identity>
struct Order {
  using How = Standard<Less, CallResult<Projection, T>>;
  using Key = typename How::type;
  using Bits = UnsignedFor<sizeof(Key)>;

  /// Whether `bits` says all there is to the order, so that a radix sort can do the work.
  static constexpr bool by_bits = How::known && sizeof(Key) <= sizeof(Bits);
  /// Whether the elements are scalars, compared as themselves.
  static constexpr bool plain = How::known && ScalarElement<T> && std::same_as<Key, T> &&
                                std::same_as<Projection, std::identity>;

  Value<bool> operator()(const Value<T>& a, const Value<T>& b) const {
    if constexpr (How::known) {
      return from_term<Value<bool>>(precedes(key_terms(a), key_terms(b), How::descending));
    } else {
      return Value<bool>(kiln::cast<bool>(call(less, call(projection, a), call(projection, b))));
    }
  }

  /// The radix key of an element.
  Value<Bits> operator()(const Value<T>& element) const requires by_bits {
    return from_term<Value<Bits>>(radix_bits(key_terms(element), kind_of<Bits>, How::descending));
  }

  /// It refers to this order.
  operator AnyOrder() const {
    AnyOrder any = {
        .less = AnyFunction::of<bool(T, T)>(*this), .plain = plain, .descending = How::descending};
    if constexpr (by_bits) any.radix_key = AnyFunction::of<Bits(T)>(*this);
    return any;
  }

  [[nodiscard]] Terms<Key> key_terms(const Value<T>& element) const {
    return terms<Key>(call(projection, element));
  }

  const Less& less;
  const Projection& projection;
};

inline constexpr std::identity no_projection;

template <Element T, class Less, class Projection = std::identity>
Order<T, Less, Projection> order_of(const Less& less,
                                    const Projection& projection = no_projection) {
  return {less, projection};
}

}  // namespace kiln::detail
