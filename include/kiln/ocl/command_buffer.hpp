// Commands that are recorded once and queued many times (cl_khr_command_buffer).
#pragma once

#include <kiln/ocl/queue.hpp>

struct _cl_command_buffer_khr;

namespace kiln::ocl {

namespace detail {
class Recording;
}

/// Names a recorded command, for later ones of the same buffer to wait for.
enum class SyncPoint : std::uint32_t {};
/// The recorded commands that another waits for.
using SyncPoints = std::vector<SyncPoint>;

/// Takes the commands of a `Queue` that stay on the device. It keeps whatever they use alive.
/// Copies share the buffer, which one thread at a time may use.
class CommandBuffer {
 public:
  /// Throws `UnsupportedError` unless the device has a version from 0.9 to 1.x of the extension.
  explicit CommandBuffer(const Queue& queue);

  /// Takes over the caller's reference to a buffer that was made for `queue`.
  [[nodiscard]] static CommandBuffer adopt(const Queue& queue, _cl_command_buffer_khr* raw);
  /// Adds a reference; the caller keeps its own.
  [[nodiscard]] static CommandBuffer retain(const Queue& queue, _cl_command_buffer_khr* raw);
  [[nodiscard]] _cl_command_buffer_khr* native() const;

  [[nodiscard]] const Queue& queue() const;
  /// The version of the extension.
  [[nodiscard]] Version version() const;
  [[nodiscard]] unsigned reference_count() const;

  /// Records the kernel with the arguments that it has now.
  SyncPoint launch(const RawKernel& kernel, const NdRange& range,
                   const SyncPoints& wait = {}) const;
  /// This and the commands below mean what they do on a `Queue`.
  SyncPoint barrier(const SyncPoints& wait = {}) const;

  template <class T, Access A, Access B>
  SyncPoint copy(const Buffer<T, A>& from, const Buffer<T, B>& to, std::size_t from_first = 0,
                 std::size_t to_first = 0, std::size_t count = rest,
                 const SyncPoints& wait = {}) const {
    count = detail::count_within(from.size(), from_first, count);
    detail::count_within(to.size(), to_first, count);
    return copy_bytes(from, from_first * sizeof(T), to, to_first * sizeof(T), count * sizeof(T),
                      wait);
  }
  template <class T, Access A>
  SyncPoint fill(const Buffer<T, A>& to, const std::type_identity_t<T>& value,
                 std::size_t first = 0, std::size_t count = rest,
                 const SyncPoints& wait = {}) const {
    count = detail::count_within(to.size(), first, count);
    return fill_bytes(to, first * sizeof(T), count * sizeof(T), &value, detail::pattern_size<T>(),
                      wait);
  }
  template <class T, Access A, Access B>
  SyncPoint copy_rect(const Buffer<T, A>& from, const Rect& from_rect, const Buffer<T, B>& to,
                      const Rect& to_rect, Extent box, const SyncPoints& wait = {}) const {
    return copy_rect_bytes(from, detail::in_bytes(from_rect, sizeof(T)), to,
                           detail::in_bytes(to_rect, sizeof(T)), detail::in_bytes(box, sizeof(T)),
                           wait);
  }

  SyncPoint copy_bytes(const RawBuffer& from, std::size_t from_offset, const RawBuffer& to,
                       std::size_t to_offset, std::size_t bytes, const SyncPoints& wait = {}) const;
  SyncPoint fill_bytes(const RawBuffer& to, std::size_t offset, std::size_t bytes,
                       const void* pattern, std::size_t pattern_size,
                       const SyncPoints& wait = {}) const;
  SyncPoint copy_rect_bytes(const RawBuffer& from, const Rect& from_rect, const RawBuffer& to,
                            const Rect& to_rect, Extent box, const SyncPoints& wait = {}) const;

  SyncPoint fill_image(const RawImage& to, const std::array<double, 4>& color,
                       const Region& region = {}, const SyncPoints& wait = {}) const;
  SyncPoint copy_image(const RawImage& from, const RawImage& to, const Region& region = {},
                       Origin to_origin = {}, const SyncPoints& wait = {}) const;
  SyncPoint copy_image_to_buffer(const RawImage& from, const RawBuffer& to,
                                 const Region& region = {}, std::size_t offset = 0,
                                 const SyncPoints& wait = {}) const;
  SyncPoint copy_buffer_to_image(const RawBuffer& from, const RawImage& to,
                                 const Region& region = {}, std::size_t offset = 0,
                                 const SyncPoints& wait = {}) const;

  /// These two need version 0.9.4.
  SyncPoint svm_copy(const SvmMemory& from, const SvmMemory& to, const SyncPoints& wait = {}) const;
  template <Plain T>
  SyncPoint svm_fill(const SvmMemory& to, const T& value, const SyncPoints& wait = {}) const {
    return svm_fill_bytes(to, &value, detail::pattern_size<T>(), wait);
  }

  /// Ends the recording. `submit` does so by itself.
  void finalize() const;
  [[nodiscard]] bool finalized() const;

  /// Queues the commands. Where a buffer cannot be queued twice at once, it first waits for the
  /// last submission.
  Event submit(WaitList wait = {}) const;

 private:
  explicit CommandBuffer(std::shared_ptr<detail::Recording> recording)
      : recording_(std::move(recording)) {}
  [[nodiscard]] detail::Recording& recording() const;
  SyncPoint svm_fill_bytes(const SvmMemory& to, const void* pattern, std::size_t size,
                           const SyncPoints& wait) const;

  std::shared_ptr<detail::Recording> recording_;
};

}  // namespace kiln::ocl
