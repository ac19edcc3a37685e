// Moves a buffer's elements to memory of another size.
#include <kiln/ranges/containers/growth.hpp>

#include <algorithm>

#include <kiln/core/error.hpp>

namespace kiln::detail {

Room with_capacity(const Room& room, std::size_t capacity, CallSite site) {
  const Span& old = room.elements;
  if (old.storage) require_resizable(*old.storage);
  if (capacity == room.capacity) return room;
  const Span moved = subspan(allocate_span(executor_of(old), *old.type, capacity), 0, old.count);
  copy_span(old, moved, site);
  return {moved, capacity};
}

Room with_size(const Room& room, std::size_t size, CallSite site) {
  const auto resized = [&](std::size_t capacity) {
    Room next = with_capacity(room, capacity, site);
    next.elements.count = size;
    return next;
  };
  if (size <= room.capacity) return resized(room.capacity);
  if (size >= 2 * room.capacity) return resized(size);
  try {
    return resized(2 * room.capacity);
  } catch (const OutOfMemoryError&) {
    return resized(size);
  }
}

Room extended(const Room& room, std::size_t count, FunctionRef<void(const Span&)> write,
              CallSite site) {
  const std::size_t size = room.elements.count;
  // A sum that would wrap is refused like any other size that no memory holds.
  Room next = with_size(room, size + std::min(count, SIZE_MAX - size), site);
  if (count != 0) write(subspan(next.elements, size, count));
  return next;
}

}  // namespace kiln::detail
