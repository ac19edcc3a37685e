// Turns what a thread does inside `value_and_grad` into the operations of a tape.
#pragma once

#include "algorithms/gradient/pullback.hpp"
#include "algorithms/gradient/tape.hpp"
#include "dsl/recording.hpp"
#include "engine/work_watcher.hpp"
#include "ranges/shapes/marks.hpp"
#include "ranges/whole.hpp"

namespace kiln::detail::gradient {

/// One call's work on each element.
struct Elements {
  /// With the storages that it is to load from, in the order of the touches.
  [[nodiscard]] Bound reading(std::span<const StorageHandle> values) const {
    return {*plan, slots, values};
  }
  /// Whether it needs coordinates.
  [[nodiscard]] bool is_shaped() const { return !plan->program->shapes.empty(); }
  /// What it is that has no derivative, though the work can run again.
  [[nodiscard]] std::string_view obstacle() const;
  void pull_back(std::span<const StorageHandle> values, std::span<GradientBuffer* const> gradients,
                 ResultGradient of_result, CallSite site) const;

  std::shared_ptr<const Plan> plan;
  std::vector<std::uint64_t> slots;
};

/// What a trace says of a call.
struct Captured {
  Trace trace;  ///< Keeps the storages alive.
  Elements elements = {};
  std::string_view obstacle = {};  ///< If not empty, there are no elements and no touches.
  std::vector<Touch> touches = {};

  [[nodiscard]] std::vector<Watcher::Use> uses() const;
};

/// While it lasts, nothing that this thread does is watched, marked or part of a trace.
class Unrecorded {
  Watching unwatched_{nullptr};
  ShapeMarks unmarked_{nullptr};
  NotTracing outside_;
};

class Recorder final : public WorkWatcher {
 public:
  static Recorder& present() { return static_cast<Recorder&>(*thread_watcher); }

  /// Traces `f`, which takes an index of that shape. A flat call may turn out to have another,
  /// unless its shape is `fixed`.
  Captured capture(const AnyFunction& f, AnyExtents extents, bool fixed);
  /// What the calls that follow take it to be.
  [[nodiscard]] Flow flow_of(Storage& storage) const {
    return stopped == 0 ? tape.flow_of(storage) : Flow::none;
  }
  /// Does work that the tape has heard of already.
  void run_noted(FunctionRef<void()> run);
  /// `what` completes "cannot follow a derivative through".
  void add_unknown(std::string what, CallSite site, std::span<const Use> uses, bool leaks);
  /// Throws if the result may depend on a listed buffer in a way that the tape has not seen.
  void check_complete(const Span& result) const;

  void will_run(std::string_view name, CallSite site, std::span<const Use> uses,
                bool leaks) override;
  void will_upload(const Part& to) override;
  void will_show(Storage& storage, CallSite site) override;
  void copy(const Part& from, const Part& to, CallSite site, FunctionRef<void()> run) override;
  void map(const Trace& trace, AnyExtents grid, CallSite site, FunctionRef<void()> run) override;
  void map(AnyExtents extents, FunctionRef<void(const IndexValue&)> body, CallSite site,
           FunctionRef<void()> run) override;

  Tape tape;
  std::size_t stopped = 0;  ///< The open scopes of `stop_gradient`.

 private:
  struct Escape {
    Origin origin;
    std::size_t calls_before;
  };

  // In capture.cpp.
  void analyse(Captured& call, Observed observed, AnyExtents extents, bool fixed) const;
  void add_map(const Captured& call, CallSite site, FunctionRef<void()> run);

  std::optional<Escape> escape_;  // The first time that values with slopes left Kiln's sight.
  bool failed_ = false;
};

}  // namespace kiln::detail::gradient
