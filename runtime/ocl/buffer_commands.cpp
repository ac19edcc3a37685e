// Queues the transfers and maps of buffers.
#include "runtime/ocl/bounds.hpp"
#include "runtime/ocl/command.hpp"

namespace kiln::ocl {
namespace {

using detail::check_box;
using detail::check_bytes;
using detail::enqueue;
using detail::enqueue_nothing;
using detail::to_cl;

}  // namespace

Event Queue::read_bytes(const RawBuffer& from, std::size_t offset, void* to, std::size_t bytes,
                        WaitList wait, Blocking blocking) const {
  check_bytes(from.bytes(), offset, bytes);
  if (bytes == 0) return enqueue_nothing(*this, wait, blocking);
  return enqueue(KILN_CL(clEnqueueReadBuffer), wait, native(), from.native(), to_cl(blocking),
                 offset, bytes, to);
}

Event Queue::write_bytes(const RawBuffer& to, std::size_t offset, const void* from,
                         std::size_t bytes, WaitList wait, Blocking blocking) const {
  check_bytes(to.bytes(), offset, bytes);
  if (bytes == 0) return enqueue_nothing(*this, wait, blocking);
  return enqueue(KILN_CL(clEnqueueWriteBuffer), wait, native(), to.native(), to_cl(blocking),
                 offset, bytes, from);
}

Event Queue::copy_bytes(const RawBuffer& from, std::size_t from_offset, const RawBuffer& to,
                        std::size_t to_offset, std::size_t bytes, WaitList wait) const {
  check_bytes(from.bytes(), from_offset, bytes);
  check_bytes(to.bytes(), to_offset, bytes);
  if (bytes == 0) return enqueue_nothing(*this, wait);
  return enqueue(KILN_CL(clEnqueueCopyBuffer), wait, native(), from.native(), to.native(),
                 from_offset, to_offset, bytes);
}

Event Queue::fill_bytes(const RawBuffer& to, std::size_t offset, std::size_t bytes,
                        const void* pattern, std::size_t pattern_size, WaitList wait) const {
  check_bytes(to.bytes(), offset, bytes);
  if (bytes == 0) return enqueue_nothing(*this, wait);
  return enqueue(KILN_CL(clEnqueueFillBuffer), wait, native(), to.native(), pattern, pattern_size,
                 offset, bytes);
}

RawMapping Queue::map_bytes(const RawBuffer& buffer, std::size_t offset, std::size_t bytes,
                            MapFlags flags, WaitList wait, Blocking blocking) const {
  check_bytes(buffer.bytes(), offset, bytes);
  RawMapping mapping;
  RawMapping::State& state = mapping.state_;
  state.queue = Handle<_cl_command_queue>::retain(native());
  if (bytes == 0) {
    state.event = enqueue_nothing(*this, wait, blocking);
    return mapping;
  }
  state.memory = buffer;
  std::tie(state.data, state.event) =
      detail::enqueue_map(KILN_CL(clEnqueueMapBuffer), wait, native(), buffer.native(),
                          to_cl(blocking), static_cast<cl_map_flags>(flags), offset, bytes);
  state.bytes = bytes;
  return mapping;
}

Event Queue::read_rect_bytes(const RawBuffer& from, const Rect& from_rect, void* to,
                             const Rect& to_rect, Extent box, WaitList wait,
                             Blocking blocking) const {
  check_box(from, from_rect, box);
  if (detail::is_empty(box)) return enqueue_nothing(*this, wait, blocking);
  return enqueue(KILN_CL(clEnqueueReadBufferRect), wait, native(), from.native(), to_cl(blocking),
                 from_rect.origin.data(), to_rect.origin.data(), box.data(), from_rect.row_pitch,
                 from_rect.slice_pitch, to_rect.row_pitch, to_rect.slice_pitch, to);
}

Event Queue::write_rect_bytes(const RawBuffer& to, const Rect& to_rect, const void* from,
                              const Rect& from_rect, Extent box, WaitList wait,
                              Blocking blocking) const {
  check_box(to, to_rect, box);
  if (detail::is_empty(box)) return enqueue_nothing(*this, wait, blocking);
  return enqueue(KILN_CL(clEnqueueWriteBufferRect), wait, native(), to.native(), to_cl(blocking),
                 to_rect.origin.data(), from_rect.origin.data(), box.data(), to_rect.row_pitch,
                 to_rect.slice_pitch, from_rect.row_pitch, from_rect.slice_pitch, from);
}

Event Queue::copy_rect_bytes(const RawBuffer& from, const Rect& from_rect, const RawBuffer& to,
                             const Rect& to_rect, Extent box, WaitList wait) const {
  check_box(from, from_rect, box);
  check_box(to, to_rect, box);
  if (detail::is_empty(box)) return enqueue_nothing(*this, wait);
  return enqueue(KILN_CL(clEnqueueCopyBufferRect), wait, native(), from.native(), to.native(),
                 from_rect.origin.data(), to_rect.origin.data(), box.data(), from_rect.row_pitch,
                 from_rect.slice_pitch, to_rect.row_pitch, to_rect.slice_pitch);
}

Event Queue::migrate(const std::vector<Memory>& objects, MigrateFlags flags, WaitList wait) const {
  if (objects.empty()) return enqueue_nothing(*this, wait);
  const std::vector<cl_mem> handles = detail::natives(objects);
  return enqueue(KILN_CL(clEnqueueMigrateMemObjects), wait, native(), detail::count_of(handles),
                 handles.data(), static_cast<cl_mem_migration_flags>(flags));
}

Event RawMapping::unmap(WaitList wait) {
  if (state_.queue.get() == nullptr) return {};
  // On an out-of-order queue nothing else puts the unmap after a map that did not block.
  std::vector<Event> before;
  if (!state_.event.done()) {
    before.assign(wait.events().begin(), wait.events().end());
    before.push_back(state_.event);
    wait = wait.wants_event() ? WaitList(before) : WaitList(before).without_event();
  }
  Event event;
  if (state_.data == nullptr) {
    event = enqueue_nothing(Queue(state_.queue), wait);
  } else if (state_.svm) {
    event = enqueue(KILN_CL(clEnqueueSVMUnmap), wait, state_.queue.get(), state_.data);
  } else {
    event = enqueue(KILN_CL(clEnqueueUnmapMemObject), wait, state_.queue.get(),
                    state_.memory.native(), state_.data);
  }
  state_ = {};
  return event;
}

RawMapping::~RawMapping() {
  try {
    unmap(no_event);
  } catch (const std::exception&) {
    return;  // Whoever must know calls unmap.
  }
}

}  // namespace kiln::ocl
