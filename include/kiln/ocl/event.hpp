// Events, which follow commands, and the lists of them that commands wait for.
#pragma once

#include <initializer_list>
#include <span>

#include <kiln/ocl/context.hpp>

namespace kiln::ocl {

/// When a command reached each state, in nanoseconds on the device's clock.
struct Profile {
  std::uint64_t queued = 0;
  std::uint64_t submitted = 0;
  std::uint64_t started = 0;
  std::uint64_t ended = 0;
  std::uint64_t completed = 0;  ///< With its child kernels; `ended` where the driver cannot tell.

  /// How long the command ran.
  [[nodiscard]] std::uint64_t nanoseconds() const { return ended - started; }
};

/// Follows one command from its queue to its end.
class Event : public Object<_cl_event>, public detail::FromNative<Event, _cl_event> {
 public:
  using Object::Object;

  /// Waits for the command, and throws if it failed. An empty event counts as complete.
  void wait() const;
  [[nodiscard]] EventStatus status() const;
  /// Whether the command has completed or failed.
  [[nodiscard]] bool done() const { return status() <= EventStatus::complete; }

  /// Calls `callback` once, when the command reaches `status` or fails.
  void on(EventStatus status, Callback<EventStatus> callback) const;
  void on_complete(Callback<EventStatus> callback) const {
    on(EventStatus::complete, std::move(callback));
  }

  /// Waits for the command. Its queue must have `QueueFlags::profiling`.
  [[nodiscard]] Profile profile() const;
};

/// An event that the host completes. Commands that wait for it never start until it does.
class UserEvent : public Event {
 public:
  explicit UserEvent(const Context& context);

  /// Lets the commands that wait for it start.
  void complete() const;
  /// Ends the commands that wait for it. `status` must be negative.
  void fail(int status) const;
};

/// The events that a command waits for: one, `{a, b}`, a vector or a span. Empty events are passed
/// over. It refers to them without owning them, so use it only as a parameter.
class WaitList {
 public:
  constexpr WaitList() = default;
  WaitList(const Event& event) : events_(&event, 1) {}
  WaitList(std::initializer_list<Event> events) : events_(events.begin(), events.size()) {}
  WaitList(std::span<const Event> events) : events_(events) {}
  WaitList(const std::vector<Event>& events) : events_(events) {}

  /// The same list, for a command that need not make an event and returns an empty one.
  [[nodiscard]] constexpr WaitList without_event() const {
    WaitList list = *this;
    list.wants_event_ = false;
    return list;
  }

  [[nodiscard]] std::span<const Event> events() const { return events_; }
  [[nodiscard]] bool wants_event() const { return wants_event_; }

 private:
  std::span<const Event> events_;
  bool wants_event_ = true;
};

/// In place of a wait list: the command waits for nothing and makes no event, which is cheaper.
inline constexpr WaitList no_event = WaitList().without_event();

/// Waits for events of one context.
void wait(WaitList events);

}  // namespace kiln::ocl
