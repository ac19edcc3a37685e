// A driver's command buffer, called with the signatures of the version that the driver has.
#pragma once

#include <kiln/ocl/command_buffer.hpp>

#include "runtime/ocl/api.hpp"
#include "runtime/ocl/kernel_state.hpp"

namespace kiln::ocl::detail {

/// The signatures are spelled here, not taken from <CL/cl_ext.h>, which knows only one version.
class Recording {
 public:
  using Raw = _cl_command_buffer_khr*;

  explicit Recording(Queue queue);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  void create();
  void adopt(Raw raw);
  void retain(Raw raw);
  void finalize();
  Event submit(WaitList wait);

  /// Calls a clCommand...KHR function. `args` must have the exact types of its own parameters.
  template <class... Args>
  SyncPoint record(const char* name, const SyncPoints& wait, Args... args) {
    if (version_ < Version{0, 9, 5}) return record_plain(name, {}, wait, args...);
    return record_plain(name, {}, wait, no_properties, args...);
  }

  /// The same without the list of properties that version 0.9.5 put in front.
  template <class... Args>
  SyncPoint record_plain(const char* name, std::string_view subject, const SyncPoints& wait,
                         Args... args) {
    if (finalized_) throw UsageError("The command buffer is finalized. Record into a new one.");
    SyncPoint point{};
    const auto entry =
        find<cl_int(Raw, cl_command_queue, Args..., cl_uint, const SyncPoint*, SyncPoint*, void*)>(
            name);
    entry.about(subject)(raw_, nullptr, args..., count_of(wait), data_of(wait), &point, nullptr);
    return point;
  }

  /// Keeps an object alive for as long as the buffer.
  void keep(KernelState::Held object) { kept_.arguments.push_back(std::move(object)); }

  [[nodiscard]] cl_uint info(cl_uint id) const;
  [[nodiscard]] Raw raw() const { return raw_; }
  [[nodiscard]] const Queue& queue() const { return queue_; }
  [[nodiscard]] Version version() const { return version_; }
  [[nodiscard]] bool finalized() const { return finalized_; }

  static constexpr const cl_ulong* no_properties = nullptr;

 private:
  template <class Signature>
  [[nodiscard]] Entry<Signature*> find(const char* name) const {
    return {reinterpret_cast<Signature*>(address(name)), name};
  }
  [[nodiscard]] void* address(const char* name) const;

  Queue queue_;
  Platform platform_;
  Version version_;
  Entry<cl_int (*)(Raw)> release_;
  Entry<cl_int (*)(cl_uint, cl_command_queue*, Raw, cl_uint, const cl_event*, cl_event*)> enqueue_;
  Raw raw_ = nullptr;
  KernelState kept_;
  bool finalized_ = false;
  bool queues_twice_;
  Event last_submission_;
};

}  // namespace kiln::ocl::detail
