// SvmVector<T>: a container in shared virtual memory.
#pragma once

#include <algorithm>
#include <memory>

#include <kiln/ranges/containers/buffer.hpp>

namespace kiln {
namespace ocl {
class SvmMemory;
}

namespace detail {

class SvmAllocation;

/// The untyped part of `SvmVector`.
class SvmElements {
 public:
  SvmElements(const Executor& executor, const Type& type);
  SvmElements(SvmElements&& other) noexcept;
  SvmElements& operator=(SvmElements&& other) noexcept;
  ~SvmElements();

  [[nodiscard]] std::size_t size() const { return span_.count; }
  [[nodiscard]] bool empty() const { return span_.count == 0; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] Executor& executor() const { return executor_of(span_); }

  /// Growing moves the elements. Earlier views keep the old memory.
  void reserve(std::size_t count);
  void clear() { span_.count = 0; }

  /// The elements for the wrapper's kernels and commands on `executor().queue()`. Call it again
  /// after the host has touched them. <kiln/ocl.hpp> has the class.
  [[nodiscard]] ocl::SvmMemory memory() const;

  [[nodiscard]] const Span& detail_span() const { return span_; }

 protected:
  /// The first element, once the device is done with it.
  [[nodiscard]] void* for_host() const;
  /// Changes the size, and leaves new elements uninitialised.
  void set_size(std::size_t count);

 private:
  Span span_;
  std::size_t capacity_ = 0;
  std::shared_ptr<SvmAllocation> allocation_;
};

}  // namespace detail

/// A vector whose elements have one address on the host and on the device. The host's first access
/// waits for the device, and the next algorithm or kernel takes the elements back. A pointer or
/// reference may be used on the host only until then.
template <Element T>
class SvmVector : public detail::SvmElements {
 public:
  using value_type = T;
  using iterator = T*;
  using const_iterator = const T*;
  static constexpr Access access = read_write;

  /// `n` copies of `value`. Throws `UnsupportedError` if the device has no shared virtual memory.
  explicit SvmVector(std::size_t n = 0, const T& value = {})
      : SvmVector(default_executor(), n, value) {}
  explicit SvmVector(const Executor& executor, std::size_t n = 0, const T& value = {})
      : SvmElements(executor, detail::type_of<T>()) {
    resize(n, value);
  }

  /// The elements of a host range.
  template <detail::HostInput<T> R>
  explicit SvmVector(R&& host) : SvmVector(default_executor(), host) {}
  template <detail::HostInput<T> R>
  SvmVector(const Executor& executor, R&& host) : SvmVector(executor) {
    detail::with_host_elements<T>(host, [&](const auto* first, std::size_t n) {
      set_size(n);
      std::copy_n(first, n, begin());
    });
  }
  template <detail::HostInputIterator<T> I>
  explicit SvmVector(I first, I last) : SvmVector(detail::Between<I>{first, last}) {}
  SvmVector(detail::ListOf<T> list) : SvmVector() {
    set_size(list.size());
    detail::write_span(detail_span(), list.begin());
  }

  SvmVector(SvmVector&&) noexcept = default;
  SvmVector& operator=(SvmVector&&) noexcept = default;

  /// Writes a range of the same size, or one value to every element, on the device.
  template <detail::Source In>
  SvmVector& operator=(const In& in) {
    view() = in;
    return *this;
  }
  /// Takes the place of the implicit copy assignment, and binds no temporary.
  SvmVector& operator=(const volatile SvmVector&) = delete;

  [[nodiscard]] T* data() { return static_cast<T*>(for_host()); }
  [[nodiscard]] const T* data() const { return static_cast<const T*>(for_host()); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] T* end() { return data() + size(); }
  [[nodiscard]] const T* end() const { return data() + size(); }
  [[nodiscard]] T& front() { return *begin(); }
  [[nodiscard]] const T& front() const { return *begin(); }
  [[nodiscard]] T& back() { return end()[-1]; }
  [[nodiscard]] const T& back() const { return end()[-1]; }

  /// A plain index gives the element on the host; a traced one indexes it inside a lambda.
  template <class I>
  decltype(auto) operator[](const I& i) {
    return element(*this, i);
  }
  template <class I>
  decltype(auto) operator[](const I& i) const {
    return element(*this, i);
  }

  /// As those of `std::vector`, on the host.
  void resize(std::size_t n, T value = {}) {
    const std::size_t old = size();
    set_size(n);
    if (n > old) std::fill(begin() + old, end(), value);
  }
  void push_back(T value) { resize(size() + 1, value); }
  void pop_back() {
    if (empty()) throw UsageError("pop_back needs an element, but the vector is empty.");
    set_size(size() - 1);
  }

  /// The elements as a device range, which keeps their memory alive.
  [[nodiscard]] View<T> view() { return View<T>(detail_span()); }
  [[nodiscard]] auto view() const {
    return View<T, detail::without_writing(access)>(detail_span());
  }
  [[nodiscard]] auto slice(std::size_t first, std::size_t count) {
    return view().slice(first, count);
  }
  [[nodiscard]] auto slice(std::size_t first, std::size_t count) const {
    return view().slice(first, count);
  }
  [[nodiscard]] std::vector<T> to_vector() const { return {begin(), end()}; }

 private:
  template <class Self, class I>
  static decltype(auto) element(Self& self, const I& i) {
    if constexpr (std::integral<I>) {
      return self.data()[i];
    } else {
      return self.view()[i];
    }
  }
};

template <detail::HostRange R>
SvmVector(R&&) -> SvmVector<detail::HostValue<R>>;
template <detail::HostRange R>
SvmVector(const Executor&, R&&) -> SvmVector<detail::HostValue<R>>;
template <detail::HostIterator I>
SvmVector(I, I) -> SvmVector<std::iter_value_t<I>>;

}  // namespace kiln
