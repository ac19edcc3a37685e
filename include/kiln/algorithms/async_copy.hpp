// kiln::async::copy: moves elements between host and device while kernels run.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include <kiln/exec/transfer.hpp>
#include <kiln/ranges/containers/buffer.hpp>

namespace kiln {

/// A background copy into a vector of its own.
template <class T>
class Download : public Transfer {
 public:
  Download(Download&&) noexcept = default;
  Download& operator=(Download&&) noexcept = default;

  /// Waits for the elements. `std::move(download).get()` takes them without a copy.
  [[nodiscard]] const std::vector<T>& get() const& {
    wait();
    return *elements_;
  }
  [[nodiscard]] std::vector<T> get() && {
    wait();
    return std::move(*elements_);
  }

  /// Not public: the entry for `async::copy`.
  Download(Transfer transfer, std::shared_ptr<std::vector<T>> elements)
      : Transfer(std::move(transfer)), elements_(std::move(elements)) {}

 private:
  std::shared_ptr<std::vector<T>> elements_;
};

namespace detail {

template <class Out>
Transfer start_upload(const void* data, std::size_t count, std::shared_ptr<const void> owner,
                      Out& out, CallSite site) {
  check_host<false, true, access_of<Out>>();
  const Span& to = out.detail_span();
  require_same_size("async::copy", count, to.count);
  if (count == 0) return {};
  return start_write(*to.storage, to.byte_offset(), data, to.bytes(), std::move(owner), site);
}

template <class In, class R>
Transfer start_download(const In& in, R& range, std::shared_ptr<const void> owner, CallSite site) {
  static_assert(ContiguousOf<R, RangeValue<In>>,
                "A background copy writes a contiguous host range of the same element type. "
                "kiln::copy takes any other.");
  if constexpr (Spanned<In>) {
    check_host<true, false, access_of<In>>();
    const Span& from = in.detail_span();
    require_same_size("async::copy", from.count, std::ranges::size(range));
    if (from.count == 0) return {};
    return start_read(*from.storage, from.byte_offset(), std::ranges::data(range), from.bytes(),
                      std::move(owner), site);
  } else {
    return start_download(Buffer<RangeValue<In>>(in, site), range, std::move(owner), site);
  }
}

}  // namespace detail

namespace async {

/// Uploads a host range, and returns once that is consumed. Kernels that were queued earlier on
/// other buffers run meanwhile.
template <detail::Spanned Out, detail::HostInput<detail::RangeValue<Out>> In>
Transfer copy(In&& in, Out&& out, detail::CallSite site = {}) {
  return detail::with_host_elements<detail::RangeValue<Out>>(
      in, [&](const void* data, std::size_t count) {
        return detail::start_upload(data, count, nullptr, out, site);
      });
}

/// Uploads a range that it shares, and returns at once. Do not change the range until the end.
template <detail::Spanned Out, detail::ContiguousOf<detail::RangeValue<Out>> In>
Transfer copy(const std::shared_ptr<In>& in, Out&& out, detail::CallSite site = {}) {
  if (!in) detail::refuse_null_range();
  return detail::start_upload(std::ranges::data(*in), std::ranges::size(*in), in, out, site);
}

/// Uploads a vector that it takes over, and returns at once.
template <detail::Spanned Out, class T, class Allocator>
requires detail::ContiguousOf<std::vector<T, Allocator>, detail::RangeValue<Out>> Transfer
copy(std::vector<T, Allocator>&& in, Out&& out, detail::CallSite site = {}) {
  // A mistake must leave the vector with its owner.
  detail::require_same_size("async::copy", in.size(), out.size());
  return async::copy(std::make_shared<std::vector<T, Allocator>>(std::move(in)), out, site);
}

/// Downloads into a host range. The result's destructor waits, so it must end before the range.
template <DeviceRange In, detail::HostOutput<detail::RangeValue<In>> Out>
Transfer copy(const In& in, Out&& out, detail::CallSite site = {}) {
  static_assert(std::ranges::borrowed_range<Out>,
                "This range would be destroyed during the copy. Name it, or call async::copy(x).");
  return detail::start_download(in, out, nullptr, site);
}

/// Downloads into a range that it shares.
template <DeviceRange In, detail::HostOutput<detail::RangeValue<In>> Out>
Transfer copy(const In& in, const std::shared_ptr<Out>& out, detail::CallSite site = {}) {
  if (!out) detail::refuse_null_range();
  return detail::start_download(in, *out, out, site);
}

/// Downloads into a new vector.
template <DeviceRange In>
[[nodiscard]] Download<detail::RangeValue<In>> copy(const In& in, detail::CallSite site = {}) {
  auto elements = std::make_shared<std::vector<detail::RangeValue<In>>>(in.size());
  return {async::copy(in, elements, site), elements};
}

}  // namespace async
}  // namespace kiln
