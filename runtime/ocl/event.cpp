// Waits for events, reads their times and runs their callbacks.
#include <fmt/core.h>

#include <algorithm>

#include "runtime/ocl/command.hpp"

namespace kiln::ocl {
namespace {

void CL_CALLBACK run_callback(cl_event, cl_int status, void* data) {
  const std::unique_ptr<Callback<EventStatus>> callback(static_cast<Callback<EventStatus>*>(data));
  (*callback)(static_cast<EventStatus>(status));
}

}  // namespace

void wait(WaitList events) {
  const detail::RawEvents raw(events);
  if (raw.count() == 0) return;
  const auto entry = KILN_CL(clWaitForEvents);
  const cl_int status = entry.unchecked(raw.count(), raw.data());
  if (status != CL_SUCCESS && status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
    entry.check(status);
  }
  // Not every driver reports a command that had failed before the wait began.
  for (const Event& event : events.events()) {
    const auto outcome = static_cast<cl_int>(event.status());
    if (outcome >= 0) continue;
    detail::throw_status(
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, entry.name,
        fmt::format("a command that ended with {} ({})", status_name(outcome), outcome));
  }
  entry.check(status);
}

void Event::wait() const { ocl::wait(*this); }

EventStatus Event::status() const {
  if (!*this) return EventStatus::complete;
  return KILN_CL(clGetEventInfo).get<EventStatus>(native(), CL_EVENT_COMMAND_EXECUTION_STATUS);
}

void Event::on(EventStatus status, Callback<EventStatus> callback) const {
  if (!*this) return callback(status);
  auto owned = std::make_unique<Callback<EventStatus>>(std::move(callback));
  KILN_CL(clSetEventCallback)(native(), static_cast<cl_int>(status), run_callback, owned.get());
  [[maybe_unused]] const auto* const now_the_drivers = owned.release();
}

Profile Event::profile() const {
  wait();
  const auto entry = KILN_CL(clGetEventProfilingInfo);
  Profile times;
  const cl_int status = entry.unchecked(native(), CL_PROFILING_COMMAND_QUEUED, sizeof times.queued,
                                        &times.queued, nullptr);
  if (status == CL_PROFILING_INFO_NOT_AVAILABLE) {
    throw UsageError("The event has no times. Make its queue with QueueFlags::profiling.");
  }
  entry.check(status);
  times.submitted = entry.get<cl_ulong>(native(), CL_PROFILING_COMMAND_SUBMIT);
  times.started = entry.get<cl_ulong>(native(), CL_PROFILING_COMMAND_START);
  times.ended = entry.get<cl_ulong>(native(), CL_PROFILING_COMMAND_END);
  // A driver without child kernels may refuse this query or answer zero.
  entry.unchecked(native(), CL_PROFILING_COMMAND_COMPLETE, sizeof times.completed, &times.completed,
                  nullptr);
  times.completed = std::max(times.completed, times.ended);
  return times;
}

UserEvent::UserEvent(const Context& context)
    : Event(KILN_CL(clCreateUserEvent).create(context.native())) {}

void UserEvent::complete() const { KILN_CL(clSetUserEventStatus)(native(), CL_COMPLETE); }

void UserEvent::fail(int status) const {
  if (status >= 0) {
    throw UsageError(fmt::format("An event fails with a negative status, not with {}.", status));
  }
  KILN_CL(clSetUserEventStatus)(native(), status);
}

}  // namespace kiln::ocl
