// Buffer<T>: elements in device memory.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include <kiln/engine/grid.hpp>
#include <kiln/ranges/containers/growth.hpp>
#include <kiln/ranges/containers/view.hpp>

namespace kiln {
namespace detail {

/// A scalar in braces. It refuses what looks like a size, as in `Buffer<float>{n}`.
template <class T>
struct Listed {
  template <PlainScalar U>
  Listed(U&& x) : value(static_cast<T>(x)) {  // NOLINT(bugprone-forwarding-reference-overload)
    using Given = std::remove_cvref_t<U>;
    constexpr bool literal = !std::is_lvalue_reference_v<U> &&
                             (sizeof(Given) <= sizeof(int) || (std::integral<T> && sizeof(T) == 8));
    static_assert(std::same_as<Given, T> || !std::integral<Given> || literal,
                  "Braces list a buffer's elements. For a size, write Buffer<T>(n).");
  }

  T value;
};

template <class T>
using ListOf = std::initializer_list<std::conditional_t<ScalarElement<T>, Listed<T>, T>>;

}  // namespace detail

/// Owns elements on one executor: the one given first, else that of the expression it is made from,
/// else the default. `A` restricts who reads and writes them once they are made.
template <Element T, Access A>
class Buffer : public detail::Contiguous<T, A, detail::without_writing(A)> {
  static_assert(detail::consistent(A),
                "A buffer takes at most one restriction for the host and one for the device.");
  using Base = detail::Contiguous<T, A, detail::without_writing(A)>;
  using Site = detail::CallSite;

 public:
  Buffer() : Buffer(std::size_t{0}) {}
  explicit Buffer(const Executor& executor) : Buffer(executor, std::size_t{0}) {}

  // Templates, or clang 14 would take the list in `Buffer(executor, {5})` for a size.
  /// `n` uninitialised elements.
  template <std::convertible_to<std::size_t> N>
  explicit Buffer(const N& n) : Buffer(default_executor(), n) {}
  template <std::convertible_to<std::size_t> N>
  Buffer(const Executor& executor, const N& n)
      : Base(detail::allocate_span(executor, detail::type_of<T>(), static_cast<std::size_t>(n))) {}

  /// `n` copies of `value`.
  Buffer(std::size_t n, const T& value, Site site = {})
      : Buffer(default_executor(), n, value, site) {}
  Buffer(const Executor& executor, std::size_t n, const T& value, Site site = {})
      : Buffer(executor, n) {
    detail::assign(View<T>(this->span_), value, "A fill", site);
  }

  /// The elements of any host range, which is consumed on return.
  template <detail::HostInput<T> R>
  explicit Buffer(R&& host, Site site = {}) : Buffer(default_executor(), host, site) {}
  template <detail::HostInput<T> R>
  Buffer(const Executor& executor, R&& host, Site site = {})
      : Base(detail::with_host_elements<T>(host, [&](const void* data, std::size_t n) {
          return upload(executor, data, n, site);
        })) {}
  /// The same from two iterators.
  template <detail::HostInputIterator<T> I>
  explicit Buffer(I first, I last, Site site = {})
      : Buffer(detail::Between<I>{first, last}, site) {}
  template <detail::HostInputIterator<T> I>
  Buffer(const Executor& executor, I first, I last, Site site = {})
      : Buffer(executor, detail::Between<I>{first, last}, site) {}

  Buffer(detail::ListOf<T> list, Site site = {}) : Buffer(default_executor(), list, site) {}
  Buffer(const Executor& executor, detail::ListOf<T> list, Site site = {})
      : Base(upload(executor, list.begin(), list.size(), site)) {}

  /// The elements of an expression or a view, converted.
  template <DeviceRange R>
  requires(!std::same_as<R, Buffer>) explicit(detail::Spanned<R>)
      Buffer(const R& range, Site site = {})
      : Buffer(detail::executor_for(range), range, site) {}
  template <DeviceRange R>
  Buffer(const Executor& executor, const R& range, Site site = {})
      : Buffer(executor, static_cast<std::size_t>(range.size())) {
    detail::assign(View<T>(this->span_), range, "A copy", site);
  }

  /// The elements that a filter keeps, converted. It waits for their number.
  template <detail::Filtered R>
  explicit Buffer(const R& range, Site site = {})
      : Buffer(detail::executor_for(range), range, site) {}
  template <detail::Filtered R>
  Buffer(const Executor& executor, const R& range, Site site = {}) : Buffer(executor) {
    take(detail::Compactor<R>::template append<T>(held(), range, site));
  }

  /// A copy costs device memory, so it is spelled `clone()`. A lambda captures a buffer with `[&]`,
  /// or its `view()` by value.
  Buffer(const Buffer&) = delete;  // Copy with clone(). In a lambda, capture with [&], not [=].

  /// Moving rebinds, and leaves `other` empty.
  Buffer(Buffer&& other) noexcept : Buffer(other.release()) {}
  template <std::same_as<Buffer> Same>  // A template, or `y = expression` could make a new buffer.
  Buffer& operator=(Same&& other) noexcept {
    take(other.release());
    return *this;
  }
  friend void swap(Buffer& a, Buffer& b) noexcept {
    std::swap(a.span_, b.span_);
    std::swap(a.capacity_, b.capacity_);
  }

  /// Writes a range of the same size, or one value to every element.
  Buffer& operator=(detail::Assigned<View<T, A>>&& source) {
    source.write(this->view());
    return *this;
  }
  template <detail::StoredOrBroadcast In>
  Buffer& operator=(const In& in) {
    detail::assign(*this, in, "An assignment", Site::unknown());
    return *this;
  }
  template <detail::HostElements<T> R>
  Buffer& operator=(R&& host) {
    this->view() = host;
    return *this;
  }
  /// Takes the place of the implicit copy assignment, and binds no temporary.
  Buffer& operator=(const volatile Buffer&) = delete;

  /// The size up to which it grows in place. Views stay attached until this changes, and then keep
  /// the old elements.
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  // Each of these refuses a buffer that is mapped or adopted, and changes nothing if it throws.

  void reserve(detail::Count n, Site site = {}) requires(A == read_write) {
    take(detail::with_capacity(held(), n.value > capacity_ ? n.value : capacity_, site));
  }
  void shrink_to_fit(Site site = {}) requires(A == read_write) {
    take(detail::with_capacity(held(), this->size(), site));
  }
  void clear() requires(A == read_write) { take(detail::with_size(held(), 0, Site::unknown())); }

  /// New elements are copies of `value`.
  void resize(detail::Count n, const T& value = {}, Site site = {}) requires(A == read_write) {
    if (n.value <= this->size()) return take(detail::with_size(held(), n.value, site));
    extend(n.value - this->size(), site,
           [&](const detail::Span& tail) { detail::assign(View<T>(tail), value, "resize", site); });
  }

  /// Each call is a transfer of its own, so `append` is much faster for many.
  void push_back(const T& value, Site site = {}) requires(A == read_write) {
    extend(1, site, [&](const detail::Span& tail) { detail::write_span(tail, &value, site); });
  }

  /// Adds the elements of a range, which may read this buffer.
  template <ReducibleRange R>
  void append(const R& range, Site site = {}) requires(A == read_write) {
    if constexpr (detail::Filtered<R>) {
      take(detail::Compactor<R>::template append<T>(held(), range, site));
    } else {
      extend(range.size(), site, [&](const detail::Span& tail) {
        detail::assign(View<T>(tail), range, "append", site);
      });
    }
  }
  template <detail::HostInput<T> R>
  void append(R&& host, Site site = {}) requires(A == read_write) {
    detail::with_host_elements<T>(host, [&](const void* data, std::size_t n) {
      extend(n, site, [&](const detail::Span& tail) { detail::write_span(tail, data, site); });
    });
  }

  /// The first `n` elements of a `cl_mem` in the executor's context, which it retains.
  [[nodiscard]] static Buffer from_native(const Executor& executor, _cl_mem* memory,
                                          std::size_t n) {
    return detail_of(detail::adopt_span(executor, detail::type_of<T>(), memory, n, A));
  }

  /// The `cl_mem`, which the buffer still owns. It may be larger than the elements, and is null if
  /// there are none.
  [[nodiscard]] _cl_mem* native() const {
    return this->span_.storage ? detail::native_of(*this->span_.storage) : nullptr;
  }

  // For `ranges::to` alone.
  friend detail::NominalIterator<T> begin(Buffer&) { return detail::refuse_iteration<T>(); }
  friend detail::NominalIterator<T> end(Buffer&) { return detail::refuse_iteration<T>(); }

  /// Not public: takes over the elements of `span`, which start its storage.
  static Buffer detail_of(const detail::Span& span) {
    return Buffer(detail::Room{span, span.count});
  }

 private:
  explicit Buffer(detail::Room room) : Base(std::move(room.elements)), capacity_(room.capacity) {}

  static detail::Span upload(const Executor& executor, const void* data, std::size_t n, Site site) {
    detail::Span span = detail::allocate_span(executor, detail::type_of<T>(), n);
    detail::write_span(span, data, site);
    return span;
  }

  [[nodiscard]] detail::Room held() const { return {this->span_, capacity_}; }
  void take(detail::Room room) noexcept {
    this->span_ = std::move(room.elements);
    capacity_ = room.capacity;
  }
  detail::Room release() noexcept {
    return {std::exchange(this->span_, {nullptr, 0, 0, this->span_.type}),
            std::exchange(capacity_, 0)};
  }
  void extend(std::size_t count, Site site, detail::FunctionRef<void(const detail::Span&)> write) {
    take(detail::extended(held(), count, write, site));
  }

  std::size_t capacity_ = this->size();
};

template <detail::HostRange R>
Buffer(R&&) -> Buffer<detail::HostValue<R>>;
template <detail::HostRange R>
Buffer(const Executor&, R&&) -> Buffer<detail::HostValue<R>>;
template <detail::HostIterator I>
Buffer(I, I) -> Buffer<std::iter_value_t<I>>;
template <detail::HostIterator I>
Buffer(const Executor&, I, I) -> Buffer<std::iter_value_t<I>>;
template <ReducibleRange R>
Buffer(const R&) -> Buffer<detail::RangeValue<R>>;
template <ReducibleRange R>
Buffer(const Executor&, const R&) -> Buffer<detail::RangeValue<R>>;

}  // namespace kiln
