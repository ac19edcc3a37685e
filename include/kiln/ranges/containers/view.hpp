// View<T>: a copyable handle to some neighbouring elements of a buffer.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include <kiln/ranges/assign.hpp>
#include <kiln/ranges/containers/handle.hpp>
#include <kiln/ranges/containers/host_range.hpp>
#include <kiln/ranges/containers/mapping.hpp>

namespace kiln {

template <Element T, Access A = read_write>
class Buffer;

namespace detail {

/// A host range on the right of `=`. A `std::array` of elements is one value, not such a range.
template <class R, class T>
concept HostElements = HostInput<R, T> && !Broadcast<R>;

/// `span[i]` under the restrictions `A`.
template <class T, Access A, bool IsStrict>
decltype(auto) element_of(const Span& span, const Subscript<IsStrict>& i) {
  return element_under<T, A, IsStrict>([&](std::span<Term> leaves) {
    if (!tracing()) return host_place(span, A, i.index, leaves);
    Place place = locate(use_span(span), i.index, i.site);
    load(place, leaves);
    return place;
  });
}

/// What buffers and views share. `Const` is what remains allowed through a const one.
template <Element T, Access A, Access Const>
class Contiguous {
 public:
  using value_type = T;
  static constexpr Access access = A;

  [[nodiscard]] std::size_t size() const { return span_.count; }
  [[nodiscard]] bool empty() const { return span_.count == 0; }
  [[nodiscard]] Executor& executor() const { return executor_of(span_); }

  /// All the elements. A view keeps the storage alive, and follows it when the buffer is moved.
  [[nodiscard]] View<T, A> view() { return View<T, A>(span_); }
  [[nodiscard]] View<T, Const> view() const { return View<T, Const>(span_); }

  /// `count` elements from `first` on, at any offset.
  [[nodiscard]] View<T, A> slice(std::size_t first, std::size_t count) {
    return View<T, A>(subspan(span_, first, count));
  }
  [[nodiscard]] View<T, Const> slice(std::size_t first, std::size_t count) const {
    return View<T, Const>(subspan(span_, first, count));
  }

  /// Inside a lambda, a reference to the element, as `std::vector` gives one.
  decltype(auto) operator[](const Subscript<true>& i) { return element_of<T, A>(span_, i); }
  decltype(auto) operator[](const Subscript<false>& i) { return element_of<T, A>(span_, i); }
  decltype(auto) operator[](const Subscript<true>& i) const {
    return element_of<T, Const>(span_, i);
  }
  decltype(auto) operator[](const Subscript<false>& i) const {
    return element_of<T, Const>(span_, i);
  }

  [[nodiscard]] std::vector<T> to_vector(CallSite site = {}) const {
    check_host<true, false, A>();
    std::vector<T> elements(size());
    download<T>(span_, elements, site);
    return elements;
  }

  /// One element, which waits for the device.
  [[nodiscard]] T get(std::size_t i, CallSite site = {}) const {
    check_host<true, false, A>();
    T element{};
    read_span(subspan(span_, i, 1), &element, site);
    return element;
  }

  void set(std::size_t i, const T& value, CallSite site = {}) { set_as<A>(i, value, site); }
  void set(std::size_t i, const T& value, CallSite site = {}) const {
    set_as<Const>(i, value, site);
  }

  /// The elements as a host range, for as long as the result lives. Meanwhile the device may not
  /// use the buffer.
  [[nodiscard]] auto map(CallSite site = {}) { return map_as<A>(site); }
  [[nodiscard]] auto map(CallSite site = {}) const { return map_as<Const>(site); }

  void begin() const = delete;  // Algorithms take whole ranges. The host loops over map().
  void end() const = delete;    // For a part, pass slice(first, count).
  void data() const = delete;   // The host reaches the elements with map() or to_vector().

  /// A new buffer with the same elements, on the same executor.
  [[nodiscard]] Buffer<T> clone(CallSite site = {}) const { return Buffer<T>(view(), site); }

  [[nodiscard]] const Span& detail_span() const { return span_; }

 protected:
  explicit Contiguous(Span span) : span_(std::move(span)) {}

  Span span_;

 private:
  template <Access Allowed>
  void set_as(std::size_t i, const T& value, CallSite site) const {
    check_host<false, true, Allowed>();
    write_span(subspan(span_, i, 1), &value, site);
  }

  template <Access Allowed>
  auto map_as(CallSite site) const {
    check_host<!host_writes(Allowed), false, Allowed>();
    return Mapping<std::conditional_t<host_writes(Allowed), T, const T>>(
        map_span(span_, Allowed, site), size());
  }
};

}  // namespace detail

/// Some neighbouring elements of a buffer. Copying a view shares them; assigning to one writes
/// them. Swapping two exchanges which elements they name.
template <Element T, Access A>
class View : public detail::Contiguous<T, A, A> {
 public:
  explicit View(detail::Span span) : detail::Contiguous<T, A, A>(std::move(span)) {}
  KILN_DETAIL_HANDLE(View)

  /// A view of a whole buffer, or a more restricted view.
  template <detail::Spanned R>
  requires(std::same_as<detail::RangeValue<R>, T> && !std::same_as<std::remove_cvref_t<R>, View> &&
           detail::permits(detail::access_of<R>, A)) View(R&& elements)
      : View(elements.detail_span()) {}

  /// Writes a range of the same size, or one value to every element.
  const View& operator=(const detail::Assigned<View>& source) const {
    detail_state.check_assignable();
    source.write(*this);
    return *this;
  }
  template <detail::StoredOrBroadcast R>
  const View& operator=(const R& other) const {
    detail_state.check_assignable();
    detail::assign(*this, other, "An assignment", detail::CallSite::unknown());
    return *this;
  }
  template <detail::HostElements<T> R>
  const View& operator=(R&& host) const {
    detail::check_host<false, true, A>();
    detail_state.check_assignable();
    detail::upload<T>(host, this->span_, detail::CallSite::unknown());
    return *this;
  }
  const View& operator=(const View& other) const {
    detail_state.check_assignable();
    detail::assign(*this, other, "An assignment", detail::CallSite::unknown());
    return *this;
  }

  detail::HandleState detail_state;
};

}  // namespace kiln

/// \cond
template <kiln::Element T, kiln::Access A>
KILN_DETAIL_VECTOR_OF(kiln::View<T, A>);
/// \endcond
