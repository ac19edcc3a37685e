// Finishes all queued work at exit, before the driver is torn down under it.
#include "runtime/exec/lifetime.hpp"

#include <unistd.h>

#include <cstdlib>

#include "runtime/exec/best_effort.hpp"
#include "runtime/exec/executor_state.hpp"

namespace kiln::detail {
namespace {

struct Listing {
  std::weak_ptr<ExecutorState> state;
  pid_t process;  ///< A forked child inherits the list, but not the driver's threads.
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

void finish_for_exit(bool compiler_lives) {
  exit_began = true;
  for (const auto& state : live_executors()) {
    // Oclgrind has no threads to wait for, and a call would use its thread-locals, which are gone.
    if (!state->traits.simulated) insist([&] { state->finish(); });
    compiler_lives ? state->saver.flush() : state->saver.abandon();
  }
}

// PoCL compiles on its own threads, with LLVM statics that are made on first use and so destroyed
// before any atexit handler of ours runs. Only the main thread's thread-locals go earlier. Having
// one also keeps a shared library that holds Kiln from being unloaded under queued work.
struct ExitGuard {
  ~ExitGuard() {
    if (::gettid() == ::getpid()) finish_for_exit(true);
  }
};

void guard_this_thread() { [[maybe_unused]] thread_local const ExitGuard guard; }

[[maybe_unused]] const bool guarded_at_load = (guard_this_thread(), true);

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
  guard_this_thread();
  // For a call of exit on another thread.
  [[maybe_unused]] static const int registered = std::atexit([] { finish_for_exit(false); });

  std::shared_ptr<ExecutorState> shared(state.release(), destroy);
  const std::lock_guard lock(registry().mutex);
  registry().listings.emplace(shared.get(), Listing{shared, ::getpid()});
  return shared;
}

std::vector<std::shared_ptr<ExecutorState>> live_executors() {
  std::vector<std::shared_ptr<ExecutorState>> live;
  const std::lock_guard lock(registry().mutex);
  live.reserve(registry().listings.size());
  for (const auto& [address, listing] : registry().listings) {
    if (listing.process != ::getpid()) continue;
    if (auto state = listing.state.lock()) live.push_back(std::move(state));
  }
  return live;
}

bool inherited(ExecutorState& state) {
  const std::lock_guard lock(registry().mutex);
  return registry().listings.at(&state).process != ::getpid();
}

bool exiting() { return exit_began.load(); }

}  // namespace kiln::detail
