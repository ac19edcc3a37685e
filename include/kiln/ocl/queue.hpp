// A command queue and everything that can be put on it.
#pragma once

#include <kiln/ocl/image.hpp>
#include <kiln/ocl/kernel.hpp>
#include <kiln/ocl/mapping.hpp>

namespace kiln::ocl {

/// Whether a transfer returns only once the host memory has been read or written. If not, that
/// memory must stay untouched until the event completes.
enum class Blocking : bool { no, yes };

/// As a count: all elements from the first one on.
inline constexpr std::size_t rest = static_cast<std::size_t>(-1);

namespace detail {
template <class T>
using SpanOf = std::type_identity_t<std::span<T>>;
/// `count`, or what is left after `first` if it is `rest`. Throws `UsageError` past the end.
std::size_t count_within(std::size_t size, std::size_t first, std::size_t count);
/// Checks that `size` host elements hold the box, and turns elements into bytes.
Rect host_rect(const Rect& rect, Extent box, std::size_t size, std::size_t element_size);
Rect in_bytes(const Rect& rect, std::size_t element_size);
Extent in_bytes(Extent box, std::size_t element_size);

template <class T>
constexpr std::size_t pattern_size() {
  static_assert(sizeof(T) <= 128 && (sizeof(T) & (sizeof(T) - 1)) == 0,
                "OpenCL fills only with elements of 1, 2, 4, ..., 128 bytes");
  return sizeof(T);
}
}  // namespace detail

/// The host's side of an image transfer: bytes between rows and slices, or zero if packed.
struct Pitch {
  std::size_t row = 0;
  std::size_t slice = 0;
};

/// Every command takes a wait list and returns its event; with `no_event` it makes none. A command
/// over nothing is a marker. Any thread may use a queue.
class Queue : public Object<_cl_command_queue>,
              public detail::FromNative<Queue, _cl_command_queue> {
 public:
  using Object::Object;
  /// `device_bytes` sizes a queue that has `QueueFlags::on_device`; zero leaves it to the driver.
  Queue(const Context& context, const Device& device, QueueFlags flags = QueueFlags::none,
        unsigned device_bytes = 0);
  /// On the context's first device.
  explicit Queue(const Context& context, QueueFlags flags = QueueFlags::none);

  [[nodiscard]] Context context() const;
  [[nodiscard]] Device device() const;
  /// Makes this queue on the device the one that kernels get from `get_default_queue`.
  void make_device_default() const;

  /// Sends the queued commands to the device.
  void flush() const;
  /// Waits for all queued commands.
  void finish() const;
  /// Completes after `wait`, or after all earlier commands if that is empty.
  Event marker(WaitList wait = {}) const;
  /// A marker that later commands also wait for.
  Event barrier(WaitList wait = {}) const;

  // Kernels.

  /// Runs the kernel with the arguments that it has now. Allocates nothing.
  Event launch(const RawKernel& kernel, const NdRange& range, WaitList wait = {}) const;
  /// Runs the kernel as one work-item.
  Event task(const RawKernel& kernel, WaitList wait = {}) const {
    return launch(kernel, NdRange(1).with_group(1), wait);
  }
  /// Runs host code as a command. It receives the address of each of `buffers`.
  Event native_kernel(Callback<std::span<void* const>> function,
                      const std::vector<RawBuffer>& buffers = {}, WaitList wait = {}) const;

  // Buffers, counted in elements.

  template <class T, Access A>
  Event read(const Buffer<T, A>& from, detail::SpanOf<T> to, std::size_t first = 0,
             WaitList wait = {}, Blocking blocking = Blocking::yes) const {
    detail::need_host_read<A>();
    detail::count_within(from.size(), first, to.size());
    return read_bytes(from, first * sizeof(T), to.data(), to.size_bytes(), wait, blocking);
  }
  template <class T, Access A>
  [[nodiscard]] std::vector<T> to_vector(const Buffer<T, A>& from, WaitList wait = {}) const {
    std::vector<T> values(from.size());
    read(from, values, 0, wait.without_event());
    return values;
  }
  template <class T, Access A>
  Event write(const Buffer<T, A>& to, detail::SpanOf<const T> from, std::size_t first = 0,
              WaitList wait = {}, Blocking blocking = Blocking::yes) const {
    detail::need_host_write<A>();
    detail::count_within(to.size(), first, from.size());
    return write_bytes(to, first * sizeof(T), from.data(), from.size_bytes(), wait, blocking);
  }
  template <class T, Access A, Access B>
  Event copy(const Buffer<T, A>& from, const Buffer<T, B>& to, std::size_t from_first = 0,
             std::size_t to_first = 0, std::size_t count = rest, WaitList wait = {}) const {
    count = detail::count_within(from.size(), from_first, count);
    detail::count_within(to.size(), to_first, count);
    return copy_bytes(from, from_first * sizeof(T), to, to_first * sizeof(T), count * sizeof(T),
                      wait);
  }
  template <class T, Access A>
  Event fill(const Buffer<T, A>& to, const std::type_identity_t<T>& value, std::size_t first = 0,
             std::size_t count = rest, WaitList wait = {}) const {
    count = detail::count_within(to.size(), first, count);
    return fill_bytes(to, first * sizeof(T), count * sizeof(T), &value, detail::pattern_size<T>(),
                      wait);
  }

  /// Maps with all that `A` allows the host: the elements are const if it may only read.
  template <class T, Access A>
  [[nodiscard]] auto map(const Buffer<T, A>& buffer, std::size_t first = 0,
                         std::size_t count = rest, WaitList wait = {},
                         Blocking blocking = Blocking::yes) const {
    count = detail::count_within(buffer.size(), first, count);
    return Mapping<std::conditional_t<kiln::detail::host_writes(A), T, const T>>(
        map_bytes(buffer, first * sizeof(T), count * sizeof(T), map_flags<A>(), wait, blocking));
  }

  template <class T, Access A>
  Event read_rect(const Buffer<T, A>& from, const Rect& from_rect, detail::SpanOf<T> to,
                  const Rect& to_rect, Extent box, WaitList wait = {},
                  Blocking blocking = Blocking::yes) const {
    detail::need_host_read<A>();
    return read_rect_bytes(from, detail::in_bytes(from_rect, sizeof(T)), to.data(),
                           detail::host_rect(to_rect, box, to.size(), sizeof(T)),
                           detail::in_bytes(box, sizeof(T)), wait, blocking);
  }
  template <class T, Access A>
  Event write_rect(const Buffer<T, A>& to, const Rect& to_rect, detail::SpanOf<const T> from,
                   const Rect& from_rect, Extent box, WaitList wait = {},
                   Blocking blocking = Blocking::yes) const {
    detail::need_host_write<A>();
    return write_rect_bytes(to, detail::in_bytes(to_rect, sizeof(T)), from.data(),
                            detail::host_rect(from_rect, box, from.size(), sizeof(T)),
                            detail::in_bytes(box, sizeof(T)), wait, blocking);
  }
  template <class T, Access A, Access B>
  Event copy_rect(const Buffer<T, A>& from, const Rect& from_rect, const Buffer<T, B>& to,
                  const Rect& to_rect, Extent box, WaitList wait = {}) const {
    return copy_rect_bytes(from, detail::in_bytes(from_rect, sizeof(T)), to,
                           detail::in_bytes(to_rect, sizeof(T)), detail::in_bytes(box, sizeof(T)),
                           wait);
  }

  // Buffers, counted in bytes.

  Event read_bytes(const RawBuffer& from, std::size_t offset, void* to, std::size_t bytes,
                   WaitList wait = {}, Blocking blocking = Blocking::yes) const;
  Event write_bytes(const RawBuffer& to, std::size_t offset, const void* from, std::size_t bytes,
                    WaitList wait = {}, Blocking blocking = Blocking::yes) const;
  /// The two ranges must not overlap.
  Event copy_bytes(const RawBuffer& from, std::size_t from_offset, const RawBuffer& to,
                   std::size_t to_offset, std::size_t bytes, WaitList wait = {}) const;
  Event fill_bytes(const RawBuffer& to, std::size_t offset, std::size_t bytes, const void* pattern,
                   std::size_t pattern_size, WaitList wait = {}) const;
  [[nodiscard]] RawMapping map_bytes(const RawBuffer& buffer, std::size_t offset, std::size_t bytes,
                                     MapFlags flags, WaitList wait = {},
                                     Blocking blocking = Blocking::yes) const;
  Event read_rect_bytes(const RawBuffer& from, const Rect& from_rect, void* to, const Rect& to_rect,
                        Extent box, WaitList wait = {}, Blocking blocking = Blocking::yes) const;
  Event write_rect_bytes(const RawBuffer& to, const Rect& to_rect, const void* from,
                         const Rect& from_rect, Extent box, WaitList wait = {},
                         Blocking blocking = Blocking::yes) const;
  Event copy_rect_bytes(const RawBuffer& from, const Rect& from_rect, const RawBuffer& to,
                        const Rect& to_rect, Extent box, WaitList wait = {}) const;

  /// Moves memory objects to this queue's device, or to the host, ahead of their use.
  Event migrate(const std::vector<Memory>& objects, MigrateFlags flags = MigrateFlags::none,
                WaitList wait = {}) const;

  // Images. The host range is checked to hold the region.

  template <std::derived_from<RawImage> I, detail::HostSpan R>
  Event read_image(const I& from, R&& to, const Region& region = {}, Pitch pitch = {},
                   WaitList wait = {}, Blocking blocking = Blocking::yes) const {
    detail::need_host_read<I::access>();
    return read_pixels(from, std::as_writable_bytes(std::span(to)), region, pitch, wait, blocking);
  }
  template <std::derived_from<RawImage> I, detail::HostSpan R>
  Event write_image(const I& to, const R& from, const Region& region = {}, Pitch pitch = {},
                    WaitList wait = {}, Blocking blocking = Blocking::yes) const {
    detail::need_host_write<I::access>();
    return write_pixels(to, std::as_bytes(std::span(from)), region, pitch, wait, blocking);
  }
  /// `color` is red, green, blue and alpha. It is converted to what the format holds.
  Event fill_image(const RawImage& to, const std::array<double, 4>& color,
                   const Region& region = {}, WaitList wait = {}) const;
  Event copy_image(const RawImage& from, const RawImage& to, const Region& region = {},
                   Origin to_origin = {}, WaitList wait = {}) const;
  /// In the buffer the pixels are packed, from the byte `offset` on.
  Event copy_image_to_buffer(const RawImage& from, const RawBuffer& to, const Region& region = {},
                             std::size_t offset = 0, WaitList wait = {}) const;
  Event copy_buffer_to_image(const RawBuffer& from, const RawImage& to, const Region& region = {},
                             std::size_t offset = 0, WaitList wait = {}) const;
  /// Maps with all that the image's access allows the host.
  template <std::derived_from<RawImage> I>
  [[nodiscard]] auto map_image(const I& image, const Region& region = {}, WaitList wait = {},
                               Blocking blocking = Blocking::yes) const {
    using Byte =
        std::conditional_t<kiln::detail::host_writes(I::access), std::byte, const std::byte>;
    return Mapping<Byte>(map_image_bytes(image, region, map_flags<I::access>(), wait, blocking));
  }
  [[nodiscard]] RawMapping map_image_bytes(const RawImage& image, const Region& region,
                                           MapFlags flags, WaitList wait = {},
                                           Blocking blocking = Blocking::yes) const;

  // Shared virtual memory. Each command covers all of what it is given: pass a slice for less.

  Event svm_read(const SvmMemory& from, void* to, WaitList wait = {},
                 Blocking blocking = Blocking::yes) const;
  Event svm_write(const SvmMemory& to, const void* from, WaitList wait = {},
                  Blocking blocking = Blocking::yes) const;
  Event svm_copy(const SvmMemory& from, const SvmMemory& to, WaitList wait = {}) const;
  template <Plain T>
  Event svm_fill(const SvmMemory& to, const T& value, WaitList wait = {}) const {
    return svm_fill_bytes(to, &value, detail::pattern_size<T>(), wait);
  }
  [[nodiscard]] RawMapping svm_map(const SvmMemory& memory,
                                   MapFlags flags = MapFlags::read | MapFlags::write,
                                   WaitList wait = {}, Blocking blocking = Blocking::yes) const;
  /// Needs OpenCL 2.1.
  Event svm_migrate(const std::vector<SvmMemory>& memory, MigrateFlags flags = MigrateFlags::none,
                    WaitList wait = {}) const;
  /// Frees a block after its commands, without waiting for them. `memory` must be its only owner.
  Event svm_free(SvmMemory&& memory, WaitList wait = {}) const;

 private:
  template <Access A>
  static constexpr MapFlags map_flags() {
    static_assert((A & host_no_access) == 0, "the host cannot map memory that is host_no_access");
    if (!kiln::detail::host_reads(A)) return MapFlags::write;
    return kiln::detail::host_writes(A) ? MapFlags::read | MapFlags::write : MapFlags::read;
  }
  Event read_pixels(const RawImage& from, std::span<std::byte> to, const Region& region,
                    Pitch pitch, WaitList wait, Blocking blocking) const;
  Event write_pixels(const RawImage& to, std::span<const std::byte> from, const Region& region,
                     Pitch pitch, WaitList wait, Blocking blocking) const;
  Event svm_fill_bytes(const SvmMemory& to, const void* pattern, std::size_t size,
                       WaitList wait) const;

  Context context_;
};

}  // namespace kiln::ocl
