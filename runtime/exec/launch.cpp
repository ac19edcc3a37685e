// Binds a kernel's arguments and queues it: the path that every warm call takes.
#include <fmt/core.h>

#include <chrono>
#include <cstring>
#include <thread>
#include <vector>

#include "core/system.hpp"
#include "runtime/exec/built_program.hpp"
#include "runtime/exec/storage_state.hpp"
#include "runtime/exec/watcher.hpp"

namespace kiln::detail {
namespace {

// Drivers may hold commands back until a flush. From this many work-items on, starting at once is
// worth more than batching.
constexpr std::size_t items_worth_a_flush = std::size_t{1} << 16;

ocl::NdRange range_of(const Launch& launch) {
  ocl::NdRange range(1);
  range.global.values = launch.global;
  range.global.dimensions = launch.dimensions;
  if (launch.group[0] != 0) {
    for (unsigned d = 0; d < launch.dimensions; ++d) range.group.values[d] = launch.group[d];
    range.group.dimensions = launch.dimensions;
  }
  return range;
}

// Whether a thread that waited for the kernel in the driver could overflow its stack.
bool endangers_waiters(std::size_t private_bytes) {
  static const std::size_t usual_stack = os::default_stack_bytes();
  return private_bytes > std::min(usual_stack, os::own_stack_bytes()) / 2;
}

// Leaves all queued work to the driver's own threads, whose stacks it has sized for it.
void poll_until_idle(const ocl::Queue& queue) {
  const ocl::Event idle = queue.marker();
  queue.flush();
  while (!idle.done()) std::this_thread::sleep_for(std::chrono::microseconds(50));
}

// A kernel may do anything with its arguments.
[[gnu::noinline]] void tell_of_kernel(Watcher& told, const Launch& launch,
                                      std::span<const Argument> arguments) {
  std::vector<Watcher::Use> uses;
  bool leaks = false;
  for (const Argument& argument : arguments) {
    if (argument.memory != nullptr) uses.push_back({&argument.memory->whole(), true});
    leaks = leaks || argument.is_handle;
  }
  told.will_run(launch.label.empty() ? launch.kernel : launch.label, launch.site, uses, leaks);
}

template <class Bits>
Bits bits_at(const void* value) {
  Bits bits = 0;
  std::memcpy(&bits, value, sizeof bits);
  return bits;
}

}  // namespace

BoundKernel::BoundKernel(ocl::RawKernel kernel, const ocl::Device& device)
    : kernel_(std::move(kernel)),
      name_(kernel_.name()),
      limits_{kernel_.max_group_size(device),
              static_cast<std::size_t>(kernel_.info(ocl::work_group_info::local_mem_size, device)),
              static_cast<std::size_t>(device.info(ocl::device_info::local_mem_size))},
      private_bytes_(kernel_.info(ocl::work_group_info::private_mem_size, device)),
      bound_(kernel_.parameter_count()) {}

inline BoundKernel::Fingerprint BoundKernel::fingerprint_of(const Argument& argument) {
  using Kind = Fingerprint::Kind;
  if (argument.memory != nullptr) return {Kind::memory, 0, argument.memory->id()};
  if (argument.value == nullptr) return {Kind::local, argument.size};
  if (argument.is_handle) return {};
  switch (argument.size) {
    case 1: return {Kind::value, 1, bits_at<std::uint8_t>(argument.value)};
    case 2: return {Kind::value, 2, bits_at<std::uint16_t>(argument.value)};
    case 4: return {Kind::value, 4, bits_at<std::uint32_t>(argument.value)};
    case 8: return {Kind::value, 8, bits_at<std::uint64_t>(argument.value)};
    default: return {};
  }
}

void BoundKernel::bind(std::span<const Argument> arguments) {
  for (unsigned i = 0; i < arguments.size(); ++i) {
    const Argument& argument = arguments[i];
    const Fingerprint print = fingerprint_of(argument);
    if (print.kind != Fingerprint::Kind::unknown && print == bound_[i]) continue;
    bound_[i] = {};
    if (argument.memory != nullptr) {
      _cl_mem* const handle = argument.memory->buffer().native();
      kernel_.set_arg_bytes(i, &handle, sizeof handle);
    } else {
      kernel_.set_arg_bytes(i, argument.value, argument.size);
    }
    bound_[i] = print;
  }
}

void BoundKernel::launch(ExecutorState& state, const Launch& launch,
                         std::span<const Argument> arguments) {
  if (arguments.size() != bound_.size()) {
    throw UsageError(fmt::format("The kernel {} takes {} arguments, but got {}.", name_,
                                 bound_.size(), arguments.size()));
  }
  for (const Argument& argument : arguments) {
    if (argument.memory == nullptr) continue;
    if (&argument.memory->state() != &state) {
      throw UsageError(
          fmt::format("The kernel {} was given buffers of different executors. Bring the data to "
                      "one executor with kiln::copy.",
                      name_));
    }
    argument.memory->prepare();
  }
  const std::size_t items = launch.global[0] * launch.global[1] * launch.global[2];
  if (items == 0) return;

  const ocl::NdRange range = range_of(launch);
  const std::string_view label = launch.label.empty() ? name_ : launch.label;
  const Tick tick = state.submit({Activity::Kind::kernel, label, launch.site, launch.bytes_moved},
                                 [&](const ocl::Queue& queue, ocl::WaitList wait) {
                                   const std::lock_guard lock(mutex_);
                                   bind(arguments);
                                   return queue.launch(kernel_, range, wait);
                                 });
  state.launches.fetch_add(1, std::memory_order_relaxed);
  for (const Argument& argument : arguments) {
    if (argument.memory != nullptr) argument.memory->used_at(tick);
  }
  if (state.traits.needs_flush && items >= items_worth_a_flush) {
    state.stream.queue().flush();
  }
  if (state.traits.waiters_work && endangers_waiters(private_bytes_)) {
    poll_until_idle(state.stream.queue());
  }
}

void enqueue(const Executor& executor, BuiltProgram& program, const Launch& launch,
             std::span<const Argument> arguments) {
  if (Watcher* const told = watcher()) tell_of_kernel(*told, launch, arguments);
  program.kernel(launch.kernel).launch(executor.detail_state(), launch, arguments);
}

}  // namespace kiln::detail
