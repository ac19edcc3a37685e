// A call as a value: the kernels that an algorithm queues, and all that they touch.
//
// A planner makes one from a trace and a device's traits alone. `submit` does the rest.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <kiln/core/function_ref.hpp>

#include "engine/skeleton.hpp"

namespace kiln::detail {

/// Device memory that a call's kernels take themselves, rather than through their hooks.
struct CallMemory {
  enum class Use : std::uint8_t { read, written, scratch, workspace };

  Use use;
  std::size_t offset = 0;  ///< With `bytes`, the part that is used. A kernel gets all of it.
  std::size_t bytes = 0;
  StorageHandle storage = {};     ///< Of scratch: null until the call is first submitted.
  const void* initial = nullptr;  ///< Of scratch: what it starts with. It must outlast the call.
  std::string_view name = {};     ///< Of a workspace.
};

/// One of a call's memories. The default is none, and gives a kernel a null pointer.
struct MemoryId {
  explicit operator bool() const { return number >= 0; }

  std::int8_t number = -1;
};

/// Asks a kernel to post the first `bytes` that it leaves in `memory` to the host's mailbox, where
/// `read_bytes` then finds them. It stands for the two parameters of `MAILBOX_PARAMS`.
struct Posted {
  MemoryId memory = {};  ///< With none, nothing is posted.
  std::uint32_t bytes = 0;
  bool awaits_kernel = false;  ///< Whether the reader also waits for the queued work to end.
};

/// For a kernel's `int` or `uint`.
struct Word32 {
  template <std::integral T>
  explicit Word32(T number) : bits(static_cast<std::uint32_t>(number)) {}

  std::uint32_t bits;
};

/// What a kernel takes after the arguments of its hooks.
struct StepArgument {
  enum class Is : std::uint8_t { number, memory, posted };

  /// For a `long`, whatever the width of the host's `size_t`.
  template <class T>
  requires std::same_as<T, std::size_t> ||(std::integral<T> && sizeof(T) == 8)
      StepArgument(T number)
      : is(Is::number), size(8), bits(static_cast<std::uint64_t>(number)) {}
  StepArgument(Word32 word) : is(Is::number), size(4), bits(word.bits) {}
  StepArgument(MemoryId id) : is(Is::memory), memory(id) {}
  StepArgument(Posted posted)
      : is(Is::posted),
        memory(posted.memory),
        awaits_kernel(posted.awaits_kernel),
        size(posted.bytes) {}

  Is is;
  MemoryId memory = {};
  bool awaits_kernel = false;
  std::uint32_t size = 0;
  std::uint64_t bits = 0;
};

/// One launch or, with no kernel, a copy from its first argument's memory to its second's.
struct Step {
  std::string_view kernel;
  unsigned dimensions = 1;
  std::array<std::size_t, 3> global = {1, 1, 1};
  std::array<std::size_t, 3> group = {1, 1, 1};
  SmallVector<StepArgument, 14> arguments = {};
  std::size_t skeleton = 0;     ///< Which of the call's has the kernel.
  std::size_t bytes_moved = 0;  ///< For profiles; zero if unknown.
};

/// What is known only once a call's first skeleton is printed and built.
struct Built {
  const SkeletonForm& form;
  FunctionRef<std::size_t(std::string_view kernel)> max_group_size;
  std::size_t safe_group_size;  ///< The largest group whose private memory is sure to fit.
};

struct Call {
  Call(const Trace& hooks, Skeleton&& skeleton) : trace(hooks) {
    skeletons.push_back(std::move(skeleton));
  }

  /// For a planner that fills the skeleton in, which takes a tenth of a microsecond less.
  explicit Call(const Trace& hooks) : trace(hooks), skeletons(1, boost::container::default_init) {}

  /// Memory that lasts as long as the call. Zero bytes give none.
  MemoryId scratch(std::size_t bytes, const void* initial = nullptr);
  /// The `workspace_bytes` that an executor keeps under this name: see runtime/exec/workspace.hpp.
  MemoryId workspace(std::string_view name);
  /// A span without storage gives none.
  MemoryId reads(const Span& span) { return add(CallMemory::Use::read, span); }
  MemoryId writes(const Span& span) { return add(CallMemory::Use::written, span); }

  /// Adds a launch in one dimension. The result lasts until the next step is added.
  template <class... Own>
  Step& launch(std::string_view kernel, std::size_t groups, std::size_t group_size,
               const Own&... own) {
    steps.resize(steps.size() + 1, boost::container::default_init);
    Step& step = steps.back();
    step.kernel = kernel;
    step.global[0] = groups * group_size;
    step.group[0] = group_size;
    (step.arguments.emplace_back(own), ...);
    return step;
  }
  /// Adds a copy of all that `from` uses.
  void copy(MemoryId from, MemoryId to) { launch("", 0, 0, from, to); }

  /// Of scratch, once the call has been submitted.
  [[nodiscard]] Storage& storage(MemoryId id) const { return *memories[id.number].storage; }

  Trace trace;  ///< The hooks, and the buffers that they read and write.
  /// Nearly always one. All are built before any step runs, so that a failure changes nothing.
  SmallVector<Skeleton, 2> skeletons;
  SmallVector<CallMemory, 8> memories;
  SmallVector<Step, 16> steps;
  /// Adds the steps, where they depend on the form or on the built kernel. It may go by its
  /// parameters alone, so a planner leaves it what it needs in `extents`.
  void (*lay_out)(Call&, const Built&, const DeviceTraits&) = nullptr;
  SmallVector<std::size_t, 8> extents;
  std::string_view label;  ///< What profiles call its kernels, if not by their names.
  bool started = false;    ///< Whether any step has been queued.

 private:
  MemoryId add(CallMemory::Use use, const Span& span);
  MemoryId add(CallMemory&& memory);
};

}  // namespace kiln::detail
