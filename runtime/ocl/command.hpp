// What every command shares: its wait list on the way in and its event on the way out.
#pragma once

#include <kiln/ocl/queue.hpp>

#include "runtime/ocl/api.hpp"

namespace kiln::ocl::detail {

/// A wait list as the C API takes it. A short one allocates nothing.
class RawEvents {
 public:
  explicit RawEvents(WaitList wait) {
    const std::span<const Event> events = wait.events();
    if (events.size() > few_.size()) many_.resize(events.size());
    cl_event* const list = many_.empty() ? few_.data() : many_.data();
    for (const Event& event : events) {
      if (event) list[count_++] = event.native();
    }
  }

  [[nodiscard]] cl_uint count() const { return count_; }
  [[nodiscard]] const cl_event* data() const {
    if (count_ == 0) return nullptr;
    return many_.empty() ? few_.data() : many_.data();
  }

 private:
  std::array<cl_event, 16> few_;
  std::vector<cl_event> many_;
  cl_uint count_ = 0;
};

/// Calls a clEnqueue... function, whose last three parameters are the wait list and the event.
template <class Function, class... Args>
Event enqueue(Entry<Function> entry, WaitList wait, Args... args) {
  const RawEvents events(wait);
  cl_event event = nullptr;
  entry(args..., events.count(), events.data(), wait.wants_event() ? &event : nullptr);
  return Event::adopt(event);
}

/// The same for a map, which returns the address and puts its status last.
template <class Function, class... Args>
std::pair<void*, Event> enqueue_map(Entry<Function> entry, WaitList wait, Args... args) {
  const RawEvents events(wait);
  cl_event event = nullptr;
  cl_int status = CL_SUCCESS;
  void* const data = entry.unchecked(args..., events.count(), events.data(),
                                     wait.wants_event() ? &event : nullptr, &status);
  entry.check(status);
  return {data, Event::adopt(event)};
}

/// Stands in for a command over nothing, which OpenCL refuses.
Event enqueue_nothing(const Queue& queue, WaitList wait, Blocking blocking = Blocking::no);

constexpr cl_bool to_cl(Blocking blocking) {
  return blocking == Blocking::yes ? CL_TRUE : CL_FALSE;
}

constexpr bool is_empty(Extent size) { return size[0] == 0 || size[1] == 0 || size[2] == 0; }

/// The values, or null to leave them to the driver.
template <std::size_t Rest>
const std::size_t* given(const Coordinates<Rest>& values) {
  return values.dimensions != 0 ? values.data() : nullptr;
}

/// Throws `UsageError` if the group or the offset has more dimensions than the range.
void check_dimensions(const NdRange& range, std::string_view subject);

}  // namespace kiln::ocl::detail
