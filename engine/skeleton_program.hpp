// Where a trace meets an executor: finds the program of a skeleton and its hooks, and launches it.
#pragma once

#include "engine/printing.hpp"

namespace kiln::detail {

/// Whether this thread is in a `source_of`.
bool collecting_sources();
/// Adds a program's text, or a comment on the next, to that.
void note_source(std::string_view text);

/// The executor of the trace's buffers, or null if it has none. Two throw.
const Executor* find_executor(const Trace& trace);

class SkeletonProgram {
 public:
  /// Copies each input that an output would overwrite too early, and builds on a cache miss or
  /// when the kernel has become hot. `vet` sees the general program first, and may throw.
  SkeletonProgram(
      const Executor& executor, const Trace& trace, const Skeleton& skeleton,
      FunctionRef<void(BuiltProgram&)> vet = [](BuiltProgram&) {});

  /// Queues a kernel on the hooks' arguments and then on `own`.
  void launch(Launch launch, std::span<const Argument> own);

  /// The form, as `Skeleton::adapt` left it.
  [[nodiscard]] const SkeletonForm& form() const { return variant(); }
  [[nodiscard]] BuiltProgram& built() const { return *program_.program; }
  /// The number of parameters that `KILN_PARAMS` declares.
  [[nodiscard]] std::size_t hook_parameters() const { return layout().parameters.size(); }
  /// Of a skeleton with a `UserSource`: what its `make_notes` returned for this program.
  [[nodiscard]] const void* user_notes() const { return variant().user_notes.get(); }

  [[nodiscard]] std::size_t max_group_size(std::string_view kernel) const {
    return detail::max_group_size(*program_.program, kernel);
  }

  /// The largest group whose private memory is sure to fit.
  [[nodiscard]] std::size_t safe_group_size() const {
    return variant().stack.safe_group(traits_of(executor_));
  }

 private:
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
};

}  // namespace kiln::detail
