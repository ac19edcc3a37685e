// The types that a device can hold, and their run-time descriptions.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <typeinfo>

#include <kiln/core/layout.hpp>
#include <kiln/core/scalar.hpp>
#include <kiln/core/type.hpp>

namespace kiln {
namespace detail {

/// The number of scalars in `T`, or zero if it is no element type.
template <class T>
inline constexpr std::size_t leaf_count = LeafElement<T> ? 1 : 0;

template <class T, std::size_t... I>
constexpr std::size_t count_leaves(std::index_sequence<I...>) {
  // An Eigen matrix has a copy constructor, though its bytes are all there is to it.
  const bool copies_bytes = std::is_trivially_copy_constructible_v<T> ||
                            OfFamily<T, Family::foreign> ||
                            (!std::is_trivially_copy_constructible_v<MemberType<T, I>> || ...);
  const bool plain =
      copies_bytes && std::is_trivially_destructible_v<T> && std::is_default_constructible_v<T>;
  return plain && (leaf_count<MemberType<T, I>> && ...) ? (leaf_count<MemberType<T, I>> + ... + 0)
                                                        : 0;
}

template <HasMembers T>
inline constexpr std::size_t leaf_count<T> =
    count_leaves<T>(std::make_index_sequence<Layout<T>::count>{});

template <class T>
inline constexpr bool is_element = (leaf_count<T> != 0) && std::same_as<T, std::remove_cv_t<T>>;

}  // namespace detail

/// A scalar, an enum, or a `Vec`, `std::array`, `std::complex`, pair, tuple or reflected struct of
/// elements.
template <class T>
concept Element = detail::is_element<T>;  // A struct needs KILN_STRUCT(Name, its, members).

namespace detail {

template <class T>
concept CompoundElement = Element<T> && HasMembers<T>;

struct MemberInfo {
  const char* name;  ///< Null unless the type is a struct.
  const void* address;
  const Type* type;
};

const Type& scalar_type(Kind kind);

/// Describes the type of `object`. The description lasts as long as the process.
const Type& compound_type(Family family, const std::type_info& info, const void* object,
                          std::size_t size, std::size_t align,
                          std::initializer_list<MemberInfo> members);

template <Element T>
const Type& type_of();

template <class T, std::size_t I>
MemberInfo describe_member(const T& object) {
  const char* name = nullptr;
  if constexpr (Record<T>) name = Layout<T>::template name<I>();
  return {name, std::addressof(Layout<T>::template get<I>(object)), &type_of<MemberType<T, I>>()};
}

template <Element T>
const Type& type_of() {
  if constexpr (LeafElement<T>) {
    return scalar_type(kind_of<T>);
  } else {
    static const Type* const type = with_members<T>([](auto... i) {
      const T object{};
      return &compound_type(Layout<T>::family, typeid(T), &object, sizeof(T), alignof(T),
                            {describe_member<T, i()>(object)...});
    });
    return *type;
  }
}

}  // namespace detail
}  // namespace kiln
