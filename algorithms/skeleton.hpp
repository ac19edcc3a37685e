// Where a trace meets an executor: finds the program of a skeleton and its hooks, and launches it.
#pragma once

#include <boost/container/small_vector.hpp>

#include <array>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>

#include <kiln/algorithms/span.hpp>
#include <kiln/dsl/trace.hpp>

#include "algorithms/stack.hpp"
#include "codegen/program.hpp"
#include "runtime/exec/device_traits.hpp"
#include "runtime/exec/program.hpp"

namespace kiln::detail {

template <class T, std::size_t N>
using SmallVector = boost::container::small_vector<T, N>;

struct LaunchSize {
  template <class Integer>
  LaunchSize(Size which, Integer number) : size(which), value(static_cast<std::uint64_t>(number)) {}

  Size size;
  std::uint64_t value;
};

struct Skeleton {
  std::string_view name;
  /// Joined in order. A long one is known by its address, so it must have static storage.
  SmallVector<std::string_view, 10> sources;
  SmallVector<NamedType, 8> types = {};
  SmallVector<NamedConstant, 20> constants = {};
  /// The lanes of the hooks' `_pack` forms: 1, 2, 4, 8 or 16.
  std::size_t pack = 1;
  /// See `SkeletonText::planar`.
  const Type* planar = nullptr;
  /// Whether an output may be an input, if both are touched only at the hooks' own index.
  bool in_place = false;
  /// Whether overlap is the user's affair, so that only an output's indices are copied.
  bool may_overlap = false;
  /// The most registers for each work-item, where the driver takes such a limit. Zero sets none.
  std::size_t max_registers = 0;
  /// See `SkeletonText` for these two.
  bool writes_through_hooks = false;
  std::size_t tally_bytes = 0;
  /// About how many times this call runs its hooks. With zero, the program is never specialised.
  std::size_t work = 0;
  std::string_view seldom_hook = {};  ///< One that runs far less often than that.
  /// What a specialised program may learn of the launch. The same key must list the same sizes.
  SmallVector<LaunchSize, 11> sizes = {};
  /// Fits the form to the lowered hooks, before a program is printed, and may add some. It may go
  /// by the device, the code and its facts, and what the key holds, but not by `work` or `sizes`.
  /// Returns whether a specialised program got a form that is worth a build by itself.
  bool (*adapt)(Skeleton&, LoweredProgram&, const DeviceTraits&) = nullptr;
  CallSite site = CallSite::unknown();

  /// The value of one of `constants`, or zero if it is not among them.
  [[nodiscard]] std::size_t constant(std::string_view macro) const;
  /// Adds or changes one.
  void define(const NamedConstant& constant);
};

/// What is kept of a printed program: how to bind it, and the form that it was given.
struct Variant {
  PrintedProgram layout;
  std::size_t pack = 1;
  std::vector<NamedConstant> constants;
  bool better_form = false;  ///< What `Skeleton::adapt` returned.
  StackUse stack;            ///< All zero if the driver looks after that.
};

/// The bytes of all the elements that the trace's hooks reach at their own index.
std::size_t streamed_bytes(const Trace& trace);

/// Whether a hook holds a loop, so that one element may be much work.
inline bool has_loops(const Trace& trace) { return trace.recording().has_loops; }

/// The lanes that suit the trace on a device: on a GPU, those that make its accesses 16 bytes wide.
/// `value_size` is that of any further value which each lane holds.
std::size_t pack_for(const Trace& trace, const DeviceTraits& device, std::size_t value_size = 1);

/// Adds a program's text to the `source_of` that this thread is in, if any.
void note_source(const BuiltProgram& program);

class SkeletonProgram {
 public:
  /// Copies each input that an output would overwrite too early, and builds on a cache miss or
  /// when the kernel has become hot.
  SkeletonProgram(const Executor& executor, Trace& trace, const Skeleton& skeleton);

  /// Queues `kernel` on the hooks' arguments and then on `own`: storage, which may be null, or
  /// scalars.
  template <class... Own>
  void run(std::string_view kernel, std::size_t groups, std::size_t group_size, Own&&... own) {
    run({.kernel = kernel, .global = {groups * group_size, 1, 1}, .group = {group_size, 1, 1}},
        own...);
  }
  template <class... Own>
  void run(const Launch& shape, Own&&... own) {
    launch(shape, std::array<Argument, sizeof...(Own)>{argument(own)...});
  }

  void launch(Launch launch, std::span<const Argument> own);

  /// The form, as `Skeleton::adapt` left it. A constant that it lacks is zero.
  [[nodiscard]] std::size_t pack() const { return variant().pack; }
  [[nodiscard]] std::size_t constant(std::string_view name) const;

  /// Tells profiles how many bytes the next launch moves.
  void moves(std::size_t bytes) { bytes_moved_ = bytes; }

  [[nodiscard]] std::size_t max_group_size(std::string_view kernel) const {
    return detail::max_group_size(*program_.program, kernel);
  }

  /// The largest group whose private memory is sure to fit.
  [[nodiscard]] std::size_t safe_group_size() const {
    return variant().stack.safe_group(traits_of(executor_));
  }

 private:
  static Argument argument(const Argument& ready) { return ready; }
  static Argument argument(Storage& memory) { return {.memory = &memory}; }
  static Argument argument(const StorageHandle& memory) {
    return memory ? Argument{.memory = memory.get()} : no_buffer;
  }
  template <class T>
  requires(!std::same_as<T, Storage> && std::is_trivially_copyable_v<T> &&
           !std::is_pointer_v<T>) static Argument argument(const T& value) {
    return {.value = &value, .size = sizeof value};
  }

  [[nodiscard]] const Variant& variant() const {
    return *static_cast<const Variant*>(program_.notes.get());
  }
  [[nodiscard]] const PrintedProgram& layout() const { return variant().layout; }
  void spill();
  [[nodiscard]] const void* scalar(Binding binding) const;
  Argument bind(Binding binding, std::size_t group_items);
  void throw_if_faulted(std::string_view kernel);

  Executor executor_;
  Recording& recording_;
  CallSite site_;
  CachedProgram program_;
  StorageHandle spill_;
  StorageHandle fault_;
  std::size_t bytes_moved_ = 0;
};

}  // namespace kiln::detail
