// Makes queues, orders their commands and launches kernels.
#include <fmt/format.h>

#include <mutex>
#include <unordered_set>

#include "runtime/ocl/command.hpp"
#include "runtime/ocl/driver.hpp"
#include "runtime/ocl/kernel_state.hpp"

namespace kiln::ocl {
namespace {

/// PoCL's queue holds no reference to a sub-device, yet PoCL reads the device when it destroys an
/// event or the queue. Its threads can do that after `finish` and after the context has gone, so no
/// moment is safe to let go.
void keep_if_pocl_sub_device(const Device& device) {
  if (detail::driver_of(device) != detail::Driver::pocl) return;
  if (!device.info(device_info::parent_device)) return;
  static std::mutex mutex;
  static auto& kept = *new std::unordered_set<Device>;
  const std::lock_guard lock(mutex);
  kept.insert(device);
}

Handle<_cl_command_queue> make_queue(const Context& context, const Device& device, QueueFlags flags,
                                     unsigned device_bytes) {
  if (has(flags, QueueFlags::on_device_default)) flags = flags | QueueFlags::on_device;
  if (has(flags, QueueFlags::on_device)) {
    device.require(Capability::device_queues);
    flags = flags | QueueFlags::out_of_order;  // OpenCL has no other kind on a device.
  } else if (device_bytes != 0) {
    throw UsageError("Only a queue with QueueFlags::on_device has a size.");
  } else if (has(flags, QueueFlags::out_of_order)) {
    device.require(Capability::out_of_order);
  }
  keep_if_pocl_sub_device(device);
  const auto bits = static_cast<cl_command_queue_properties>(flags);
  if (device.version() < Version{2, 0}) {
    return KILN_CL(clCreateCommandQueue).create(context.native(), device.native(), bits);
  }
  Properties properties{{CL_QUEUE_PROPERTIES, bits}};
  if (device_bytes != 0) properties.emplace_back(CL_QUEUE_SIZE, device_bytes);
  const auto list = detail::property_list<cl_queue_properties>(properties);
  return KILN_CL(clCreateCommandQueueWithProperties)
      .create(context.native(), device.native(), list.data());
}

using NativeFunction = Callback<std::span<void* const>>;

/// A native kernel's arguments are words: the function, a count, and that many addresses.
constexpr std::size_t first_address = 2;

void CL_CALLBACK run_native(void* arguments) {
  void* const* const words = static_cast<void**>(arguments);
  const auto count = reinterpret_cast<std::uintptr_t>(words[1]);
  (*static_cast<const NativeFunction*>(words[0]))({words + first_address, count});
}

}  // namespace

Event detail::enqueue_nothing(const Queue& queue, WaitList wait, Blocking blocking) {
  if (blocking == Blocking::yes) ocl::wait(wait);
  return wait.wants_event() || !wait.events().empty() ? queue.marker(wait) : Event();
}

void detail::check_dimensions(const NdRange& range, std::string_view subject) {
  const unsigned most = std::max(range.group.dimensions, range.offset.dimensions);
  if (most <= range.global.dimensions) return;
  throw UsageError(fmt::format("The range of {} has {} dimensions, but its group or offset has {}.",
                               subject, range.global.dimensions, most));
}

Queue::Queue(const Context& context, const Device& device, QueueFlags flags, unsigned device_bytes)
    : Object(make_queue(context, device, flags, device_bytes)), context_(context) {}

Queue::Queue(const Context& context, QueueFlags flags)
    : Queue(context, context.devices().at(0), flags) {}

Context Queue::context() const { return info(queue_info::context); }
Device Queue::device() const { return info(queue_info::device); }

void Queue::make_device_default() const {
  const Device target = device();
  target.require(Capability::device_queues);
  detail::need_version(target.version(), {2, 1}, "Queue::make_device_default");
  KILN_CL(clSetDefaultDeviceCommandQueue)(context().native(), target.native(), native());
}

void Queue::flush() const { KILN_CL(clFlush)(native()); }
void Queue::finish() const { KILN_CL(clFinish)(native()); }

Event Queue::marker(WaitList wait) const {
  return detail::enqueue(KILN_CL(clEnqueueMarkerWithWaitList), wait, native());
}

Event Queue::barrier(WaitList wait) const {
  return detail::enqueue(KILN_CL(clEnqueueBarrierWithWaitList), wait, native());
}

Event Queue::launch(const RawKernel& kernel, const NdRange& range, WaitList wait) const {
  const detail::KernelState& state = kernel.detail_state();
  detail::check_dimensions(range, state.subject);
  if (detail::is_empty(range.global)) return detail::enqueue_nothing(*this, wait);
  if (state.saw_svm) state.use_svm_on(native());
  return detail::enqueue(KILN_CL(clEnqueueNDRangeKernel).about(state.subject), wait, native(),
                         kernel.native(), range.global.dimensions, detail::given(range.offset),
                         range.global.data(), detail::given(range.group));
}

Event Queue::native_kernel(NativeFunction function, const std::vector<RawBuffer>& buffers,
                           WaitList wait) const {
  device().require(Capability::native_kernels);
  const auto kept = std::make_shared<NativeFunction>(std::move(function));
  const std::vector<cl_mem> handles = detail::natives(buffers);
  std::vector<void*> words{kept.get(), reinterpret_cast<void*>(handles.size())};
  words.insert(words.end(), handles.begin(), handles.end());
  std::vector<const void*> places;
  for (std::size_t i = first_address; i < words.size(); ++i) places.push_back(&words[i]);

  // A command that fails never runs, so it is the event that lets go of the function.
  const Event event =
      detail::enqueue(KILN_CL(clEnqueueNativeKernel), wait.events(), native(), run_native,
                      words.data(), words.size() * sizeof(void*), detail::count_of(handles),
                      detail::data_of(handles), places.empty() ? nullptr : places.data());
  try {
    event.on_complete([kept](EventStatus) {});
  } catch (const Error&) {
    _cl_event* const raw = event.native();
    detail::wait_with_retry(detail::api().clWaitForEvents, 1U, &raw);
    throw;
  }
  return wait.wants_event() ? event : Event();
}

}  // namespace kiln::ocl
