// Makes, finalizes, queues and releases a driver's command buffer.
#include "runtime/ocl/recording.hpp"

#include <fmt/core.h>

#include "runtime/ocl/command.hpp"

namespace kiln::ocl::detail {
namespace {

// Headers drop these as the extension changes.
constexpr device_info::Key<cl_ulong> buffer_capabilities{0x12A9};
constexpr cl_ulong can_queue_twice = 1 << 2;
constexpr cl_ulong flags_property = 0x1293;
constexpr cl_ulong simultaneous_use = 1;
constexpr cl_uint state_query = 0x1297;

Version usable_version(const Device& device) {
  device.require(Capability::command_buffers);
  const Version version = device.extension_version("cl_khr_command_buffer").value_or(Version{});
  if (version >= Version{0, 9} && version < Version{2, 0}) return version;
  throw UnsupportedError(fmt::format(
      "Command buffers need a version of cl_khr_command_buffer from 0.9 to 1.x, but {} reports {}.",
      to_string(device), to_string(version)));
}

}  // namespace

Recording::Recording(Queue queue)
    : queue_(std::move(queue)),
      platform_(queue_.device().platform()),
      version_(usable_version(queue_.device())),
      release_(find<cl_int(Raw)>("clReleaseCommandBufferKHR")),
      enqueue_(
          find<std::remove_pointer_t<decltype(enqueue_.function)>>("clEnqueueCommandBufferKHR")),
      queues_twice_(version_ >= Version{0, 9, 8}) {}

Recording::~Recording() {
  if (raw_ == nullptr) return;
  // What the commands use is let go next, and not every driver holds it while they run.
  if (_cl_event* const last = last_submission_.native()) {
    wait_with_retry(api().clWaitForEvents, 1U, &last);
  }
  release_.function(raw_);
}

void* Recording::address(const char* name) const {
  if (void* const function = platform_.extension_function(name)) return function;
  throw UnsupportedError(
      fmt::format("{} is missing from version {} of cl_khr_command_buffer in {}.", name,
                  to_string(version_), to_string(platform_)));
}

void Recording::create() {
  const bool asks =
      !queues_twice_ && (queue_.device().info(buffer_capabilities) & can_queue_twice) != 0;
  const cl_ulong properties[] = {flags_property, simultaneous_use, 0};
  const auto entry = find<Raw(cl_uint, const cl_command_queue*, const cl_ulong*, cl_int*)>(
      "clCreateCommandBufferKHR");
  auto* const queue = queue_.native();
  cl_int status = CL_SUCCESS;
  raw_ = entry.function(1, &queue, asks ? properties : nullptr, &status);
  entry.check(status);
  queues_twice_ = queues_twice_ || asks;
}

void Recording::adopt(Raw raw) {
  raw_ = raw;
  finalized_ = info(state_query) != 0;
}

void Recording::retain(Raw raw) {
  find<cl_int(Raw)>("clRetainCommandBufferKHR")(raw);
  adopt(raw);
}

cl_uint Recording::info(cl_uint id) const {
  return find<cl_int(Raw, cl_uint, std::size_t, void*, std::size_t*)>("clGetCommandBufferInfoKHR")
      .get<cl_uint>(raw_, id);
}

void Recording::finalize() {
  // Another owner of the handle may have done it.
  if (!finalized_ && info(state_query) == 0) find<cl_int(Raw)>("clFinalizeCommandBufferKHR")(raw_);
  finalized_ = true;
}

Event Recording::submit(WaitList wait) {
  finalize();
  if (!queues_twice_ && !last_submission_.done()) last_submission_.wait();
  kept_.use_svm_on(queue_.native());
  // Submissions must not overlap, which an out-of-order queue would let them.
  std::vector<Event> before(wait.events().begin(), wait.events().end());
  if (!last_submission_.done()) before.push_back(last_submission_);
  last_submission_ = enqueue(enqueue_, before, 0U, nullptr, raw_);
  return wait.wants_event() ? last_submission_ : Event();
}

}  // namespace kiln::ocl::detail
