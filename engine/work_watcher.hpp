// A watcher that sees the code of element-wise work.
#pragma once

#include <kiln/dsl/any_function.hpp>
#include <kiln/dsl/trace.hpp>

#include "runtime/exec/watcher.hpp"

namespace kiln::detail {

/// Every watcher is one. Each function calls `run`, which does the work as if nobody watched.
class WorkWatcher : public Watcher {
 public:
  /// The only hook of `trace` is to run for each item of a grid, whose first dimension comes last.
  virtual void map(const Trace& trace, std::span<const std::size_t> grid, CallSite site,
                   FunctionRef<void()> run) = 0;
  /// `body` is to run for each index of a shape.
  virtual void map(std::span<const std::size_t> extents, FunctionRef<void(const IndexValue&)> body,
                   CallSite site, FunctionRef<void()> run) = 0;

 protected:
  ~WorkWatcher() = default;
};

inline WorkWatcher* work_watcher() { return static_cast<WorkWatcher*>(watcher()); }

}  // namespace kiln::detail
