// Checks commands as a queue does, and records them. One over nothing becomes a barrier.
#include "runtime/ocl/bounds.hpp"
#include "runtime/ocl/command.hpp"
#include "runtime/ocl/fill_color.hpp"
#include "runtime/ocl/recording.hpp"

namespace kiln::ocl {
namespace {

cl_mem kept(detail::Recording& recording, const Memory& memory) {
  recording.keep(memory);
  return memory.native();
}

void* kept(detail::Recording& recording, const SvmMemory& memory) {
  recording.keep(memory);
  return memory.native();
}

}  // namespace

CommandBuffer::CommandBuffer(const Queue& queue)
    : recording_(std::make_shared<detail::Recording>(queue)) {
  recording_->create();
}

CommandBuffer CommandBuffer::adopt(const Queue& queue, _cl_command_buffer_khr* raw) {
  CommandBuffer buffer(std::make_shared<detail::Recording>(queue));
  buffer.recording_->adopt(raw);
  return buffer;
}

CommandBuffer CommandBuffer::retain(const Queue& queue, _cl_command_buffer_khr* raw) {
  CommandBuffer buffer(std::make_shared<detail::Recording>(queue));
  buffer.recording_->retain(raw);
  return buffer;
}

detail::Recording& CommandBuffer::recording() const {
  if (!recording_) throw UsageError("The command buffer was moved from.");
  return *recording_;
}

_cl_command_buffer_khr* CommandBuffer::native() const {
  return recording_ ? recording_->raw() : nullptr;
}
const Queue& CommandBuffer::queue() const { return recording().queue(); }
Version CommandBuffer::version() const { return recording().version(); }
unsigned CommandBuffer::reference_count() const {
  return recording().info(CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR);
}
void CommandBuffer::finalize() const { recording().finalize(); }
bool CommandBuffer::finalized() const { return recording().finalized(); }
Event CommandBuffer::submit(WaitList wait) const { return recording().submit(wait); }

SyncPoint CommandBuffer::barrier(const SyncPoints& wait) const {
  return recording().record("clCommandBarrierWithWaitListKHR", wait);
}

SyncPoint CommandBuffer::launch(const RawKernel& kernel, const NdRange& range,
                                const SyncPoints& wait) const {
  const detail::KernelState& state = kernel.detail_state();
  detail::check_dimensions(range, state.subject);
  if (detail::is_empty(range.global)) return barrier(wait);
  detail::Recording& r = recording();
  for (const auto& argument : state.arguments) r.keep(argument);
  for (const SvmMemory& memory : state.indirect) r.keep(memory);
  // This command has had its properties in every version.
  return r.record_plain("clCommandNDRangeKernelKHR", state.subject, wait,
                        detail::Recording::no_properties, kernel.native(),
                        cl_uint{range.global.dimensions}, detail::given(range.offset),
                        range.global.data(), detail::given(range.group));
}

SyncPoint CommandBuffer::copy_bytes(const RawBuffer& from, std::size_t from_offset,
                                    const RawBuffer& to, std::size_t to_offset, std::size_t bytes,
                                    const SyncPoints& wait) const {
  detail::check_bytes(from.bytes(), from_offset, bytes);
  detail::check_bytes(to.bytes(), to_offset, bytes);
  if (bytes == 0) return barrier(wait);
  detail::Recording& r = recording();
  return r.record("clCommandCopyBufferKHR", wait, kept(r, from), kept(r, to), from_offset,
                  to_offset, bytes);
}

SyncPoint CommandBuffer::fill_bytes(const RawBuffer& to, std::size_t offset, std::size_t bytes,
                                    const void* pattern, std::size_t pattern_size,
                                    const SyncPoints& wait) const {
  detail::check_bytes(to.bytes(), offset, bytes);
  if (bytes == 0) return barrier(wait);
  detail::Recording& r = recording();
  return r.record("clCommandFillBufferKHR", wait, kept(r, to), pattern, pattern_size, offset,
                  bytes);
}

SyncPoint CommandBuffer::copy_rect_bytes(const RawBuffer& from, const Rect& from_rect,
                                         const RawBuffer& to, const Rect& to_rect, Extent box,
                                         const SyncPoints& wait) const {
  detail::check_box(from, from_rect, box);
  detail::check_box(to, to_rect, box);
  if (detail::is_empty(box)) return barrier(wait);
  detail::Recording& r = recording();
  return r.record("clCommandCopyBufferRectKHR", wait, kept(r, from), kept(r, to),
                  from_rect.origin.data(), to_rect.origin.data(), box.data(), from_rect.row_pitch,
                  from_rect.slice_pitch, to_rect.row_pitch, to_rect.slice_pitch);
}

SyncPoint CommandBuffer::fill_image(const RawImage& to, const std::array<double, 4>& color,
                                    const Region& region, const SyncPoints& wait) const {
  const auto [origin, size] = detail::region_within(to, region);
  if (detail::is_empty(size)) return barrier(wait);
  const detail::FillColor fill(to.format().type, color);
  detail::Recording& r = recording();
  return r.record("clCommandFillImageKHR", wait, kept(r, to), fill.data(), origin.data(),
                  size.data());
}

SyncPoint CommandBuffer::copy_image(const RawImage& from, const RawImage& to, const Region& region,
                                    Origin to_origin, const SyncPoints& wait) const {
  const auto [origin, size] = detail::region_within(from, region);
  detail::region_within(to, {to_origin, size});
  if (detail::is_empty(size)) return barrier(wait);
  detail::Recording& r = recording();
  return r.record("clCommandCopyImageKHR", wait, kept(r, from), kept(r, to), origin.data(),
                  to_origin.data(), size.data());
}

SyncPoint CommandBuffer::copy_image_to_buffer(const RawImage& from, const RawBuffer& to,
                                              const Region& region, std::size_t offset,
                                              const SyncPoints& wait) const {
  const auto [origin, size] = detail::region_within(from, region);
  detail::check_packed(from, size, to, offset);
  if (detail::is_empty(size)) return barrier(wait);
  detail::Recording& r = recording();
  return r.record("clCommandCopyImageToBufferKHR", wait, kept(r, from), kept(r, to), origin.data(),
                  size.data(), offset);
}

SyncPoint CommandBuffer::copy_buffer_to_image(const RawBuffer& from, const RawImage& to,
                                              const Region& region, std::size_t offset,
                                              const SyncPoints& wait) const {
  const auto [origin, size] = detail::region_within(to, region);
  detail::check_packed(to, size, from, offset);
  if (detail::is_empty(size)) return barrier(wait);
  detail::Recording& r = recording();
  return r.record("clCommandCopyBufferToImageKHR", wait, kept(r, from), kept(r, to), offset,
                  origin.data(), size.data());
}

SyncPoint CommandBuffer::svm_copy(const SvmMemory& from, const SvmMemory& to,
                                  const SyncPoints& wait) const {
  detail::check_same_size(from, to);
  if (to.bytes() == 0) return barrier(wait);
  detail::Recording& r = recording();
  const void* const source = kept(r, from);
  return r.record("clCommandSVMMemcpyKHR", wait, kept(r, to), source, to.bytes());
}

SyncPoint CommandBuffer::svm_fill_bytes(const SvmMemory& to, const void* pattern, std::size_t size,
                                        const SyncPoints& wait) const {
  if (to.bytes() == 0) return barrier(wait);
  detail::Recording& r = recording();
  return r.record("clCommandSVMMemFillKHR", wait, kept(r, to), pattern, size, to.bytes());
}

}  // namespace kiln::ocl
