// Keeps the list of all held work.
#include "runtime/exec/held_work.hpp"

#include "runtime/exec/watcher.hpp"

namespace kiln::detail {
namespace {

constinit std::atomic<HeldWork*> newest_work = nullptr;

}  // namespace

constinit thread_local bool holding_calls = false;
constinit thread_local HeldWork* running_work = nullptr;
constinit thread_local Watcher* thread_watcher = nullptr;

HeldWork::HeldWork() : older_(newest_work.load()) {
  while (!newest_work.compare_exchange_weak(older_, this)) {
  }
}

void HeldWork::run_all(const ExecutorState* executor) {
  if (running_work != nullptr) return;
  for (HeldWork* work = newest_work.load(); work != nullptr; work = work->older_) {
    const ExecutorState* const own = work->executor_state_.load();
    if (own != nullptr && (executor == nullptr || own == executor)) work->run(false);
  }
}

}  // namespace kiln::detail
