// Runs a planned call on an executor.
#pragma once

#include <kiln/core/error.hpp>

#include "engine/call.hpp"

namespace kiln::detail {

/// Resolves overlap, finds or builds the programs, allocates the scratch and queues the steps,
/// which it then removes. The call keeps its scratch, so the host may read that, add further steps
/// and submit it again. If a built kernel cannot run its step, it queues none, and throws `Misfit`.
void submit(const Executor& executor, Call& call);
inline void submit(const Executor& executor, Call&& call) { submit(executor, call); }

/// A driver may allow a kernel a smaller group than its device, as when it takes many registers,
/// and may add to its local memory.
class Misfit : public UnsupportedError {
 public:
  Misfit(const std::string& message, std::size_t items)
      : UnsupportedError(message), most_items(items) {}

  std::size_t most_items;  ///< Zero if it is the local memory that does not fit.
};

/// Calls `run`, which plans for the traits that it is given and submits. After each `Misfit` it is
/// called again with lower limits. No call remembers those of another, so results repeat.
void fit_to_kernels(const DeviceTraits& device, FunctionRef<void(const DeviceTraits&)> run);

/// The same for one call, which `plan(device)` returns.
template <std::invocable<const DeviceTraits&> Plan>
void submit_fitted(const Executor& executor, const Plan& plan) {
  fit_to_kernels(traits_of(executor),
                 [&](const DeviceTraits& device) { submit(executor, plan(device)); });
}

}  // namespace kiln::detail
