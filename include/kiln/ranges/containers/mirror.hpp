// Mirror<T>: a buffer with a copy on the host.
#pragma once

#include <algorithm>
#include <memory>

#include <kiln/ranges/containers/buffer.hpp>

namespace kiln {

/// Elements that exist twice. Indexing and iterating reach the host's copy; algorithms,
/// expressions, views and kernels reach the device's. Only `read` and `write` move data between the
/// two.
template <Element T>
class Mirror {
  using Site = detail::CallSite;

 public:
  using value_type = T;
  static constexpr Access access = read_write;

  /// `n` copies of `value`, on both sides.
  explicit Mirror(std::size_t n = 0, const T& value = {}, Site site = {})
      : Mirror(default_executor(), n, value, site) {}
  Mirror(const Executor& executor, std::size_t n, const T& value = {}, Site site = {})
      : device_(executor, n), host_(new T[n]) {
    std::fill(begin(), end(), value);
    write(site);
  }

  /// The elements of a host range, on both sides.
  template <detail::HostInput<T> R>
  explicit Mirror(R&& host, Site site = {}) : Mirror(default_executor(), host, site) {}
  template <detail::HostInput<T> R>
  Mirror(const Executor& executor, R&& host, Site site = {}) : device_(executor) {
    detail::with_host_elements<T>(host, [&](const auto* first, std::size_t n) {
      device_ = Buffer<T>(executor, n);
      host_.reset(new T[n]);
      std::copy_n(first, n, begin());
    });
    write(site);
  }
  template <detail::HostInputIterator<T> I>
  explicit Mirror(I first, I last, Site site = {})
      : Mirror(detail::Between<I>{first, last}, site) {}
  Mirror(detail::ListOf<T> list, Site site = {}) : Mirror(Buffer<T>(list, site), site) {}

  /// Takes a buffer over, and reads it.
  explicit Mirror(Buffer<T>&& buffer, Site site = {})
      : device_(std::move(buffer)), host_(new T[size()]) {
    read(site);
  }

  Mirror(Mirror&&) noexcept = default;
  Mirror& operator=(Mirror&& other) noexcept {
    device_ = std::move(other.device_);
    host_ = std::move(other.host_);
    return *this;
  }

  /// Writes a range of the same size, or one value, to the device's side.
  template <detail::Source In>
  Mirror& operator=(const In& in) {
    device_ = in;
    return *this;
  }
  /// Takes the place of the implicit copy assignment, and binds no temporary.
  Mirror& operator=(const volatile Mirror&) = delete;

  /// Copies from the device to the host, after all earlier work.
  void read(Site site = {}) { read(0, size(), site); }
  void read(std::size_t first, std::size_t count, Site site = {}) {
    const detail::Span part = detail::subspan(detail_span(), first, count);
    detail::read_span(part, data() + first, site);
  }
  /// Copies from the host to the device. The host's side may change again on return.
  void write(Site site = {}) { write(0, size(), site); }
  void write(std::size_t first, std::size_t count, Site site = {}) {
    const detail::Span part = detail::subspan(detail_span(), first, count);
    detail::write_span(part, data() + first, site);
  }

  [[nodiscard]] std::size_t size() const { return device_.size(); }
  [[nodiscard]] bool empty() const { return device_.empty(); }
  [[nodiscard]] Executor& executor() const { return device_.executor(); }

  // The host's side.

  [[nodiscard]] T* data() { return host_.get(); }
  [[nodiscard]] const T* data() const { return host_.get(); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] T* end() { return data() + size(); }
  [[nodiscard]] const T* end() const { return data() + size(); }
  T& operator[](std::size_t i) { return host_[i]; }
  const T& operator[](std::size_t i) const { return host_[i]; }

  // The device's side. A lambda indexes it through a view.

  [[nodiscard]] auto view() { return device_.view(); }
  [[nodiscard]] auto view() const { return device_.view(); }
  [[nodiscard]] auto slice(std::size_t first, std::size_t count) {
    return device_.slice(first, count);
  }
  [[nodiscard]] auto slice(std::size_t first, std::size_t count) const {
    return device_.slice(first, count);
  }
  /// The `cl_mem`, as `Buffer::native` gives it.
  [[nodiscard]] _cl_mem* native() const { return device_.native(); }

  [[nodiscard]] const detail::Span& detail_span() const { return device_.detail_span(); }

 private:
  Buffer<T> device_;
  std::unique_ptr<T[]> host_;
};

template <detail::HostRange R>
Mirror(R&&) -> Mirror<detail::HostValue<R>>;
template <detail::HostRange R>
Mirror(const Executor&, R&&) -> Mirror<detail::HostValue<R>>;
template <detail::HostIterator I>
Mirror(I, I) -> Mirror<std::iter_value_t<I>>;

}  // namespace kiln
