// Where a trace meets an executor: finds the program of a skeleton and its hooks, and launches it.
#pragma once

#include "engine/printing.hpp"

namespace kiln::detail {

/// Adds a program's text to the `source_of` that this thread is in, if any.
void note_source(const BuiltProgram& program);

class SkeletonProgram {
 public:
  /// Copies each input that an output would overwrite too early, and builds on a cache miss or
  /// when the kernel has become hot.
  SkeletonProgram(const Executor& executor, const Trace& trace, const Skeleton& skeleton);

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
  [[nodiscard]] const SkeletonForm& form() const { return variant(); }
  [[nodiscard]] std::size_t pack() const { return variant().pack; }
  [[nodiscard]] std::size_t constant(std::string_view name) const { return form().constant(name); }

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
