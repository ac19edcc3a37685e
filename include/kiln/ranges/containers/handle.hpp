// Lets the standard library move views about, although assigning to a view writes its elements.
//
// std::swap, std::exchange and the sorts assign only to what they have just moved from, so a view
// that was moved from takes the next one in its place. Erasing from a vector assigns to a live
// element, so the views in a vector know that they are.
#pragma once

#include <concepts>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace kiln::detail {

[[noreturn]] void refuse_moved_from();

/// What has happened to one view object. A copy starts afresh.
struct HandleState {
  HandleState() = default;
  HandleState(const HandleState&) noexcept {}
  HandleState& operator=(const HandleState&) = delete;

  void check_assignable() const {
    if (moved_from) refuse_moved_from();
  }

  bool moved_from = false;
  bool in_vector = false;
};

/// Makes `object` a copy of `other` without assigning to its members, which may be views.
template <class T>
void reconstruct(T& object, const T& other) noexcept {
  if (std::addressof(object) == std::addressof(other)) return;
  std::destroy_at(std::addressof(object));
  std::construct_at(std::addressof(object), other);
}

/// Makes `view` name the elements that `other` does.
template <class V>
void rebind(V& view, const V& other) noexcept {
  const bool in_vector = view.detail_state.in_vector;
  detail::reconstruct(view, other);
  view.detail_state.in_vector = in_vector;
}

/// `view = other`, for two views of one type.
template <class V, class Other>
void rebind_or_write(V& view, Other&& other) {
  constexpr bool moves = std::same_as<Other, V>;
  const bool shifts = moves && view.detail_state.in_vector && other.detail_state.in_vector;
  if (view.detail_state.moved_from || shifts) {
    detail::rebind(view, other);
    if constexpr (moves) other.detail_state.moved_from = true;
  } else {
    std::as_const(view) = std::as_const(other);
  }
}

template <class V>
struct ViewAllocator : std::allocator<V> {
  template <class U>
  struct rebind {
    using other = ViewAllocator<U>;
  };

  ViewAllocator() = default;
  template <class U>
  ViewAllocator(const std::allocator<U>&) noexcept {}

  template <class... X>
  void construct(V* place, X&&... x) noexcept(std::is_nothrow_constructible_v<V, X...>) {
    std::construct_at(place, std::forward<X>(x)...)->detail_state.in_vector = true;
  }
};

/// What a `std::vector` of views is. Assigning to the whole replaces the views.
template <class V>
class ViewVector : public std::vector<V, ViewAllocator<V>> {
  using Base = std::vector<V, ViewAllocator<V>>;

 public:
  using Base::Base;
  ViewVector() = default;
  ViewVector(const ViewVector&) = default;
  ViewVector(ViewVector&&) noexcept = default;

  ViewVector& operator=(ViewVector other) noexcept {
    this->swap(other);
    return *this;
  }
  template <class First, class Second>
  void assign(const First& first, const Second& second) {
    Base(first, second).swap(*this);
  }
  void assign(std::initializer_list<V> views) { Base(views).swap(*this); }
};

}  // namespace kiln::detail

/// The members of the view class `Self` that move it. It has a `HandleState detail_state`.
#define KILN_DETAIL_HANDLE(Self)                                                                \
  Self(const Self&) = default;                                                                  \
  Self(Self&& other) noexcept(std::is_nothrow_copy_constructible_v<Self>)                       \
      : Self(std::as_const(other)) { /* NOLINT(performance-move-constructor-init) */            \
    other.detail_state.moved_from = true;                                                       \
  }                                                                                             \
  template <class Same>                                                                         \
  requires std::same_as<std::remove_cvref_t<Same>, Self> Self& operator=(Same&& other)& {       \
    ::kiln::detail::rebind_or_write(*this, std::forward<Same>(other));                          \
    return *this;                                                                               \
  }                                                                                             \
  template <std::same_as<const Self> Same>                                                      \
  void operator=(Same&&) const& = delete; /* Const views cannot swap. Use kiln::swap_ranges. */ \
  friend void swap(Self& a, Self& b) {                                                          \
    const Self first = a;                                                                       \
    ::kiln::detail::rebind(a, b);                                                               \
    ::kiln::detail::rebind(b, first);                                                           \
  }

/// After a template head, makes the `std::vector` of a view class a `ViewVector`.
#define KILN_DETAIL_VECTOR_OF(...)                                                  \
  class std::vector<__VA_ARGS__> : public ::kiln::detail::ViewVector<__VA_ARGS__> { \
   public:                                                                          \
    using ::kiln::detail::ViewVector<__VA_ARGS__>::ViewVector;                      \
  }
