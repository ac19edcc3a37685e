// Turns the steps of a call into commands.
#include "engine/submit.hpp"

#include <fmt/core.h>

#include <bit>
#include <optional>
#include <utility>

#include <kiln/engine/holding.hpp>

#include "engine/overlap.hpp"
#include "engine/skeleton_program.hpp"
#include "runtime/exec/mailbox.hpp"
#include "runtime/exec/watcher.hpp"
#include "runtime/exec/workspace.hpp"

namespace kiln::detail {
namespace {

void allocate_scratch(const Executor& executor, Call& call) {
  for (CallMemory& memory : call.memories) {
    if (memory.use != CallMemory::Use::scratch || memory.storage) continue;
    memory.storage = allocate(executor, memory.bytes);
    if (memory.initial == nullptr) continue;
    write_bytes(*memory.storage, 0, memory.initial, memory.bytes, call.skeletons.front().site);
  }
}

Argument memory_argument(const Executor& executor, const Call& call, MemoryId id) {
  if (!id) return no_buffer;
  const CallMemory& memory = call.memories[id.number];
  if (memory.use == CallMemory::Use::workspace) return workspace(executor, memory.name);
  return {.memory = memory.storage.get()};
}

void queue_copy(const Call& call, const Step& step) {
  const CallMemory& from = call.memories[step.arguments[0].memory.number];
  const CallMemory& to = call.memories[step.arguments[1].memory.number];
  copy_bytes(*from.storage, from.offset, *to.storage, to.offset, from.bytes,
             call.skeletons.front().site);
}

void queue_launch(const Executor& executor, const Call& call, const Step& step,
                  SkeletonProgram& program) {
  SmallVector<Argument, 16> own;
  Message message;
  for (const StepArgument& argument : step.arguments) {
    if (argument.is == StepArgument::Is::number) {
      own.push_back({.value = &argument.bits, .size = argument.size});
    } else if (argument.is == StepArgument::Is::memory) {
      own.push_back(memory_argument(executor, call, argument.memory));
    } else {
      if (argument.memory) {
        message =
            reserve_copy(call.storage(argument.memory), argument.size, argument.awaits_kernel);
      }
      own.push_back(message.mailbox);
      own.push_back({.value = &message.sequence, .size = sizeof message.sequence});
    }
  }
  program.launch({step.kernel, step.dimensions, step.global, step.group, CallSite::unknown(),
                  step.bytes_moved, call.label},
                 {own.data(), own.size()});
}

[[gnu::noinline]] void tell_of_call(Watcher& told, const Call& call) {
  SmallVector<Watcher::Use, 16> uses;
  bool leaks = false;
  for (const Resource& r : call.trace.recording().resources) {
    leaks = leaks || r.space == Resource::Space::handle;
    if (r.space == Resource::Space::global && r.owner && (r.read || r.written))
      uses.push_back({storage_of(r), r.written, r.type});
  }
  for (const CallMemory& m : call.memories) {
    if (m.storage) uses.push_back({m.storage.get(), m.use != CallMemory::Use::read});
  }
  const Skeleton& first = call.skeletons.front();
  told.will_run(call.label.empty() ? first.name : call.label, first.site,
                {uses.data(), uses.size()}, leaks);
}

// Below this, a tile is not what takes the memory.
constexpr std::size_t least_local_bytes = 1024;

void require_fit(const Call& call, std::size_t skeleton, BuiltProgram& program,
                 const DeviceTraits& device) {
  if (!device.kernel_limits_hold) return;
  for (const Step& step : call.steps) {
    if (step.kernel.empty() || step.skeleton != skeleton) continue;
    const KernelLimits limits = limits_of(program, step.kernel);
    const std::size_t items = step.group[0] * step.group[1] * step.group[2];
    if (items > limits.group_size) {
      throw Misfit(fmt::format("{} runs the kernel {} in groups of at most {} items, not {}.",
                               device.name, step.kernel, limits.group_size, items),
                   limits.group_size);
    }
    if (limits.local_bytes > limits.device_local_bytes) {
      throw Misfit(
          fmt::format("The kernel {} takes {} bytes of local memory, and {} has {}.", step.kernel,
                      limits.local_bytes, device.name, limits.device_local_bytes),
          0);
    }
  }
}

// False if that would change nothing.
bool lower_limits(DeviceTraits& device, const Misfit& misfit) {
  if (misfit.most_items == 0) {
    device.local_memory_bytes = device.local_memory_bytes / 4 * 3;
    return device.local_memory_bytes >= least_local_bytes;
  }
  const std::size_t most = std::bit_floor(misfit.most_items);
  return most < std::exchange(device.max_group_size, most);
}

}  // namespace

void fit_to_kernels(const DeviceTraits& device, FunctionRef<void(const DeviceTraits&)> run) {
  for (std::optional<DeviceTraits> lowered;;) {
    try {
      return run(lowered ? *lowered : device);
    } catch (const Misfit& misfit) {
      if (!lowered) lowered = device;
      if (!lower_limits(*lowered, misfit)) throw;
    }
  }
}

void submit(const Executor& executor, Call& call) {
  const NotHolding at_once;
  SmallVector<SkeletonProgram, 2> programs;
  const DeviceTraits& device = traits_of(executor);
  const std::vector<PostedSentry>& sentries = call.trace.recording().sentries;
  for (const auto& [sentry, uses] : sentries) {
    sentry->before_call(uses, call.skeletons.front().runs_hooks_once);
  }
  for (std::size_t k = 0; k < call.skeletons.size(); ++k) {
    programs.emplace_back(executor, call.trace, call.skeletons[k],
                          [&](BuiltProgram& general) { require_fit(call, k, general, device); });
  }
  if (const auto lay_out = std::exchange(call.lay_out, nullptr)) {
    const SkeletonProgram& first = programs.front();
    const auto limit = [&](std::string_view kernel) { return first.max_group_size(kernel); };
    lay_out(call, {first.form(), limit, first.safe_group_size()}, device);
    require_fit(call, 0, first.built(), device);
  }
  allocate_scratch(executor, call);
  if (Watcher* const told = watcher()) tell_of_call(*told, call);
  const Watching unwatched(nullptr);
  for (const Step& step : call.steps) {
    if (step.kernel.empty()) {
      queue_copy(call, step);
    } else {
      queue_launch(executor, call, step, programs[step.skeleton]);
    }
    call.started = true;
  }
  call.steps.clear();
  for (const auto& [sentry, uses] : sentries) sentry->after_call(uses);
}

}  // namespace kiln::detail
