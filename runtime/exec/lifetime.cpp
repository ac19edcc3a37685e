// Finishes all queued work at exit, before the driver is torn down under it.
#include "runtime/exec/lifetime.hpp"

#include "core/system.hpp"
#include "runtime/exec/best_effort.hpp"
#include "runtime/exec/executor_state.hpp"

namespace kiln::detail {
namespace {

struct Listing {
  std::weak_ptr<ExecutorState> state;
  std::uint32_t process;  ///< A forked child inherits the list, but not the driver's threads.
};

struct Registry {
  std::mutex mutex;
  std::map<ExecutorState*, Listing> listings;
};

Registry& registry() {
  static auto& instance = *new Registry;
  return instance;
}

std::atomic<bool> exit_began = false;

// PoCL compiles on its own threads, with statics of LLVM's.
void finish_for_exit(bool compiler_lives) {
  exit_began = true;
  for (const auto& state : live_executors()) {
    // Oclgrind has no threads to wait for, and a call would use its thread-locals, which are gone.
    if (!state->traits.simulated) insist([&] { state->finish(); });
    compiler_lives ? state->saver.flush() : state->saver.abandon();
  }
}

void destroy(ExecutorState* state) {
  if (exiting()) return;
  {
    const std::lock_guard lock(registry().mutex);
    registry().listings.erase(state);
  }
  delete state;
}

}  // namespace

std::shared_ptr<ExecutorState> enlist(std::unique_ptr<ExecutorState> state) {
  os::call_at_exit(finish_for_exit);
  std::shared_ptr<ExecutorState> shared(state.release(), destroy);
  const std::lock_guard lock(registry().mutex);
  registry().listings.emplace(shared.get(), Listing{shared, os::process_id()});
  return shared;
}

std::vector<std::shared_ptr<ExecutorState>> live_executors() {
  std::vector<std::shared_ptr<ExecutorState>> live;
  const std::lock_guard lock(registry().mutex);
  live.reserve(registry().listings.size());
  for (const auto& [address, listing] : registry().listings) {
    if (listing.process != os::process_id()) continue;
    if (auto state = listing.state.lock()) live.push_back(std::move(state));
  }
  return live;
}

bool inherited(ExecutorState& state) {
  const std::lock_guard lock(registry().mutex);
  return registry().listings.at(&state).process != os::process_id();
}

bool exiting() { return exit_began.load(); }

}  // namespace kiln::detail
